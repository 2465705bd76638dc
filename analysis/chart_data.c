#include "analysis/chart_data.h"

#include "analysis/chart_topology.h"
#include "analysis/commitments.h"
#include "analysis/top_k.h"

#include <math.h>
#include <string.h>

/* All teams together get about that many points a curve. */
enum { POINTS_OF_ALL_TEAMS = 4000, FEWEST_POINTS = 24 };

const char *const CURVE_NAMES[CURVES] = {[CURVE_QUOTA] = "quota",
                                         [CURVE_USED] = "used",
                                         [CURVE_QUEUED] = "queued",
                                         [CURVE_BORROWED] = "borrowed",
                                         [CURVE_LENT] = "lent"};

void chart_add_axis(struct named_arrays *charts, const char *owner, struct time_axis axis)
{
    double values[] = {(double)axis.start, (double)axis.step, (double)axis.end, axis.count};
    arrays_copy_one(charts, &(struct named_array){{CHART_TIME, owner, NULL}, values, COUNT_OF(values)});
}

struct time_axis chart_axis(const struct named_arrays *charts, const char *owner)
{
    const double *of = arrays_find(charts, (struct array_name){CHART_TIME, owner, NULL}, 4);
    const bool sound = of && of[0] >= 0 && of[1] >= 1 && of[1] <= (double)SIM_NEVER / CHART_POINTS && of[2] >= of[0] &&
                       of[2] <= (double)SIM_NEVER && of[3] >= 0 && of[3] <= CHART_POINTS;
    if (!sound)
        return (struct time_axis){.step = SIM_SECOND};
    return (struct time_axis){(sim_time)of[0], (sim_time)of[1], (sim_time)of[2], (uint32_t)of[3]};
}

void chart_causes(struct named_arrays *charts, const char *team, const struct job_stats *stats)
{
    for (size_t cause = 0; cause < COUNT_OF(stats->wait_causes); cause++)
        if (stats->wait_causes[cause] > 0)
            arrays_add_to(charts, (struct array_name){CHART_CAUSE, team, CAUSE_NAMES[cause]},
                          stats->wait_causes[cause] / jobs_with_waits(stats));
}

void chart_waits(struct named_arrays *charts, enum group_kind kind, const char *group, const struct job_stats *stats)
{
    if (jobs_with_waits(stats) == 0)
        return;
    double *values =
        arrays_add(charts, (struct array_name){CHART_QUANTILES, GROUP_KIND_INFO[kind].name, group}, QUANTILES);
    if (values)
        memcpy(values, stats->wait_quantiles, sizeof stats->wait_quantiles);
    if (kind == GROUP_TEAM)
        chart_causes(charts, group, stats);
}

/* From malloc: whether each is among the `most` heaviest. NULL when out of memory, or if `weights` is. */
static bool *mark_top_k(const double *weights, uint32_t count, uint32_t most)
{
    uint32_t *chosen = calloc(most, sizeof *chosen);
    bool *marks = weights && chosen ? calloc((size_t)count + 1, sizeof *marks) : NULL;
    for (uint32_t taken = marks ? choose_top_k(weights, count, most, chosen) : 0; taken;)
        marks[chosen[--taken]] = true;
    free(chosen);
    return marks;
}

/* By the work in the trace, which unlike the work done is the same in every variant. */
static bool *mark_busiest_teams(const struct finished_run *run, uint32_t most)
{
    const uint32_t teams = run->variant->hierarchy.team_count;
    double *weights = calloc((size_t)teams + 1, sizeof *weights);
    for (uint32_t team = 0; weights && team < teams; team++)
        weights[team] = 1;
    for (size_t i = 0; weights && teams > most && i < run->trace->jobs.count; i++) {
        const struct job *job = &run->trace->jobs.items[i];
        const struct request_record *request = &run->records->requests[job->request];
        weights[request->team] += (double)request->demand[run->records->accounts->resource] * (double)job->runtime;
    }
    bool *marks = mark_top_k(weights, teams, most);
    free(weights);
    return marks;
}

