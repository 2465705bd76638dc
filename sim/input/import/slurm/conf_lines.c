#include "input/import/slurm/conf_lines.h"

#include <string.h>

#define BLANKS " \t\r\f\v"

/* Where a byte of the joined text stands in the file. */
struct conf_origin {
    size_t offset;
    uint32_t line;
};

/* Appends one line of the file. Returns whether the next one continues it. */
static bool join_line(struct conf_lines *lines)
{
    const char *text = lines->file.text, *newline = memchr(text + lines->end, '\n', lines->file.length - lines->end);
    const size_t begin = lines->end, end = newline ? (size_t)(newline - text) : lines->file.length;
    lines->end = end + (newline != NULL);
    lines->lines_read++;
    for (size_t at = begin; at < end && text[at] != '#'; at++) {
        if (text[at] == '\\') {
            size_t next = at + 1;
            while (next < end && strchr(BLANKS, text[next]))
                next++;
            if (next == end || (next > at + 1 && text[next] == '#'))
                return true;
            at++;
        }
        text_append(&lines->joined, text + at, 1);
        lines->out_of_memory |= !VECTOR_PUSH(lines->origins, (struct conf_origin){at, lines->lines_read});
    }
    return false;
}

static const char *after_blanks(const char *at)
{
    return at + strspn(at, BLANKS);
}

/* Returns the end of the value, with its quotes. */
static const char *read_value(const char *at, struct slice *out)
{
    const char *close = *at == '"' || *at == '\'' ? strchr(at + 1, *at) : NULL;
    *out = close ? (struct slice){at + 1, (size_t)(close - at - 1)} : (struct slice){at, strcspn(at, BLANKS)};
    return close ? close + 1 : at + out->length;
}

static const char *read_word(struct conf_lines *lines, const char *at)
{
    const char *text = text_string(&lines->joined);
    struct conf_word word = {.key = {at, strcspn(at, BLANKS "=")}, .value = slice_of("")};
    const char *sign = after_blanks(at + word.key.length), *value = NULL, *end;
    word.has_sign = *sign == '=';
    if (word.has_sign) {
        /* Blanks may follow the sign, but `Features= Weight=2` is meant as an empty value. */
        value = after_blanks(sign + 1);
        if (!*value || (value > sign + 1 && *value != '"' && value[strcspn(value, BLANKS "=")] == '='))
            value = NULL;
        end = value ? read_value(value, &word.value) : sign + 1;
    } else {
        end = read_value(at, &word.key);
    }
    const struct conf_origin *origins = lines->origins.items;
    word.line = origins[at - text].line;
    word.begin = origins[at - text].offset;
    word.end = origins[end - 1 - text].offset + 1;
    word.value_begin = value ? origins[value - text].offset : word.end;
    lines->out_of_memory |= !VECTOR_PUSH(lines->words, word);
    return end;
}

bool conf_next_line(struct conf_lines *lines)
{
    for (lines->words.count = 0; !lines->words.count && lines->end < lines->file.length;) {
        text_clear(&lines->joined);
        lines->origins.count = 0;
        lines->begin = lines->end;
        lines->line = lines->lines_read + 1;
        while (join_line(lines) && lines->end < lines->file.length)
            continue;
        lines->out_of_memory |= lines->joined.failed;
        for (const char *at = after_blanks(text_string(&lines->joined)); *at && !lines->out_of_memory;)
            at = after_blanks(read_word(lines, at));
        if (lines->out_of_memory)
            return false;
    }
    return lines->words.count;
}

void conf_lines_free(struct conf_lines *lines)
{
    VECTOR_FREE(lines->words);
    VECTOR_FREE(lines->origins);
    text_free(&lines->joined);
}
