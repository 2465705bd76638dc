/* The files that are written once, when all runs of a study or a shard are done. */
#ifndef STUDY_PUBLISH_H
#define STUDY_PUBLISH_H

#include "study/folder.h"
#include "study/study.h"

/* Before the runs, so that a file in the way is noticed early. */
bool publish_claim(const struct study *study, struct folder *folder, struct error *error);

/* Writes them beside the spooled files, which must be closed, and makes all of them the folder's results. */
bool publish(const struct study *study, struct folder *folder, struct error *error);

#endif
