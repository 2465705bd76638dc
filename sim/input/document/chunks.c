#include "input/document/chunks.h"

#include "input/document/document.h"

enum { LOOK_AHEAD = 4096 };

struct bracket_scan {
    size_t depth;
    bool in_string, escaped, closed;
};

/* The number of bytes that belong to the document in hand. */
static size_t scan_brackets(struct bracket_scan *scan, struct slice bytes)
{
    size_t at = 0;
    for (; at < bytes.length && !scan->closed; at++) {
        const char c = bytes.text[at];
        if (scan->in_string) {
            scan->in_string = scan->escaped || c != '"';
            scan->escaped = !scan->escaped && c == '\\';
        } else if (c == '}' || c == ']') {
            scan->depth -= scan->depth > 0;
            scan->closed = !scan->depth;
        } else {
            scan->in_string = c == '"';
            scan->depth += c == '{' || c == '[';
        }
    }
    return at;
}

bool document_next_chunk(struct stream *stream, struct document_chunk *chunk, struct error *error)
{
    struct bracket_scan scan = {0};
    struct slice ahead;
    const bool is_first = !chunk->first_line;
    text_clear(&chunk->text);
    chunk->first_line = stream_where(stream).line + 1;
    if (!stream_peek(stream, LOOK_AHEAD, &ahead, error))
        return false;
    if (is_first && !document_is_json(ahead))
        return stream_read_all(stream, MOST_DOCUMENT_BYTES, &chunk->text, error);
    while (ahead.length && !scan.closed) {
        const size_t length = scan_brackets(&scan, ahead);
        if (chunk->text.bytes.count + length > MOST_DOCUMENT_BYTES)
            return error_at(error, (struct where){stream_where(stream).file, 0},
                            "it is larger than the limit of %d MiB for such a file", MOST_DOCUMENT_BYTES >> 20);
        text_append(&chunk->text, ahead.text, length);
        stream_skip(stream, length);
        if (!scan.closed && !stream_peek(stream, 1, &ahead, error))
            return false;
    }
    chunk->is_cut_short = !is_first && scan.depth;
    if (chunk->text.failed)
        return error_no_memory(error);
    error->kind = ERROR_NONE;
    return slice_trim((struct slice){text_string(&chunk->text), chunk->text.bytes.count}).length;
}
