#include "input/trace/terms.h"

#include "input/trace/cells.h"
#include "model/limits.h"

#include <string.h>

/* Some files have a column of this name that only says whether the job was cancelled. */
static bool holds_yes_or_no(struct reading *reading, enum field field)
{
    if (rank_among("yes no y n true false t f", reading->cells[field]) == NO_MATCH)
        return false;
    warn_at(reading->warnings, (struct where){reading->where.file, 0},
            "%s holds yes or no where a time belongs, and those cells are ignored", field_name(field));
    return true;
}

bool terms_cancel_time(struct reading *reading, sim_time submit, sim_time *out)
{
    sim_time at = NO_TIME;
    if (holds_yes_or_no(reading, FIELD_CANCELLED))
        return true;
    if (!cell_moment(reading, FIELD_CANCELLED, &at))
        return false;
    if (at >= submit)
        *out = at;
    else if (at != NO_TIME)
        warn_at(
            reading->warnings, (struct where){reading->where.file, 0},
            "cancelled is a time on the same clock as submit; cells that lie before their job's submit are ignored");
    return true;
}

static bool read_array(struct reading *reading, struct job_terms *terms)
{
    struct slice name = {0};
    int64_t limit = 0;
    if ((!cell_is_missing(reading->cells[FIELD_ARRAY]) && !cell_text(reading, FIELD_ARRAY, &name)) ||
        !cell_count(reading, FIELD_ARRAY_LIMIT, MOST_JOBS, &limit))
        return false;
    if (limit && !name.length && !cell_is_default(reading, FIELD_ARRAY_LIMIT))
        return cell_error(reading, FIELD_ARRAY_LIMIT, "needs the id of the job's array in the column `array`");
    terms->array = trace_builder_array(&reading->builder, name);
    terms->array_limit = name.length ? (uint32_t)limit : 0;
    return true;
}

static bool take_delay(const struct reading *reading, enum field field, sim_time submit, sim_time at, sim_time *out)
{
    if (at == NO_TIME)
        return true;
    *out = at > submit ? at - submit : 0;
    return at < FIRST_UNIX_TIME || submit >= FIRST_UNIX_TIME || !reading->undated_line ||
           cell_error(reading, field, "is a date, and submit is not; both must be on the same clock");
}

/* The hosts of a job that starts in the replay matter only where the record is compared with it. */
static uint32_t past_of_row(struct reading *reading, sim_time submit, sim_time eligible)
{
    struct job_past past = reading->past;
    if (!reading->is_queue && eligible > submit - past.age)
        past.age = eligible < submit ? submit - eligible : 0;
    if ((past.elapsed || reading->builder.options.with_recorded_waits) && !cell_is_missing(reading->cells[FIELD_HOSTS]))
        past.hosts = reading->cells[FIELD_HOSTS];
    return trace_builder_past(&reading->builder, &past);
}

bool terms_read(struct reading *reading, sim_time cancelled)
{
    struct trace *trace = reading->builder.trace;
    const sim_time submit = trace->jobs.items[trace->jobs.count - 1].submit;
    const struct text *cells = &reading->extra_cells;
    struct job_terms terms = NO_JOB_TERMS;
    sim_time eligible = NO_TIME;
    if ((!holds_yes_or_no(reading, FIELD_ELIGIBLE) && !cell_moment(reading, FIELD_ELIGIBLE, &eligible)) ||
        !take_delay(reading, FIELD_ELIGIBLE, submit, eligible, &terms.begin_delay) ||
        !take_delay(reading, FIELD_CANCELLED, submit, cancelled, &terms.cancel_delay) || !read_array(reading, &terms))
        return false;
    if (cells->bytes.count > trace->extra_columns.texts.count) {
        terms.cells = names_intern(&trace->extra_cells, cells->bytes.items, cells->bytes.count);
        reading->builder.out_of_memory |= terms.cells == NO_NAME;
    }
    reading->builder.out_of_memory |= cells->failed;
    terms.past = past_of_row(reading, submit, eligible);
    trace_builder_terms(&reading->builder, terms);
    return true;
}

bool terms_map_extra_columns(struct reading *reading, const struct header *header, column_list *out)
{
    struct names *kept = &reading->builder.trace->extra_columns;
    const char *wanted = reading->options->extra_columns;
    for (struct slice list = slice_of(wanted ? wanted : ""), name; slice_next(&list, ',', &name);) {
        size_t column = 0;
        while (column < header->names.count && !slice_is_word(name, header->names.items[column].text))
            column++;
        if (!name.length || column == header->names.count || names_find(kept, name.text, name.length) != NO_NAME)
            continue;
        if (names_intern(kept, name.text, name.length) == NO_NAME || !VECTOR_PUSH(*out, column))
            return error_no_memory(reading->error);
    }
    return true;
}

void terms_fill_extra_cells(struct reading *reading, const column_list *columns, const struct slice *row)
{
    text_clear(&reading->extra_cells);
    for (size_t i = 0; i < columns->count; i++) {
        const struct slice cell = row[columns->items[i]];
        if (cell.length)
            text_append(&reading->extra_cells, cell.text, strnlen(cell.text, cell.length));
        text_append(&reading->extra_cells, "", 1);
    }
}
