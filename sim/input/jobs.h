/* Where a variant's jobs come from: its [trace] file, then what [workload] sections and [trace] options make of it. */
#ifndef INPUT_JOBS_H
#define INPUT_JOBS_H

#include "base/text.h"
#include "model/trace.h"
#include "model/variant.h"

/* Rows of the scenario's key table, each ended by a row with no name. The scenario makes [trace] `file` a path that
 * can be opened as it is. */
extern const struct sim_key trace_keys[];    /* reading: file, format, column.*, ... */
extern const struct sim_key workload_keys[]; /* [workload], and load, from, to and resample of [trace] */

/* Reads the file of a [trace] section; with no `file`, the trace is empty. If `content` is not NULL it stands in for
 * the file's. NULL with *error set on failure. */
struct trace *trace_read(const struct section *section, const char *content, bool with_recorded_waits,
                         struct warnings *warnings, struct error *error);

/* Appends a text that is equal for two sections only if trace_read gives the same jobs. */
void trace_read_identity(const struct section *section, struct text *out);

/* Whether the variant runs anything other than the jobs as read. */
bool jobs_are_derived(const struct variant *variant);

/* The jobs of one replication, as a new trace that borrows nothing. Safe from several threads. */
struct trace *jobs_derive(const struct trace *read, const struct variant *variant, uint32_t replication,
                          struct error *error);

#endif
