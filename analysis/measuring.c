#include "analysis/measuring.h"

#include "model/trace_past.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <string.h>

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

void measure_jobs(const struct job_stats *stats, double *of)
{
    of[MEASURE_JOBS] = stats->jobs;
    of[MEASURE_COMPLETED] = stats->completed;
    of[MEASURE_TIMEOUT] = stats->timeout;
    of[MEASURE_REJECTED] = stats->rejected;
    of[MEASURE_UNFINISHED] = stats->unfinished;
    of[MEASURE_CANCELLED] = stats->cancelled;
    of[MEASURE_WARMUP_JOBS] = stats->warmup;
    of[MEASURE_MAKESPAN] = stats->last_end;
    of[MEASURE_WAIT_MEAN] = stats->wait_mean;
    of[MEASURE_WAIT_WEIGHTED_MEAN] = stats->wait_weighted_mean;
    of[MEASURE_WAIT_P50] = stats->wait_quantiles[P50];
    of[MEASURE_WAIT_P95] = stats->wait_quantiles[P95];
    of[MEASURE_WAIT_P99] = stats->wait_quantiles[P99];
    of[MEASURE_WAIT_MAX] = stats->wait_max;
    of[MEASURE_SLOWDOWN_MEAN] = stats->slowdown_mean;
    of[MEASURE_PREEMPTIONS] = stats->preemptions;
}

/* A period with no length has no figures, and neither has one that a storm cut short. */
static bool has_period(const struct finished_run *run)
{
    return !run->records->eviction_storm && run->records->period_end > run->variant->warmup;
}

void measure_totals(const struct finished_run *run, const struct group_totals *totals, double *of)
{
    of[MEASURE_STUCK] = totals->stuck;
    of[MEASURE_LOST_GPU_HOURS] = totals->lost_hours[SIM_GPU];
    of[MEASURE_LOST_CPU_HOURS] = totals->lost_hours[SIM_CPU];
    if (!has_period(run))
        return;
    of[MEASURE_PERIOD_WAITING_JOBS] = totals->waiting_jobs;
    of[MEASURE_PERIOD_WAITING_GPU_HOURS] = totals->waiting_hours[SIM_GPU];
    of[MEASURE_PERIOD_WAITING_CPU_HOURS] = totals->waiting_hours[SIM_CPU];
}

void measure_losses_on_type(const struct finished_run *run, const char *type, double *of)
{
    const struct accounts *accounts = run->records->accounts;
    of[MEASURE_LOST_GPU_HOURS] = of[MEASURE_LOST_CPU_HOURS] = 0;
    for (size_t i = 0; i < accounts->entry_count; i++) {
        if (strcmp(run->variant->types[accounts->entries[i].type].name, type) != 0)
            continue;
        of[MEASURE_LOST_GPU_HOURS] += accounts->entries[i].spending.lost_hours[SIM_GPU];
        of[MEASURE_LOST_CPU_HOURS] += accounts->entries[i].spending.lost_hours[SIM_CPU];
    }
}

static void measure_period(const struct finished_run *run, const struct period_use *use, const struct period_bill *bill,
                           double cost, double *of)
{
    if (!has_period(run))
        return;
    of[MEASURE_PERIOD_COST] = cost;
    for (uint32_t r = 0; r < ACCOUNTED_RESOURCES; r++) {
        of[measure_in(MEASURE_PERIOD_GPU_UTILIZATION, r)] = ratio(use->hours[r], bill->held_hours[r]);
        of[measure_in(MEASURE_PERIOD_COST_PER_USEFUL_GPU_HOUR, r)] = ratio(cost, use->work_hours[r]);
    }
}

