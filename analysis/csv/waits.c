/* waits.csv and idle.csv: why jobs waited, and why GPUs stood idle. */
#include "analysis/csv/csv_report.h"
#include "analysis/groups.h"

#include <math.h>

static void write_group(const struct finished_run *run, struct csv_writer *csv, const char *by, const char *group,
                        const struct job_stats *stats)
{
    if (jobs_with_waits(stats) == 0)
        return;
    begin_row(run, csv);
    csv_put_text(csv, by);
    csv_put_text(csv, group);
    csv_put_number(csv, jobs_with_waits(stats));
    put_waits(csv, stats);
    csv_put_number(csv, stats->wait_total);
    for (int cause = 0; cause < SIM_CAUSES; cause++)
        csv_put_number(csv, stats->wait_causes[cause]);
    csv_put_number(csv, stats->wait_topology);
    csv_end_row(csv);
}

static bool write_kind(const struct finished_run *run, struct csv_writer *csv, enum group_kind kind)
{
    struct job_groups groups;
    struct job_stats *stats = job_groups_find(run, kind, &groups) ? job_stats_by(run, grouping_of(&groups)) : NULL;
    const size_t count = groups.names.texts.count;
    if (stats && kind == GROUP_TEAM)
        write_group(run, csv, "all", "all", &stats[count]);
    for (size_t i = 0; stats && i < count; i++) {
        struct short_text room;
        write_group(run, csv, GROUP_KIND_INFO[kind].name,
                    group_title(kind, groups.names.texts.items[i], run->records->accounts->resource, &room), &stats[i]);
    }
    const bool written = stats;
    free(stats);
    job_groups_free(&groups);
    return written;
}

static bool write_waits(const struct finished_run *run, struct csv_writer *csv)
{
    return write_kind(run, csv, GROUP_TEAM) && write_kind(run, csv, GROUP_SIZE) && write_kind(run, csv, GROUP_PRIORITY);
}

static bool write_idle(const struct finished_run *run, struct csv_writer *csv)
{
    const double *hours = run->records->idle_gpu_hours;
    double total = 0;
    for (int cause = 0; cause < idle_cause_count(run); cause++)
        total += hours[cause];
    for (int cause = 0; cause < idle_cause_count(run); cause++) {
        begin_row(run, csv);
        csv_put_text(csv, IDLE_CAUSE_NAMES[cause]);
        csv_put_number(csv, hours[cause]);
        csv_put_number(csv, total > 0 ? hours[cause] / total : NAN);
        csv_put_number(csv, cause == IDLE_FRAGMENTED ? run->records->topology_idle_gpu_hours : 0);
        csv_end_row(csv);
    }
    return true;
}

const struct csv_report WAITS_CSV = {
    .info = {.name = "waits", .details = DETAIL_CAUSES, .per_job = true},
    .columns = "by,group,jobs," WAIT_COLUMNS ",wait_total," CAUSE_COLUMNS ",wait_topology",
    .write = write_waits,
};

const struct csv_report IDLE_CSV = {
    .info = {.name = "idle", .details = DETAIL_CAUSES, .per_job = true},
    .columns = "cause,gpu_hours,share,topology_gpu_hours",
    .write = write_idle,
};
