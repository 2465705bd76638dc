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
    SACCT_DETAILS
};

enum { EARLIEST_ENDS = 20 };

/* Start with `{.reading = reading}`, and end with sacct_free. */
struct sacct {
    struct reading *reading;
    struct slice details[SACCT_DETAILS]; /* of the record in hand; its fields are in the reading's cells */
    bool gres_is_total;                  /* AllocGRES counts the whole job, and ReqGRES each node */
    uint64_t running;
    sim_time earliest_ends[EARLIEST_ENDS]; /* rising */
    size_t end_count;
    struct names seen; /* the runs so far, if the file is several exports joined */
    struct text key, models;
    struct short_text nodes, cpus, memory, gpus; /* for cells that the record does not hold as text */
};

/* Adds the job, or counts the record as skipped. */
bool sacct_add_record(struct sacct *sacct);

/* After the last record. Fails, with read_again set, if the history turns out to begin after the first submit. */
bool sacct_finish(struct sacct *sacct);

void sacct_free(struct sacct *sacct);

/* Sets the cells for nodes, CPUs, memory and GPUs from the details, except those that `column.*` chose. */
bool sacct_fill_resources(struct sacct *sacct);

bool sacct_read_json(struct sacct *sacct);

#endif
