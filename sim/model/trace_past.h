/* What happened to a job before a replay takes it over: its state at time 0, and the runs that were cut short. */
#ifndef MODEL_TRACE_PAST_H
#define MODEL_TRACE_PAST_H

#include "model/trace.h"

/* A recorded run that something other than the scheduler ended, after which the job was queued again. */
struct interrupted_run {
    sim_time length;
    sim_time hold;      /* how long the job then could not start */
    uint64_t node_lost; /* 1 if a node failed, 0 for a requeue by hand or by the job itself */
};

enum past_flag {
    PAST_HELD = 1,            /* it waits for a release that the trace does not have */
    PAST_RUNTIME_UNKNOWN = 2, /* it is from a live queue, and its runtime stands for its limit */
};

struct job_past {
    sim_time elapsed; /* its running time by time 0, which its runtime and limit no longer include */
    sim_time waited;  /* for a job that waits at time 0: since its submit */
    sim_time age;     /* and how much of that counts for its priority */
    uint32_t flags;
    uint32_t run_count;
    const struct interrupted_run *runs; /* in order */
    struct slice hosts;                 /* where it ran, as a host list; may be empty */
};

/* All zero for a job that has none. It points into the trace. */
struct job_past trace_past(const struct trace *trace, sim_job job);

/* The same for a value of job_terms.past. */
struct job_past trace_past_at(const struct trace *trace, uint32_t index);

struct trace_builder;

/* The value for job_terms.past; NO_NAME if all of it is zero. What it points to is copied. */
uint32_t trace_builder_past(struct trace_builder *builder, const struct job_past *past);

#endif
