/* shard.json: says which share of which study a result folder holds. */
#ifndef STUDY_SHARD_H
#define STUDY_SHARD_H

#include "study/folder.h"
#include "study/study.h"

#define SHARD_FILE "shard.json"

struct shard_label {
    int format; /* at most SHARD_FORMAT */
    struct shard_id share;
    struct outputs outputs;
    struct variant_choice variants;
};

bool shard_stage_label(const struct study *study, struct folder *folder, struct error *error);

/* Reads the label of a finished shard whose files are as they were written. Its names go in the arena. */
bool shard_read_label(const char *path, struct arena *arena, struct shard_label *out, struct error *error);

/* Whether the folder holds this very shard, finished. One that holds another shard of the study is refused. */
bool shard_check_folder(const struct study *study, const struct folder *folder, bool *is_finished, struct error *error);

#endif
