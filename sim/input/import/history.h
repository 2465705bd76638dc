/* The jobs of an import: choosing its trace, and making the scenario fit what the trace names. */
#ifndef INPUT_IMPORT_HISTORY_H
#define INPUT_IMPORT_HISTORY_H

#include "input/import/sources.h"

/* Of several traces, takes the one that says most. Sets importer->trace and the [trace] section. */
void history_choose(struct importer *importer, const struct source *traces, size_t count);

/* Leaves the memory that jobs ask for out of the trace, with a note that begins with `reason`. */
void history_ignore_memory(struct importer *importer, struct where where, const char *reason);

/* Declares the priority classes and QOSs that only the trace names, and warns of jobs that nothing provides for. */
void history_reconcile(struct importer *importer);

#endif