static void measure_account(const struct team_account *account, const struct bill *bill, double cost, double *of)
{
    const struct spending *spending = &account->spending;
    const double gpu_hours = spending->hours[SIM_GPU], cpu_hours = spending->hours[SIM_CPU];
    of[MEASURE_GPU_HOURS] = gpu_hours;
    of[MEASURE_CPU_HOURS] = cpu_hours;
    of[MEASURE_GPU_UTILIZATION] = ratio(gpu_hours, bill->held_hours[SIM_GPU]);
    of[MEASURE_CPU_UTILIZATION] = ratio(cpu_hours, bill->held_hours[SIM_CPU]);
    of[MEASURE_MEMORY_UTILIZATION] = ratio(spending->hours[SIM_MEMORY], bill->held_hours[SIM_MEMORY]);
    of[MEASURE_BORROWED_GPU_HOURS] = account->borrowed_hours[SIM_GPU];
    of[MEASURE_BORROWED_CPU_HOURS] = account->borrowed_hours[SIM_CPU];
    of[MEASURE_LENT_GPU_HOURS] = account->lent_hours[SIM_GPU];
    of[MEASURE_LENT_CPU_HOURS] = account->lent_hours[SIM_CPU];
    of[MEASURE_LOST_GPU_HOURS] = spending->lost_hours[SIM_GPU];
    of[MEASURE_LOST_CPU_HOURS] = spending->lost_hours[SIM_CPU];
    of[MEASURE_INTERRUPTIONS] = (double)account->interruptions;
    of[MEASURE_NODE_HOURS] = spending->node_hours;
    of[MEASURE_COST] = cost;
    of[MEASURE_COST_USEFUL] = spending->useful_cost;
    of[MEASURE_COST_LOST] = spending->lost_cost;
    of[MEASURE_COST_PER_USEFUL_GPU_HOUR] = ratio(cost, account->work_hours[SIM_GPU]);
    of[MEASURE_COST_PER_USEFUL_CPU_HOUR] = ratio(cost, account->work_hours[SIM_CPU]);
    of[MEASURE_FALLBACK_GPU_SHARE] = ratio(spending->fallback_hours[SIM_GPU], gpu_hours);
    of[MEASURE_FALLBACK_CPU_SHARE] = ratio(spending->fallback_hours[SIM_CPU], cpu_hours);
    of[MEASURE_FALLBACK_EXTRA_TIME] = account->slowed_seconds;
    of[MEASURE_FALLBACK_EXTRA_COST] = spending->fallback_cost;
}

/* What the team got ÷ what it was due. A team that is alone has nobody to lose to. */
static double share_of_due(const struct team_account *account, uint32_t resource)
{
    const double got = account->spending.hours[resource];
    return ratio(got, isnan(account->due_hours) ? got : account->due_hours);
}

void measure_team(const struct finished_run *run, const struct bill *bill, uint32_t team, double *of)
{
    const struct team_account *account = &run->records->accounts->teams[team];
    const struct quota_holder *terms = &run->variant->hierarchy.teams[team].holder;
    of[MEASURE_QUOTA_GPUS] = (double)total_quota(run->variant, terms, SIM_GPU) / SIM_WHOLE;
    of[MEASURE_QUOTA_CPUS] = (double)total_quota(run->variant, terms, SIM_CPU) / SIM_WHOLE;
    of[MEASURE_QUOTA_MEMORY_GIB] = whole_units((double)total_quota(run->variant, terms, SIM_MEMORY), SIM_MEMORY);
    of[MEASURE_FAIRNESS] = share_of_due(account, run->records->accounts->resource);
    if (run->records->accounts->has_reclaim_waits)
        of[MEASURE_RECLAIM_WAIT_MAX] = (double)account->reclaim.longest / SIM_SECOND;
    measure_account(account, bill, account->spending.useful_cost + account->spending.lost_cost, of);
    measure_period(run, &account->period, &bill->period, account->period.cost, of);
}

static double jain_index(const struct group_list *teams)
{
    double count = 0, sum = 0, squares = 0;
    for (uint32_t team = 0; team < teams->count; team++) {
        const double share = teams->items[team].measures.of[MEASURE_FAIRNESS];
        if (isnan(share))
            continue;
        count++;
        sum += share;
        squares += share * share;
    }
    return ratio(sum * sum, count * squares);
}

