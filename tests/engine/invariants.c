#include "tests/engine/invariants.h"

#include "analysis/bill.h"

#include <math.h>
#include <string.h>

#define EACH(item, vector)                                                                                             \
    for (const __typeof__(*(vector).items) *(item) = (vector).items;                                                   \
         (item) && (item) < (vector).items + (vector).count; (item)++)

static const struct request *request_of(const struct simulated *run, sim_job job)
{
    return trace_request(run->trace, run->trace->jobs.items[job].request);
}

static bool is_near(double a, double b)
{
    return fabs(a - b) <= 1e-6 * (1 + fabs(b));
}

/* ---- Jobs ---- */

static const char *check_attempts_of(const struct simulated *run, sim_job job)
{
    const struct job *asked = &run->trace->jobs.items[job];
    const struct job_record *fate = &run->records->jobs[job];
    const struct attempt_record *last = NULL;
    /* Slurm rounds a limit up to a minute, and checks it every 30 seconds. */
    const sim_time kill_delay = strcmp(run->variant->policy->name, "slurm") == 0 ? 90 * SIM_SECOND : 0;
    sim_time ran = 0;
    EACH (attempt, run->records->attempts) {
        if (attempt->job != job)
            continue;
        if (attempt->start < (last ? last->end : asked->submit) || attempt->end < attempt->start)
            return "a job starts before its submit, or runs twice at once";
        if ((last && last->outcome <= OUTCOME_TIMEOUT) || (!last && attempt->start != fate->start))
            return "a job runs again after its end, or its start is not its first";
        if (attempt->end - attempt->start > asked->time_limit + kill_delay || attempt->end > run->records->end)
            return "an attempt passes its time limit or the run's end";
        ran += attempt->end - attempt->start;
        last = attempt;
    }
    const bool ended = last && last->outcome <= OUTCOME_TIMEOUT;
    if (!ended)
        return fate->state >= SIM_JOB_UNFINISHED || (fate->state == SIM_JOB_REJECTED && !last)
                   ? NULL
                   : "a job has no last state";
    if (fate->state != (last->outcome == OUTCOME_COMPLETED ? SIM_JOB_COMPLETED : SIM_JOB_TIMEOUT))
        return "a job's state is not its last attempt's";
    return fate->end == last->end && fate->wait + ran == fate->end - asked->submit
               ? NULL
               : "waiting and running do not fill a job's life";
}

static const char *check_jobs(const struct simulated *run)
{
    const struct records *records = run->records;
    for (sim_job job = 0; job < run->trace->jobs.count; job++) {
        const char *broken = check_attempts_of(run, job);
        if (broken)
            return broken;
        sim_time sum = 0;
        for (int cause = 0; cause < SIM_CAUSES; cause++) {
            sum += records->waits[job][cause];
            if (records->waits[job][cause] < 0)
                return "a cause is negative";
        }
        if (sum != records->jobs[job].wait)
            return "the causes do not sum to the wait";
        if (records->jobs[job].state != SIM_JOB_CANCELLED &&
            (records->jobs[job].state >= SIM_JOB_REJECTED) != (records->jobs[job].reason != 0))
            return "a job that did not end lacks a reason";
    }
    EACH (link, run->trace->dependencies)
        if (records->jobs[link->job].start >= 0 && (records->jobs[link->after].state != SIM_JOB_COMPLETED ||
                                                    records->jobs[link->job].start < records->jobs[link->after].end))
            return "a job starts before one that it comes after has completed";
    return NULL;
}

/* ---- Nodes ---- */

static bool runs_on(const struct records *records, const struct attempt_record *attempt, uint32_t node)
{
    for (uint32_t i = 0; i < attempt->range_count; i++) {
        const struct node_range range = records->ranges.items[attempt->first_range + i];
        if (node >= range.first && node < range.first + range.count)
            return true;
    }
    return false;
}

