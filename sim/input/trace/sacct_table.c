/* What `sacct` and `squeue` print as a table: parsable, with any delimiter, or in columns of fixed width. */
#include "input/trace/formats.h"
#include "input/trace/sacct_record.h"
#include "input/trace/sacct_repair.h"

#include <string.h>

#define RIGHT_COMMAND                                                                                                  \
    "sacct -a -X -D -P -S START -E now -o "                                                                            \
    "JobID,User,Account,Partition,QOS,Submit,Eligible,Start,End,Elapsed,Timelimit,State,NNodes,NCPUS,ReqTRES,"         \
    "AllocTRES"

struct column_span {
    size_t start, width;
};

struct sacct_table {
    struct sacct *sacct;
    struct reading *reading;
    const struct format_column *columns;
    const char *const *detail_names;
    struct sheet sheet;
    struct header header;
    struct column_map map;
    size_t detail_columns[SACCT_DETAILS];
    struct sacct_layout layout;
    size_t padding; /* empty cells that end the header, from sacct -p or a spreadsheet */
    bool fixed_width;
    struct column_span spans[MOST_SACCT_COLUMNS];
    bool warned_of_cut[MOST_SACCT_COLUMNS];
    struct text joined; /* a record that a line break in a cell spread over several lines */
};

/* ---- The header ---- */

static bool check_columns(const struct sacct_table *table)
{
    const struct reading *reading = table->reading;
    const bool *has = reading->has_column;
    if (reading->is_queue)
        return (has[FIELD_SUBMIT] && has[FIELD_TIME_LIMIT] && table->detail_columns[SACCT_STATE] != NO_COLUMN &&
                (has[FIELD_RUNTIME] || has[FIELD_RECORDED_START]) &&
                (has[FIELD_NODES] || has[FIELD_TOTAL_CPUS] || table->detail_columns[SACCT_ALLOCATED] != NO_COLUMN ||
                 table->detail_columns[SACCT_REQUESTED] != NO_COLUMN)) ||
               error_at(reading->error, table->header.where,
                        "a queue needs each job's state, submit time, limit, running time and size; list it with "
                        "`scontrol -o show job` or `squeue -a -o %%all`");
    const bool has_runtime = has[FIELD_RUNTIME] || (has[FIELD_RECORDED_START] && has[FIELD_RECORDED_END]);
    if (!has[FIELD_SUBMIT] || !has_runtime)
        return error_at(reading->error, table->header.where,
                        "this sacct export lacks the times of its jobs (%s); export them with: " RIGHT_COMMAND,
                        has_runtime         ? "Submit"
                        : has[FIELD_SUBMIT] ? "Elapsed, or Start and End"
                                            : "Submit, and Elapsed");
    if (!has[FIELD_NODES] && !has[FIELD_TOTAL_CPUS] && table->detail_columns[SACCT_ALLOCATED] == NO_COLUMN &&
        table->detail_columns[SACCT_REQUESTED] == NO_COLUMN && !reading->options->changes_fields)
        return error_at(reading->error, table->header.where,
                        "this sacct export lacks the sizes of its jobs (NCPUS or AllocTRES); export them with: %s",
                        RIGHT_COMMAND);
    return true;
}

/* `squeue -o %all` has JOBID, GROUP and PRIORITY twice. */
static void blank_repeated_names(struct header *header)
{
    for (size_t later = 1; later < header->names.count; later++)
        for (size_t earlier = 0; earlier < later; earlier++)
            if (slice_equals(header->names.items[later], header->names.items[earlier].text))
                header->names.items[later] = slice_of("");
}

static bool map_columns(struct sacct_table *table)
{
    struct reading *reading = table->reading;
    struct header *header = &table->header;
    for (; header->names.count && !header->names.items[header->names.count - 1].length; header->names.count--)
        table->padding++;
    if (header->names.count > MOST_SACCT_COLUMNS)
        return error_at(reading->error, header->where, "there are more than %d columns, which sacct does not print",
                        MOST_SACCT_COLUMNS);
    if (reading->is_queue)
        blank_repeated_names(header);
    if (!columns_map(reading, header, table->columns, &table->map))
        return false;
    sacct_layout_from(header, &table->layout);
    for (size_t i = 0; i < table->map.count; i++) {
        const enum field field = table->map.used[i].field;
        table->layout.used[table->map.used[i].column] = true;
        if (slice_is_word(header->names.items[table->map.used[i].column], "timelimitraw") &&
            reading->options->fields[field].unit == 0)
            reading->units[field] = 60 * SIM_SECOND;
    }
    for (enum sacct_detail detail = 0; detail < SACCT_DETAILS; detail++) {
        const bool is_read = (detail < SACCT_RUN_DETAILS || table->sacct->is_whole) && table->detail_names[detail];
        table->detail_columns[detail] = is_read ? header_column(header, table->detail_names[detail]) : NO_COLUMN;
        /* A command that is put together wrongly only loses its options, which is better than losing the file. */
        if (table->detail_columns[detail] != NO_COLUMN && detail != SACCT_SUBMIT_LINE)
            table->layout.used[table->detail_columns[detail]] = true;
    }
    table->sacct->gres_is_total = header_column(header, "reqgres tres_per_node gres") == NO_COLUMN;
    return check_columns(table);
}

