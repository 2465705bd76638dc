/* timeline.csv. */
#include "analysis/csv/csv_report.h"
#include "analysis/interval_means.h"

static void count_ready_nodes(const struct finished_run *run, const struct time_axis *axis, double *means)
{
    struct interval_sums ready = {0};
    for (size_t i = 0; i < run->records->lives.count; i++) {
        const struct node_life *life = &run->records->lives.items[i];
        if (life->ready >= 0)
            interval_sums_add(&ready, axis, life->ready, life->ended, 1);
    }
    interval_means(&ready, axis, means);
}

static void put_levels(struct csv_writer *csv, const double *levels)
{
    for (int r = 0; r < ACCOUNTED_RESOURCES; r++) {
        csv_put_number(csv, levels[LEVEL_QUOTA + r]);
        csv_put_number(csv, levels[LEVEL_USED + r] + levels[LEVEL_QUEUED + r]);
        csv_put_number(csv, levels[LEVEL_USED + r]);
        csv_put_number(csv, levels[LEVEL_QUEUED + r]);
        csv_put_number(csv, levels[LEVEL_BORROWED + r]);
        csv_put_number(csv, levels[LEVEL_LENT + r]);
    }
    csv_put_number(csv, levels[LEVEL_QUEUED_JOBS]);
    csv_put_number(csv, levels[LEVEL_NODES]);
}

static bool write_timeline(const struct finished_run *run, struct csv_writer *csv)
{
    const struct time_axis axis = timeline_axis(run);
    const struct levels *means = run->records->accounts->timeline.means;
    double ready_nodes[MOST_INTERVALS];
    count_ready_nodes(run, &axis, ready_nodes);
    for (uint32_t i = 0; i < axis.count; i++) {
        for (uint32_t team = 0; team < run->variant->hierarchy.team_count; team++) {
            begin_row(run, csv);
            csv_put_thousandths(csv, axis_time(&axis, i));
            csv_put_thousandths(csv, axis_time(&axis, i + 1));
            csv_put_text(csv, run_team_name(run, team));
            put_levels(csv, means++->of);
            csv_put_number(csv, ready_nodes[i]);
            csv_end_row(csv);
        }
    }
    return true;
}

const struct csv_report TIMELINE_CSV = {
    .info = {.name = "timeline", .details = DETAIL_TIMELINE, .per_job = true},
    .columns = "start,end,team,quota_gpus,demand_gpus,used_gpus,queued_gpus,borrowed_gpus,lent_gpus,"
               "quota_cpus,demand_cpus,used_cpus,queued_cpus,borrowed_cpus,lent_cpus,queued_jobs,nodes,cluster_nodes",
    .write = write_timeline,
};