static const struct node_life *life_under(const struct records *records, const struct attempt_record *attempt,
                                          uint32_t node)
{
    EACH (life, records->lives)
        if (life->node == node && life->ready >= 0 && life->ready <= attempt->start && life->ended >= attempt->end)
            return life;
    return NULL;
}

static uint32_t node_count_of(const struct records *records, const struct attempt_record *attempt)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < attempt->range_count; i++)
        count += records->ranges.items[attempt->first_range + i].count;
    return count;
}

/* The records do not tell how tasks are spread over several nodes, so this is a lower bound for those. */
static int64_t least_on_a_node(const struct simulated *run, const struct attempt_record *attempt, int resource)
{
    const struct request *request = request_of(run, attempt->job);
    const uint32_t nodes = node_count_of(run->records, attempt);
    if (request->total[resource])
        return request->total[resource] / SIM_WHOLE / nodes * SIM_WHOLE;
    return request->each[resource] * (nodes == 1 && request->count ? request->count : 1);
}

static bool is_overcommitted(const struct simulated *run, const struct node_life *life, sim_time at)
{
    int64_t used[SIM_BASIC_RESOURCES] = {0};
    uint32_t jobs = 0;
    bool exclusive = false;
    EACH (attempt, run->records->attempts) {
        if (attempt->start > at || attempt->end <= at || !runs_on(run->records, attempt, life->node))
            continue;
        const struct request *request = request_of(run, attempt->job);
        jobs++;
        exclusive |=
            request->flags & REQUEST_EXCLUSIVE || (request->flags & REQUEST_DISTINCT_NODES && !request->each[SIM_CPU]);
        for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
            used[r] += least_on_a_node(run, attempt, r);
    }
    const int32_t *size = run->variant->types[life->type].allocatable;
    return (exclusive && jobs > 1) || used[0] > size[0] || used[1] > size[1] || used[2] > size[2];
}

static const char *check_placements(const struct simulated *run)
{
    const struct records *records = run->records;
    EACH (attempt, records->attempts) {
        for (uint32_t i = 0; i < attempt->range_count; i++) {
            const struct node_range range = records->ranges.items[attempt->first_range + i];
            for (uint32_t node = range.first; node < range.first + range.count; node++) {
                const struct node_life *life = life_under(records, attempt, node);
                if (!life)
                    return "a job is on a node that is not ready";
                if (attempt->end > attempt->start && is_overcommitted(run, life, attempt->start))
                    return "a node is over-committed";
            }
        }
    }
    return NULL;
}

/* The most that the steps allow at some time in [from, to]. */
static uint32_t most_supplied(const struct supply *supply, sim_time from, sim_time to)
{
    uint32_t most = SIM_NONE;
    for (const struct supply_step *step = supply->steps; step < supply->steps + supply->step_count; step++)
        most = step->from <= from || (step->from <= to && step->count > most) ? step->count : most;
    return most;
}

static const char *check_supply(const struct simulated *run)
{
    const struct variant *variant = run->variant;
    EACH (life, run->records->lives) {
        const struct nodeset *nodeset = &variant->nodesets[life->nodeset];
        uint32_t of_type = 0, of_compute = 0, in_slot = 0;
        /* Only earlier ones count, as a launch rate may show a request later than it was granted. */
        for (const struct node_life *other = run->records->lives.items; other <= life; other++) {
            const bool held = other->ended > life->requested;
            of_type += held && other->type == life->type;
            of_compute += held && variant->nodesets[other->nodeset].compute == nodeset->compute;
            in_slot += held && other->node == life->node;
        }
        if (in_slot > 1 ||
            life->node - run->records->first_node[life->nodeset] >= nodeset->static_count + nodeset->dynamic_count)
            return "a nodeset has more nodes than its limit";
        if (of_type > most_supplied(&variant->types[life->type].supply, nodeset->launch_rate ? 0 : life->requested,
                                    life->requested))
            return "more nodes of a type than are available";
        if (nodeset->compute != SIM_NONE && of_compute > variant->computes[nodeset->compute].capacity)
            return "more nodes than a compute resource's capacity";
        if (life->ready >= 0 && life->ended - life->ready > nodeset->max_duration)
            return "a node outlives its max_duration";
    }
    return NULL;
}

