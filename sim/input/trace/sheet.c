#include "input/trace/sheet.h"

#include "input/trace/eight_bytes.h"

#include <string.h>

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

/* Text pasted from a web page brings no-break spaces. */
static struct slice without_blanks(struct slice cell)
{
    for (;;) {
        cell = slice_trim(cell);
        if (cell.length >= 2 && memcmp(cell.text, NO_BREAK_SPACE, 2) == 0)
            cell.text += 2;
        else if (cell.length < 2 || memcmp(cell.text + cell.length - 2, NO_BREAK_SPACE, 2) != 0)
            return cell;
        cell.length -= 2;
    }
}

static inline struct slice trimmed(const char *from, const char *to)
{
    const struct slice cell = {from, (size_t)(to - from)};
    return from == to || ((signed char)*from > ' ' && (signed char)to[-1] > ' ') ? cell : without_blanks(cell);
}

/* Quotes elsewhere than at the start of a cell, as in 5" disk, are ordinary characters. */
static bool has_quoted_cell(struct slice line, const char *separators)
{
    const char *end = line.text + line.length;
    for (const char *quote = line.text; (quote = memchr(quote, '"', (size_t)(end - quote))); quote++) {
        const char *start = quote;
        while (start > line.text && start[-1] == ' ')
            start--;
        if (start == line.text || strchr(separators, start[-1]))
            return true;
    }
    return false;
}

static bool split_words(struct sheet *sheet, struct slice line)
{
    for (struct slice word; sheet->cells.count <= MOST_COLUMNS && header_next_name(&line, ' ', &word);)
        if (!VECTOR_PUSH(sheet->cells, word))
            return false;
    return true;
}

/* Rows without quotes do not go through libcsv: with it, a replay of 200,000 jobs under EASY takes 34% longer. */
bool sheet_split(struct sheet *sheet, struct slice line)
{
    sheet->cells.count = 0;
    if (sheet->separator == ' ')
        return split_words(sheet, line);
    if (!VECTOR_RESERVE(sheet->cells, line.length + 1))
        return false;
    struct slice *cell = sheet->cells.items;
    const char *from = line.text;
    for (size_t at = 0; at < line.length; at += 64) {
        const uint64_t others = bytes_above(line.text + at, (unsigned char)sheet->separator, 0);
        for (uint64_t separators = first_bits(~others, line.length - at); separators; separators &= separators - 1) {
            const char *to = line.text + at + __builtin_ctzll(separators);
            *cell++ = trimmed(from, to);
            from = to + 1;
        }
    }
    *cell++ = trimmed(from, line.text + line.length);
    sheet->cells.count = (size_t)(cell - sheet->cells.items);
    return true;
}

/* ---- Rows with quotes, through libcsv ---- */

static void keep_cell(void *bytes, size_t length, void *context)
{
    struct sheet *sheet = context;
    if (length)
        text_append(&sheet->quoted_cells, bytes, length);
    text_append(&sheet->quoted_cells, &sheet->separator, 1);
    sheet->out_of_memory |= !VECTOR_PUSH(sheet->cells, (struct slice){NULL, length});
}

static void end_row(int last_character, void *context)
{
    (void)last_character;
    ((struct sheet *)context)->row_ended = true;
}

static int is_padding(unsigned char c)
{
    return c == ' ';
}

static bool feed_line(struct sheet *sheet, struct slice line, struct error *error)
{
    if (csv_parse(&sheet->parser, line.text, line.length, keep_cell, end_row, sheet) == line.length &&
        csv_parse(&sheet->parser, "\n", 1, keep_cell, end_row, sheet) == 1)
        return !(sheet->out_of_memory || sheet->quoted_cells.failed) || error_no_memory(error);
    if (csv_error(&sheet->parser) != CSV_EPARSE)
        return error_no_memory(error);
    return error_at(error, sheet->where,
                    "a quote is out of place; a cell that holds one is itself quoted, with the inner one doubled");
}

static bool split_quoted(struct sheet *sheet, struct slice line, struct error *error)
{
    if (!sheet->parser_started) {
        sheet->parser_started = csv_init(&sheet->parser, CSV_STRICT) == 0;
        csv_set_delim(&sheet->parser, (unsigned char)sheet->separator);
        csv_set_space_func(&sheet->parser, is_padding);
    }
    sheet->cells.count = 0;
    sheet->row_ended = false;
    text_clear(&sheet->quoted_cells);
    for (size_t total = line.length; feed_line(sheet, line, error); total += line.length + 1) {
        if (sheet->row_ended) {
            const char *at = text_string(&sheet->quoted_cells);
            for (size_t i = 0; i < sheet->cells.count; i++) {
                const char *from = at;
                at += sheet->cells.items[i].length;
                sheet->cells.items[i] = trimmed(from, at++);
            }
            return true;
        }
        const bool too_long = total > MOST_LINE_BYTES;
        if (too_long || !stream_next_line(sheet->stream, &line, error))
            return (too_long || error->kind == ERROR_NONE) &&
                   error_at(error, sheet->where, "a quote opens here and is not closed");
    }
    return false;
}

