/* One variant of a scenario with the jobs of one replication: what `check`, `explain` and the like look at. */
#ifndef STUDY_LOADED_VARIANT_H
#define STUDY_LOADED_VARIANT_H

#include "engine/run.h"
#include "input/scenario/scenario.h"

struct variant_request {
    const char *variant;  /* its name; NULL for "base" */
    uint32_t replication; /* from 1; 0 stands for 1 */
    bool with_recorded_waits;
    bool without_jobs; /* the trace is not read, and stays NULL */
};

struct loaded_variant {
    struct scenario *scenario; /* NULL if it is borrowed */
    struct variant *variant;   /* has adopted the trace's teams */
    struct trace *trace;
    uint32_t replication;
};

/* Each fills *loaded, or returns false with *error set and nothing to free. `warnings` may be NULL. The second
 * borrows a scenario that is already loaded. */
bool load_variant(struct loaded_variant *loaded, const struct scenario_source *source, struct variant_request request,
                  struct warnings *warnings, struct error *error);
bool loaded_variant_resolve(struct loaded_variant *loaded, const struct scenario *scenario,
                            struct variant_request request, struct warnings *warnings, struct error *error);

/* A request to run it with no details, to be amended and passed to run_simulate or run_screen. */
struct run_request loaded_variant_run_request(const struct loaded_variant *loaded);

void loaded_variant_free(struct loaded_variant *loaded);

/* The index of a named variant; the error suggests the nearest name. */
bool find_named_variant(const struct scenario *scenario, const char *name, size_t *index, struct error *error);

#endif
