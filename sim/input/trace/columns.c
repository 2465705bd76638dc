#include "input/trace/columns.h"

#include "input/trace/formats.h"

#include <string.h>

/* ---- The header ---- */

static bool add_name(struct header *header, struct slice name, struct error *error)
{
    char *copy = arena_text(&header->arena, name.length ? name.text : "", name.length);
    if (!copy)
        return error_no_memory(error);
    for (char *gap = strstr(copy, NO_BREAK_SPACE); gap; gap = strstr(gap, NO_BREAK_SPACE))
        gap[0] = gap[1] = ' ';
    return VECTOR_PUSH(header->names, (struct slice){copy, name.length}) || error_no_memory(error);
}

bool header_from_list(struct header *header, const char *list, char separator, struct error *error)
{
    for (struct slice rest = slice_of(list), name; header_next_name(&rest, separator, &name);)
        if (!add_name(header, name, error))
            return false;
    return true;
}

bool header_read(struct reading *reading, struct sheet *sheet, struct header *out)
{
    struct slice beginning;
    if (!stream_peek(reading->stream, RECOGNITION_BYTES, &beginning, reading->error))
        return false;
    const struct header_line line = trace_header_line(beginning, reading->options);
    sheet->separator = line.separator;
    out->where = reading->where;
    if (reading->options->header)
        return header_from_list(out, reading->options->header, strchr(reading->options->header, '|') ? '|' : ',',
                                reading->error);
    if (line.text.length)
        stream_skip(reading->stream, (size_t)(line.text.text - beginning.text));
    if (!sheet_next_row(sheet, reading->error))
        return reading->error->kind == ERROR_NONE &&
               error_at(reading->error, (struct where){reading->where.file, 1}, "there is no header, only empty rows");
    out->where = sheet->where;
    for (size_t i = 0; i < sheet->cells.count; i++) {
        struct slice name = sheet->cells.items[i];
        /* NumPy writes its header as a comment. */
        if (!i && name.length > (sheet->separator != ' ') && name.text[0] == '#')
            name = slice_trim((struct slice){name.text + 1, name.length - 1});
        if ((i || name.length || sheet->separator != ' ') && !add_name(out, name, reading->error))
            return false;
    }
    return true;
}

void header_free(struct header *header)
{
    VECTOR_FREE(header->names);
    arena_free(&header->arena);
}

size_t header_column(const struct header *header, const char *names)
{
    size_t best = NO_COLUMN;
    int best_rank = NO_MATCH;
    for (size_t i = 0; i < header->names.count; i++) {
        const int rank = rank_among(names, header->names.items[i]);
        if (rank < best_rank)
            best = i, best_rank = rank;
    }
    return best;
}

bool header_repeats(const struct header *header, const struct sheet *sheet)
{
    if (sheet->cells.count != header->names.count)
        return false;
    for (size_t i = 0; i < header->names.count; i++)
        if (sheet->cells.items[i].length != header->names.items[i].length ||
            !slice_equals(sheet->cells.items[i], header->names.items[i].text))
            return false;
    return true;
}

/* ---- Fields ---- */

struct slice name_without_unit(struct slice name, struct slice *unit)
{
    *unit = (struct slice){0};
    const char *last = name.length ? name.text + name.length - 1 : "";
    const char *open = *last == ')' || *last == ']' ? memchr(name.text, *last == ')' ? '(' : '[', name.length) : NULL;
    if (!open)
        return name;
    *unit = slice_trim((struct slice){open + 1, (size_t)(last - open) - 1});
    return slice_trim((struct slice){name.text, (size_t)(open - name.text)});
}

static bool no_such_column(const struct reading *reading, const struct header *header, const struct setting *setting)
{
    struct text names = {0};
    for (size_t i = 0; i < header->names.count; i++)
        text_printf(&names, "%s%s", i ? ", " : "", header->names.items[i].text);
    error_at(reading->error, setting->where, "%s: %s has no column \"%s\"; it has %.600s", setting->name,
             reading->where.file, setting->text, text_string(&names));
    text_free(&names);
    return false;
}

