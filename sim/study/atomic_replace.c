#include "study/atomic_replace.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define OLD_FOLDER WORK_FOLDER "/old"
#define SHARED_LINK WORK_FOLDER "/current"
#define SPARE_LINK WORK_FOLDER "/spare"

struct inner_path {
    char text[sizeof SHARED_LINK + NAME_MAX + 1];
};

static struct inner_path path_in(const char *folder, const char *name)
{
    struct inner_path path;
    snprintf(path.text, sizeof path.text, "%s/%s", folder, name);
    return path;
}

static bool remove_file(int directory, const char *name)
{
    return unlinkat(directory, name, 0) == 0 || errno == ENOENT;
}

static bool for_each_entry(int directory, const char *path, bool (*visit)(int directory, const char *name))
{
    const int opened = openat(directory, path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (opened < 0)
        return false;
    DIR *listing = fdopendir(opened);
    if (!listing) {
        close(opened);
        return false;
    }
    bool done = true;
    for (const struct dirent *entry; done && (entry = readdir(listing));)
        done = strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0 || visit(opened, entry->d_name);
    closedir(listing);
    return done;
}

bool remove_flat_folder(int directory, const char *path)
{
    return (for_each_entry(directory, path, remove_file) && unlinkat(directory, path, AT_REMOVEDIR) == 0) ||
           errno == ENOENT;
}

static bool replace_with_link(int directory, const char *name, const char *target)
{
    return symlinkat(target, directory, SPARE_LINK) == 0 && renameat(directory, SPARE_LINK, directory, name) == 0;
}

static bool make_plain(int directory, const char *name)
{
    const struct inner_path ours = path_in(SHARED_LINK, name);
    struct inner_path target = {0};
    if (readlinkat(directory, name, target.text, sizeof target.text - 1) < 0 || strcmp(target.text, ours.text) != 0)
        return true;
    return renameat(directory, ours.text, directory, name) == 0 || (errno == ENOENT && remove_file(directory, name));
}

bool atomic_replace_recover(int directory)
{
    struct stat status;
    if (fstatat(directory, SHARED_LINK, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        !for_each_entry(directory, ".", make_plain))
        return false;
    return remove_file(directory, SHARED_LINK) && remove_file(directory, SPARE_LINK) &&
           remove_flat_folder(directory, OLD_FOLDER);
}

static bool keep_old_files(int directory, const char *const *names, size_t count)
{
    if (mkdirat(directory, OLD_FOLDER, 0777) != 0 || !replace_with_link(directory, SHARED_LINK, "old"))
        return false;
    for (size_t i = 0; i < count; i++)
        if (linkat(directory, names[i], directory, path_in(OLD_FOLDER, names[i]).text, 0) != 0 && errno != ENOENT)
            return false;
    return true;
}

/* For file systems such as FAT. A kill may leave some files missing, but still never old beside new. */
static bool switch_without_links(int directory, const char *const *names, size_t count)
{
    for (size_t i = count; i-- > 0;)
        if (!remove_file(directory, names[i]))
            return false;
    for (size_t i = 0; i < count; i++)
        if (renameat(directory, path_in(STAGED_FOLDER, names[i]).text, directory, names[i]) != 0 && errno != ENOENT)
            return false;
    return true;
}

bool atomic_replace(int directory, const char *const *names, size_t count)
{
    bool done = keep_old_files(directory, names, count);
    if (!done && (errno == EPERM || errno == EOPNOTSUPP || errno == ENOSYS))
        return atomic_replace_recover(directory) && switch_without_links(directory, names, count);
    for (size_t i = 0; done && i < count; i++)
        done = replace_with_link(directory, names[i], path_in(SHARED_LINK, names[i]).text);
    done = done && replace_with_link(directory, SHARED_LINK, "new");
    /* The folder already reads as it will; what cannot be tidied now is left to the next writer. */
    const int cause = errno;
    atomic_replace_recover(directory);
    errno = cause;
    return done;
}
