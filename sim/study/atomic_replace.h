/* Replacing a set of files by another in one step, in a folder that may hold other people's files too.
 *
 * No system call renames several files at once. So each name first becomes a symbolic link through one shared link to
 * the old files; one rename turns the shared link to the new files; then each name becomes a plain file again. Killed
 * at any point, the folder reads as all old or all new, and atomic_replace_recover() tidies it up.
 *
 * Removing the old files and then renaming the new ones would be shorter, but a kill between the two would lose the
 * earlier results. That way is taken only on file systems that have no links. */
#ifndef STUDY_ATOMIC_REPLACE_H
#define STUDY_ATOMIC_REPLACE_H

#include <stdbool.h>
#include <stddef.h>

#define WORK_FOLDER ".simcluster-staging"
#define STAGED_FOLDER WORK_FOLDER "/new"

/* `directory` is the open folder. Each returns false with errno set. */

/* Each of the names comes to be the file of that name in STAGED_FOLDER, or goes away if there is none. */
bool atomic_replace(int directory, const char *const *names, size_t count);

/* Completes or undoes a replacement that was cut short. */
bool atomic_replace_recover(int directory);

/* Removes a folder that holds only files, if it is there. */
bool remove_flat_folder(int directory, const char *path);

#endif
