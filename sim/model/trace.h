/* Jobs as a trace or a workload model wrote them, before any scenario gives them meaning. Read-only once built, and
 * shared by runs on several threads. */
#ifndef MODEL_TRACE_H
#define MODEL_TRACE_H

#include "base/error.h"
#include "base/names.h"
#include "base/units.h"
#include "simcluster/types.h"

enum request_flag {
    REQUEST_DISTINCT_NODES = 1, /* `count` is nodes, not tasks */
    REQUEST_EXCLUSIVE = 2,
};

/* All that many jobs have in common. Interned by its bytes, so zero it before filling it in. */
struct request {
    /* For each node or task. All 0, with no total and no MIG: a whole node, or one CPU for a task. */
    int64_t each[SIM_BASIC_RESOURCES];
    /* For the whole job, in place of `each` for that resource; then tasks are distinct nodes. */
    int64_t total[SIM_BASIC_RESOURCES];
    sim_time checkpoint; /* 0: none */
    uint32_t count;      /* at least 1; 0 with a total means as few nodes as can hold it */
    uint32_t flags;
    uint32_t team; /* in trace.teams; always set */
    int32_t priority;
    /* In trace.words, or NO_NAME. Lists keep their `|`; `speeds` is "h100: 1|a100: 0.5", already checked. */
    uint32_t priority_class, partition, qos, instance_types, gpu_models, storage, speeds, mig_profile;
    uint32_t features, reservation;                  /* in trace.words too; model/features.h reads the first */
    uint32_t topology, slice, span_speeds, switches; /* likewise, already checked; model/topology.h reads them */
    uint32_t tolerations, resources;                 /* likewise; see model/taints.h and model/countables.h */
    uint32_t mig_count;
    uint32_t segment_size; /* Slurm's --segment, or 0 */
    uint32_t min_count;    /* below `count`: the fewest nodes or tasks that it can run with; or 0 */
};

struct job {
    sim_time submit, runtime;
    sim_time time_limit; /* SIM_NEVER if none */
    uint32_t request;
    uint32_t user; /* in trace.users, or NO_NAME */
    uint32_t id;   /* see trace_job_id */
    uint32_t line; /* in trace.file; 0 if generated */
};

/* What only some traces say of a job. Times count from its submit, so that they move with it. */
struct job_terms {
    sim_time begin_delay;  /* it may not start sooner */
    sim_time cancel_delay; /* it is withdrawn then if it is waiting; SIM_NEVER if it never is */
    uint32_t array;        /* in trace.arrays, or NO_NAME */
    uint32_t array_limit;  /* the most tasks of its array that may run at once; 0 for any number */
    uint32_t cells;        /* in trace.extra_cells, or NO_NAME if all its extra columns are empty */
    uint32_t past;         /* in trace.pasts, or NO_NAME; see model/trace_past.h */
};
#define NO_JOB_TERMS                                                                                                   \
    ((struct job_terms){.cancel_delay = SIM_NEVER, .array = NO_NAME, .cells = NO_NAME, .past = NO_NAME})

/* An id below this is the number itself; another is that far past this in trace.id_text. */
#define JOB_ID_TEXT 0x80000000U

struct dependency {
    sim_job job;
    sim_job after; /* SIM_NONE: a row that was skipped, and so never completes */
};

struct skipped_rows {
    const char *reason; /* static text */
    uint64_t count;
};

/* Over every record of a history whose runs were joined into jobs; all 0 for any other trace. */
struct recorded_totals {
    uint64_t runs, cancelled_jobs;
    double cpu_seconds, gpu_seconds;
    double seconds_from_submit, seconds_from_eligible; /* of waiting */
};

struct trace {
    const char *file;        /* for messages; NULL if all jobs are generated */
    VECTOR(struct job) jobs; /* by submit time, ties as written */
    struct names requests;   /* of struct request, each used by some job */
    struct names teams, users, words;
    VECTOR(char) id_text;
    VECTOR(struct dependency) dependencies; /* by job, then by `after`; free of cycles and repeats */
    VECTOR(sim_time) recorded_waits;        /* by job, -1 if unknown; empty unless asked for */
    VECTOR(struct job_terms) terms;         /* by job; empty if no job has any */
    struct names arrays, pasts;
    struct recorded_totals recorded;
    struct names extra_columns; /* the names of the columns that are kept for policies */
    struct names extra_cells;   /* a job's cells in those columns, each ended by a NUL */
    VECTOR(struct skipped_rows) skipped;
    uint32_t running_at_start; /* the first that many jobs were already running at time 0, and go ahead of all others */
    int64_t epoch;             /* Unix seconds at time 0, or 0 if the trace has no dates */
    struct warnings warnings;  /* of keys that changed none of its jobs; each run passes them on */
    struct arena arena;
};

static inline const struct request *trace_request(const struct trace *trace, uint32_t request)
{
    return (const void *)trace->requests.texts.items[request];
}

static inline struct job_terms trace_terms(const struct trace *trace, sim_job job)
{
    return trace->terms.count ? trace->terms.items[job] : NO_JOB_TERMS;
}

/* The job's cell in one of trace.extra_columns; "" if it is empty. */
const char *trace_extra_cell(const struct trace *trace, sim_job job, uint32_t column);

/* What the whole job asks for. Whole nodes count as 0, since their size is the cluster's. */
int64_t request_total(const struct request *request, enum sim_resource resource);

/* NULL for NO_NAME. */
static inline const char *trace_word(const struct trace *trace, uint32_t word)
{
    return word == NO_NAME ? NULL : trace->words.texts.items[word];
}

/* The id as written. The result points into the trace or into *scratch. */
const char *trace_job_id(const struct trace *trace, sim_job job, struct short_text *scratch);
const char *trace_id_text(const struct trace *trace, uint32_t id, struct short_text *scratch);

/* Over all reasons. */
uint64_t trace_skipped_rows(const struct trace *trace);

/* Accepts NULL. */
void trace_destroy(struct trace *trace);

#endif
