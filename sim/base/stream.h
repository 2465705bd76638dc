/* A user's text file as lines of UTF-8, whatever its compression, byte-order mark and line ends. Bytes that
 * are not UTF-8 pass through, since they do no harm in a comment: check the text that is kept with is_utf8. */
#ifndef BASE_STREAM_H
#define BASE_STREAM_H

#include "base/unicode.h"

/* The padding after a line may be read, so that a scanner need not stop at its end; what it holds is unspecified. */
enum { MOST_LINE_BYTES = 1 << 20, LINE_PADDING_BYTES = 72 };

struct stream;

/* NULL with *error set on failure. `path` must outlive the stream. */
struct stream *stream_open(const char *path, struct error *error);

/* The same over bytes in memory, which must outlive the stream; `name` stands for the file in messages. */
struct stream *stream_open_memory(const char *name, const char *bytes, size_t length, struct error *error);

/* Before reading: names, as iconv does, the encoding of a file with no byte-order mark. It must outlive the stream. */
void stream_set_encoding(struct stream *stream, const char *encoding);

/* The next line without its end, NUL-terminated and valid until the next call. Returns false at the end of the file,
 * with error->kind set to ERROR_NONE, or on failure, with another kind. */
bool stream_next_line(struct stream *stream, struct slice *line, struct error *error);

/* The file, and the number of the line last returned. */
struct where stream_where(const struct stream *stream);

/* Appends all that is left, with '\n' line ends and lines of any length; more than `most_bytes` is an input error. */
bool stream_read_all(struct stream *stream, size_t most_bytes, struct text *out, struct error *error);

/* What lies ahead, without taking it: at least `wanted` bytes, unless the file ends first.
 * Valid until the next peek or read. */
bool stream_peek(struct stream *stream, size_t wanted, struct slice *ahead, struct error *error);

/* Takes that many of the bytes last peeked at, and counts the lines that end among them. */
void stream_skip(struct stream *stream, size_t length);

/* Accepts NULL. */
void stream_close(struct stream *stream);

#endif
