#include "base/stream.h"

#include "base/unpack.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

/* No byte of any encoding becomes more UTF-8 than this. */
enum { MOST_UTF8_PER_BYTE = 4 };

struct stream {
    struct unpacker *unpacker;
    struct where where;
    const char *encoding; /* NULL for UTF-8 */
    iconv_t decoder;
    bool started, decoding, ended, after_return;
    struct text undecoded; /* a character that a block ended in */
    VECTOR(char) text;     /* with '\n' line ends and no NUL */
    size_t taken;
};

struct stream *stream_open_memory(const char *name, const char *bytes, size_t length, struct error *error)
{
    struct stream *stream = calloc(1, sizeof *stream);
    if (!stream || !VECTOR_RESERVE(stream->text, 1)) {
        error_no_memory(error);
    } else {
        stream->where.file = name;
        stream->unpacker = unpacker_open(name, (struct slice){bytes, length}, error);
        if (stream->unpacker)
            return stream;
    }
    stream_close(stream);
    return NULL;
}

struct stream *stream_open(const char *path, struct error *error)
{
    return stream_open_memory(path, NULL, 0, error);
}

void stream_set_encoding(struct stream *stream, const char *encoding)
{
    stream->encoding = encoding;
}

void stream_close(struct stream *stream)
{
    if (!stream)
        return;
    unpacker_close(stream->unpacker);
    if (stream->decoding)
        iconv_close(stream->decoder);
    text_free(&stream->undecoded);
    VECTOR_FREE(stream->text);
    free(stream);
}

struct where stream_where(const struct stream *stream)
{
    return stream->where;
}

/* ---- Filling the buffer ---- */

static struct slice ahead_of(const struct stream *stream)
{
    return (struct slice){stream->text.items + stream->taken, stream->text.count - stream->taken};
}

static uint32_t count_lines(const char *from, const char *to)
{
    uint32_t lines = 0;
    for (; (from = memchr(from, '\n', (size_t)(to - from))); from++)
        lines++;
    return lines;
}

static struct where where_at(const struct stream *stream, const char *place)
{
    return (struct where){stream->where.file, stream->where.line + 1 + count_lines(ahead_of(stream).text, place)};
}

#define BEGINS_WITH(bytes, mark)                                                                                       \
    ((bytes).length >= sizeof(mark) - 1 && memcmp((bytes).text, mark, sizeof(mark) - 1) == 0)
#define UTF8_MARK "\xef\xbb\xbf"

static const char *marked_encoding(struct slice first)
{
    if (BEGINS_WITH(first, "\xff\xfe\0\0") || BEGINS_WITH(first, "\0\0\xfe\xff"))
        return "UTF-32";
    return BEGINS_WITH(first, "\xff\xfe") || BEGINS_WITH(first, "\xfe\xff") ? "UTF-16" : NULL;
}

/* Headers and keys are ASCII, whose every other byte is then 0. */
static const char *unmarked_utf16(struct slice first)
{
    enum { BYTES_SEEN = 8 };
    unsigned zeros = 0;
    for (size_t at = 0; at < BYTES_SEEN && at < first.length; at++)
        zeros |= (unsigned)!first.text[at] << at;
    return zeros == 0xaa ? "UTF-16LE" : zeros == 0x55 ? "UTF-16BE" : NULL;
}

static bool choose_decoder(struct stream *stream, struct slice *first, struct error *error)
{
    stream->started = true;
    if (BEGINS_WITH(*first, UTF8_MARK)) {
        *first = (struct slice){first->text + 3, first->length - 3};
        return true;
    }
    if (marked_encoding(*first))
        stream->encoding = marked_encoding(*first);
    else if (!stream->encoding)
        stream->encoding = unmarked_utf16(*first);
    if (!stream->encoding)
        return true;
    stream->decoder = iconv_open("UTF-8", stream->encoding);
    stream->decoding = (intptr_t)stream->decoder != -1;
    return stream->decoding ||
           error_at(error, stream->where, "encoding \"%s\" is unknown; `iconv -l` lists them", stream->encoding);
}

static bool append_decoded(struct stream *stream, struct slice block, struct error *error)
{
    if (block.length)
        text_append(&stream->undecoded, block.text, block.length);
    char *in = stream->undecoded.bytes.items;
    size_t left = stream->undecoded.bytes.count, room = left * MOST_UTF8_PER_BYTE;
    if (stream->undecoded.failed || !VECTOR_RESERVE(stream->text, stream->text.count + room + LINE_PADDING_BYTES))
        return error_no_memory(error);
    if (!left)
        return true;
    char *out = stream->text.items + stream->text.count;
    if (iconv(stream->decoder, &in, &left, &out, &room) == (size_t)-1 && (errno != EINVAL || stream->ended))
        return error_at(error, where_at(stream, out), "this is not valid %s text; save the file as UTF-8",
                        stream->encoding);
    stream->text.count = (size_t)(out - stream->text.items);
    memmove(stream->undecoded.bytes.items, in, left);
    stream->undecoded.bytes.count = left;
    return true;
}

