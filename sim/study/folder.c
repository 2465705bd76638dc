#include "study/folder.h"

#include "study/atomic_replace.h"
#include "study/manifest.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOCK_FILE WORK_FOLDER "/lock"

enum { LOCK_ATTEMPTS = 10 };

struct folder {
    char *path;
    size_t created_from; /* the length of the shortest part of `path` that had to be created; 0 if none */
    int directory, lock, staged;
    struct manifest earlier, claimed;
};

static bool refuse_folder(const struct folder *folder, struct error *error)
{
    if (errno == ENOTDIR)
        return error_input(error, "%s: not a folder; choose another place for the results", folder->path);
    return error_system(error, "%s: cannot write results there: %s", folder->path, strerror(errno));
}

static bool create_with_parents(struct folder *folder)
{
    for (char *at = folder->path + 1;; at++) {
        const char kept = *at;
        if (kept != '/' && kept != '\0')
            continue;
        *at = '\0';
        const bool created = mkdir(folder->path, 0777) == 0;
        *at = kept;
        if (!created && errno != EEXIST)
            return false;
        if (created && !folder->created_from)
            folder->created_from = (size_t)(at - folder->path);
        if (!kept)
            return true;
    }
}

static void remove_created_if_empty(struct folder *folder)
{
    while (folder->created_from && strlen(folder->path) >= folder->created_from && rmdir(folder->path) == 0) {
        char *slash = strrchr(folder->path, '/');
        *(slash ? slash : folder->path) = '\0';
    }
}

/* A writer removes the lock file when it ends, so one that was opened just before that locks nothing. */
static bool is_current_lock(const struct folder *folder, int file)
{
    struct stat held, named;
    return fstat(file, &held) == 0 && fstatat(folder->directory, LOCK_FILE, &named, 0) == 0 &&
           held.st_ino == named.st_ino;
}

