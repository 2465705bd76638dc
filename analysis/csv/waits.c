/* waits.csv and idle.csv: why jobs waited, and why GPUs stood idle. */
#include "analysis/csv/csv_report.h"
#include "analysis/priorities.h"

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
    const uint32_t teams = run->variant->hierarchy.team_count;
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

static bool write_priorities(const struct finished_run *run, struct csv_writer *csv)
{
    struct priority_groups groups;
    if (!priority_groups_find(run, &groups))
        return false;
    struct job_stats *stats = job_stats_by_priority(run, &groups);
    for (uint32_t i = 0; stats && i < groups.count; i++) {
        struct short_text room;
        write_group(run, csv, "priority", priority_name(run, groups.priorities[i], &room), &stats[i]);
    }
    const bool written = stats;
    free(stats);
    priority_groups_free(&groups);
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

const struct csv_report WAITS_CSV = {
    .info = {.name = "waits", .details = DETAIL_CAUSES, .per_job = true},
    .columns = "by,group,jobs," WAIT_COLUMNS ",wait_total," CAUSE_COLUMNS,
    .write = write_waits,
};

const struct csv_report IDLE_CSV = {
    .info = {.name = "idle", .details = DETAIL_CAUSES, .per_job = true},
    .columns = "cause,gpu_hours,share",
    .write = write_idle,
};