static bool append_plain(struct stream *stream, struct slice block, struct error *error)
{
    if (!VECTOR_RESERVE(stream->text, stream->text.count + block.length + LINE_PADDING_BYTES))
        return error_no_memory(error);
    if (block.length)
        memcpy(stream->text.items + stream->text.count, block.text, block.length);
    stream->text.count += block.length;
    return true;
}

static void unify_line_ends(struct stream *stream, size_t from)
{
    char *text = stream->text.items;
    if (!stream->after_return && !memchr(text + from, '\r', stream->text.count - from))
        return;
    size_t kept = from;
    for (size_t at = from; at < stream->text.count; at++) {
        const bool is_return = text[at] == '\r';
        if (is_return)
            text[kept++] = '\n';
        else if (text[at] != '\n' || !stream->after_return)
            text[kept++] = text[at];
        stream->after_return = is_return;
    }
    stream->text.count = kept;
}

/* Drops what was taken and adds a block, leaving room for the padding. */
static bool refill(struct stream *stream, struct error *error)
{
    const struct slice kept = ahead_of(stream);
    memmove(stream->text.items, kept.text, kept.length);
    stream->text.count = kept.length;
    stream->taken = 0;
    struct slice block;
    if (!unpacker_next(stream->unpacker, &block, error))
        return false;
    stream->ended = !block.length;
    const bool is_first = !stream->started;
    if ((is_first && !choose_decoder(stream, &block, error)) ||
        !(stream->decoding ? append_decoded : append_plain)(stream, block, error))
        return false;
    unify_line_ends(stream, kept.length);
    const struct slice content = slice_trim(ahead_of(stream));
    if (is_first && BEGINS_WITH(content, "```"))
        return error_at(error, where_at(stream, content.text),
                        "this line is a Markdown fence; remove it, and the ``` that closes it");
    const char *nul = memchr(stream->text.items + kept.length, '\0', stream->text.count - kept.length);
    return !nul || error_at(error, where_at(stream, nul),
                            "this is not text, since it holds a NUL byte; unpack a zip or tar archive, and save a "
                            "spreadsheet as CSV in UTF-8");
}

/* ---- Reading ---- */

bool stream_next_line(struct stream *stream, struct slice *line, struct error *error)
{
    struct slice ahead = ahead_of(stream);
    const char *end = memchr(ahead.text, '\n', ahead.length);
    while (!end && !stream->ended && ahead.length <= MOST_LINE_BYTES) {
        if (!refill(stream, error))
            return false;
        ahead = ahead_of(stream);
        end = memchr(ahead.text, '\n', ahead.length);
    }
    if (!ahead.length) {
        error->kind = ERROR_NONE;
        return false;
    }
    *line = (struct slice){ahead.text, end ? (size_t)(end - ahead.text) : ahead.length};
    stream->where.line++;
    if (line->length > MOST_LINE_BYTES)
        return error_at(error, stream->where, "the line is longer than the limit of 1 MiB; is this the right file?");
    stream->taken += line->length + (end != NULL);
    /* Files joined end to end keep each one's mark, and Windows's `copy` ends them with Ctrl-Z. */
    line->length -= !end && line->text[line->length - 1] == '\x1a';
    stream->text.items[line->text - stream->text.items + (ptrdiff_t)line->length] = '\0';
    if (BEGINS_WITH(*line, UTF8_MARK))
        *line = (struct slice){line->text + 3, line->length - 3};
    return true;
}

bool stream_peek(struct stream *stream, size_t wanted, struct slice *ahead, struct error *error)
{
    while (ahead_of(stream).length < wanted && !stream->ended)
        if (!refill(stream, error))
            return false;
    *ahead = ahead_of(stream);
    return true;
}

void stream_skip(struct stream *stream, size_t length)
{
    const char *from = ahead_of(stream).text;
    stream->where.line += count_lines(from, from + length);
    stream->taken += length;
}

bool stream_read_all(struct stream *stream, size_t most_bytes, struct text *out, struct error *error)
{
    struct slice ahead;
    for (size_t total = 0; stream_peek(stream, 1, &ahead, error); stream_skip(stream, ahead.length)) {
        if (!ahead.length)
            return !out->failed || error_no_memory(error);
        total += ahead.length;
        if (total > most_bytes)
            return error_at(error, (struct where){stream->where.file, 0},
                            "it is larger than the limit of %g MiB for such a file", (double)most_bytes / 0x1p20);
        text_append(out, ahead.text, ahead.length);
    }
    return false;
}
