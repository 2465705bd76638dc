/* A [workload] section: a model of jobs, and the jobs that it gives. */
#ifndef INPUT_WORKLOAD_WORKLOAD_H
#define INPUT_WORKLOAD_WORKLOAD_H

#include "base/random.h"
#include "input/workload/arrivals.h"
#include "model/settings.h"
#include "model/trace_builder.h"

enum { MOST_REQUEST_FIELDS = 36, MOST_LIMIT_STEPS = 64 };

/* One of the trace's columns that make up a request. */
struct request_field {
    const struct setting *setting;
    const struct distribution *values;
    enum draw_kind kind;
    bool is_size;
};

/* A distribution that the section does not give is NULL. */
struct workload {
    const struct section *section;
    sim_time start, end, resolution;
    double most_jobs; /* infinite if only `end` bounds them */
    struct arrivals arrivals;
    const struct distribution *submit; /* in place of `arrivals` */
    const struct distribution *runtime, *time_limit, *overestimate, *user;
    sim_time limit_steps[MOST_LIMIT_STEPS];
    size_t limit_step_count;
    struct request_field fields[MOST_REQUEST_FIELDS]; /* sizes from the coarsest to the finest, in any file's order */
    size_t field_count;
    bool sizes_together;
    double size_correlation, limit_correlation;
};

/* `load` multiplies the rate of arrivals. The workload borrows from the section and the arena. */
bool workload_read(const struct section *section, double load, struct arena *arena, struct workload *workload,
                   struct error *error);

/* How many jobs it gives on average. */
double workload_expected_jobs(const struct workload *workload);

/* Adds the jobs, with the ids NAME-1, NAME-2 and so on. Of `random`, the purpose and the name do not count. */
bool workload_generate(const struct workload *workload, struct random_source random, struct trace_builder *builder,
                       struct error *error);

/* Rising durations. Fails with a message that names no place. */
bool limit_steps_parse(struct slice list, sim_time steps[MOST_LIMIT_STEPS], size_t *count, struct error *error);

#endif
