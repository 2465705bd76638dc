/* What `divide.TYPE` in [tune] asks for: the teams' quotas on a type, at a fixed sum. Amounts are in steps. */
#ifndef STUDY_TUNE_DIVISION_H
#define STUDY_TUNE_DIVISION_H

#include "input/scenario/scenario.h"
#include "model/trace.h"

enum { MOST_PORTIONS = 1000 };

/* One team's part of one pool. */
struct portion {
    const char *team;
    const char *path;           /* of its quota line */
    const char *countables;     /* the rest of that line, such as ", 8 efa" */
    struct sim_amounts nominal; /* as written */
    bool
        keeps_own_ratio[SIM_BASIC_RESOURCES]; /* that amount was not the type's ratio, so it is scaled with the quota */
    uint32_t pool;
    int64_t floor, ceiling;
    double written, work; /* its quota as written, in steps; and what its jobs ask for in all */
};

struct quota_pool {
    const char *type;
    struct where where;
    enum sim_resource resource;
    int64_t step;          /* in thousandths */
    int64_t total;         /* in thousandths; below 0 for whatever the nodes hold */
    uint32_t first, count; /* its portions */
};

/* Starts zeroed. A division is an array of steps by portion. */
struct dividing {
    struct quota_pool *pools;
    struct portion *portions;
    uint32_t pool_count, portion_count;
    int64_t most_moved; /* in thousandths, over all pools */
};

/* Whether a line of [tune] is divide.TYPE, floor.TEAM, ceiling.TEAM or move_at_most. */
bool is_dividing_line(const struct override *line);

/* The variant has adopted the trace's teams. The result lives in the arena. */
bool dividing_read(const struct scenario *scenario, const struct variant *variant, const struct trace *trace,
                   struct arena *arena, struct dividing *out, struct error *error);

/* The division nearest to the proportions of `weights` that keeps each pool's sum in that variant, and all bounds.
 * False with *error set if there is none. */
bool dividing_fit(const struct dividing *dividing, const struct variant *variant, const double *weights, int64_t *steps,
                  struct error *error);

/* "64 gpus" */
struct short_text dividing_amount(const struct dividing *dividing, uint32_t portion, double steps);

/* The value of the portion's quota line at that many steps, in the arena. NULL when out of memory. */
const char *dividing_quota_line(const struct dividing *dividing, uint32_t portion, int64_t steps, struct arena *arena);

#endif
