/* simcluster.json: a result folder's format, and the files in it that simcluster wrote. */
#ifndef STUDY_MANIFEST_H
#define STUDY_MANIFEST_H

#include "base/arena.h"
#include "base/vector.h"

#include <stdio.h>

#define MANIFEST_FILE "simcluster.json"

/* Raised when a report loses a column or changes its meaning. */
enum { RESULTS_FORMAT = 1 };

/* Enough to notice that a file was replaced or edited, without reading all of a large one. */
struct fingerprint {
    int64_t bytes;
    int64_t checksum; /* CRC-32 of the first MiB */
};

struct manifest_entry {
    const char *name;
    struct fingerprint fingerprint;
};

/* Starts zeroed. */
struct manifest {
    VECTOR(struct manifest_entry) entries;
    struct arena arena;
};

/* Returns false, with errno set, if it cannot be read or is not a plain file. */
bool fingerprint_take(int directory, const char *name, struct fingerprint *out);

enum file_state { FILE_AS_WRITTEN, FILE_CHANGED, FILE_GONE };
enum file_state manifest_entry_state(const struct manifest_entry *entry, int directory);

/* A folder with no manifest gives an empty one. `path` is the folder's, for messages. */
bool manifest_read(struct manifest *manifest, int directory, const char *path, struct error *error);

/* Both return false when out of memory; the second also if the write fails. */
bool manifest_add(struct manifest *manifest, const char *name, struct fingerprint fingerprint);
bool manifest_write(const struct manifest *manifest, FILE *file);

/* NULL if absent. */
const struct manifest_entry *manifest_find(const struct manifest *manifest, const char *name);

void manifest_free(struct manifest *manifest);

#endif