/* ---- Rows ---- */

static bool is_empty_row(const struct sheet *sheet)
{
    for (size_t i = 0; i < sheet->cells.count; i++)
        if (sheet->cells.items[i].length)
            return false;
    return true;
}

bool sheet_next_row(struct sheet *sheet, struct error *error)
{
    for (struct slice line; stream_next_line(sheet->stream, &line, error);) {
        sheet->where = stream_where(sheet->stream);
        const bool quoted =
            !sheet->unquoted && sheet->separator != ' ' && has_quoted_cell(line, (char[]){sheet->separator, '\0'});
        if (quoted ? !split_quoted(sheet, line, error) : !sheet_split(sheet, line) && !error_no_memory(error))
            return false;
        if (sheet->cells.count > MOST_COLUMNS)
            return error_at(error, sheet->where, "the row has more than the limit of %d cells", MOST_COLUMNS);
        if (!is_empty_row(sheet))
            return true;
    }
    return false;
}

void sheet_free(struct sheet *sheet)
{
    if (sheet->parser_started)
        csv_free(&sheet->parser);
    sheet->parser_started = false;
    text_free(&sheet->quoted_cells);
    VECTOR_FREE(sheet->cells);
}

/* ---- Finding the header ---- */

bool header_next_name(struct slice *line, char separator, struct slice *name)
{
    while (separator == ' ' && line->length && is_blank(line->text[0]))
        *line = (struct slice){line->text + 1, line->length - 1};
    if (!line->length || !slice_next(line, separator, name))
        return false;
    if (name->length >= 2 && name->text[0] == '"' && name->text[name->length - 1] == '"')
        *name = slice_trim((struct slice){name->text + 1, name->length - 2});
    return true;
}

/* A line, with the next few if a quoted cell runs on into them and closes there. */
static struct slice take_row(struct slice *text)
{
    enum { MOST_BREAKS = 32 };
    const char *first_end = memchr(text->text, '\n', text->length);
    struct slice row = {text->text, first_end ? (size_t)(first_end - text->text) : text->length};
    bool open = false;
    for (size_t at = 0, breaks = has_quoted_cell(row, ",;\t|") ? 0 : MOST_BREAKS;
         at < text->length && breaks < MOST_BREAKS; at++) {
        open ^= text->text[at] == '"';
        breaks += text->text[at] == '\n';
        if (text->text[at] == '\n' && !open) {
            row.length = at;
            break;
        }
    }
    const size_t used = row.length + (row.length < text->length);
    *text = (struct slice){text->text + used, text->length - used};
    return row;
}

struct header_line sheet_find_header(struct slice beginning, bool (*is_known)(struct slice name, const void *context),
                                     const void *context)
{
    enum { MOST_NAMES_TRIED = 20000 };
    struct header_line best = {.separator = ','};
    int most_cells = 0, tried = 0;
    for (int lines = 0; beginning.length && lines < MOST_TITLE_LINES && tried < MOST_NAMES_TRIED;) {
        const struct slice line = take_row(&beginning);
        lines += line.length != 0;
        for (const char *separator = ",;\t| "; *separator; separator++) {
            int cells = 0, known = 0;
            for (struct slice rest = line, name; cells < MOST_COLUMNS && header_next_name(&rest, *separator, &name);
                 cells++)
                known += name.length && is_known(name, context);
            tried += cells;
            /* A title is words too, so blanks separate only a line that is mostly names. */
            if ((*separator == ' ' && (known < 2 || 2 * known <= cells)) || (*line.text == '#' && 2 * known <= cells))
                continue;
            if (known > best.known || (known == best.known && cells > most_cells && (!known || most_cells < 2))) {
                best = (struct header_line){line, *separator, known};
                most_cells = cells;
            }
        }
        /* Looking further could only find a row whose free text has more names. */
        if (best.known >= 3 && 2 * best.known > most_cells && best.separator != ' ' && *best.text.text != '#')
            break;
    }
    return best;
}
