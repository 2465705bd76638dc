/* The jobs of an import: choosing its trace, and making the scenario fit what the trace names. */
#ifndef INPUT_IMPORT_HISTORY_H
#define INPUT_IMPORT_HISTORY_H

#include "input/import/sources.h"

/* Of several traces, takes the one that says most. Sets importer->trace and the [trace] section. */
void history_choose(struct importer *importer, const struct source *traces, size_t count);

/* Reads a trace with the user's keys of [trace], and with `own` where the user sets nothing else. With such keys,
 * it has recorded waits. */
struct trace *history_read(struct importer *importer, const char *path, const struct override *own, size_t own_count,
                           struct warnings *warnings, struct error *error);

/* Makes it the scenario's trace, in place of any other, and owns it from then on. */
void history_adopt(struct importer *importer, const char *path, struct trace *trace, const struct warnings *warnings);

/* Gives one job or array a field that the trace lacks, as the key job.ID.FIELD. */
void history_correct(struct importer *importer, const char *id, const char *field, const char *value,
                     struct where where);

/* Leaves the memory that jobs ask for out of the trace, with a note that begins with `reason`. */
void history_ignore_memory(struct importer *importer, struct where where, const char *reason);

/* Declares the priority classes and QOSs that only the trace names, and warns of jobs that nothing provides for. */
void history_reconcile(struct importer *importer);

#endif