static struct team_account all_accounts(const struct finished_run *run, const struct bill *bill)
{
    struct team_account all = {.spending = bill->total.jobs};
    for (uint32_t team = 0; team < run->variant->hierarchy.team_count; team++) {
        const struct team_account *account = &run->records->accounts->teams[team];
        all.interruptions += account->interruptions;
        all.slowed_seconds += account->slowed_seconds;
        for (int r = 0; r < ACCOUNTED_RESOURCES; r++) {
            all.borrowed_hours[r] += account->borrowed_hours[r];
            all.work_hours[r] += account->work_hours[r];
            all.period.hours[r] += account->period.hours[r];
            all.period.work_hours[r] += account->period.work_hours[r];
        }
    }
    /* Cohorts and unallocated capacity lend too. */
    memcpy(all.lent_hours, all.borrowed_hours, sizeof all.lent_hours);
    return all;
}

/* The jobs that were waiting at time 0 come right after those that were running. */
static void measure_backlog(const struct finished_run *run, double *of)
{
    const struct trace *trace = run->trace;
    sim_job end = trace->running_at_start;
    while (end < trace->terms.count && !trace->jobs.items[end].submit)
        end++;
    double *starts = end > trace->running_at_start ? calloc(end, sizeof *starts) : NULL;
    size_t started = 0, waiting = 0;
    for (sim_job job = trace->running_at_start; starts && job < end; job++) {
        const struct job_past past = trace_past(trace, job);
        if ((!past.waited && !past.flags) || trace_terms(trace, job).cancel_delay != SIM_NEVER)
            continue;
        waiting++;
        if (run->records->jobs[job].start >= 0)
            starts[started++] = (double)run->records->jobs[job].start / SIM_SECOND;
    }
    if (waiting)
        of[MEASURE_BACKLOG_LEFT] = (double)(waiting - started);
    if (started) {
        gsl_sort(starts, 1, started);
        of[MEASURE_BACKLOG_HALVED] = 2 * started >= waiting ? starts[(waiting - 1) / 2] : NAN;
        of[MEASURE_BACKLOG_CLEARED] = starts[started - 1];
    }
    free(starts);
}

void measure_run(const struct finished_run *run, const struct bill *bill, const struct group_list *teams, double *of)
{
    const struct team_account all = all_accounts(run, bill);
    measure_account(&all, bill, bill->total.cost, of);
    measure_period(run, &all.period, &bill->period, bill->period.cost, of);
    of[MEASURE_PERIOD_END] = run->records->eviction_storm ? NAN : (double)run->records->period_end / SIM_SECOND;
    of[MEASURE_EVICTION_STORM_TIME] = run->records->eviction_storm ? (double)run->records->end / SIM_SECOND : NAN;
    of[MEASURE_SKIPPED] = (double)trace_skipped_rows(run->trace);
    of[MEASURE_EVICTION_LOOPS] = (double)run->records->eviction_loops;
    of[MEASURE_EVICTION_STORM] = run->records->eviction_storm;
    of[MEASURE_FAIRNESS] = jain_index(teams);
    measure_backlog(run, of);
    for (uint32_t team = 0; team < teams->count; team++)
        of[MEASURE_RECLAIM_WAIT_MAX] =
            fmax(of[MEASURE_RECLAIM_WAIT_MAX], teams->items[team].measures.of[MEASURE_RECLAIM_WAIT_MAX]);
    of[MEASURE_NODE_HOURS] = bill->total.node_hours;
    of[MEASURE_COST_BOOTING] = bill->total.booting_cost;
    of[MEASURE_COST_IDLE] = bill_idle_cost(&bill->total);
    of[MEASURE_FALLBACK_NODE_SHARE] = ratio((double)bill->fallback_nodes, (double)bill->total.nodes);
    /* Parts of an unknown bill would read as a small one. */
    if (isnan(bill->total.cost))
        of[MEASURE_COST_USEFUL] = of[MEASURE_COST_LOST] = of[MEASURE_COST_BOOTING] = NAN;
}

void measure_started_share(double started, uint32_t limit, double *of)
{
    of[MEASURE_STARTED_WITHIN + limit] = ratio(started, of[MEASURE_JOBS] - of[MEASURE_REJECTED]);
}
