/* A user's text file as lines of UTF-8, whatever its compression, byte-order mark and line ends. */
#ifndef BASE_STREAM_H
#define BASE_STREAM_H

#include "base/text.h"
#include "base/words.h"

struct stream;

/* NULL with *error set on failure. `path` must outlive the stream. */
struct stream *stream_open(const char *path, struct error *error);

/* The same over bytes in memory, which must outlive the stream; `name` stands for the file in messages. */
struct stream *stream_open_memory(const char *name, const char *bytes, size_t length, struct error *error);

/* The next line without its end, NUL-terminated and valid until the next call. Returns false at the end of the file,
 * with error->kind set to ERROR_NONE, or on failure, with another kind. */
bool stream_next_line(struct stream *stream, struct slice *line, struct error *error);

/* The file, and the number of the line last returned. */
struct where stream_where(const struct stream *stream);

/* Appends all that is left, with '\n' line ends and lines of any length; more than `most_bytes` is an input error. */
bool stream_read_all(struct stream *stream, size_t most_bytes, struct text *out, struct error *error);

/* Accepts NULL. */
void stream_close(struct stream *stream);

#endif