struct time_axis coarser_axis(const struct finished_run *run, uint32_t most_points)
{
    struct time_axis axis = timeline_axis(run);
    const uint32_t merged = axis.count > most_points ? (axis.count + most_points - 1) / most_points : 1;
    axis.step *= merged;
    axis.count = (axis.count + merged - 1) / merged;
    return axis;
}

/* Adds one of the team's curves to `points`. Returns whether it is ever above 0. */
static bool add_curve(const struct finished_run *run, uint32_t team, enum curve curve, const struct time_axis *axis,
                      double *points)
{
    static const enum level LEVEL_OF[CURVES] = {[CURVE_QUOTA] = LEVEL_QUOTA,
                                                [CURVE_USED] = LEVEL_USED,
                                                [CURVE_QUEUED] = LEVEL_QUEUED,
                                                [CURVE_BORROWED] = LEVEL_BORROWED,
                                                [CURVE_LENT] = LEVEL_LENT};
    const struct accounts *accounts = run->records->accounts;
    const struct timeline *timeline = &accounts->timeline;
    const size_t teams = run->variant->hierarchy.team_count;
    bool any = false;
    for (uint32_t i = 0; i < timeline->interval_count; i++) {
        const double mean = timeline->means[i * teams + team].of[LEVEL_OF[curve] + accounts->resource];
        if (mean <= 0)
            continue;
        const sim_time from = timeline->start + i * timeline->step;
        const uint32_t point = (uint32_t)(i * timeline->step / axis->step);
        points[point] += mean * axis_overlap(axis, point, from, from + timeline->step);
        any = true;
    }
    return any;
}

static void chart_teams(struct named_arrays *charts, const struct finished_run *run)
{
    const uint32_t teams = run->variant->hierarchy.team_count, share = POINTS_OF_ALL_TEAMS / (teams ? teams : 1);
    const struct time_axis axis = coarser_axis(run, share > CHART_POINTS    ? CHART_POINTS
                                                    : share < FEWEST_POINTS ? FEWEST_POINTS
                                                                            : share);
    bool *charted = mark_busiest_teams(run, MOST_CHARTED_TEAMS);
    charts->failed |= !charted;
    chart_add_axis(charts, TEAMS_TIME, axis);
    for (uint32_t team = 0; charted && team < teams; team++) {
        for (enum curve curve = 0; charted[team] && curve < CURVES; curve++) {
            double points[CHART_POINTS] = {0};
            const struct array_name name = {CHART_TEAM_USE, run_team_name(run, team), CURVE_NAMES[curve]};
            if (add_curve(run, team, curve, &axis, points))
                arrays_copy_one(charts, &(struct named_array){name, points, axis.count});
        }
    }
    free(charted);
}

static void chart_loans(struct named_arrays *charts, const struct finished_run *run)
{
    const struct accounts *accounts = run->records->accounts;
    const uint32_t teams = run->variant->hierarchy.team_count;
    bool *named = mark_busiest_teams(run, MOST_LOAN_TEAMS);
    charts->failed |= !named;
    for (size_t i = 0; named && i < accounts->loan_count; i++) {
        const struct loan *loan = &accounts->loans[i];
        const char *lender = loan->lender == SIM_NONE ? UNALLOCATED
                             : loan->lender >= teams  ? "(cohorts)"
                             : named[loan->lender]    ? run_team_name(run, loan->lender)
                                                      : OTHER_TEAMS;
        const char *borrower = named[loan->borrower] ? run_team_name(run, loan->borrower) : OTHER_TEAMS;
        arrays_add_to(charts, (struct array_name){CHART_LOAN, lender, borrower}, loan->hours[accounts->resource]);
    }
    free(named);
}

static void add_means(struct named_arrays *charts, struct array_name name, const struct time_axis *axis,
                      const struct interval_sums *sums)
{
    double means[MOST_INTERVALS];
    interval_means(sums, axis, means);
    arrays_copy_one(charts, &(struct named_array){name, means, axis->count});
}

