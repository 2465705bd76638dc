/* A result folder. New files are staged out of sight, then take the place of all earlier results at once. Files that
 * simcluster did not write, or that were changed since, are never replaced or removed. */
#ifndef STUDY_FOLDER_H
#define STUDY_FOLDER_H

#include "base/text.h"

#include <stdio.h>

struct folder;

/* Creates it if need be, and locks out other writers until it is closed. NULL with *error set on failure. */
struct folder *folder_open(const char *path, struct error *error);

const char *folder_path(const struct folder *folder);

/* Refuses a name that a file which simcluster did not write has taken. */
bool folder_check_free(const struct folder *folder, const char *name, struct error *error);

/* Says that the file will be among the results, so that one in its way is noticed before any work is done. */
bool folder_claim(struct folder *folder, const char *name, struct error *error);

/* Opens a staged file for reading and appending, creating it if need be. One that was staged by a writer that did not
 * finish is still there. It is published only if claimed. NULL with *error set on failure. */
FILE *folder_stage(struct folder *folder, const char *name, struct error *error);

/* Stage a file from its beginning. The second closes it; `written` is false if a write failed, with errno set. */
FILE *folder_begin_file(struct folder *folder, const char *name, struct error *error);
bool folder_end_file(const struct folder *folder, const char *name, FILE *file, bool written, struct error *error);

/* Stages a whole file; a text that ran out of memory is an error. */
bool folder_stage_text(struct folder *folder, const char *name, const struct text *text, struct error *error);

/* Describes errno as a failure to write that file, and returns false. */
bool folder_write_failed(const struct folder *folder, const char *name, struct error *error);

/* The claimed files, staged and closed, become the folder's results. On failure the earlier results stay. */
bool folder_publish(struct folder *folder, struct error *error);

/* Accepts NULL. Without `keep_staged`, leaves nothing of unpublished work, not even a folder that it created. */
void folder_close(struct folder *folder, bool keep_staged);

#endif
