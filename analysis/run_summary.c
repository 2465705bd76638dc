#include "analysis/run_summary.h"

#include "analysis/bill.h"

#include <math.h>
#include <string.h>

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

static void measure_jobs(const struct job_stats *stats, double *of)
{
    of[MEASURE_JOBS] = stats->jobs;
    of[MEASURE_COMPLETED] = stats->completed;
    of[MEASURE_TIMEOUT] = stats->timeout;
    of[MEASURE_REJECTED] = stats->rejected;
    of[MEASURE_UNFINISHED] = stats->unfinished;
    of[MEASURE_WARMUP_JOBS] = stats->warmup;
    of[MEASURE_MAKESPAN] = stats->last_end;
    of[MEASURE_WAIT_MEAN] = stats->wait_mean;
    of[MEASURE_WAIT_P50] = stats->wait_quantiles[P50];
    of[MEASURE_WAIT_P95] = stats->wait_quantiles[P95];
    of[MEASURE_WAIT_P99] = stats->wait_quantiles[P99];
    of[MEASURE_WAIT_MAX] = stats->wait_max;
    of[MEASURE_SLOWDOWN_MEAN] = stats->slowdown_mean;
    of[MEASURE_PREEMPTIONS] = stats->preemptions;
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
    of[MEASURE_COST_PER_USEFUL_GPU_HOUR] = ratio(cost, gpu_hours - spending->lost_hours[SIM_GPU]);
    of[MEASURE_COST_PER_USEFUL_CPU_HOUR] = ratio(cost, cpu_hours - spending->lost_hours[SIM_CPU]);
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

static struct measures measure_team(const struct finished_run *run, const struct bill *bill,
                                    const struct job_stats *stats, uint32_t team)
{
    const struct team_account *account = &run->records->accounts->teams[team];
    const struct quota_holder *terms = &run->variant->hierarchy.teams[team].holder;
    struct measures measures = unknown_measures();
    double *of = measures.of;
    of[MEASURE_QUOTA_GPUS] = (double)total_quota(run->variant, terms, SIM_GPU) / SIM_WHOLE;
    of[MEASURE_QUOTA_CPUS] = (double)total_quota(run->variant, terms, SIM_CPU) / SIM_WHOLE;
    of[MEASURE_QUOTA_MEMORY_GIB] = whole_units((double)total_quota(run->variant, terms, SIM_MEMORY), SIM_MEMORY);
    of[MEASURE_FAIRNESS] = share_of_due(account, run->records->accounts->resource);
    measure_jobs(stats, of);
    measure_account(account, bill, account->spending.useful_cost + account->spending.lost_cost, of);
    return measures;
}

static double jain_index(const struct run_summary *summary)
{
    double count = 0, sum = 0, squares = 0;
    for (uint32_t team = 0; team < summary->team_count; team++) {
        const double share = summary->teams[team].measures.of[MEASURE_FAIRNESS];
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
        for (int r = 0; r < ACCOUNTED_RESOURCES; r++)
            all.borrowed_hours[r] += account->borrowed_hours[r];
    }
    /* Cohorts and unallocated capacity lend too. */
    memcpy(all.lent_hours, all.borrowed_hours, sizeof all.lent_hours);
    return all;
}

static struct measures measure_run(const struct finished_run *run, const struct bill *bill,
                                   const struct job_stats *stats, const struct run_summary *summary)
{
    const struct team_account all = all_accounts(run, bill);
    struct measures measures = unknown_measures();
    double *of = measures.of;
    measure_jobs(stats, of);
    measure_account(&all, bill, bill->total.cost, of);
    of[MEASURE_SKIPPED] = (double)trace_skipped_rows(run->trace);
    of[MEASURE_EVICTION_LOOPS] = (double)run->records->eviction_loops;
    of[MEASURE_EVICTION_STORM] = run->records->eviction_storm;
    of[MEASURE_FAIRNESS] = jain_index(summary);
    of[MEASURE_NODE_HOURS] = bill->total.node_hours;
    of[MEASURE_COST_BOOTING] = bill->total.booting_cost;
    of[MEASURE_COST_IDLE] = bill_idle_cost(&bill->total);
    of[MEASURE_FALLBACK_NODE_SHARE] = ratio((double)bill->fallback_nodes, (double)bill->total.nodes);
    /* Parts of an unknown bill would read as a small one. */
    if (isnan(bill->total.cost))
        of[MEASURE_COST_USEFUL] = of[MEASURE_COST_LOST] = of[MEASURE_COST_BOOTING] = NAN;
    return measures;
}

static void warn_of_unknown_prices(const struct variant *variant, const struct bill *bill, struct warnings *warnings)
{
    for (size_t i = 0; i < bill->line_count; i++) {
        const struct bill_line *line = &bill->lines[i];
        const bool spot = line->nodeset != SIM_NONE && variant->nodesets[line->nodeset].market == MARKET_SPOT;
        const char *name = variant->types[line->type].name, *key = spot ? "spot_price" : "price";
        if (isnan(line->cost))
            warn_at(warnings, (struct where){0}, "the cost is unknown, since %s has no %s (set it in [instance %s])",
                    name, key, name);
    }
}

/* Whether a limit lets any of the quota's main resource through. */
static bool allows_any(const struct variant *variant, const struct quota *quota, const struct sim_amounts *limit)
{
    for (int r = SIM_MIG; r < SIM_RESOURCES; r++)
        if (quota->nominal.of[r] && limit->of[r])
            return true;
    return limit->of[variant->types[quota->type].size[SIM_GPU] ? SIM_GPU : SIM_CPU];
}

static bool may_borrow(const struct variant *variant)
{
    const struct hierarchy *hierarchy = &variant->hierarchy;
    bool borrowers = false, lenders = variant->idle_resource_sharing;
    for (uint32_t cohort = 0; cohort < hierarchy->cohort_count; cohort++)
        lenders |= total_quota(variant, &hierarchy->cohorts[cohort], SIM_CPU) > 0;
    for (uint32_t team = 0; team < hierarchy->team_count; team++) {
        const struct quota_holder *terms = &hierarchy->teams[team].holder;
        for (uint32_t i = 0; terms->cohort != SIM_NONE && i < terms->quota_count; i++) {
            const struct quota *quota = &terms->quotas[i];
            borrowers |= allows_any(variant, quota, &quota->borrow_limit);
            lenders |= hierarchy->team_count > 1 && allows_any(variant, quota, &quota->lending_limit);
        }
    }
    return borrowers && lenders;
}

static uint64_t mix(uint64_t hash, int64_t value)
{
    hash = (hash ^ (uint64_t)value) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 32;
}

static uint64_t setup_of(const struct finished_run *run)
{
    const struct variant *variant = run->variant;
    const size_t jobs = run->trace->jobs.count;
    uint64_t hash = mix(mix(1, (int64_t)jobs), jobs ? run->trace->jobs.items[jobs - 1].submit : 0);
    for (uint32_t i = 0; i < variant->nodeset_count; i++) {
        const struct nodeset *nodeset = &variant->nodesets[i];
        hash = mix(mix(hash, nodeset->static_count), nodeset->dynamic_count);
        for (uint32_t place = 0; place < nodeset->type_count; place++)
            for (const char *letter = variant->types[nodeset->types[place].type].name; *letter; letter++)
                hash = mix(hash, *letter);
    }
    for (uint32_t team = 0; team < variant->hierarchy.team_count; team++)
        for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
            hash = mix(hash, total_quota(variant, &variant->hierarchy.teams[team].holder, r));
    return hash;
}

/* The teams, then the charts, then the names. */
static struct run_summary *lay_out(const struct finished_run *run, bool charted)
{
    const uint32_t teams = run->variant->hierarchy.team_count;
    const size_t charts_at = sizeof(struct run_summary) + teams * sizeof(struct summary_team);
    size_t name_at = charts_at + (charted ? sizeof(struct chart_data) : 0), size = name_at;
    for (uint32_t team = 0; team < teams; team++)
        size += strlen(run_team_name(run, team)) + 1;
    struct run_summary *summary = calloc(1, size);
    if (!summary)
        return NULL;
    summary->size = size;
    summary->charts = charted ? charts_at : 0;
    summary->team_count = teams;
    for (uint32_t team = 0; team < teams; team++) {
        const size_t length = strlen(run_team_name(run, team)) + 1;
        summary->teams[team].name = name_at;
        memcpy((char *)summary + name_at, run_team_name(run, team), length);
        name_at += length;
    }
    return summary;
}

static bool fill(struct run_summary *summary, const struct finished_run *run, const struct job_stats *stats,
                 const struct bill *bill)
{
    summary->setup = setup_of(run);
    summary->replication = run->replication;
    summary->resource = run->records->accounts->resource;
    for (uint32_t team = 0; team < summary->team_count; team++)
        summary->teams[team].measures = measure_team(run, bill, &stats[team], team);
    summary->overall = measure_run(run, bill, &stats[summary->team_count], summary);
    if (run->variant->uses_quotas)
        summary->flags = SUMMARY_USES_QUOTAS | (may_borrow(run->variant) ? SUMMARY_MAY_BORROW : 0);
    return !summary->charts || chart_data_fill(run, stats, (void *)((char *)summary + summary->charts));
}

struct run_summary *summary_create(const struct finished_run *run, bool charted, struct warnings *warnings)
{
    struct run_summary *summary = lay_out(run, charted);
    struct job_stats *stats = job_stats_by_team(run);
    struct bill bill;
    if (bill_compute(run, &bill) && summary && stats && fill(summary, run, stats, &bill)) {
        warn_of_unknown_prices(run->variant, &bill, warnings);
        if (stats[summary->team_count].warmup > 0 && stats[summary->team_count].jobs == 0)
            warn_at(warnings, (struct where){0}, "no job is measured, since all were submitted during the warmup");
    } else {
        free(summary);
        summary = NULL;
    }
    free(stats);
    bill_free(&bill);
    return summary;
}

bool summary_is_sound(const void *bytes, size_t size)
{
    const struct run_summary *summary = bytes;
    if (size < sizeof *summary || summary->size != size || summary->resource > SIM_CPU || !summary->replication ||
        summary->team_count > (size - sizeof *summary) / sizeof(struct summary_team))
        return false;
    const size_t charts_at = sizeof *summary + summary->team_count * sizeof(struct summary_team);
    if (summary->charts && (summary->charts != charts_at || size - charts_at < sizeof(struct chart_data) ||
                            !chart_data_is_sound(summary_charts(summary), summary->team_count)))
        return false;
    for (uint32_t team = 0; team < summary->team_count; team++) {
        const uint64_t name = summary->teams[team].name;
        if (name >= size || !memchr(summary_text(summary, name), '\0', size - name))
            return false;
    }
    return true;
}
