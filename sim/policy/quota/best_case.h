/* The part of feasibility.h that depends on one team alone: where a request would stand if its team gave up all that it
 * may preempt.
 *
 * Invariant: what is measured holds until the team, or all teams, change. */
#ifndef POLICY_QUOTA_BEST_CASE_H
#define POLICY_QUOTA_BEST_CASE_H

#include "policy/quota/feasibility.h"

/* Whose jobs a request may preempt. */
enum preemption_scope {
    SCOPE_NONE, /* it cannot run there, or would pass its team's limit */
    SCOPE_OWN_TEAM,
    SCOPE_BORROWERS, /* of a flat cohort */
    SCOPE_ANYONE,
};

/* On one flavor. */
struct best_case {
    enum preemption_scope scope;
    resource_set over; /* a bit for each resource in which it competes by share */
    fair_share share;  /* its team's; a borrower with less loses nothing to it */
    int64_t *growth;   /* of its team's usage; -SIM_UNLIMITED where it asks for nothing */
};

struct bounded_request {
    const struct cluster_queue *team;
    const int64_t *least; /* by cell */
    int32_t priority;
};

/* Memory is the run's. NULL when out of it. */
struct best_case *best_cases_create(const struct quota_run *run, size_t count);

void best_case_find(const struct quota_run *run, struct bounded_request request, uint32_t flavor,
                    struct best_case *best);

/* Sets the class's best cases. Returns false when out of memory. */
bool best_cases_measure_class(struct quota_run *run, struct equivalence_class *class);

/* Sets the team's prefixes. */
void best_cases_measure_team(struct quota_run *run, struct cluster_queue *team);

static inline bool has_best_cases(struct quota_run *run, struct equivalence_class *class)
{
    return class_is_measured(run, class) || best_cases_measure_class(run, class);
}

static inline const struct queue_prefix *whole_queue_of(struct quota_run *run, struct cluster_queue *team)
{
    if (team->best_cases_in < team->changed_in || team->best_cases_in < run->all_changed_in)
        best_cases_measure_team(run, team);
    return &team->prefixes[team->prefix_count - 1];
}

/* A borrower loses a job only if its share is above the preemptor's before that, or no lower after it. With one cell
 * and no past use, every job that it loses lowers its share, so an equal share is safe too. */
static inline fair_share least_share_at_risk(const struct quota_run *run, const struct best_case *best,
                                             uint32_t resource)
{
    if (!(best->over >> resource & 1))
        return 0;
    return best->share + (best->share > 0 && run->cache.cell_count == 1 && !run->history.half_life);
}

#endif
