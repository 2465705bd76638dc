#include "analysis/chart_data.h"

#include "analysis/bill.h"
#include "analysis/priorities.h"
#include "analysis/top_k.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Sets places[i] to i's position among the chosen, or to `most`. Returns how many were chosen. */
static uint32_t place_top_k(const double *weights, uint32_t count, uint32_t most, uint32_t *places)
{
    uint32_t chosen[CHART_TEAMS + CHART_TYPES];
    const uint32_t taken = choose_top_k(weights, count, most, chosen);
    for (uint32_t i = 0; i < count; i++)
        places[i] = most;
    for (uint32_t place = 0; place < taken; place++)
        places[chosen[place]] = place;
    return taken;
}

/* By the work in the trace, which unlike the work done is the same in every variant. */
static void weigh_teams(const struct finished_run *run, double *weights)
{
    const uint32_t teams = run->variant->hierarchy.team_count;
    for (uint32_t team = 0; team < teams; team++)
        weights[team] = 1;
    for (size_t i = 0; teams > CHART_TEAMS && i < run->trace->jobs.count; i++) {
        const struct job *job = &run->trace->jobs.items[i];
        const struct request_record *request = &run->records->requests[job->request];
        weights[request->team] += (double)request->demand[run->records->accounts->resource] * (double)job->runtime;
    }
}

static void draw_curves(const struct finished_run *run, const uint32_t *places, struct chart_data *charts)
{
    static const enum level LEVEL_OF[CURVES] = {[CURVE_QUOTA] = LEVEL_QUOTA,
                                                [CURVE_USED] = LEVEL_USED,
                                                [CURVE_QUEUED] = LEVEL_QUEUED,
                                                [CURVE_BORROWED] = LEVEL_BORROWED,
                                                [CURVE_LENT] = LEVEL_LENT};
    const struct accounts *accounts = run->records->accounts;
    const struct timeline *timeline = &accounts->timeline;
    const uint32_t teams = run->variant->hierarchy.team_count;
    for (uint32_t i = 0; i < timeline->interval_count; i++) {
        const sim_time from = timeline->start + i * timeline->step;
        const uint32_t point = (uint32_t)(i * timeline->step / charts->time.step);
        const double part = axis_overlap(&charts->time, point, from, from + timeline->step);
        for (uint32_t team = 0; team < teams; team++) {
            const double *means = timeline->means[(size_t)i * teams + team].of;
            for (int curve = 0; curve < CURVES; curve++) {
                const float value = (float)(part * means[LEVEL_OF[curve] + accounts->resource]);
                charts->all.curves[curve][point] += value;
                if (places[team] != CHART_OTHERS)
                    charts->teams[places[team]].curves[curve][point] += value;
            }
        }
    }
}

static void draw_teams(const struct finished_run *run, const struct job_stats *stats, const uint32_t *places,
                       struct chart_data *charts)
{
    const struct accounts *accounts = run->records->accounts;
    const uint32_t teams = run->variant->hierarchy.team_count;
    charts->all.jobs = stats[teams];
    for (uint32_t team = 0; team < teams; team++) {
        const struct reclaim_waits *reclaim = &accounts->teams[team].reclaim;
        charts->all.reclaim.count += reclaim->count;
        if (reclaim->longest > charts->all.reclaim.longest) {
            charts->all.reclaim.longest = reclaim->longest;
            charts->all.team = team;
        }
        if (places[team] == CHART_OTHERS)
            continue;
        charts->teams[places[team]].team = team;
        charts->teams[places[team]].jobs = stats[team];
        charts->teams[places[team]].reclaim = *reclaim;
    }
    for (size_t i = 0; i < accounts->loan_count; i++) {
        const struct loan *loan = &accounts->loans[i];
        const uint32_t lender = loan->lender < teams       ? places[loan->lender]
                                : loan->lender == SIM_NONE ? CHART_UNALLOCATED
                                                           : CHART_OTHERS;
        charts->loan_hours[lender][places[loan->borrower]] += loan->hours[accounts->resource];
    }
    draw_curves(run, places, charts);
}

static void flatten(const struct time_axis *axis, const struct interval_sums *sums, float *points)
{
    double means[MOST_INTERVALS];
    interval_means(sums, axis, means);
    for (uint32_t point = 0; point < axis->count; point++)
        points[point] = (float)means[point];
}

/* As snprintf, but a character is never cut in two. */
static void copy_name(char *out, size_t size, const char *name)
{
    size_t length = strnlen(name, size - 1);
    while (length && ((unsigned char)name[length] & 0xC0) == 0x80)
        length--;
    memcpy(out, name, length);
}

static void choose_types(const struct finished_run *run, double *hours, uint32_t *places, struct chart_data *charts)
{
    const struct variant *variant = run->variant;
    for (uint32_t type = 0; type < variant->type_count; type++)
        hours[type] = 0;
    for (size_t i = 0; i < run->records->lives.count; i++) {
        const struct node_life *life = &run->records->lives.items[i];
        hours[life->type] += measured_hours(run, life->requested, life->ended);
    }
    charts->type_count = place_top_k(hours, variant->type_count, CHART_TYPES - 1, places);
    for (uint32_t type = 0; type < variant->type_count; type++) {
        const bool other = places[type] == CHART_TYPES - 1;
        if (hours[type] <= 0)
            continue;
        char *name = charts->types[places[type]].name;
        copy_name(name, sizeof charts->types->name, other ? "other types" : variant->types[type].name);
        charts->type_count = other ? CHART_TYPES : charts->type_count;
    }
}

