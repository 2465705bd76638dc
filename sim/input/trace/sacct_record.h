/* One record of Slurm's accounting, from a table or from JSON, made into a job. */
#ifndef INPUT_TRACE_SACCT_RECORD_H
#define INPUT_TRACE_SACCT_RECORD_H

#include "input/trace/reading.h"

/* What a record says beyond the fields of a trace. */
enum sacct_detail {
    SACCT_STATE,
    SACCT_NODE_LIST,
    SACCT_ALLOCATED, /* TRES: cpu=8,gres/gpu=2,mem=24G,node=1 */
    SACCT_REQUESTED,
    SACCT_MEMORY, /* 24G, 2800Mc or 64Gn */
    SACCT_GRES,   /* gpu:a100:2, before Slurm 20.11 */
    /* The rest is read only for a whole history or a queue. */
    SACCT_ELIGIBLE,
    SACCT_CONSTRAINTS,
    SACCT_RESERVATION,
    SACCT_REASON,
    SACCT_DEPENDENCY, /* afterok:7:8,afterany:9 */
    SACCT_SUBMIT_LINE,
    SACCT_ARRAY_LIMIT,
    SACCT_ACCRUE_TIME,
    SACCT_SEEN_AT, /* a time that is not after that of the listing */
    SACCT_SHARING, /* NO for a job that asked for whole nodes */
    SACCT_NICE,
    SACCT_SWITCHES, /* 2@00:05:00 */
    SACCT_SEGMENT_SIZE,
    SACCT_DETAILS,
    SACCT_RUN_DETAILS = SACCT_ELIGIBLE
};

enum { EARLIEST_ENDS = 20 };

enum run_ending { RUN_FINAL, RUN_PREEMPTED, RUN_NODE_FAILED, RUN_REQUEUED, RUN_NONE /* it waited, and did not run */ };

/* What the joining of a history needs to know of each job that the builder has. */
struct sacct_run {
    sim_time end;           /* on the file's clock; NO_TIME if unknown */
    const char *dependency; /* as Slurm writes it, or NULL */
    enum run_ending ending;
    bool waited_for_dependency;
};

/* Start with `{.reading = reading}`, and end with sacct_free. */
struct sacct {
    struct reading *reading;
    struct slice details[SACCT_DETAILS]; /* of the record in hand; its fields are in the reading's cells */
    bool gres_is_total;                  /* AllocGRES counts the whole job, and ReqGRES each node */
    bool memory_is_for_each_node;        /* also with no n after it, as squeue prints it */
    bool is_whole;                       /* a history or a queue, not only runs */
    VECTOR(struct sacct_run) runs;       /* by job, if it is whole */
    struct arena arena;
    struct text features, partitions, task_id;
    struct short_text priority;
    sim_time latest_seen;
    uint64_t running;
    sim_time earliest_ends[EARLIEST_ENDS]; /* rising */
    size_t end_count;
    struct names seen; /* the runs so far, if the file is several exports joined */
    struct text key, models;
    struct short_text nodes, cpus, memory, gpus; /* for cells that the record does not hold as text */
};

/* Prepares the reading for Slurm's records, and gives the file's beginning, trimmed. */
bool sacct_begin(struct sacct *sacct, struct slice *beginning);

/* Adds the job, or counts the record as skipped. */
bool sacct_add_record(struct sacct *sacct);

/* After the last record. Fails, with read_again set, if the history turns out to begin after the first submit. */
bool sacct_finish(struct sacct *sacct);

void sacct_free(struct sacct *sacct);

/* Sets the cells for nodes, CPUs, memory and GPUs from the details, except those that `column.*` chose. */
bool sacct_fill_resources(struct sacct *sacct);

bool sacct_is_step(struct slice id);

/* Whether the record's state begins so. */
bool sacct_in_state(const struct sacct *sacct, const char *beginning);

/* Sets a cell, unless `column.*` chose another column for the field or none. */
void sacct_offer(struct reading *reading, enum field field, struct slice value);

/* Adds the record to a whole history or a queue: one job, or one for each task of an array that has not started. */
bool sacct_add_jobs(struct sacct *sacct, enum run_ending ending);

/* Adds a record of a live queue, or counts it as skipped. */
bool sacct_add_queued(struct sacct *sacct);

/* After the last record of a whole history or a queue: makes one job of a job's runs, and links jobs that depend on
 * each other. Times must still be the file's. */
bool sacct_join_runs(struct sacct *sacct);
bool sacct_link_jobs(struct sacct *sacct);

/* The layouts. A table has these columns for the fields, and these blank-separated names for each detail. */
struct format_column;
bool sacct_read_table(struct sacct *sacct, const struct format_column *columns, const char *const *detail_names);
bool sacct_read_json(struct sacct *sacct);

#endif
