#include "base/unpack.h"

#define ZLIB_CONST
#include <archive.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

enum { BLOCK_BYTES = 1 << 16, GZIP_WINDOW = 16 + MAX_WBITS };

/* libarchive does not check gzip's CRC, so gzip goes through zlib and all else through libarchive. */
struct unpacker {
    const char *path;
    FILE *file;
    struct slice unread; /* of the content, or of the block last read from the file */
    int read_errno;
    uint64_t packed_bytes, unpacked_bytes;
    bool ended;
    struct archive *archive;
    z_stream gzip;
    bool inside_gzip_member;
    char packed[BLOCK_BYTES], unpacked[BLOCK_BYTES];
};

static void read_ahead(struct unpacker *unpacker)
{
    if (unpacker->unread.length || !unpacker->file)
        return;
    unpacker->unread = (struct slice){unpacker->packed, fread(unpacker->packed, 1, BLOCK_BYTES, unpacker->file)};
    if (ferror(unpacker->file))
        unpacker->read_errno = errno;
}

static struct slice take_packed(struct unpacker *unpacker)
{
    read_ahead(unpacker);
    struct slice block = unpacker->unread;
    if (block.length > BLOCK_BYTES)
        block.length = BLOCK_BYTES;
    unpacker->unread = (struct slice){block.text + block.length, unpacker->unread.length - block.length};
    unpacker->packed_bytes += block.length;
    return block;
}

static bool unreadable(const char *path, int number, struct error *error)
{
    char reason[128];
    if (number == ENOMEM)
        return error_no_memory(error);
    return error_at(error, (struct where){path, 0}, "cannot be read: %s", strerror_r(number, reason, sizeof reason));
}

static bool damaged(const struct unpacker *unpacker, const char *detail, struct error *error)
{
    if (unpacker->read_errno)
        return unreadable(unpacker->path, unpacker->read_errno, error);
    return error_at(error, (struct where){unpacker->path, 0},
                    "the compressed file is truncated or corrupt (%s); copy or compress it again",
                    detail ? detail : "it ends too early");
}

static bool next_from_gzip(struct unpacker *unpacker, struct slice *bytes, struct error *error)
{
    z_stream *gzip = &unpacker->gzip;
    gzip->next_out = (Bytef *)unpacker->unpacked;
    gzip->avail_out = BLOCK_BYTES;
    while (gzip->avail_out) {
        if (!gzip->avail_in) {
            const struct slice block = take_packed(unpacker);
            gzip->next_in = (const Bytef *)block.text;
            gzip->avail_in = (uInt)block.length;
        }
        if (!gzip->avail_in && !unpacker->inside_gzip_member)
            break;
        /* Tapes and block copies pad a file with zeros, which gzip ignores too. */
        if (!unpacker->inside_gzip_member && !*gzip->next_in) {
            gzip->next_in++, gzip->avail_in--;
            continue;
        }
        const int status = inflate(gzip, Z_NO_FLUSH);
        unpacker->inside_gzip_member = status != Z_STREAM_END;
        if (status == Z_STREAM_END)
            inflateReset(gzip);
        else if (status != Z_OK)
            return status == Z_MEM_ERROR ? error_no_memory(error) : damaged(unpacker, gzip->msg, error);
    }
    *bytes = (struct slice){unpacker->unpacked, BLOCK_BYTES - gzip->avail_out};
    return true;
}

static la_ssize_t feed_archive(struct archive *archive, void *context, const void **bytes)
{
    (void)archive;
    const struct slice block = take_packed(context);
    *bytes = block.text;
    return (la_ssize_t)block.length;
}

static bool archive_succeeded(struct unpacker *unpacker, int status, struct error *error)
{
    unpacker->ended = status == ARCHIVE_EOF;
    if (status == ARCHIVE_OK || status == ARCHIVE_EOF)
        return true;
    if (archive_errno(unpacker->archive) == ENOMEM)
        return error_no_memory(error);
    return damaged(unpacker, archive_error_string(unpacker->archive), error);
}

