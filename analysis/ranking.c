#include "analysis/ranking.h"

#include <math.h>

#define SAME_COST 1.01

static double mean_of(const struct comparison *comparison, uint32_t variant, enum measure measure)
{
    return comparison_mean(comparison, variant, SIM_NONE, measure).mean;
}

/* A variant may reject no more jobs than another, but this share more of them may time out or be ended early. */
#define TOLERATED_SHARE 0.01

static bool has_goal_on(const struct comparison *comparison, enum measure measure)
{
    const struct goals goals = comparison_goals(comparison);
    for (size_t i = 0; i < goals.count; i++)
        if (goals.items[i].metric.measure == measure)
            return true;
    return false;
}

/* With `until`, a job is unfinished when it has merely not had its turn, and its wait counts. */
static bool counts_as_dropped(const struct comparison *comparison, uint32_t variant, enum measure measure)
{
    return !has_goal_on(comparison, measure) &&
           !(measure == MEASURE_UNFINISHED && comparison_plan(comparison)->variants[variant].has_until);
}

uint32_t dropped_kind(const struct comparison *comparison, const struct ranking *ranking, uint32_t variant)
{
    uint32_t kind = 0;
    for (; kind < DROP_KINDS; kind++) {
        const enum measure measure = DROP_MEASURES[kind];
        const double tolerated =
            measure == MEASURE_REJECTED ? 0 : TOLERATED_SHARE * mean_of(comparison, variant, MEASURE_JOBS);
        if (ranking->most_complete != SIM_NONE && counts_as_dropped(comparison, variant, measure) &&
            comparison_paired(comparison, variant, ranking->most_complete, measure).mean > tolerated)
            break;
    }
    return kind;
}

enum standing standing_of(const struct comparison *comparison, const struct ranking *ranking, uint32_t variant)
{
    const enum run_failure failure = comparison_failure(comparison, variant);
    if (failure)
        return failure == FAILURE_STORM ? STANDING_STORM : STANDING_STUCK_JOBS;
    if (dropped_kind(comparison, ranking, variant) < DROP_KINDS)
        return STANDING_DROPS_JOBS;
    return goals_are_met(comparison_goals(comparison), comparison, variant) ? STANDING_RANKED : STANDING_MISSES_GOAL;
}

static double dropped_jobs(const struct comparison *comparison, uint32_t variant)
{
    double dropped = 0;
    for (uint32_t kind = 0; kind < DROP_KINDS; kind++)
        if (counts_as_dropped(comparison, variant, DROP_MEASURES[kind]))
            dropped += mean_of(comparison, variant, DROP_MEASURES[kind]);
    return dropped;
}

static void add_entrant(const struct comparison *comparison, struct ranking *ranking, uint32_t variant)
{
    if (!ranking->variant_count++)
        ranking->most_complete = SIM_NONE;
    if (ranking->variant_count == 1 || variant == comparison_plan(comparison)->baseline)
        ranking->reference = variant;
    if (comparison_run_count(comparison, variant) && !comparison_failure(comparison, variant) &&
        (ranking->most_complete == SIM_NONE ||
         dropped_jobs(comparison, variant) < dropped_jobs(comparison, ranking->most_complete)))
        ranking->most_complete = variant;
}

/* The variants that can be chosen under one load. */
struct contest {
    const struct comparison *comparison;
    enum measure cost;
    double cost_bar; /* above it a variant loses on cost; INFINITY if the wait comes first */
    const uint32_t *variants;
    uint32_t count;
};

static bool is_dear(const struct contest *contest, uint32_t variant)
{
    return mean_of(contest->comparison, variant, contest->cost) > contest->cost_bar;
}

/* The first measure in which two variants differ; MEASURE_COUNT if there is none. */
static enum measure parting_measure(const struct contest *contest, uint32_t a, uint32_t b)
{
    const bool by_cost = is_dear(contest, a) || is_dear(contest, b);
    const enum measure order[] = {by_cost ? contest->cost : MEASURE_WAIT_MEAN,
                                  by_cost ? MEASURE_WAIT_MEAN : contest->cost};
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        const double first = mean_of(contest->comparison, a, order[i]),
                     second = mean_of(contest->comparison, b, order[i]);
        if (fabs(first - second) > 1e-9 * fmax(first, second))
            return order[i];
    }
    return MEASURE_COUNT;
}

