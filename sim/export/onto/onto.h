/* A variant and a site's own files in; the same files out, with only the changed settings altered. */
#ifndef EXPORT_ONTO_ONTO_H
#define EXPORT_ONTO_ONTO_H

#include "export/export.h"
#include "input/scenario/scenario.h"

struct onto_request {
    const char *target; /* hyperpod, kueue or slurm */
    const char *const *paths;
    size_t path_count;
    const struct scenario *scenario;
    const struct variant *wanted;     /* one of its variants */
    const struct variant *as_written; /* the scenario with no variant and no --set, which tells what the user changed */
};

/* Gives every file back in out->files, and the table of before and after in out->joined. It succeeds only if an import
 * of the new files has the wanted settings, but for those that no such file holds, which the notes name. Otherwise the
 * notes name each change that cannot be placed, and *error is set. */
bool export_onto(const struct onto_request *request, struct exported *out, struct error *error);

#endif
