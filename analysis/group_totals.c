#include "analysis/group_totals.h"

#include <math.h>

static void add_waiting(const struct finished_run *run, struct waiting_work waiting, struct group_totals *totals)
{
    const struct request_record *request = &run->records->requests[run->trace->jobs.items[waiting.job].request];
    totals->waiting_jobs++;
    for (int r = 0; r < ACCOUNTED_RESOURCES; r++)
        totals->waiting_hours[r] += whole_hours((double)request->demand[r] * (double)waiting.time_left);
}

static void add_lost_work(const struct finished_run *run, struct job_grouping grouping, struct group_totals *totals)
{
    const struct lost_work *lost = run->records->accounts->lost_by_request;
    for (int r = 0; lost && r < ACCOUNTED_RESOURCES; r++) {
        for (uint32_t group = 0; grouping.of_job && group < grouping.count; group++)
            totals[group].lost_hours[r] = NAN;
        for (size_t i = 0; i < run->trace->requests.texts.count; i++) {
            totals[grouping.count].lost_hours[r] += lost[i].hours[r];
            if (!grouping.of_job)
                totals[grouping.of_request[i]].lost_hours[r] += lost[i].hours[r];
        }
    }
}

struct group_totals *group_totals_by(const struct finished_run *run, struct job_grouping grouping)
{
    const struct records *records = run->records;
    struct group_totals *totals = calloc((size_t)grouping.count + 1, sizeof *totals);
    if (!totals)
        return NULL;
    totals[grouping.count].stuck = (double)records->stuck.count;
    for (size_t i = 0; i < records->stuck.count; i++)
        totals[group_of_job(run->trace, grouping, records->stuck.items[i])].stuck++;
    for (size_t i = 0; i < records->waiting.count; i++) {
        add_waiting(run, records->waiting.items[i],
                    &totals[group_of_job(run->trace, grouping, records->waiting.items[i].job)]);
        add_waiting(run, records->waiting.items[i], &totals[grouping.count]);
    }
    add_lost_work(run, grouping, totals);
    return totals;
}