/* ---- Fixed width ---- */

static bool is_ruler(struct slice line)
{
    return line.length && line.text[0] == '-' && strspn(line.text, "- ") == line.length;
}

static bool read_ruler(struct sacct_table *table)
{
    struct reading *reading = table->reading;
    struct slice line = {0};
    while (!slice_trim(line).length && stream_next_line(reading->stream, &line, reading->error))
        continue;
    if (!slice_trim(line).length && reading->error->kind != ERROR_NONE)
        return false;
    size_t count = 0;
    for (size_t at = 0, end = is_ruler(line) ? line.length : 0; at < end && count < MOST_SACCT_COLUMNS;
         at += strspn(line.text + at, " ")) {
        table->spans[count] = (struct column_span){at, strspn(line.text + at, "-")};
        at += table->spans[count++].width;
    }
    table->fixed_width = true;
    return count == table->header.names.count ||
           error_at(reading->error, table->header.where,
                    "fixed-width columns need sacct's line of dashes under their names; or export with sacct -P");
}

/* Steps have neither user, partition nor limit. */
static bool tell_step_with_cut_id(struct sacct_table *table, struct slice *id)
{
    const size_t column = header_column(&table->header, "user partition timelimit");
    if (column == NO_COLUMN)
        return error_at(table->reading->error, table->sheet.where,
                        "sacct cut the id \"%.*s\" short, so it may be a job or a step; export with sacct -X -P",
                        SLICE_ARGUMENTS(*id));
    if (!table->sheet.cells.items[column].length)
        *id = slice_of("+.step");
    return true;
}

static bool handle_cut_cell(struct sacct_table *table, size_t column)
{
    struct slice *cell = &table->sheet.cells.items[column];
    const struct slice name = table->header.names.items[column];
    if (slice_is_word(name, "state"))
        return true;
    if (rank_among("nodelist reason dependency", name) != NO_MATCH) {
        *cell = (struct slice){cell->text, cell->length > 4 && memcmp(cell->text, "None ", 5) == 0 ? cell->length : 0};
        return true;
    }
    if (rank_among("jobid jobidraw", name) != NO_MATCH)
        return memchr(cell->text, '.', cell->length) || tell_step_with_cut_id(table, cell);
    if (slice_is_word(name, "timelimit") && !is_digit(cell->text[0])) {
        cell->length = 0;
        return true;
    }
    const bool is_list = rank_among("alloctres reqtres reqgres allocgres", name) != NO_MATCH;
    if (!is_list && rank_among("user account partition qos constraints reservation", name) == NO_MATCH)
        return error_at(table->reading->error, table->sheet.where,
                        "sacct cut %s short, to \"%.*s\"; export with sacct -P", name.text, SLICE_ARGUMENTS(*cell));
    if (!table->warned_of_cut[column])
        warn_at(table->reading->warnings, table->sheet.where, "sacct cut %s short, so %s; export with sacct -P",
                name.text, is_list ? "the GPUs of jobs may be missing" : "names that begin alike are taken for one");
    table->warned_of_cut[column] = true;
    if (is_list)
        cell->length = 0;
    return true;
}

static bool split_fixed(struct sacct_table *table, struct slice line)
{
    const size_t columns = table->layout.columns;
    if (!VECTOR_RESERVE(table->sheet.cells, columns))
        return error_no_memory(table->reading->error);
    struct slice *cells = table->sheet.cells.items;
    table->sheet.cells.count = columns;
    for (size_t i = 0; i < columns; i++) {
        const struct column_span span = table->spans[i];
        const size_t end = span.start + span.width < line.length ? span.start + span.width : line.length;
        const size_t start = span.start < end ? span.start : end;
        if (end < line.length && line.text[end] != ' ')
            return error_at(table->reading->error, table->sheet.where,
                            "the row does not line up with the dashes at %s; export with sacct -P",
                            table->header.names.items[i].text);
        cells[i] = slice_trim((struct slice){line.text + start, end - start});
    }
    for (size_t i = 0; i < columns; i++)
        if (table->layout.used[i] && cells[i].length == table->spans[i].width &&
            cells[i].text[cells[i].length - 1] == '+' && !handle_cut_cell(table, i))
            return false;
    return true;
}

static bool next_fixed_row(struct sacct_table *table)
{
    struct reading *reading = table->reading;
    for (struct slice line; stream_next_line(reading->stream, &line, reading->error);) {
        table->sheet.where = stream_where(reading->stream);
        if (slice_trim(line).length && !is_ruler(line))
            return split_fixed(table, line);
    }
    return false;
}