static bool beats(const struct contest *contest, uint32_t a, uint32_t b)
{
    const enum measure measure = parting_measure(contest, a, b);
    return measure != MEASURE_COUNT &&
           mean_of(contest->comparison, a, measure) < mean_of(contest->comparison, b, measure);
}

static void set_cost_bar(struct contest *contest)
{
    double lowest = INFINITY;
    const struct goals goals = comparison_goals(contest->comparison);
    bool known = goals.count && !goals_bound_money(goals);
    for (uint32_t i = 0; known && i < contest->count; i++) {
        const double cost = mean_of(contest->comparison, contest->variants[i], contest->cost);
        known = !isnan(cost);
        lowest = fmin(lowest, cost);
    }
    contest->cost_bar = known ? lowest * SAME_COST : INFINITY;
}

/* Of equals, the reference wins, since it needs no change; else the first. */
static void decide(const struct contest *contest, struct ranking *ranking)
{
    for (uint32_t i = 0; i < contest->count; i++) {
        const uint32_t variant = contest->variants[i];
        ranking->dearer_left_out |= is_dear(contest, variant);
        if (ranking->best == SIM_NONE || beats(contest, variant, ranking->best) ||
            (variant == ranking->reference && !beats(contest, ranking->best, variant)))
            ranking->best = variant;
    }
    for (uint32_t i = 0; i < contest->count; i++) {
        const uint32_t variant = contest->variants[i];
        if (parting_measure(contest, ranking->best, variant) == MEASURE_COUNT)
            ranking->equals += variant != ranking->best;
        else if (ranking->next_best == SIM_NONE || beats(contest, variant, ranking->next_best))
            ranking->next_best = variant;
    }
    if (ranking->next_best == SIM_NONE)
        return;
    ranking->by = parting_measure(contest, ranking->best, ranking->next_best);
    ranking->lead = comparison_paired(contest->comparison, ranking->best, ranking->next_best, ranking->by);
}

const struct ranking *rank_variants(const struct comparison *comparison, struct arena *arena)
{
    const struct comparison_plan *plan = comparison_plan(comparison);
    const uint32_t loads = plan->load_count ? plan->load_count : 1;
    struct ranking *rankings = arena_array(arena, loads, sizeof *rankings);
    uint32_t **entrants = arena_array(arena, loads, sizeof(uint32_t *));
    if (!rankings || !entrants)
        return NULL;
    for (uint32_t variant = 0; variant < plan->variant_count; variant++)
        add_entrant(comparison, &rankings[plan->variants[variant].load], variant);
    for (uint32_t variant = 0; variant < plan->variant_count; variant++) {
        const uint32_t load = plan->variants[variant].load;
        if (!entrants[load] && !(entrants[load] = arena_array(arena, rankings[load].variant_count, sizeof(uint32_t))))
            return NULL;
        if (comparison_run_count(comparison, variant) &&
            standing_of(comparison, &rankings[load], variant) == STANDING_RANKED)
            entrants[load][rankings[load].ranked++] = variant;
    }
    for (uint32_t load = 0; load < loads; load++) {
        struct contest contest = {.comparison = comparison,
                                  .cost = comparison_leading(comparison, MEASURE_COST),
                                  .variants = entrants[load],
                                  .count = rankings[load].ranked};
        rankings[load].best = rankings[load].next_best = SIM_NONE;
        rankings[load].by = MEASURE_WAIT_MEAN;
        set_cost_bar(&contest);
        decide(&contest, &rankings[load]);
    }
    return rankings;
}

uint32_t nearest_to_goals(const struct comparison *comparison, const struct ranking *ranking)
{
    const struct comparison_plan *plan = comparison_plan(comparison);
    const struct goals goals = comparison_goals(comparison);
    uint32_t nearest = SIM_NONE;
    double least = INFINITY;
    for (uint32_t variant = 0; variant < plan->variant_count; variant++) {
        if (plan->variants[variant].load != plan->variants[ranking->reference].load ||
            standing_of(comparison, ranking, variant) != STANDING_MISSES_GOAL)
            continue;
        double shortfall = 0;
        for (size_t i = 0; i < goals.count; i++)
            shortfall +=
                goal_shortfall(&goals.items[i], metric_read(&goals.items[i].metric, comparison, variant).estimate.mean);
        nearest = shortfall < least ? variant : nearest;
        least = fmin(least, shortfall);
    }
    return nearest;
}
