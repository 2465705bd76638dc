/* The syntax of a scenario file: headers, keys and values, with no meaning yet.
 *
 * INI libraries cannot read it: it has quoted names in headers, sections with no keys, colons within keys, and lists
 * that go on over lines beside keys that are merely indented. */
#ifndef INPUT_SCENARIO_INI_FILE_H
#define INPUT_SCENARIO_INI_FILE_H

#include "base/arena.h"
#include "base/stream.h"

/* `key = value`, or the header `[key value]`. Comments, blanks and quotes are gone; `value` may be empty. */
struct ini_line {
    bool is_header;
    const char *key, *value;
    struct where where;
};

/* Starts zeroed. */
struct ini_file {
    VECTOR(struct ini_line) lines;
};

/* Texts go into the arena. Free `lines` after a failure too. */
bool ini_file_read(struct stream *stream, struct arena *arena, struct ini_file *out, struct error *error);

/* Each appends one line that ini_file_read gives back unchanged, quoting where it must. `name` may be NULL. */
void ini_write_header(struct text *out, const char *kind, const char *name);
void ini_write_key(struct text *out, const char *key, const char *value);

#endif
