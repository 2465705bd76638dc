#include "analysis/trace_summary.h"

#include "base/table.h"
#include "model/trace_past.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <time.h>

enum { TEAMS_SHOWN = 20 };

/* Work is in thousandths times milliseconds, which a long double keeps exact far past any real log. */
struct load {
    const char *team;
    uint64_t jobs;
    long double cpu_work, gpu_work, node_work;
};

#define WORK_PER_SECOND ((long double)SIM_WHOLE * SIM_SECOND)

static void add_job(struct load *load, const struct job *job, const struct request *request)
{
    const long double runtime = (long double)job->runtime;
    const int64_t cpus = request_total(request, SIM_CPU), gpus = request_total(request, SIM_GPU);
    load->jobs++;
    load->cpu_work += runtime * (long double)cpus;
    load->gpu_work += runtime * (long double)gpus;
    if (!cpus && !gpus && !request_total(request, SIM_MEMORY) && !request->mig_count)
        load->node_work += runtime * request->count * SIM_WHOLE;
}

/* ---- Totals ---- */

static void add_work(struct table *table, const char *what, long double work, sim_time period)
{
    if (work == 0)
        return;
    const bool whole = fmodl(work, WORK_PER_SECOND) == 0;
    table_cell(table, "%s-seconds", what);
    table_cell(table, "%.*Lf", whole ? 0 : 2, work / WORK_PER_SECOND);
    if (period)
        table_cell(table, "keeps %.1Lf %ss busy over the period", work / SIM_WHOLE / (long double)period, what);
    else
        table_cell(table, "%s", "");
}

static void add_count(struct table *table, const char *what, uint64_t count, const char *note)
{
    if (!count)
        return;
    table_cell(table, "%s", what);
    table_cell(table, "%" PRIu64, count);
    table_cell(table, "%s", note);
}

static void add_waiting(struct table *table, const struct trace *trace)
{
    uint64_t waiting = 0, held = 0;
    for (sim_job job = trace->running_at_start; job < trace->jobs.count && !trace->jobs.items[job].submit; job++) {
        const struct job_past past = trace_past(trace, job);
        waiting += past.waited || past.flags;
        held += (past.flags & PAST_HELD) != 0;
    }
    add_count(table, "waiting at start", waiting, "");
    add_count(table, "held", held, "among those");
}

static void add_period(struct table *table, const struct trace *trace, sim_time period)
{
    const time_t first = trace->epoch + trace->jobs.items[0].submit / SIM_SECOND;
    struct tm parts;
    char from[64] = "";
    if (trace->epoch && gmtime_r(&first, &parts))
        strftime(from, sizeof from, ", from %Y-%m-%d %H:%M:%S UTC", &parts);
    table_cell(table, "period");
    table_cell(table, "%s", duration_describe(period).text);
    table_cell(table, "of submits%s", from);
}

static void write_totals(const struct trace *trace, const struct load *all, struct text *out)
{
    struct table table = {.alignment = "lrl"};
    table_cell(&table, "jobs");
    table_cell(&table, "%zu", trace->jobs.count);
    table_cell(&table, "%s", "");
    for (size_t i = 0; i < trace->skipped.count; i++)
        add_count(&table, "skipped", trace->skipped.items[i].count, trace->skipped.items[i].reason);
    uint64_t over_limit = 0;
    for (size_t i = 0; i < trace->jobs.count; i++)
        over_limit += trace->jobs.items[i].runtime > trace->jobs.items[i].time_limit;
    add_count(&table, "recorded runs", trace->recorded.runs, "each counts in the work and the waits below");
    add_count(&table, "cancelled", trace->recorded.cancelled_jobs, "while they waited");
    add_count(&table, "running at start", trace->running_at_start, "");
    add_waiting(&table, trace);
    add_count(&table, "over their limit", over_limit, "a replay ends them there");
    add_count(&table, "dependencies", trace->dependencies.count, "");
    add_count(&table, "teams", trace->teams.texts.count, "");
    add_count(&table, "users", trace->users.texts.count, "");
    if (trace->jobs.count) {
        const sim_time period = trace->jobs.items[trace->jobs.count - 1].submit - trace->jobs.items[0].submit;
        add_period(&table, trace, period);
        const struct recorded_totals *recorded = trace->recorded.runs ? &trace->recorded : NULL;
        add_work(&table, "CPU", recorded ? recorded->cpu_seconds * WORK_PER_SECOND : all->cpu_work, period);
        add_work(&table, "GPU", recorded ? recorded->gpu_seconds * WORK_PER_SECOND : all->gpu_work, period);
        add_work(&table, "node", all->node_work, period);
        add_count(&table, "seconds waited", (uint64_t)trace->recorded.seconds_from_submit, "from Submit");
        add_count(&table, "seconds waited", (uint64_t)trace->recorded.seconds_from_eligible, "from Eligible");
    }
    table_finish(&table, out);
}

/* ---- Spreads ---- */

enum spread { RUNTIME, TIME_LIMIT, RECORDED_WAIT, CPUS, GPUS, MEMORY, SPREADS };

