/* Scaling each team's work by `demand`, and giving a new team jobs like an old one's.
 *
 * Jobs come in layers. Layer 0 is the jobs as they are, and each further layer is as much work again. At a demand of
 * 2.3, layers 0 and 1 are taken whole and 30% of layer 2. A higher demand only adds jobs to those of a lower one. */
#ifndef INPUT_WORKLOAD_DEMAND_H
#define INPUT_WORKLOAD_DEMAND_H

#include "base/random.h"
#include "input/workload/demand_curve.h"
#include "model/trace_builder.h"

struct team_demand {
    const char *name;
    struct demand_curve curve;
    const struct setting *demand, *jobs_like; /* each may be NULL */
};

/* It borrows from the settings and the arena. */
struct demand_plan {
    struct demand_curve all;
    struct where where;              /* of a key that set it */
    const struct team_demand *teams; /* those that have either key, by name */
    uint32_t team_count;
    uint32_t layer_count;
};

bool demand_changes_jobs(const struct settings *settings);

/* Dates are read by the calendar of `trace`. */
bool demand_plan_read(const struct settings *settings, const struct trace *trace, struct arena *arena,
                      struct demand_plan *out, struct error *error);

struct demand_layer {
    const struct trace *jobs;
    uint32_t index;
    bool repeats; /* the jobs are layer 0's again, so each copy moves within its hour */
    /* NULL: each job stays with its team. Otherwise only this team gets jobs, those of the team that it is like. */
    const struct team_demand *new_team;
    struct random_source random; /* only the seed and the replication count */
};

/* Adds the part of the layer that the demand asks for. A new team's layer leaves unused requests in the builder. */
bool demand_add_layer(const struct demand_plan *plan, const struct demand_layer *layer, struct trace_builder *builder,
                      struct error *error);

/* How many jobs the demand makes of these, on average. */
double demand_expected_jobs(const struct demand_plan *plan, const struct trace *jobs);

#endif
