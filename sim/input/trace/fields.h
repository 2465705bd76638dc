/* What a trace can say about a job. Every format is read by turning its records into one cell for each of these. */
#ifndef INPUT_TRACE_FIELDS_H
#define INPUT_TRACE_FIELDS_H

#include "base/words.h"

enum field {
    FIELD_ID,
    FIELD_SUBMIT,
    FIELD_RUNTIME,
    FIELD_TIME_LIMIT,
    FIELD_RECORDED_START,
    FIELD_RECORDED_END,
    FIELD_RECORDED_WAIT,
    FIELD_USER,
    FIELD_AFTER,
    FIELD_ELIGIBLE,
    FIELD_CANCELLED,
    FIELD_ARRAY,
    FIELD_ARRAY_LIMIT,
    FIELD_HOSTS,
    /* From here on, fields make up the request. */
    FIELD_TEAM,
    FIELD_PRIORITY,
    FIELD_NODES,
    FIELD_TASKS,
    FIELD_MIN_COUNT,
    FIELD_CPUS,
    FIELD_MEMORY,
    FIELD_GPUS,
    FIELD_GPU_SHARE,
    FIELD_MIG,
    FIELD_TOTAL_CPUS,
    FIELD_TOTAL_MEMORY,
    FIELD_TOTAL_GPUS,
    FIELD_INSTANCE_TYPES,
    FIELD_GPU_MODEL,
    FIELD_STORAGE,
    FIELD_PARTITION,
    FIELD_QOS,
    FIELD_EXCLUSIVE,
    FIELD_CHECKPOINT,
    FIELD_SPEED,
    FIELD_FEATURES,
    FIELD_RESERVATION,
    FIELD_TOPOLOGY,
    FIELD_SLICE,
    FIELD_SPAN_SPEED,
    FIELD_SWITCHES,
    FIELD_SEGMENT_SIZE,
    FIELD_TOLERATIONS,
    FIELD_RESOURCES,
    FIELD_COUNT,
    FIRST_REQUEST_FIELD = FIELD_TEAM
};

enum quantity { QUANTITY_NONE, QUANTITY_TIME, QUANTITY_MEMORY, QUANTITY_AMOUNT };

const char *field_name(enum field field);
enum quantity field_quantity(enum field field);

/* How well a header names the field: 0 for its own name, more for other usual ones, or NO_MATCH. */
enum { NO_MATCH = 1000 };
int field_match(enum field field, struct slice header);

/* The same for any list of names, separated by blanks. */
int rank_among(const char *names, struct slice header);

/* FIELD_COUNT if none has that name. */
enum field field_named(struct slice name);

/* What a bare number of the field counts, from "1m", "min", "1Mi" or "0.001", in milliseconds, MiB or thousandths. */
bool field_unit_parse(enum field field, struct slice text, double *out);

#endif
