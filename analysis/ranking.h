/* Which variant to choose. Only variants under the same load compete, and none can win by failing to run its jobs.
 *
 * Of those that meet the goals, the one with the shortest mean wait wins. But goals that leave cost alone say what is
 * good enough, so then the cheapest wins, and the wait decides only between costs within 1% of the lowest. */
#ifndef ANALYSIS_RANKING_H
#define ANALYSIS_RANKING_H

#include "analysis/goals.h"

enum standing { STANDING_RANKED, STANDING_MISSES_GOAL, STANDING_DROPS_JOBS, STANDING_STUCK_JOBS, STANDING_STORM };

/* The ways to drop a job, which shorten the others' waits. A goal on one of these measures says how many are too many.
 */
enum { DROP_KINDS = 3 };
static const enum measure DROP_MEASURES[DROP_KINDS] = {MEASURE_REJECTED, MEASURE_TIMEOUT, MEASURE_UNFINISHED};

/* The outcome under one load. */
struct ranking {
    uint32_t reference;             /* the baseline, or else the first variant under this load */
    uint32_t most_complete;         /* the variant that drops the fewest jobs; SIM_NONE if all failed */
    uint32_t variant_count, ranked; /* under this load, and those of them that can be chosen */
    uint32_t best;                  /* SIM_NONE if none can be chosen */
    uint32_t equals;                /* other variants that gave the same result as the best */
    uint32_t next_best;             /* the best that gave another result, or SIM_NONE */
    bool dearer_left_out;           /* some variants lost on cost before waits were compared */
    enum measure by;                /* what parts the two: the mean wait or a cost */
    struct estimate lead;           /* the best minus the next best, replication by replication */
};

/* One for each load of the plan, in the arena. NULL when out of memory. */
const struct ranking *rank_variants(const struct comparison *comparison, struct arena *arena);

/* Whether the best leads the next best by no more than noise. */
static inline bool ranking_is_doubtful(const struct ranking *ranking)
{
    return ranking->next_best != SIM_NONE && significance_of(ranking->lead) == CHANGE_NOISE;
}

enum standing standing_of(const struct comparison *comparison, const struct ranking *ranking, uint32_t variant);

/* In which of DROP_MEASURES the variant is too far behind the most complete one; DROP_KINDS if in none. */
uint32_t dropped_kind(const struct comparison *comparison, const struct ranking *ranking, uint32_t variant);

/* Of the variants under the load that only miss goals, the one that misses them by least. SIM_NONE if there is none. */
uint32_t nearest_to_goals(const struct comparison *comparison, const struct ranking *ranking);

#endif