/* ---- Quotas and money ---- */

static bool passes_quota(const struct simulated *run, const struct attempt_record *begun)
{
    const struct records *records = run->records;
    const uint32_t team = records->requests[run->trace->jobs.items[begun->job].request].team;
    const struct quota_holder *holder = &run->variant->hierarchy.teams[team].holder;
    int64_t gpus = 0;
    EACH (attempt, records->attempts)
        if (attempt->start <= begun->start && attempt->end > begun->start && attempt->types == begun->types &&
            records->requests[run->trace->jobs.items[attempt->job].request].team == team)
            gpus += request_total(request_of(run, attempt->job), SIM_GPU);
    for (const struct quota *quota = holder->quotas; quota < holder->quotas + holder->quota_count; quota++)
        if (!strcmp(run->variant->types[quota->type].name, records->type_lists.texts.items[begun->types]))
            return gpus > quota->nominal.of[SIM_GPU] + quota->borrow_limit.of[SIM_GPU];
    return true;
}

static const char *check_quotas(const struct simulated *run)
{
    const struct accounts *accounts = run->records->accounts;
    const uint32_t team_count = run->variant->hierarchy.team_count;
    EACH (attempt, run->records->attempts)
        if (run->variant->uses_quotas && passes_quota(run, attempt))
            return "a team passes its quota and borrow limit, or spans types";
    double borrowed = 0, lent = 0;
    for (uint32_t team = 0; team < team_count; team++) {
        borrowed += accounts->teams[team].borrowed_hours[SIM_GPU];
        lent += accounts->teams[team].lent_hours[SIM_GPU];
    }
    for (size_t i = 0; i < accounts->loan_count; i++)
        lent += accounts->loans[i].lender >= team_count ? accounts->loans[i].hours[SIM_GPU] : 0;
    return is_near(lent, borrowed) ? NULL : "lent is not borrowed";
}

static const char *check_bill(const struct simulated *run)
{
    const struct finished_run finished = {run->variant, run->trace, run->records, 1, NULL};
    double paid = 0, booting = 0, ready_gpu_hours = 0, gpu_hours = 0;
    EACH (life, run->records->lives) {
        const sim_time ready = life->ready < 0 ? life->ended : life->ready;
        paid += life->price * (double)(life->ended - life->requested) / SIM_HOUR;
        booting += life->price * (double)(ready - life->requested) / SIM_HOUR;
        ready_gpu_hours +=
            whole_hours((double)run->variant->types[life->type].size[SIM_GPU] * (double)(life->ended - ready));
    }
    for (int cause = 0; cause < IDLE_CAUSES; cause++)
        gpu_hours += run->records->idle_gpu_hours[cause];
    struct bill bill;
    const bool drawn = bill_compute(&finished, &bill);
    const struct bill_line total = bill.total;
    const double idle = bill_idle_cost(&total);
    bill_free(&bill);
    if (!drawn || !is_near(total.booting_cost, booting) || idle < -1e-9 ||
        !is_near(total.jobs.useful_cost + total.jobs.lost_cost + booting + idle, paid))
        return "the parts of the cost do not sum to the bill";
    return is_near(gpu_hours + total.jobs.hours[SIM_GPU], ready_gpu_hours)
               ? NULL
               : "used and idle GPU hours do not sum to the ready ones";
}

const char *broken_invariant(const struct simulated *run)
{
    const char *(*const checks[])(const struct simulated *) = {check_jobs, check_placements, check_supply, check_quotas,
                                                               check_bill};
    const char *broken = NULL;
    for (size_t i = 0; !broken && i < COUNT_OF(checks); i++)
        broken = checks[i](run);
    return broken;
}
