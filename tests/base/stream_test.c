#include "base/stream.h"

#include "base/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <criterion/criterion.h>
#include <string.h>

TestSuite(stream, .timeout = 600);

static bool read_bytes(const void *bytes, size_t length, struct text *out, struct error *error)
{
    struct stream *stream = stream_open_memory("file", bytes, length, error);
    const bool done = stream && stream_read_all(stream, SIZE_MAX, out, error);
    stream_close(stream);
    return done;
}

static void expect_text(const void *bytes, size_t length, const char *expected)
{
    struct text text = {0};
    struct error error = {0};
    cr_expect(read_bytes(bytes, length, &text, &error) && strcmp(text_string(&text), expected) == 0, "%s",
              error.message);
    text_free(&text);
}

static void expect_error(const void *bytes, size_t length, const char *part)
{
    struct text text = {0};
    struct error error = {0};
    cr_expect_not(read_bytes(bytes, length, &text, &error));
    cr_expect(error.kind == ERROR_INPUT && strstr(error.message, part), "expected \"%s\" in \"%s\"", part,
              error.message);
    text_free(&text);
}

enum { PACKED_ROOM = 1 << 20 };

static size_t pack(int filter, const struct text *text, char *packed)
{
    size_t used = 0;
    struct archive *archive = archive_write_new();
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_write_add_filter(archive, filter);
    archive_write_set_format_raw(archive);
    archive_write_set_bytes_in_last_block(archive, 1);
    archive_write_open_memory(archive, packed, PACKED_ROOM, &used);
    archive_write_header(archive, entry);
    cr_assert_eq(archive_write_data(archive, text->bytes.items, text->bytes.count), (la_ssize_t)text->bytes.count);
    archive_entry_free(entry);
    archive_write_free(archive);
    return used;
}

Test(stream, marks_encodings_and_line_ends_all_give_the_same_text)
{
    expect_text("\xef\xbb\xbfx\r\n\xc3\xa9\r", 9, "x\né\n");
    expect_text("\xff\xfex\0\r\0\n\0\xe9\0\n\0", 12, "x\né\n");
    expect_text("\xfe\xff\0x\0\n\0\xe9\0\n", 10, "x\né\n");
    expect_text("a\0b\0c\0d\0\xe9\0", 10, "abcdé");
    expect_text("\0a\0b\0c\0d\0\xe9", 10, "abcdé");
    expect_text("\xff\xfe\0\0\xe9\0\0\0", 8, "é");
    expect_error("a\nPK\3\4\0", 7, "file:2: this is not text");
    expect_error("\xff\xfex\0y", 5, "not valid UTF-16");
}

Test(stream, compressed_files_are_read_whole_or_refused)
{
    static const int filters[] = {ARCHIVE_FILTER_GZIP, ARCHIVE_FILTER_ZSTD, ARCHIVE_FILTER_XZ, ARCHIVE_FILTER_BZIP2};
    static char packed[PACKED_ROOM];
    struct text text = {0};
    for (unsigned line = 0; line < 20000; line++)
        text_printf(&text, "%u,%u\n", line, line * line);
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        const size_t length = pack(filters[i], &text, packed);
        expect_text(packed, length, text_string(&text));
        expect_error(packed, length / 2, "truncated or corrupt");
        expect_error(packed, length - 2, "truncated or corrupt");
        /* libarchive writes zstd without a checksum. */
        packed[length / 2] ^= 0x10;
        if (filters[i] != ARCHIVE_FILTER_ZSTD)
            expect_error(packed, length, "file:");
    }
    text_free(&text);
}

Test(stream, a_file_that_expands_past_the_limit_is_refused)
{
    static char packed[PACKED_ROOM];
    struct text text = {0};
    text_printf(&text, "%*s", (EXPANSION_FREE_MIB + 1) << 20, "");
    expect_error(packed, pack(ARCHIVE_FILTER_ZSTD, &text, packed), "500 times");
    text_free(&text);
}

Test(stream, zeros_after_gzip_are_padding)
{
    static const char padded[600] = "\x1f\x8b\x08\0\0\0\0\0\0\x03\x4b\xe4\x02\0\x07\xa1\xea\xdd\x02\0\0\0";
    struct error error = {0};
    struct text text = {0};
    struct stream *stream = stream_open_memory("padded", padded, sizeof padded, &error);
    cr_assert(stream && stream_read_all(stream, 100, &text, &error), "%s", error.message);
    cr_expect_str_eq(text_string(&text), "a\n");
    text_free(&text);
    stream_close(stream);
}
