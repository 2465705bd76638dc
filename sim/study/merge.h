/* Joining the shards of a study into the results that one run of all of it would have written. */
#ifndef STUDY_MERGE_H
#define STUDY_MERGE_H

#include "study/shard.h"

struct merge {
    struct study study;                   /* planned from the shards' own scenario; no trace is read */
    const char **paths;                   /* by shard */
    struct shard_id share;                /* of the first shard */
    int format;                           /* of the shards */
    uint32_t missing_cells[REPORT_COUNT]; /* of each row: the columns that were added since the shards were run */
    struct scenario_source source;
    struct text scenario;
    struct arena arena;
};

/* Checks that the folders, which it borrows, are all the shards of one study, each once. `plugins` is as in a
 * scenario_source. Free the merge even on failure. */
bool merge_prepare(struct merge *merge, char *const *paths, size_t count, const struct sim_policy *const *plugins,
                   struct error *error);

/* Afterwards merge->study can be read as if it had been run. */
bool merge_write(struct merge *merge, const char *path, struct error *error);

void merge_free(struct merge *merge);

#endif
