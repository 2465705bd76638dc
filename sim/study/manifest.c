#include "study/manifest.h"

#include "simcluster/simcluster.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { FINGERPRINTED_BYTES = 1 << 20, MOST_MANIFEST_BYTES = 1 << 16 };

static int open_plain_file(int directory, const char *name, int64_t *bytes)
{
    const int file = openat(directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    if (file < 0)
        return -1;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode)) {
        close(file);
        errno = EINVAL;
        return -1;
    }
    *bytes = status.st_size;
    return file;
}

bool fingerprint_take(int directory, const char *name, struct fingerprint *out)
{
    const int file = open_plain_file(directory, name, &out->bytes);
    if (file < 0)
        return false;
    unsigned char block[1 << 16];
    uLong checksum = 0;
    ssize_t count = 0;
    for (size_t left = FINGERPRINTED_BYTES; left; left -= (size_t)count) {
        count = read(file, block, left < sizeof block ? left : sizeof block);
        if (count <= 0)
            break;
        checksum = crc32(checksum, block, (uInt)count);
    }
    close(file);
    out->checksum = (int64_t)checksum;
    return count >= 0;
}

enum file_state manifest_entry_state(const struct manifest_entry *entry, int directory)
{
    struct fingerprint now;
    if (!fingerprint_take(directory, entry->name, &now))
        return errno == ENOENT ? FILE_GONE : FILE_CHANGED;
    return now.bytes == entry->fingerprint.bytes && now.checksum == entry->fingerprint.checksum ? FILE_AS_WRITTEN
                                                                                                : FILE_CHANGED;
}

static bool refuse_manifest(const char *path, struct error *error)
{
    return error_input(error, "%s/%s: not as simcluster wrote it; move it away, or choose another folder", path,
                       MANIFEST_FILE);
}

static bool read_entries(struct manifest *manifest, json_t *root, const char *path, struct error *error)
{
    json_int_t format;
    json_t *files, *file;
    const char *name;
    if (json_unpack(root, "{s:I}", "format", &format) != 0)
        return refuse_manifest(path, error);
    if (format != RESULTS_FORMAT)
        return error_input(error,
                           "%s: holds results of format %lld, and this version knows format %d; "
                           "choose another folder",
                           path, format, RESULTS_FORMAT);
    if (json_unpack(root, "{s:o}", "files", &files) != 0 || !json_is_object(files))
        return refuse_manifest(path, error);
    json_object_foreach(files, name, file)
    {
        json_int_t bytes, checksum;
        if (*name == '.' || strchr(name, '/') ||
            json_unpack(file, "{s:I,s:I}", "bytes", &bytes, "checksum", &checksum) != 0)
            return refuse_manifest(path, error);
        if (!manifest_add(manifest, name, (struct fingerprint){bytes, checksum}))
            return error_no_memory(error);
    }
    return true;
}

bool manifest_read(struct manifest *manifest, int directory, const char *path, struct error *error)
{
    int64_t bytes;
    const int file = open_plain_file(directory, MANIFEST_FILE, &bytes);
    if (file < 0 && (errno == EINVAL || errno == ELOOP))
        return refuse_manifest(path, error);
    if (file < 0)
        return errno == ENOENT || error_system(error, "%s/%s: cannot read: %s", path, MANIFEST_FILE, strerror(errno));
    char content[MOST_MANIFEST_BYTES];
    const ssize_t length = read(file, content, sizeof content);
    close(file);
    errno = 0;
    json_t *root = length == bytes ? json_loadb(content, (size_t)length, JSON_REJECT_DUPLICATES, NULL) : NULL;
    if (!root)
        return errno == ENOMEM ? error_no_memory(error) : refuse_manifest(path, error);
    const bool done = read_entries(manifest, root, path, error);
    json_decref(root);
    return done;
}

bool manifest_add(struct manifest *manifest, const char *name, struct fingerprint fingerprint)
{
    const char *copy = arena_string(&manifest->arena, name);
    return copy && VECTOR_PUSH(manifest->entries, (struct manifest_entry){copy, fingerprint});
}

bool manifest_write(const struct manifest *manifest, FILE *file)
{
    json_t *root = json_pack("{s:i,s:s,s:{}}", "format", RESULTS_FORMAT, "version", SIMCLUSTER_VERSION, "files");
    bool done = root;
    for (size_t i = 0; done && i < manifest->entries.count; i++) {
        const struct manifest_entry *entry = &manifest->entries.items[i];
        done = json_object_set_new(json_object_get(root, "files"), entry->name,
                                   json_pack("{s:I,s:I}", "bytes", (json_int_t)entry->fingerprint.bytes, "checksum",
                                             (json_int_t)entry->fingerprint.checksum)) == 0;
    }
    done = done && json_dumpf(root, file, JSON_INDENT(2) | JSON_SORT_KEYS) == 0 && fputc('\n', file) != EOF;
    json_decref(root);
    return done;
}

const struct manifest_entry *manifest_find(const struct manifest *manifest, const char *name)
{
    for (size_t i = 0; i < manifest->entries.count; i++)
        if (strcmp(manifest->entries.items[i].name, name) == 0)
            return &manifest->entries.items[i];
    return NULL;
}

void manifest_free(struct manifest *manifest)
{
    VECTOR_FREE(manifest->entries);
    arena_free(&manifest->arena);
}
