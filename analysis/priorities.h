/* A run's jobs, grouped by priority. */
#ifndef ANALYSIS_PRIORITIES_H
#define ANALYSIS_PRIORITIES_H

#include "analysis/job_stats.h"

/* As the trace gives it: a class, or a bare number. */
struct priority {
    int32_t value;
    uint32_t name; /* in trace.words, or NO_NAME */
};

struct priority_groups {
    struct priority *priorities; /* highest first */
    uint32_t *of_request;
    uint32_t count;
};

/* False when out of memory, with nothing to release. */
bool priority_groups_find(const struct finished_run *run, struct priority_groups *groups);
void priority_groups_free(struct priority_groups *groups);

/* As job_stats_by. */
struct job_stats *job_stats_by_priority(const struct finished_run *run, const struct priority_groups *groups);

/* The name of the class, or "priority 7" in *room. */
const char *priority_name(const struct finished_run *run, struct priority priority, struct short_text *room);

#endif