static bool take_lock(struct folder *folder, struct error *error)
{
    for (int attempt = 0; attempt < LOCK_ATTEMPTS; attempt++) {
        if (mkdirat(folder->directory, WORK_FOLDER, 0777) != 0 && errno != EEXIST)
            return refuse_folder(folder, error);
        const int file = openat(folder->directory, LOCK_FILE, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
        if (file < 0 && errno == ENOENT)
            continue;
        if (file < 0)
            return refuse_folder(folder, error);
        /* Lustre is often mounted without locks; that is no reason to refuse the folder. */
        const bool taken_by_another = flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
        if (!taken_by_another && is_current_lock(folder, file)) {
            folder->lock = file;
            return true;
        }
        close(file);
        if (taken_by_another)
            break;
    }
    return error_system(error, "%s: another simcluster is writing there; wait for it, or choose another folder",
                        folder->path);
}

static bool check_earlier_unchanged(const struct folder *folder, struct error *error)
{
    for (size_t i = 0; i < folder->earlier.entries.count; i++) {
        const struct manifest_entry *entry = &folder->earlier.entries.items[i];
        if (manifest_entry_state(entry, folder->directory) == FILE_CHANGED)
            return error_input(error,
                               "%s/%s: changed since simcluster wrote it, so it is not replaced; "
                               "move it away, or choose another folder",
                               folder->path, entry->name);
    }
    return true;
}

bool folder_check_free(const struct folder *folder, const char *name, struct error *error)
{
    struct stat status;
    if (manifest_find(&folder->earlier, name) || fstatat(folder->directory, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return true;
    return error_input(error,
                       "%s/%s: simcluster did not write this file, so it is not replaced; "
                       "move it away, or choose another folder",
                       folder->path, name);
}

static int open_directory(int parent, const char *path)
{
    return openat(parent, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

static bool prepare(struct folder *folder, struct error *error)
{
    if (!*folder->path)
        return error_input(error, "the name of the result folder is empty");
    if (!create_with_parents(folder))
        return refuse_folder(folder, error);
    folder->directory = open_directory(AT_FDCWD, folder->path);
    if (folder->directory < 0)
        return refuse_folder(folder, error);
    if (!take_lock(folder, error))
        return false;
    if (!atomic_replace_recover(folder->directory) ||
        (mkdirat(folder->directory, STAGED_FOLDER, 0777) != 0 && errno != EEXIST))
        return refuse_folder(folder, error);
    folder->staged = open_directory(folder->directory, STAGED_FOLDER);
    if (folder->staged < 0)
        return refuse_folder(folder, error);
    return manifest_read(&folder->earlier, folder->directory, folder->path, error) &&
           check_earlier_unchanged(folder, error);
}

struct folder *folder_open(const char *path, struct error *error)
{
    struct folder *folder = malloc(sizeof *folder);
    if (!folder) {
        error_no_memory(error);
        return NULL;
    }
    *folder = (struct folder){.path = strdup(path), .directory = -1, .lock = -1, .staged = -1};
    for (size_t end = folder->path ? strlen(path) : 0; end > 1 && path[end - 1] == '/'; end--)
        folder->path[end - 1] = '\0';
    if (folder->path ? prepare(folder, error) : error_no_memory(error))
        return folder;
    folder_close(folder, true);
    return NULL;
}

const char *folder_path(const struct folder *folder)
{
    return folder->path;
}

bool folder_claim(struct folder *folder, const char *name, struct error *error)
{
    return folder_check_free(folder, name, error) &&
           (manifest_add(&folder->claimed, name, (struct fingerprint){0}) || error_no_memory(error));
}

bool folder_write_failed(const struct folder *folder, const char *name, struct error *error)
{
    return error_system(error, "%s/%s: cannot write: %s", folder->path, name, strerror(errno));
}

static FILE *open_staged(struct folder *folder, const char *name, int flags, struct error *error)
{
    const int opened = openat(folder->staged, name, O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC | flags, 0666);
    FILE *file = opened < 0 ? NULL : fdopen(opened, "a+");
    if (!file)
        folder_write_failed(folder, name, error);
    if (!file && opened >= 0)
        close(opened);
    return file;
}

FILE *folder_stage(struct folder *folder, const char *name, struct error *error)
{
    return open_staged(folder, name, 0, error);
}

FILE *folder_begin_file(struct folder *folder, const char *name, struct error *error)
{
    return open_staged(folder, name, O_TRUNC, error);
}

bool folder_end_file(const struct folder *folder, const char *name, FILE *file, bool written, struct error *error)
{
    return (fclose(file) == 0 && written) || folder_write_failed(folder, name, error);
}

bool folder_stage_text(struct folder *folder, const char *name, const struct text *text, struct error *error)
{
    if (text->failed)
        return error_no_memory(error);
    FILE *file = folder_begin_file(folder, name, error);
    return file && folder_end_file(folder, name, file,
                                   fwrite(text_string(text), 1, text->bytes.count, file) == text->bytes.count, error);
}

static bool stage_manifest(struct folder *folder, struct error *error)
{
    for (size_t i = 0; i < folder->claimed.entries.count; i++) {
        struct manifest_entry *entry = &folder->claimed.entries.items[i];
        if (!folder_check_free(folder, entry->name, error))
            return false;
        if (!fingerprint_take(folder->staged, entry->name, &entry->fingerprint))
            return folder_write_failed(folder, entry->name, error);
    }
    FILE *file = folder_begin_file(folder, MANIFEST_FILE, error);
    return file && folder_end_file(folder, MANIFEST_FILE, file, manifest_write(&folder->claimed, file), error);
}

bool folder_publish(struct folder *folder, struct error *error)
{
    if (!check_earlier_unchanged(folder, error) || !stage_manifest(folder, error))
        return false;
    const char **names = calloc(1 + folder->claimed.entries.count + folder->earlier.entries.count, sizeof *names);
    if (!names)
        return error_no_memory(error);
    size_t count = 0;
    names[count++] = MANIFEST_FILE;
    for (size_t i = 0; i < folder->claimed.entries.count; i++)
        names[count++] = folder->claimed.entries.items[i].name;
    for (size_t i = 0; i < folder->earlier.entries.count; i++) {
        const char *name = folder->earlier.entries.items[i].name;
        if (manifest_find(&folder->claimed, name))
            continue;
        /* An abandoned study may have staged a file of that name. */
        unlinkat(folder->staged, name, 0);
        names[count++] = name;
    }
    const bool done = atomic_replace(folder->directory, names, count) || refuse_folder(folder, error);
    free(names);
    return done;
}

static void release_lock(const struct folder *folder, bool keep_staged)
{
    /* Results that are still reached through links must keep what the links lead to. */
    if (!keep_staged && atomic_replace_recover(folder->directory))
        remove_flat_folder(folder->directory, STAGED_FOLDER);
    unlinkat(folder->directory, STAGED_FOLDER, AT_REMOVEDIR);
    unlinkat(folder->directory, LOCK_FILE, 0);
    close(folder->lock);
    unlinkat(folder->directory, WORK_FOLDER, AT_REMOVEDIR);
}

void folder_close(struct folder *folder, bool keep_staged)
{
    if (!folder)
        return;
    if (folder->staged >= 0)
        close(folder->staged);
    if (folder->lock >= 0)
        release_lock(folder, keep_staged);
    if (folder->directory >= 0)
        close(folder->directory);
    remove_created_if_empty(folder);
    manifest_free(&folder->earlier);
    manifest_free(&folder->claimed);
    free(folder->path);
    free(folder);
}