static int rank_of(const struct reading *reading, enum field field, const char *own_names, struct slice name)
{
    const struct setting *chosen = reading->options->fields[field].column;
    struct slice unit;
    if (chosen)
        return slice_equals(name, chosen->text) ? 0 : slice_is_word(name, chosen->text) ? 1 : NO_MATCH;
    if (own_names)
        return rank_among(own_names, name);
    name = name_without_unit(name, &unit);
    /* Without a unit, `memory` is as likely to count MB as GiB. */
    return field == FIELD_MEMORY && unit.length && slice_is_word(name, "memory") ? 1 : field_match(field, name);
}

static bool find_column(const struct reading *reading, const struct header *header, enum field field,
                        const char *own_names, size_t *out)
{
    int best_rank = NO_MATCH;
    size_t twin = NO_COLUMN;
    for (size_t i = 0; i < header->names.count; i++) {
        const int rank = rank_of(reading, field, own_names, header->names.items[i]);
        if (rank < best_rank)
            *out = i, best_rank = rank, twin = NO_COLUMN;
        else if (rank == best_rank && rank != NO_MATCH)
            twin = i;
    }
    if (twin != NO_COLUMN)
        return error_at(reading->error, header->where, "columns %zu and %zu are both called \"%s\"; rename one",
                        *out + 1, twin + 1, header->names.items[twin].text);
    const struct setting *chosen = reading->options->fields[field].column;
    return !chosen || *out != NO_COLUMN || no_such_column(reading, header, chosen);
}

static bool is_size(enum field field)
{
    return field >= FIELD_NODES && field <= FIELD_TOTAL_GPUS;
}

/* With `column.total_gpus = gpus`, that column is not the field `gpus` as well. */
static bool is_claimed(const struct reading *reading, enum field field, struct slice name)
{
    for (enum field other = 0; other < FIELD_COUNT && is_size(field); other++)
        if (other != field && is_size(other) && reading->options->fields[other].column &&
            rank_of(reading, other, NULL, name) != NO_MATCH)
            return true;
    return false;
}

static void choose_unit(struct reading *reading, const struct header *header, enum field field, size_t column)
{
    struct slice unit;
    name_without_unit(header->names.items[column], &unit);
    const enum quantity quantity = field_quantity(field);
    if (!unit.length || reading->options->fields[field].unit != 0 ||
        (quantity != QUANTITY_TIME && quantity != QUANTITY_MEMORY))
        return;
    double value = SIM_SECOND;
    if (quantity == QUANTITY_TIME && rank_among("h:m h:mm hh:mm", unit) != NO_MATCH)
        value = 60 * SIM_SECOND;
    else if ((quantity != QUANTITY_TIME || !memchr(unit.text, ':', unit.length)) &&
             !field_unit_parse(field, unit, &value)) {
        if (!slice_is_word(unit, "utc"))
            warn_at(reading->warnings, header->where, "the brackets in \"%s\" name no unit, and are ignored",
                    header->names.items[column].text);
        return;
    }
    reading->units[field] = value;
    reading->has_unit[field] = true;
}

bool columns_map(struct reading *reading, const struct header *header, const struct format_column *own,
                 struct column_map *out)
{
    out->count = 0;
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        const struct field_option *option = &reading->options->fields[field];
        const struct format_column *row = own;
        while (row && row->names && row->field != field)
            row++;
        size_t column = NO_COLUMN;
        if (option->dropped || (row && !row->names && !option->column))
            continue;
        if (!find_column(reading, header, field, row ? row->names : NULL, &column))
            return false;
        if (column == NO_COLUMN || (!option->column && is_claimed(reading, field, header->names.items[column])))
            continue;
        if (row && row->unit != 0 && option->unit == 0 &&
            rank_among(row->names, header->names.items[column]) != NO_MATCH)
            reading->units[field] = row->unit;
        choose_unit(reading, header, field, column);
        reading->has_column[field] = true;
        out->used[out->count].field = field;
        out->used[out->count++].column = column;
    }
    return true;
}