/* Negative if the job has none. */
static double value_of(const struct trace *trace, size_t index, enum spread spread)
{
    const struct job *job = &trace->jobs.items[index];
    if (spread == RUNTIME)
        return (double)job->runtime;
    if (spread == TIME_LIMIT)
        return job->time_limit == SIM_NEVER ? -1 : (double)job->time_limit;
    if (spread == RECORDED_WAIT)
        return trace->recorded_waits.count ? (double)trace->recorded_waits.items[index] : -1;
    const int64_t total = request_total(trace_request(trace, job->request), spread == CPUS   ? SIM_CPU
                                                                            : spread == GPUS ? SIM_GPU
                                                                                             : SIM_MEMORY);
    return total ? (double)total / (spread == MEMORY ? 1024 : SIM_WHOLE) : -1;
}

static void add_value(struct table *table, enum spread spread, double value)
{
    table_cell(
        table, "%s",
        (spread < CPUS ? duration_describe(llround(value)) : thousandths_format(llround(value * 100) * 10)).text);
}

static void write_spreads(const struct trace *trace, struct text *out)
{
    static const char *const names[SPREADS] = {"runtime", "time limit", "recorded wait", "CPUs", "GPUs", "memory GiB"};
    static const double quantiles[] = {0, 0.5, 0.95, 1};
    double *values = calloc(trace->jobs.count, sizeof *values);
    struct table table = {.alignment = "lrrrrrr", .failed = !values};
    table_cells(&table, "for each job\tjobs\tmean\tleast\tmedian\tp95\tmost");
    for (enum spread spread = 0; values && spread < SPREADS; spread++) {
        size_t count = 0;
        for (size_t i = 0; i < trace->jobs.count; i++) {
            values[count] = value_of(trace, i, spread);
            count += values[count] >= 0;
        }
        if (!count)
            continue;
        gsl_sort(values, 1, count);
        table_cell(&table, "%s", names[spread]);
        table_cell(&table, "%zu", count);
        add_value(&table, spread, gsl_stats_mean(values, 1, count));
        for (size_t i = 0; i < COUNT_OF(quantiles); i++)
            add_value(&table, spread, gsl_stats_quantile_from_sorted_data(values, 1, count, quantiles[i]));
    }
    free(values);
    text_printf(out, "\n");
    table_finish(&table, out);
}

/* ---- Teams ---- */

static int larger_first(const void *left, const void *right)
{
    const struct load *a = left, *b = right;
    if (a->gpu_work != b->gpu_work)
        return a->gpu_work > b->gpu_work ? -1 : 1;
    if (a->cpu_work != b->cpu_work)
        return a->cpu_work > b->cpu_work ? -1 : 1;
    return a->node_work != b->node_work ? (a->node_work > b->node_work ? -1 : 1) : strcmp(a->team, b->team);
}

static void add_hours(struct table *table, long double work, long double all)
{
    if (all == 0)
        return;
    table_cell(table, "%.1Lf", work / WORK_PER_SECOND / 3600);
    table_cell(table, "%.1Lf%%", 100 * work / all);
}

static void write_teams(struct load *teams, size_t count, const struct load *all, struct text *out)
{
    const int kinds = (all->gpu_work != 0) + (all->cpu_work != 0) + (all->node_work != 0);
    char alignment[] = "lrrrrrrr";
    alignment[2 + 2 * kinds] = '\0';
    struct table table = {.alignment = alignment};
    table_cells(&table, "team\tjobs");
    if (all->gpu_work != 0)
        table_cells(&table, "GPU hours\tshare");
    if (all->cpu_work != 0)
        table_cells(&table, "CPU hours\tshare");
    if (all->node_work != 0)
        table_cells(&table, "node hours\tshare");
    qsort(teams, count, sizeof *teams, larger_first);
    for (size_t i = 0; i < count && i < TEAMS_SHOWN; i++) {
        table_cell(&table, "%s", teams[i].team);
        table_cell(&table, "%" PRIu64, teams[i].jobs);
        add_hours(&table, teams[i].gpu_work, all->gpu_work);
        add_hours(&table, teams[i].cpu_work, all->cpu_work);
        add_hours(&table, teams[i].node_work, all->node_work);
    }
    text_printf(out, "\n");
    table_finish(&table, out);
    if (count > TEAMS_SHOWN)
        text_printf(out, "  and %zu smaller\n", count - TEAMS_SHOWN);
}

void trace_summary_write(const struct trace *trace, struct text *out)
{
    const size_t team_count = trace->teams.texts.count;
    struct load all = {0}, *teams = calloc(team_count + 1, sizeof *teams);
    if (!teams) {
        out->failed = true;
        return;
    }
    for (size_t team = 0; team < team_count; team++)
        teams[team].team = trace->teams.texts.items[team];
    for (size_t i = 0; i < trace->jobs.count; i++) {
        const struct job *job = &trace->jobs.items[i];
        const struct request *request = trace_request(trace, job->request);
        add_job(&all, job, request);
        add_job(&teams[request->team], job, request);
    }
    write_totals(trace, &all, out);
    if (trace->jobs.count)
        write_spreads(trace, out);
    if (team_count > 1)
        write_teams(teams, team_count, &all, out);
    free(teams);
}
