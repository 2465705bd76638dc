/* waits.csv and idle.csv: why jobs waited, and why GPUs stood idle. */
#include "analysis/csv/sheet.h"

#include <inttypes.h>
#include <math.h>

static void write_group(const struct finished_run *run, struct csv_writer *csv, const char *by, const char *group,
                        const struct job_stats *stats)
{
    if (stats->jobs == stats->rejected)
        return;
    begin_row(run, csv);
    csv_put_text(csv, by);
    csv_put_text(csv, group);
    csv_put_number(csv, stats->jobs - stats->rejected);
    put_waits(csv, stats);
    csv_put_number(csv, stats->wait_total);
    for (int cause = 0; cause < SIM_CAUSES; cause++)
        csv_put_number(csv, stats->wait_causes[cause]);
    csv_end_row(csv);
}

static bool write_teams(const struct finished_run *run, struct csv_writer *csv)
{
    const uint32_t teams = run->variant->roster.team_count;
    struct job_stats *stats = job_stats_by_team(run);
    if (!stats)
        return false;
    write_group(run, csv, "all", "all", &stats[teams]);
    for (uint32_t team = 0; team < teams; team++)
        write_group(run, csv, "team", run_team_name(run, team), &stats[team]);
    free(stats);
    return true;
}

static bool write_sizes(const struct finished_run *run, struct csv_writer *csv)
{
    struct job_stats *stats = job_stats_by_size(run);
    if (!stats)
        return false;
    for (uint32_t size = 0; size < SIZE_CLASSES; size++)
        write_group(run, csv, "size", size_class_name(size, run->records->accounts->resource).text, &stats[size]);
    free(stats);
    return true;
}

/* A priority as the trace gives it: a class, or a bare number. */
struct priority {
    int32_t value;
    uint32_t name; /* in trace.words, or NO_NAME */
};

/* Highest first. */
static int compare_priorities(const void *left, const void *right)
{
    const struct priority *a = left, *b = right;
    if (a->value != b->value)
        return a->value > b->value ? -1 : 1;
    return (a->name > b->name) - (a->name < b->name);
}

static struct priority priority_of(const struct finished_run *run, uint32_t request)
{
    return (struct priority){run->records->requests[request].priority,
                             trace_request(run->trace, request)->priority_class};
}

/* Both arrays have room for every request. Returns how many priorities there are. */
static uint32_t group_by_priority(const struct finished_run *run, struct priority *priorities, uint32_t *groups)
{
    const uint32_t requests = (uint32_t)run->trace->requests.texts.count;
    for (uint32_t i = 0; i < requests; i++)
        priorities[i] = priority_of(run, i);
    qsort(priorities, requests, sizeof *priorities, compare_priorities);
    uint32_t count = 0;
    for (uint32_t i = 0; i < requests; i++)
        if (!count || compare_priorities(&priorities[count - 1], &priorities[i]))
            priorities[count++] = priorities[i];
    for (uint32_t i = 0; i < requests; i++) {
        const struct priority key = priority_of(run, i);
        const struct priority *found = bsearch(&key, priorities, count, sizeof key, compare_priorities);
        groups[i] = (uint32_t)(found - priorities);
    }
    return count;
}

static bool write_priorities(const struct finished_run *run, struct csv_writer *csv)
{
    const size_t requests = run->trace->requests.texts.count;
    struct priority *priorities = calloc(requests + 1, sizeof *priorities);
    uint32_t *groups = calloc(requests + 1, sizeof *groups);
    const uint32_t count = priorities && groups ? group_by_priority(run, priorities, groups) : 0;
    struct job_stats *stats = count ? job_stats_by(run, (struct grouping){.of_request = groups, .count = count}) : NULL;
    for (uint32_t i = 0; stats && i < count; i++) {
        char number[32];
        snprintf(number, sizeof number, "priority %" PRId32, priorities[i].value);
        const char *name = trace_word(run->trace, priorities[i].name);
        write_group(run, csv, "priority", name ? name : number, &stats[i]);
    }
    const bool written = stats || !requests;
    free(stats);
    free(groups);
    free(priorities);
    return written;
}

static bool write_waits(const struct finished_run *run, struct csv_writer *csv)
{
    return write_teams(run, csv) && write_sizes(run, csv) && write_priorities(run, csv);
}

static bool write_idle(const struct finished_run *run, struct csv_writer *csv)
{
    const double *hours = run->records->idle_gpu_hours;
    double total = 0;
    for (int cause = 0; cause < IDLE_CAUSES; cause++)
        total += hours[cause];
    for (int cause = 0; cause < IDLE_CAUSES; cause++) {
        begin_row(run, csv);
        csv_put_text(csv, IDLE_CAUSE_NAMES[cause]);
        csv_put_number(csv, hours[cause]);
        csv_put_number(csv, total > 0 ? hours[cause] / total : NAN);
        csv_end_row(csv);
    }
    return true;
}

const struct sheet WAITS_SHEET = {
    .info = {.name = "waits", .details = DETAIL_CAUSES, .per_job = true},
    .columns = "by,group,jobs," WAIT_COLUMNS ",wait_total," CAUSE_COLUMNS,
    .write = write_waits,
};

const struct sheet IDLE_SHEET = {
    .info = {.name = "idle", .details = DETAIL_CAUSES, .per_job = true},
    .columns = "cause,gpu_hours,share",
    .write = write_idle,
};
