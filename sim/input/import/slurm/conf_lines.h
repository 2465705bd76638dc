/* slurm.conf as Slurm's parser divides it (src/common/parse_config.c): a comment runs from # to the end of its line, a
 * backslash at the end joins the next line with its leading blanks, and a backslash elsewhere escapes a character.
 * Each word keeps its place in the file, so that an export can change one value and leave all other bytes alone. */
#ifndef INPUT_IMPORT_SLURM_CONF_LINES_H
#define INPUT_IMPORT_SLURM_CONF_LINES_H

#include "base/text.h"
#include "base/words.h"

/* Key=Value, or a word with no sign, such as Include and its path. Offsets are bytes from the start of the file. */
struct conf_word {
    struct slice key, value; /* without quotes; valid until the next line is read */
    bool has_sign;
    uint32_t line;
    size_t begin, value_begin, end; /* with any quotes, and any line breaks inside */
};

/* Start with `{.file = text}`, and end with conf_lines_free. Lines may end in LF or CRLF. */
struct conf_lines {
    struct slice file;

    /* The entry in hand. */
    VECTOR(struct conf_word) words; /* at least one */
    uint32_t line;                  /* its first */
    size_t begin, end;              /* its whole lines, with the last one's comment and line end */

    bool out_of_memory;
    uint32_t lines_read;
    struct text joined;
    VECTOR(struct conf_origin) origins;
};

/* Moves to the next entry that has a word. False at the end of the file, or with out_of_memory set. */
bool conf_next_line(struct conf_lines *lines);

void conf_lines_free(struct conf_lines *lines);

#endif
