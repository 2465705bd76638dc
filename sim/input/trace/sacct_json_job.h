/* One job of `sacct --json` or `squeue --json`, turned into a record. */
#ifndef INPUT_TRACE_SACCT_JSON_JOB_H
#define INPUT_TRACE_SACCT_JSON_JOB_H

#include "input/trace/columns.h"
#include "input/trace/sacct_record.h"

#include <jansson.h>

enum { JSON_JOB_ITEMS = 24 };

/* Start with `{.sacct = sacct}` and json_jobs_begin, and end with json_jobs_free. */
struct json_jobs {
    struct sacct *sacct;
    struct column_map map;
    struct text items[JSON_JOB_ITEMS];
};

bool json_jobs_begin(struct json_jobs *jobs);
bool json_jobs_add(struct json_jobs *jobs, const json_t *job);
void json_jobs_free(struct json_jobs *jobs);

/* A text, or the first of a list of texts; else "". */
const char *json_text_of(const json_t *value);

/* A number in any of Slurm's forms; -1 if there is none. */
double json_number_of(const json_t *value);

#endif
