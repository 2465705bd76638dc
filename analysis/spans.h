/* How far a run's jobs were spread over the topology, and what that cost. All needs DETAIL_ATTEMPTS. */
#ifndef ANALYSIS_SPANS_H
#define ANALYSIS_SPANS_H

#include "analysis/finished_run.h"

/* The attempts that a domain of one level held, and none of a lower level. Hours are from the warm-up on. */
struct span_tally {
    double jobs; /* whose last attempt it was */
    double hours[ACCOUNTED_RESOURCES];
    double lost_seconds, lost_hours[ACCOUNTED_RESOURCES]; /* by running slower */
};

/* The last is for attempts that no domain held. */
enum { SPAN_CLUSTER = MOST_LEVELS, SPAN_SLOTS };

struct span_tallies {
    struct span_tally within[SPAN_SLOTS], all;
    double spanning_hours[ACCOUNTED_RESOURCES]; /* of attempts in more than one of the domains that hold nodes */
};

/* By team, and then one for all teams. The caller frees it. NULL when out of memory. */
struct span_tallies *spans_by_team(const struct finished_run *run);

/* Fills in the levels that exist, from the node up, and then SPAN_CLUSTER. Returns how many that is. */
uint32_t span_levels(const struct variant *variant, uint32_t levels[SPAN_SLOTS]);
const char *span_level_name(const struct variant *variant, uint32_t level);

/* Sets the run's measures of topology, as far as it kept the details for them. False when out of memory. */
bool measure_topology(const struct finished_run *run, double *of);

#endif
