/* The files of an import: opening each, and telling what it is by its content. */
#ifndef INPUT_IMPORT_SOURCES_H
#define INPUT_IMPORT_SOURCES_H

#include "input/import/importer.h"

enum system { SYSTEM_HYPERPOD, SYSTEM_DIRECTOR, SYSTEM_DEADLINE, SYSTEM_KUEUE, SYSTEMS };

struct source {
    const char *path;
    struct slice text; /* all of it, or the beginning of a trace */
    bool may_fail;     /* a trace that is left out, with a warning, if it cannot be read and another can */
    bool is_sacct, is_kueue;
    bool is_stray; /* merely found in a folder, and not known to be a trace */
};

/* Starts zeroed. What it points to lasts as long as the import. */
struct sources {
    VECTOR(struct value) objects[SYSTEMS];
    VECTOR(struct source) slurm_files, node_lists, traces, queues;
};

void sources_read(struct importer *importer, struct sources *out);
void sources_free(struct sources *sources);

/* The whole file, which lasts as long as the import; empty after a failure, which is reported at `from`. */
struct slice source_included(struct importer *importer, const char *path, struct where from);

#endif
