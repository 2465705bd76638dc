/* A table with a header: the project's own columns, a user's, or those of a public trace. */
#include "input/trace/formats.h"
#include "input/trace/terms.h"

#include <math.h>
#include <string.h>

static bool is_given(const struct reading *reading, enum field field)
{
    return reading->has_column[field] || reading->options->fields[field].fallback;
}

static bool lacks_column(const struct reading *reading, const struct header *header, const struct column_map *map,
                         enum field field)
{
    if (!map->count && !reading->options->header)
        return error_at(reading->error, header->where,
                        "no header names a submit or runtime column; name the columns under [trace], as in "
                        "column.submit = HEADER, or for a file with no header line (sacct -n, say) as in header = "
                        "JobID,User,Submit,Start,End,NCPUS");
    struct text names = {0};
    for (size_t i = 0; i < header->names.count; i++)
        text_printf(&names, "%s%s", i ? ", " : "", header->names.items[i].text);
    error_at(reading->error, header->where, "there is no %s column%s; set column.%s under [trace] to one of: %.600s",
             field_name(field), field == FIELD_RUNTIME ? ", nor recorded_start and recorded_end" : "",
             field_name(field), text_string(&names));
    text_free(&names);
    return false;
}

static bool has_times(const struct reading *reading, const struct header *header, const struct column_map *map)
{
    if (!is_given(reading, FIELD_SUBMIT))
        return lacks_column(reading, header, map, FIELD_SUBMIT);
    return is_given(reading, FIELD_RUNTIME) ||
           ((is_given(reading, FIELD_RECORDED_START) || is_given(reading, FIELD_RECORDED_WAIT)) &&
            is_given(reading, FIELD_RECORDED_END)) ||
           lacks_column(reading, header, map, FIELD_RUNTIME);
}

/* An unused column is seldom a slip, so only a usual other name or a near miss earns a hint. NULL if there is none. */
static const char *field_meant(const struct reading *reading, struct slice name)
{
    static const char *const usual_names[FIELD_COUNT] = {[FIELD_ID] = "job name job_name",
                                                         [FIELD_MEMORY] = "mem memory ram mem_gb memory_gb",
                                                         [FIELD_TIME_LIMIT] = "walltime requested_time",
                                                         [FIELD_RECORDED_WAIT] = "wait wait_time queue_time",
                                                         [FIELD_CPUS] = "cpu cores",
                                                         [FIELD_GPUS] = "gpu"};
    struct suggestion suggestion = {.typed = name.text};
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (is_given(reading, field))
            continue;
        if (usual_names[field] && rank_among(usual_names[field], name) != NO_MATCH)
            return field_name(field);
        suggestion_offer(&suggestion, field_name(field));
    }
    return suggestion.nearest && suggestion.distance <= name.length / 4 ? suggestion.nearest : NULL;
}

static void warn_of_unused_columns(const struct reading *reading, const struct header *header,
                                   const struct column_map *map, const column_list *extra)
{
    struct text unused = {0};
    for (size_t column = 0; column < header->names.count; column++) {
        const struct slice name = header->names.items[column];
        const enum field named = field_named(name);
        bool used = !name.length || (named != FIELD_COUNT && reading->options->fields[named].dropped);
        for (size_t i = 0; i < map->count; i++)
            used |= map->used[i].column == column;
        for (size_t i = 0; i < extra->count; i++)
            used |= extra->items[i] == column;
        if (used)
            continue;
        const char *meant = field_meant(reading, name);
        text_printf(&unused, "%s%s", unused.bytes.count ? ", " : "", name.text);
        if (meant)
            text_printf(&unused, " (did you mean %s?)", meant);
    }
    if (unused.bytes.count)
        warn_at(reading->warnings, header->where,
                "columns not used: %.600s; column.FIELD = HEADER under [trace] uses one", text_string(&unused));
    text_free(&unused);
}

/* Empty cells past the last named column may come and go. */
static bool check_width(const struct reading *reading, const struct header *header, const struct sheet *sheet)
{
    size_t named = header->names.count, filled = sheet->cells.count;
    while (named && !header->names.items[named - 1].length)
        named--;
    while (!sheet->cells.items[filled - 1].length)
        filled--;
    if (sheet->cells.count >= named && filled <= header->names.count)
        return true;
    return error_at(reading->error, sheet->where, "the row has %zu cells and the header has %zu; %s",
                    sheet->cells.count, named,
                    sheet->cells.count < named ? "is the file cut short, or is this line a note?"
                                               : "a cell that holds the separator must be in quotes");
}

static bool is_called_total(struct slice cell)
{
    const bool may_be = cell.length && cell.length <= strlen("grand total") && !is_digit(cell.text[cell.length - 1]) &&
                        strchr("TtSsGg", cell.text[0]);
    return may_be && rank_among("total total: totals totale sum sum: summe grand_total gesamt", cell) != NO_MATCH;
}

/* A job may be called anything, so only the sum shows that a row is none. Spreadsheets round what they show. */
static bool check_totals(const struct reading *reading, size_t suspect)
{
    const struct job *jobs = reading->builder.trace->jobs.items;
    double sum = 0;
    for (size_t i = 0; i < suspect; i++)
        sum += (double)jobs[i].runtime;
    return suspect < 2 || fabs(sum - (double)jobs[suspect].runtime) > sum / 1e5 ||
           error_at(reading->error, (struct where){reading->where.file, jobs[suspect].line},
                    "this row holds the totals of those above; remove it, or rename it if it is a job");
}

static bool read_rows(struct reading *reading, struct sheet *sheet, const struct header *header,
                      const struct column_map *map, const column_list *extra)
{
    const struct trace *trace = reading->builder.trace;
    bool warned_of_hash = false;
    size_t last_called_total = 0;
    while (sheet_next_row(sheet, reading->error)) {
        reading->where = sheet->where;
        if (sheet->cells.count != header->names.count) {
            if (sheet_row_is_comment(sheet))
                continue;
            if (!check_width(reading, header, sheet))
                return false;
        } else if (header_repeats(header, sheet)) {
            continue;
        } else if (sheet_row_is_comment(sheet) && !warned_of_hash) {
            warned_of_hash = true;
            warn_at(reading->warnings, sheet->where,
                    "a row that begins with # and has every cell is a job, not a comment");
        }
        columns_fill(reading, map, sheet->cells.items);
        if (extra->count)
            terms_fill_extra_cells(reading, extra, sheet->cells.items);
        const size_t job = trace->jobs.count;
        if (!reading_add_row(reading))
            return false;
        if (trace->jobs.count > job && is_called_total(sheet->cells.items[0]))
            last_called_total = job;
    }
    return reading->error->kind == ERROR_NONE && check_totals(reading, last_called_total);
}

bool read_csv(struct reading *reading, enum trace_format format)
{
    struct sheet sheet = {.stream = reading->stream};
    struct header header = {0};
    struct column_map map;
    column_list extra = {0};
    bool done = header_read(reading, &sheet, &header) && columns_map(reading, &header, format_columns(format), &map) &&
                has_times(reading, &header, &map) && terms_map_extra_columns(reading, &header, &extra);
    if (done && format == FORMAT_CSV)
        warn_of_unused_columns(reading, &header, &map, &extra);
    /* In Eagle's log, the tasks of an array share an id. */
    reading->builder.options.ids_may_repeat = format == FORMAT_EAGLE;
    reading->points_may_group = sheet.separator == ';';
    done = done && read_rows(reading, &sheet, &header, &map, &extra);
    VECTOR_FREE(extra);
    header_free(&header);
    sheet_free(&sheet);
    return done;
}