static void draw_nodes(const struct finished_run *run, const uint32_t *places, struct chart_data *charts)
{
    struct interval_sums nodes[CHART_TYPES] = {0}, capacity = {0}, cost = {0};
    const struct time_axis *time = &charts->time;
    const struct variant *variant = run->variant;
    for (size_t i = 0; i < run->records->lives.count; i++) {
        const struct node_life *life = &run->records->lives.items[i];
        const uint32_t compute = variant->nodesets[life->nodeset].compute;
        const bool prepaid = compute != SIM_NONE && is_prepaid(&variant->computes[compute]);
        const double prepaid_price = prepaid ? variant->types[variant->computes[compute].first_type].price : 0;
        const double size = (double)variant->types[life->type].allocatable[run->records->accounts->resource];
        interval_sums_add(&nodes[places[life->type]], time, life->requested, life->ended, 1);
        interval_sums_add(&cost, time, life->requested, life->ended, life->price - prepaid_price);
        if (life->ready >= 0)
            interval_sums_add(&capacity, time, life->ready, life->ended, size / SIM_WHOLE);
    }
    for (uint32_t i = 0; i < variant->compute_count; i++) {
        const struct compute *compute = &variant->computes[i];
        if (is_prepaid(compute))
            interval_sums_add(&cost, time, 0, time->end, compute->capacity * variant->types[compute->first_type].price);
    }
    for (int type = 0; type < CHART_TYPES; type++)
        flatten(time, &nodes[type], charts->types[type].nodes);
    flatten(time, &capacity, charts->capacity);
    flatten(time, &cost, charts->cost_rate);
}

static bool draw_priorities(const struct finished_run *run, struct chart_data *charts)
{
    struct priority_groups groups;
    if (!priority_groups_find(run, &groups))
        return false;
    const bool shown = groups.count > 1 && groups.count <= CHART_PRIORITIES;
    struct job_stats *stats = shown ? job_stats_by_priority(run, &groups) : NULL;
    for (uint32_t i = 0; stats && i < groups.count; i++) {
        struct short_text room;
        struct charted_priority *priority = &charts->priorities[charts->priority_count++];
        copy_name(priority->name, sizeof priority->name, priority_name(run, groups.priorities[i], &room));
        priority->jobs = stats[i];
    }
    const bool drawn = stats || !shown;
    free(stats);
    priority_groups_free(&groups);
    return drawn;
}

static struct time_axis charts_axis(const struct finished_run *run)
{
    struct time_axis axis = timeline_axis(run);
    const uint32_t merged = axis.count > CHART_POINTS ? (axis.count + CHART_POINTS - 1) / CHART_POINTS : 1;
    axis.step *= merged;
    axis.count = (axis.count + merged - 1) / merged;
    return axis;
}

bool chart_data_fill(const struct finished_run *run, const struct job_stats *teams, struct chart_data *charts)
{
    const struct variant *variant = run->variant;
    const size_t room = (size_t)variant->hierarchy.team_count + variant->type_count;
    double *weights = calloc(room, sizeof *weights);
    uint32_t *places = calloc(room, sizeof *places);
    struct job_stats *sizes = job_stats_by_size(run);
    const bool allocated = weights && places && sizes;
    if (allocated) {
        charts->time = charts_axis(run);
        memcpy(charts->sizes, sizes, sizeof charts->sizes);
        memcpy(charts->idle_gpu_hours, run->records->idle_gpu_hours, sizeof charts->idle_gpu_hours);
        weigh_teams(run, weights);
        charts->team_count = place_top_k(weights, variant->hierarchy.team_count, CHART_TEAMS, places);
        draw_teams(run, teams, places, charts);
        choose_types(run, weights, places, charts);
        draw_nodes(run, places, charts);
    }
    free(weights);
    free(places);
    free(sizes);
    return allocated && draw_priorities(run, charts);
}

const struct job_stats *chart_data_priority(const struct chart_data *charts, const char *name)
{
    for (uint32_t i = 0; charts && i < charts->priority_count; i++) {
        const struct charted_priority *priority = &charts->priorities[i];
        if (!strcmp(priority->name, name) && priority->jobs.jobs > priority->jobs.rejected)
            return &priority->jobs;
    }
    return NULL;
}

bool chart_data_is_sound(const struct chart_data *charts, uint32_t summary_team_count)
{
    const struct time_axis *time = &charts->time;
    if (time->count > CHART_POINTS || charts->team_count > CHART_TEAMS || charts->type_count > CHART_TYPES ||
        charts->priority_count > CHART_PRIORITIES || time->start < 0 || time->end < time->start ||
        time->end > SIM_NEVER || time->step <= 0 || time->step > SIM_NEVER / CHART_POINTS ||
        (charts->all.reclaim.longest && charts->all.team >= summary_team_count))
        return false;
    for (uint32_t i = 0; i < charts->team_count; i++)
        if (charts->teams[i].team >= summary_team_count)
            return false;
    for (uint32_t i = 0; i < charts->type_count; i++)
        if (!memchr(charts->types[i].name, '\0', sizeof charts->types[i].name))
            return false;
    for (uint32_t i = 0; i < charts->priority_count; i++)
        if (!memchr(charts->priorities[i].name, '\0', sizeof charts->priorities[i].name))
            return false;
    return true;
}