/* With SIM_NONE as the type, the nodes of the types that are not `named`. */
static void chart_type(struct named_arrays *charts, const struct finished_run *run, const struct time_axis *axis,
                       const bool *named, uint32_t type)
{
    struct interval_sums nodes = {0};
    bool any = false;
    for (size_t i = 0; i < run->records->lives.count; i++) {
        const struct node_life *life = &run->records->lives.items[i];
        if ((type == SIM_NONE ? !named[life->type] : life->type == type) && life->ended > axis->start) {
            interval_sums_add(&nodes, axis, life->requested, life->ended, 1);
            any = true;
        }
    }
    const char *name = type == SIM_NONE ? "other types" : run->variant->types[type].name;
    if (any)
        add_means(charts, (struct array_name){CHART_NODES, name, NULL}, axis, &nodes);
}

static void chart_types(struct named_arrays *charts, const struct finished_run *run, const struct time_axis *axis)
{
    const uint32_t types = run->variant->type_count;
    double *hours = calloc((size_t)types + 1, sizeof *hours);
    for (size_t i = 0; hours && i < run->records->lives.count; i++) {
        const struct node_life *life = &run->records->lives.items[i];
        hours[life->type] += measured_hours(run, life->requested, life->ended);
    }
    bool *named = mark_top_k(hours, types, MOST_CHARTED_TYPES - 1);
    charts->failed |= !named;
    for (uint32_t type = 0; named && type < types; type++)
        if (named[type])
            chart_type(charts, run, axis, named, type);
    if (named)
        chart_type(charts, run, axis, named, SIM_NONE);
    free(hours);
    free(named);
}

static void chart_capacity_and_cost(struct named_arrays *charts, const struct finished_run *run,
                                    const struct time_axis *time)
{
    struct interval_sums capacity = {0}, cost = {0};
    const struct variant *variant = run->variant;
    for (size_t i = 0; i < run->records->lives.count; i++) {
        const struct node_life *life = &run->records->lives.items[i];
        const uint32_t paid_by = commitment_of_life(variant, life);
        const double size = (double)nodeset_allocatable(&variant->nodesets[life->nodeset], &variant->types[life->type],
                                                        (int)run->records->accounts->resource);
        interval_sums_add(&cost, time, life->requested, life->ended, life->price);
        if (paid_by != SIM_NONE) {
            const struct commitment paid = commitment_at(variant, paid_by, time->end);
            interval_sums_add(&cost, time, life->requested, life->ended < paid.to ? life->ended : paid.to, -paid.price);
        }
        if (life->ready >= 0)
            interval_sums_add(&capacity, time, life->ready, life->ended, size / SIM_WHOLE);
    }
    for (uint32_t i = 0; i < commitment_count(variant); i++) {
        const struct commitment paid = commitment_at(variant, i, time->end);
        if (paid.nodes > 0)
            interval_sums_add(&cost, time, paid.from, paid.to, paid.nodes * paid.price);
    }
    add_means(charts, (struct array_name){CHART_CLUSTER_USE, NULL, CURVE_NAMES[CURVE_QUOTA]}, time, &capacity);
    add_means(charts, (struct array_name){CHART_COST_RATE, NULL, NULL}, time, &cost);
}

void chart_run(struct named_arrays *charts, const struct finished_run *run, const struct job_stats *all_jobs)
{
    const struct time_axis axis = coarser_axis(run, CHART_POINTS);
    chart_add_axis(charts, NULL, axis);
    /* What is lent is in use already. */
    for (enum curve curve = CURVE_USED; curve < CURVE_LENT; curve++) {
        double *points =
            arrays_add(charts, (struct array_name){CHART_CLUSTER_USE, NULL, CURVE_NAMES[curve]}, axis.count);
        for (uint32_t team = 0; points && team < run->variant->hierarchy.team_count; team++)
            add_curve(run, team, curve, &axis, points);
    }
    chart_causes(charts, NULL, all_jobs);
    for (int cause = 0; cause < idle_cause_count(run); cause++)
        arrays_add_to(charts, (struct array_name){CHART_IDLE, NULL, IDLE_CAUSE_NAMES[cause]},
                      run->records->idle_gpu_hours[cause]);
    chart_teams(charts, run);
    chart_loans(charts, run);
    chart_topology(charts, run);
    chart_types(charts, run, &axis);
    chart_capacity_and_cost(charts, run, &axis);
}
