#include "tests/policy/slurm/twin/twin.h"

/* ---- The queue ---- */

static bool is_ahead(const struct twin *twin, const struct slurm_job *a, const struct slurm_job *b)
{
    const struct slurm_partition *partitions = twin->config.partitions;
    if (partitions[a->partition].tier != partitions[b->partition].tier)
        return partitions[a->partition].tier > partitions[b->partition].tier;
    if (!twin->config.multifactor)
        return false;
    return a->priority != b->priority ? a->priority > b->priority : a->submit < b->submit;
}

static bool is_outranked(const struct twin *twin, const struct slurm_job *job, job_mask others)
{
    EACH_BIT(other, twin->config.preempt_type == PREEMPT_TYPE_QOS ? others : 0)
    {
        const bool *preempts = twin->config.qoses[twin->jobs[other].qos].preempts;
        if (preempts && preempts[job->qos])
            return true;
    }
    return false;
}

/* Takes the first job off `left`; NULL if there is none. */
static struct slurm_job *take_first(struct twin *twin, job_mask *left)
{
    struct slurm_job *first = NULL;
    EACH_BIT(id, *left)
    {
        if ((!first || is_ahead(twin, &twin->jobs[id], first)) && !is_outranked(twin, &twin->jobs[id], *left))
            first = &twin->jobs[id];
    }
    if (first)
        *left &= ~BIT(first->id);
    return first;
}

static const struct acct_limit *limit_on(const struct twin *twin, const struct slurm_job *job)
{
    return acct_policy_passed(&twin->limits, job->caps, &job->details->wanted);
}

static bool lacks_nodes(const struct twin *twin, const struct slurm_job *job)
{
    return !(twin->powering_down & twin_partition(twin, job->partition)) &&
           !twin_place(twin, job, twin_possible(twin, job), twin->placed).nodes;
}

void twin_main_pass(struct twin *twin, bool whole_queue)
{
    const int64_t *parameters = twin->config.parameters.of;
    node_mask open = UINT32_MAX;
    job_mask left = twin->waiting;
    for (int64_t depth = 0; left && (whole_queue || depth < parameters[DEFAULT_QUEUE_DEPTH]); depth++) {
        struct slurm_job *job = take_first(twin, &left);
        const node_mask allowed = open & twin_possible(twin, job);
        if (limit_on(twin, job) ? !parameters[ASSOC_LIMIT_STOP]
                                : twin_start(twin, job, allowed) || lacks_nodes(twin, job))
            continue;
        if (!limit_on(twin, job))
            twin_preempt(twin, job, allowed);
        open &= ~twin_partition(twin, job->partition);
    }
}

/* ---- Backfill ---- */

struct booking {
    sim_time from, to;
    node_mask nodes;
};

struct pass {
    struct twin *twin;
    struct booking bookings[TWIN_JOBS];
    size_t count;
    job_mask tried, booked;
};

static node_mask booked_during(const struct pass *pass, sim_time from, sim_time to)
{
    node_mask nodes = 0;
    for (const struct booking *booking = pass->bookings; booking < pass->bookings + pass->count; booking++)
        nodes |= booking->from <= to && from < booking->to ? booking->nodes : 0;
    return nodes;
}

static sim_time boundary_after(const struct pass *pass, sim_time time)
{
    sim_time first = SIM_NEVER;
    for (size_t i = 0; i < 2 * pass->count; i++) {
        const sim_time at = i % 2 ? pass->bookings[i / 2].to : pass->bookings[i / 2].from;
        if (at > time && at < first && booked_during(pass, at, at) != booked_during(pass, at - 1, at - 1))
            first = at;
    }
    return first;
}

static sim_time retry_time(const struct pass *pass, node_mask possible, sim_time from, sim_time to)
{
    for (sim_time at = from; at <= to;) {
        at = boundary_after(pass, at);
        if (possible & booked_during(pass, from, at - 1) & ~booked_during(pass, at, at))
            return at;
    }
    return SIM_NEVER;
}

/* Whether the jobs that share its user, partition or association are as many as the limit allows. */
static bool has_reached(const struct pass *pass, job_mask jobs, const struct slurm_job *job, enum parameter limit)
{
    const struct twin *twin = pass->twin;
    int64_t count = 0;
    EACH_BIT(other, jobs)
    {
        count += limit == BF_MAX_JOB_USER ? sim_job_info(twin->sim, other).user == sim_job_info(twin->sim, job->id).user
                 : limit == BF_MAX_JOB_ASSOC ? twin->jobs[other].association == job->association
                                             : twin->jobs[other].partition == job->partition;
    }
    return twin->config.parameters.of[limit] > 0 && count >= twin->config.parameters.of[limit];
}

/* Returns whether the job started. */
static bool backfill_job(struct pass *pass, struct slurm_job *job)
{
    struct twin *twin = pass->twin;
    const struct slurm_config *config = &twin->config;
    const sim_time step = parameter_seconds(config, BF_RESOLUTION);
    const node_mask possible = twin_possible(twin, job);
    for (sim_time from = twin->now; from != SIM_NEVER;) {
        const node_mask allowed = possible & ~booked_during(pass, from, from + job->span);
        const sim_time retry = retry_time(pass, possible, from, from + job->span);
        struct placement_plan plan;
        sim_time start = later_of(from, twin_forecast(twin, job, allowed, &plan));
        if (start == twin->now && limit_on(twin, job))
            start = retry != SIM_NEVER ? retry : twin->now + 500 * SIM_SECOND;
        if (start == twin->now && twin_start(twin, job, allowed))
            return true;
        if (start == twin->now)
            twin_preempt(twin, job, allowed);
        if (has_reached(pass, pass->booked, job, BF_JOB_PART_COUNT_RESERVE))
            break;
        if (retry < start) {
            from = retry;
            continue;
        }
        if (start > twin->now + config->parameters.of[BF_WINDOW] * SIM_MINUTE)
            break;
        const sim_time begin = wall_floor(config, start, step);
        const sim_time end = later_of(wall_floor(config, start + job->span, step), begin + step);
        if (plan.nodes & booked_during(pass, begin, end - 1)) {
            from = start == from ? start + step : start;
            continue;
        }
        if (config->parameters.of[ASSOC_LIMIT_STOP] || !limit_on(twin, job)) {
            pass->bookings[pass->count++] = (struct booking){begin, end, plan.nodes};
            pass->booked |= BIT(job->id);
        }
        break;
    }
    return false;
}

void twin_backfill_pass(struct twin *twin)
{
    const int64_t *parameters = twin->config.parameters.of;
    struct pass pass = {.twin = twin};
    int64_t starts = 0;
    for (job_mask left = twin->waiting; left && __builtin_popcountll(pass.tried) < parameters[BF_MAX_JOB_TEST];) {
        struct slurm_job *job = take_first(twin, &left);
        const struct acct_limit *cap = parameters[ASSOC_LIMIT_STOP] ? NULL : limit_on(twin, job);
        if ((cap && cap->kind == TRES_JOBS) || lacks_nodes(twin, job) ||
            has_reached(&pass, pass.tried, job, BF_MAX_JOB_USER) ||
            has_reached(&pass, pass.tried, job, BF_MAX_JOB_PART) ||
            has_reached(&pass, pass.tried, job, BF_MAX_JOB_ASSOC))
            continue;
        pass.tried |= BIT(job->id);
        if (!cap && backfill_job(&pass, job) && ++starts == parameters[BF_MAX_JOB_START])
            return;
    }
}
