/* Running scenarios from a program: open one, change it, run it, read the results.
 *
 * Nothing here prints, exits or keeps global state. Any number of threads may run one `struct simcluster`, or read one
 * result, at once; a call that changes a handle needs it to itself. Text that is passed in is copied.
 *
 * A call that fails returns false or NULL and fills *error, which may be NULL. */
#ifndef SIMCLUSTER_SIMCLUSTER_H
#define SIMCLUSTER_SIMCLUSTER_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SIMCLUSTER_VERSION "1.0.0"

/* That of the library in use, which may be newer than this header. */
const char *simcluster_version(void);

/* The values are the command's exit statuses. */
enum simcluster_fault { SIMCLUSTER_FAILED = 1, SIMCLUSTER_BAD_INPUT = 2 };

struct simcluster_error {
    enum simcluster_fault fault;
    char message[1024]; /* "file:line: what is wrong, and what would be right" */
};

/* ---- A scenario ---- */

struct simcluster;
struct sim_policy;

/* The scenario is read and checked by simcluster_run, once its overrides and policies are known. Paths in a file are
 * relative to it; paths in a text, to the current folder. */
struct simcluster *simcluster_open_file(const char *path, struct simcluster_error *error);
struct simcluster *simcluster_open_text(const char *ini, struct simcluster_error *error);
void simcluster_close(struct simcluster *scenario); /* accepts NULL */

/* As --set: `path` is "scheduler.policy" or "team.*.borrow_limit". Setting a path again replaces its value. */
bool simcluster_set(struct simcluster *scenario, const char *path, const char *value, struct simcluster_error *error);

/* Jobs as text, in any format of a trace, in place of the [trace] file. */
bool simcluster_set_trace(struct simcluster *scenario, const char *text, struct simcluster_error *error);

/* As --variant: once any are selected, only those run. */
bool simcluster_select(struct simcluster *scenario, const char *variant, struct simcluster_error *error);

/* Makes a policy (see policy.h) available by its name: a table that outlives the handle, or a shared object. */
bool simcluster_add_policy(struct simcluster *scenario, const struct sim_policy *policy,
                           struct simcluster_error *error);
bool simcluster_load_plugin(struct simcluster *scenario, const char *path, struct simcluster_error *error);

/* ---- Running it ---- */

/* One finished run: a variant in one replication. Valid only during the hook that is given it. */
struct simcluster_run;

/* Hooks are called on the threads that simulate, never two at once. Returning false stops the study. */
typedef bool simcluster_progress_hook(void *context, double runs_done, size_t run_count);
typedef void simcluster_run_hook(void *context, const struct simcluster_run *run);

/* Zero is the default of each. */
struct simcluster_options {
    int threads;         /* default: all cores */
    const char *folder;  /* where to write the reports; default: nowhere */
    const char *reports; /* as --reports; default: all */
    bool every_run;      /* as --every-run */
    simcluster_progress_hook *on_progress;
    simcluster_run_hook *on_run; /* in no set order, unless there is one thread */
    void *context;
};

/* Simulates every variant, sweep point and replication. `options` may be NULL. The results may outlive the handle. */
struct simcluster_results *simcluster_run(const struct simcluster *scenario, const struct simcluster_options *options,
                                          struct simcluster_error *error);
void simcluster_results_free(struct simcluster_results *results); /* accepts NULL */

/* ---- Results ---- */

/* Each gives the item at an index from 0, and NULL past the last. */
const char *simcluster_variant(const struct simcluster_results *results, size_t index);
const char *simcluster_team(const struct simcluster_results *results, size_t index);
const char *simcluster_warning(const struct simcluster_results *results, size_t index);
const char *simcluster_measure(size_t index);

/* A mean over replications with its 95% interval, whose ends are NAN if there are fewer than two. */
struct simcluster_estimate {
    double mean, low, high;
    uint32_t replications;
};

/* `measure` is a column of summary.csv, or with a `team` of teams.csv; `team` is NULL for the whole cluster. An unknown
 * name gives NAN and no replications. The difference is from the baseline, paired replication by replication. */
struct simcluster_estimate simcluster_mean(const struct simcluster_results *results, const char *variant,
                                           const char *team, const char *measure);
struct simcluster_estimate simcluster_difference(const struct simcluster_results *results, const char *variant,
                                                 const char *team, const char *measure);

/* Whether the variant exists and meets every line of [goals]. */
bool simcluster_meets_goals(const struct simcluster_results *results, const char *variant);

/* ---- One run, from on_run ---- */

const char *simcluster_run_variant(const struct simcluster_run *run);
uint32_t simcluster_run_replication(const struct simcluster_run *run); /* from 1 */
double simcluster_run_measure(const struct simcluster_run *run, const char *team, const char *measure);

/* A row of jobs.csv. */
struct simcluster_job {
    const char *id; /* may point into this structure */
    const char *team;
    const char *state;           /* "completed", "timeout", "rejected", "unfinished" or "cancelled" */
    const char *reason;          /* or "" */
    sim_time submit, start, end; /* -1 for what did not happen */
    sim_time wait;
    uint32_t preemptions;
    char id_room[44];
};

/* Jobs are in order of submit. Returns false past the last. */
bool simcluster_run_job(const struct simcluster_run *run, size_t index, struct simcluster_job *out);

#ifdef __cplusplus
}
#endif

#endif
