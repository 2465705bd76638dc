#include "analysis/ranking.h"

#include <math.h>

#define SAME_COST 1.01

static double mean_of(const struct comparison *comparison, uint32_t variant, enum measure measure)
{
    return comparison_mean(comparison, variant, SIM_NONE, measure).mean;
}

enum standing standing_of(const struct comparison *comparison, const struct ranking *ranking, uint32_t variant)
{
    const enum run_failure failure = comparison_failure(comparison, variant);
    if (failure)
        return failure == FAILURE_STORM ? STANDING_STORM : STANDING_STUCK_JOBS;
    if (!comparison_failure(comparison, ranking->reference) &&
        comparison_paired(comparison, variant, ranking->reference, MEASURE_REJECTED).mean > 0)
        return STANDING_REJECTS_MORE;
    return goals_are_met(comparison_goals(comparison), comparison, variant) ? STANDING_RANKED : STANDING_MISSES_GOAL;
}

static bool cost_comes_first(const struct comparison *comparison)
{
    const struct goals goals = comparison_goals(comparison);
    for (size_t i = 0; i < goals.count; i++)
        if (MEASURES[goals.items[i].metric.measure].unit == UNIT_MONEY)
            return false;
    return goals.count;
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
    bool known = cost_comes_first(contest->comparison);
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
    for (uint32_t variant = 0; variant < plan->variant_count; variant++) {
        struct ranking *ranking = &rankings[plan->variants[variant].load];
        if (!ranking->variant_count++ || variant == plan->baseline)
            ranking->reference = variant;
    }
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