/* ---- Parsable ---- */

static bool has_passed_free_text(const struct sacct_table *table)
{
    for (size_t column = 0; column < table->sheet.cells.count; column++)
        if (table->layout.shapes[column] == SHAPE_FREE)
            return true;
    return false;
}

static bool join_broken_lines(struct sacct_table *table)
{
    struct sheet *sheet = &table->sheet;
    struct error *error = table->reading->error;
    text_clear(&table->joined);
    for (size_t i = 0; i < sheet->cells.count; i++) {
        text_append(&table->joined, &sheet->separator, i != 0);
        text_append(&table->joined, sheet->cells.items[i].text, sheet->cells.items[i].length);
    }
    size_t cells = sheet->cells.count;
    for (struct slice line; cells < table->layout.columns && table->joined.bytes.count < MOST_LINE_BYTES;) {
        if (!stream_next_line(sheet->stream, &line, error)) {
            if (error->kind != ERROR_NONE)
                return false;
            break;
        }
        text_printf(&table->joined, " %.*s", SLICE_ARGUMENTS(line));
        for (size_t at = 0; at < line.length; at++)
            cells += line.text[at] == sheet->separator;
    }
    return (!table->joined.failed &&
            VECTOR_RESERVE(table->joined.bytes, table->joined.bytes.count + LINE_PADDING_BYTES) &&
            sheet_split(sheet, slice_of(text_string(&table->joined)))) ||
           error_no_memory(error);
}

static void drop_padding(struct sacct_table *table)
{
    struct sheet *sheet = &table->sheet;
    for (size_t left = table->padding;
         left && sheet->cells.count > table->layout.columns && !sheet->cells.items[sheet->cells.count - 1].length;
         left--)
        sheet->cells.count--;
}

static bool next_parsable_row(struct sacct_table *table)
{
    struct sheet *sheet = &table->sheet;
    struct error *error = table->reading->error;
    do
        if (!sheet_next_row(sheet, error))
            return false;
    while (sheet_row_is_comment(sheet) && sheet->cells.count < table->layout.columns);
    drop_padding(table);
    const size_t columns = table->layout.columns, found = sheet->cells.count;
    if (found == columns)
        return true;
    if (found < columns && has_passed_free_text(table) && !join_broken_lines(table))
        return false;
    if (found < columns)
        drop_padding(table);
    if (sheet->cells.count >= columns && sacct_repair(&table->layout, sheet))
        return true;
    /* Names from the `header` key do not show whether rows end in a separator. */
    if (table->reading->options->header && found == columns + 1 && !sheet->cells.items[columns].length)
        return true;
    return error_at(
        error, sheet->where, "the row has %zu cells and the header has %zu; %s: " RIGHT_COMMAND, found, columns,
        found < columns ? "the file is cut short or damaged; export it again"
                        : "sacct does not escape its separator, and which cell holds one is unclear; export "
                          "without free text");
}

/* ---- Rows ---- */

static bool add_row(struct sacct_table *table)
{
    struct reading *reading = table->reading;
    const struct slice *cells = table->sheet.cells.items;
    reading->where = table->sheet.where;
    if (header_repeats(&table->header, &table->sheet)) {
        reading->read_again = !reading->late_facts.is_joined;
        reading->late_facts.is_joined = true;
        return !reading->read_again || error_at(reading->error, reading->where,
                                                "exports joined end to end must be read from a file, not a pipe");
    }
    columns_fill(reading, &table->map, cells);
    for (enum sacct_detail detail = 0; detail < SACCT_DETAILS; detail++)
        if (table->detail_columns[detail] != NO_COLUMN)
            table->sacct->details[detail] = cells[table->detail_columns[detail]];
    return sacct_add_record(table->sacct);
}

static bool read_rows(struct sacct_table *table)
{
    struct sheet *sheet = &table->sheet;
    if (!header_read(table->reading, sheet, &table->header) || !map_columns(table) ||
        (sheet->separator == ' ' && !read_ruler(table)))
        return false;
    /* Another separator, or a quoted header, means that a spreadsheet or a script may have saved it. */
    sheet->unquoted = sheet->separator == '|' && !sheet->parser_started;
    while (table->fixed_width ? next_fixed_row(table) : next_parsable_row(table))
        if (!add_row(table))
            return false;
    return table->reading->error->kind == ERROR_NONE;
}

bool sacct_read_table(struct sacct *sacct, const struct format_column *columns, const char *const *detail_names)
{
    struct sacct_table table = {.sacct = sacct,
                                .reading = sacct->reading,
                                .columns = columns,
                                .detail_names = detail_names,
                                .sheet.stream = sacct->reading->stream};
    const bool done = read_rows(&table);
    sheet_free(&table.sheet);
    header_free(&table.header);
    text_free(&table.joined);
    return done;
}