static bool start_archive(struct unpacker *unpacker, struct error *error)
{
    struct archive *archive = unpacker->archive = archive_read_new();
    if (!archive)
        return error_no_memory(error);
    archive_read_support_filter_zstd(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_format_raw(archive);
    archive_read_support_format_empty(archive);
    struct archive_entry *entry;
    return archive_succeeded(unpacker, archive_read_open(archive, unpacker, NULL, feed_archive, NULL), error) &&
           archive_succeeded(unpacker, archive_read_next_header(archive, &entry), error);
}

static bool next_from_archive(struct unpacker *unpacker, struct slice *bytes, struct error *error)
{
    const void *block = NULL;
    size_t length = 0;
    la_int64_t offset;
    while (!length && !unpacker->ended)
        if (!archive_succeeded(unpacker, archive_read_data_block(unpacker->archive, &block, &length, &offset), error))
            return false;
    *bytes = (struct slice){block, length};
    return true;
}

static bool too_large(const char *path, struct error *error)
{
    return error_at(error, (struct where){path, 0}, "it holds more than the limit of %d GiB; use a shorter period",
                    MOST_UNPACKED_GIB);
}

static bool open_file(struct unpacker *unpacker, struct error *error)
{
    struct stat status;
    unpacker->unread = (struct slice){unpacker->packed, 0};
    unpacker->file = fopen(unpacker->path, "rbe");
    if (!unpacker->file || fstat(fileno(unpacker->file), &status) != 0)
        return unreadable(unpacker->path, errno, error);
    return status.st_size >> 30 < MOST_UNPACKED_GIB || too_large(unpacker->path, error);
}

static bool start(struct unpacker *unpacker, struct error *error)
{
    if (!unpacker->unread.text && !open_file(unpacker, error))
        return false;
    read_ahead(unpacker);
    if (unpacker->unread.length < 2 || memcmp(unpacker->unread.text, "\x1f\x8b", 2) != 0)
        return start_archive(unpacker, error);
    return inflateInit2(&unpacker->gzip, GZIP_WINDOW) == Z_OK || error_no_memory(error);
}

struct unpacker *unpacker_open(const char *path, struct slice content, struct error *error)
{
    struct unpacker *unpacker = calloc(1, sizeof *unpacker);
    if (!unpacker) {
        error_no_memory(error);
        return NULL;
    }
    unpacker->path = path;
    unpacker->unread = content;
    if (start(unpacker, error))
        return unpacker;
    unpacker_close(unpacker);
    return NULL;
}

static bool within_limits(const struct unpacker *unpacker, struct error *error)
{
    const struct where where = {unpacker->path, 0};
    if (unpacker->unpacked_bytes >> 30 >= MOST_UNPACKED_GIB)
        return too_large(unpacker->path, error);
    if (unpacker->unpacked_bytes >> 20 >= EXPANSION_FREE_MIB &&
        unpacker->unpacked_bytes / MOST_EXPANSION > unpacker->packed_bytes)
        return error_at(error, where,
                        "it decompresses to more than the limit of %d times its size; if that is right, "
                        "decompress it first",
                        MOST_EXPANSION);
    return true;
}

bool unpacker_next(struct unpacker *unpacker, struct slice *bytes, struct error *error)
{
    if (!(unpacker->archive ? next_from_archive : next_from_gzip)(unpacker, bytes, error))
        return false;
    if (unpacker->read_errno)
        return unreadable(unpacker->path, unpacker->read_errno, error);
    unpacker->unpacked_bytes += bytes->length;
    return within_limits(unpacker, error);
}

void unpacker_close(struct unpacker *unpacker)
{
    if (!unpacker)
        return;
    archive_read_free(unpacker->archive);
    inflateEnd(&unpacker->gzip);
    if (unpacker->file)
        fclose(unpacker->file);
    free(unpacker);
}
