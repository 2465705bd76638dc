/* Simulating one variant on one trace. */
#ifndef ENGINE_RUN_H
#define ENGINE_RUN_H

#include "engine/records.h"
#include "model/trace.h"
#include "model/variant.h"

/* Counts of jobs so far. */
struct run_progress {
    uint32_t arrived, running, ended;
};

struct run_request {
    const struct variant *variant; /* must have adopted the trace's teams */
    const struct trace *trace;
    uint32_t replication;   /* from 1 */
    unsigned details;       /* enum detail */
    const sim_job *watched; /* the job whose story is recorded, or NULL */
    /* Optional; called every few thousand jobs. Returning false gives up the run. */
    bool (*progress)(void *context, struct run_progress jobs);
    void *context;
};

/* Touches nothing shared, so runs may go side by side. Returns records that the caller owns and that borrow nothing,
 * or NULL with *error set. */
struct records *run_simulate(const struct run_request *request, struct error *error);

/* Sets the run up and stops there. Jobs that can never run are SIM_JOB_REJECTED, all others SIM_JOB_UNFINISHED. */
struct records *run_screen(const struct run_request *request, struct error *error);

/* The request's `context`, for a policy that the caller has made for this run alone. */
void *run_context(const struct sim *sim);

#endif
