/* What `sacct` prints as a table: parsable, with any delimiter, or in columns of fixed width. */
#include "input/trace/formats.h"
#include "input/trace/sacct_record.h"
#include "input/trace/sacct_repair.h"

#include <string.h>

#define RIGHT_COMMAND                                                                                                  \
    "sacct -a -X -D -P -S START -E now -o "                                                                            \
    "JobID,User,Account,Partition,QOS,Submit,Eligible,Start,End,Elapsed,Timelimit,State,NNodes,NCPUS,ReqTRES,"         \
    "AllocTRES"

static const struct format_column own_columns[] = {
    {FIELD_ID, "jobid jobidraw", 0},
    {FIELD_USER, "user uid", 0},
    {FIELD_TEAM, "account", 0},
    {FIELD_PARTITION, "partition", 0},
    {FIELD_QOS, "qos", 0},
    {FIELD_SUBMIT, "submit eligible", 0},
    {FIELD_RECORDED_START, "start", 0},
    {FIELD_RECORDED_END, "end", 0},
    {FIELD_RUNTIME, "elapsedraw elapsed", 0},
    {FIELD_TIME_LIMIT, "timelimit timelimitraw", 0},
    {FIELD_NODES, "allocnodes nnodes reqnodes", 0},
    {FIELD_TOTAL_CPUS, "alloccpus ncpus reqcpus", 0},
    {0},
};

static const char *const detail_names[SACCT_DETAILS] = {
    [SACCT_STATE] = "state",       [SACCT_NODE_LIST] = "nodelist", [SACCT_ALLOCATED] = "alloctres",
    [SACCT_REQUESTED] = "reqtres", [SACCT_MEMORY] = "reqmem",      [SACCT_GRES] = "reqgres allocgres",
};

struct span {
    size_t start, width;
};

struct listing {
    struct sacct *sacct;
    struct reading *reading;
    struct sheet sheet;
    struct header header;
    struct column_map map;
    size_t detail_columns[SACCT_DETAILS];
    struct sacct_layout layout;
    size_t padding; /* empty cells that end the header, from sacct -p or a spreadsheet */
    bool fixed_width;
    struct span spans[MOST_SACCT_COLUMNS];
    bool warned_of_cut[MOST_SACCT_COLUMNS];
    struct text joined; /* a record that a line break in a cell spread over several lines */
};

/* ---- The header ---- */

static bool check_columns(const struct listing *listing)
{
    const struct reading *reading = listing->reading;
    const bool *has = reading->has_column;
    const bool has_runtime = has[FIELD_RUNTIME] || (has[FIELD_RECORDED_START] && has[FIELD_RECORDED_END]);
    if (!has[FIELD_SUBMIT] || !has_runtime)
        return error_at(reading->error, listing->header.where,
                        "this sacct export lacks the times of its jobs (%s); export them with: " RIGHT_COMMAND,
                        has_runtime         ? "Submit"
                        : has[FIELD_SUBMIT] ? "Elapsed, or Start and End"
                                            : "Submit, and Elapsed");
    if (!has[FIELD_NODES] && !has[FIELD_TOTAL_CPUS] && listing->detail_columns[SACCT_ALLOCATED] == NO_COLUMN &&
        listing->detail_columns[SACCT_REQUESTED] == NO_COLUMN && !reading->options->changes_fields)
        return error_at(reading->error, listing->header.where,
                        "this sacct export lacks the sizes of its jobs (NCPUS or AllocTRES); export them with: %s",
                        RIGHT_COMMAND);
    return true;
}

static bool map_columns(struct listing *listing)
{
    struct reading *reading = listing->reading;
    struct header *header = &listing->header;
    for (; header->names.count && !header->names.items[header->names.count - 1].length; header->names.count--)
        listing->padding++;
    if (header->names.count > MOST_SACCT_COLUMNS)
        return error_at(reading->error, header->where, "there are more than %d columns, which sacct does not print",
                        MOST_SACCT_COLUMNS);
    if (!columns_map(reading, header, own_columns, &listing->map))
        return false;
    sacct_layout_from(header, &listing->layout);
    for (size_t i = 0; i < listing->map.count; i++) {
        const enum field field = listing->map.used[i].field;
        listing->layout.used[listing->map.used[i].column] = true;
        if (slice_is_word(header->names.items[listing->map.used[i].column], "timelimitraw") &&
            reading->options->fields[field].unit == 0)
            reading->units[field] = 60 * SIM_SECOND;
    }
    for (enum sacct_detail detail = 0; detail < SACCT_DETAILS; detail++) {
        listing->detail_columns[detail] = header_column(header, detail_names[detail]);
        if (listing->detail_columns[detail] != NO_COLUMN)
            listing->layout.used[listing->detail_columns[detail]] = true;
    }
    listing->sacct->gres_is_total = header_column(header, "reqgres") == NO_COLUMN;
    return check_columns(listing);
}

/* ---- Fixed width ---- */

static bool is_ruler(struct slice line)
{
    return line.length && line.text[0] == '-' && strspn(line.text, "- ") == line.length;
}

static bool read_ruler(struct listing *listing)
{
    struct reading *reading = listing->reading;
    struct slice line = {0};
    while (!slice_trim(line).length && stream_next_line(reading->stream, &line, reading->error))
        continue;
    if (!slice_trim(line).length && reading->error->kind != ERROR_NONE)
        return false;
    size_t count = 0;
    for (size_t at = 0, end = is_ruler(line) ? line.length : 0; at < end && count < MOST_SACCT_COLUMNS;
         at += strspn(line.text + at, " ")) {
        listing->spans[count] = (struct span){at, strspn(line.text + at, "-")};
        at += listing->spans[count++].width;
    }
    listing->fixed_width = true;
    return count == listing->header.names.count ||
           error_at(reading->error, listing->header.where,
                    "fixed-width columns need sacct's line of dashes under their names; or export with sacct -P");
}

/* Steps have neither user, partition nor limit. */
static bool tell_step_with_cut_id(struct listing *listing, struct slice *id)
{
    const size_t column = header_column(&listing->header, "user partition timelimit");
    if (column == NO_COLUMN)
        return error_at(listing->reading->error, listing->sheet.where,
                        "sacct cut the id \"%.*s\" short, so it may be a job or a step; export with sacct -X -P",
                        SLICE_ARGUMENTS(*id));
    if (!listing->sheet.cells.items[column].length)
        *id = slice_of("+.step");
    return true;
}

static bool handle_cut_cell(struct listing *listing, size_t column)
{
    struct slice *cell = &listing->sheet.cells.items[column];
    const struct slice name = listing->header.names.items[column];
    if (rank_among("state nodelist", name) != NO_MATCH)
        return true;
    if (rank_among("jobid jobidraw", name) != NO_MATCH)
        return memchr(cell->text, '.', cell->length) || tell_step_with_cut_id(listing, cell);
    if (slice_is_word(name, "timelimit") && !is_digit(cell->text[0])) {
        cell->length = 0;
        return true;
    }
    const bool is_list = rank_among("alloctres reqtres reqgres allocgres", name) != NO_MATCH;
    if (!is_list && rank_among("user account partition qos", name) == NO_MATCH)
        return error_at(listing->reading->error, listing->sheet.where,
                        "sacct cut %s short, to \"%.*s\"; export with sacct -P", name.text, SLICE_ARGUMENTS(*cell));
    if (!listing->warned_of_cut[column])
        warn_at(listing->reading->warnings, listing->sheet.where, "sacct cut %s short, so %s; export with sacct -P",
                name.text, is_list ? "the GPUs of jobs may be missing" : "names that begin alike are taken for one");
    listing->warned_of_cut[column] = true;
    if (is_list)
        cell->length = 0;
    return true;
}

static bool split_fixed(struct listing *listing, struct slice line)
{
    const size_t columns = listing->layout.columns;
    if (!VECTOR_RESERVE(listing->sheet.cells, columns))
        return error_no_memory(listing->reading->error);
    struct slice *cells = listing->sheet.cells.items;
    listing->sheet.cells.count = columns;
    for (size_t i = 0; i < columns; i++) {
        const struct span span = listing->spans[i];
        const size_t end = span.start + span.width < line.length ? span.start + span.width : line.length;
        const size_t start = span.start < end ? span.start : end;
        if (end < line.length && line.text[end] != ' ')
            return error_at(listing->reading->error, listing->sheet.where,
                            "the row does not line up with the dashes at %s; export with sacct -P",
                            listing->header.names.items[i].text);
        cells[i] = slice_trim((struct slice){line.text + start, end - start});
    }
    for (size_t i = 0; i < columns; i++)
        if (listing->layout.used[i] && cells[i].length == listing->spans[i].width &&
            cells[i].text[cells[i].length - 1] == '+' && !handle_cut_cell(listing, i))
            return false;
    return true;
}

static bool next_fixed_row(struct listing *listing)
{
    struct reading *reading = listing->reading;
    for (struct slice line; stream_next_line(reading->stream, &line, reading->error);) {
        listing->sheet.where = stream_where(reading->stream);
        if (slice_trim(line).length && !is_ruler(line))
            return split_fixed(listing, line);
    }
    return false;
}

/* ---- Parsable ---- */

static bool has_passed_free_text(const struct listing *listing)
{
    for (size_t column = 0; column < listing->sheet.cells.count; column++)
        if (listing->layout.shapes[column] == SHAPE_FREE)
            return true;
    return false;
}

static bool join_broken_lines(struct listing *listing)
{
    struct sheet *sheet = &listing->sheet;
    struct error *error = listing->reading->error;
    text_clear(&listing->joined);
    for (size_t i = 0; i < sheet->cells.count; i++) {
        text_append(&listing->joined, &sheet->separator, i != 0);
        text_append(&listing->joined, sheet->cells.items[i].text, sheet->cells.items[i].length);
    }
    size_t cells = sheet->cells.count;
    for (struct slice line; cells < listing->layout.columns && listing->joined.bytes.count < MOST_LINE_BYTES;) {
        if (!stream_next_line(sheet->stream, &line, error)) {
            if (error->kind != ERROR_NONE)
                return false;
            break;
        }
        text_printf(&listing->joined, " %.*s", SLICE_ARGUMENTS(line));
        for (size_t at = 0; at < line.length; at++)
            cells += line.text[at] == sheet->separator;
    }
    return (!listing->joined.failed &&
            VECTOR_RESERVE(listing->joined.bytes, listing->joined.bytes.count + LINE_PADDING_BYTES) &&
            sheet_split(sheet, slice_of(text_string(&listing->joined)))) ||
           error_no_memory(error);
}

static void drop_padding(struct listing *listing)
{
    struct sheet *sheet = &listing->sheet;
    for (size_t left = listing->padding;
         left && sheet->cells.count > listing->layout.columns && !sheet->cells.items[sheet->cells.count - 1].length;
         left--)
        sheet->cells.count--;
}

static bool next_parsable_row(struct listing *listing)
{
    struct sheet *sheet = &listing->sheet;
    struct error *error = listing->reading->error;
    do
        if (!sheet_next_row(sheet, error))
            return false;
    while (sheet_row_is_comment(sheet) && sheet->cells.count < listing->layout.columns);
    drop_padding(listing);
    const size_t columns = listing->layout.columns, found = sheet->cells.count;
    if (found == columns)
        return true;
    if (found < columns && has_passed_free_text(listing) && !join_broken_lines(listing))
        return false;
    if (found < columns)
        drop_padding(listing);
    if (sheet->cells.count >= columns && sacct_repair(&listing->layout, sheet))
        return true;
    /* Names from the `header` key do not show whether rows end in a separator. */
    if (listing->reading->options->header && found == columns + 1 && !sheet->cells.items[columns].length)
        return true;
    return error_at(
        error, sheet->where, "the row has %zu cells and the header has %zu; %s: " RIGHT_COMMAND, found, columns,
        found < columns ? "the file is cut short or damaged; export it again"
                        : "sacct does not escape its separator, and which cell holds one is unclear; export "
                          "without free text");
}

/* ---- Rows ---- */

static bool add_row(struct listing *listing)
{
    struct reading *reading = listing->reading;
    const struct slice *cells = listing->sheet.cells.items;
    reading->where = listing->sheet.where;
    if (header_repeats(&listing->header, &listing->sheet)) {
        reading->read_again = !reading->findings.is_joined;
        reading->findings.is_joined = true;
        return !reading->read_again || error_at(reading->error, reading->where,
                                                "exports joined end to end must be read from a file, not a pipe");
    }
    columns_fill(reading, &listing->map, cells);
    for (enum sacct_detail detail = 0; detail < SACCT_DETAILS; detail++)
        if (listing->detail_columns[detail] != NO_COLUMN)
            listing->sacct->details[detail] = cells[listing->detail_columns[detail]];
    return sacct_add_record(listing->sacct);
}

static bool read_listing(struct listing *listing)
{
    struct sheet *sheet = &listing->sheet;
    if (!header_read(listing->reading, sheet, &listing->header) || !map_columns(listing) ||
        (sheet->separator == ' ' && !read_ruler(listing)))
        return false;
    /* Another separator, or a quoted header, means that a spreadsheet or a script may have saved it. */
    sheet->unquoted = sheet->separator == '|' && !sheet->parser_started;
    while (listing->fixed_width ? next_fixed_row(listing) : next_parsable_row(listing))
        if (!add_row(listing))
            return false;
    return listing->reading->error->kind == ERROR_NONE;
}

static bool read_table(struct sacct *sacct)
{
    struct listing listing = {.sacct = sacct, .reading = sacct->reading, .sheet.stream = sacct->reading->stream};
    const bool done = read_listing(&listing);
    sheet_free(&listing.sheet);
    header_free(&listing.header);
    text_free(&listing.joined);
    return done;
}

bool read_sacct(struct reading *reading)
{
    struct sacct sacct = {.reading = reading};
    struct slice beginning;
    reading->builder.options.ids_may_repeat = reading->needs_starts = reading->clocks_are_slurms = true;
    if (reading->options->fields[FIELD_TOTAL_MEMORY].unit == 0)
        reading->units[FIELD_TOTAL_MEMORY] = 1;
    if (!stream_peek(reading->stream, RECOGNITION_BYTES, &beginning, reading->error))
        return false;
    beginning = slice_trim(beginning);
    const bool is_json = beginning.length && beginning.text[0] == '{';
    const bool done = (is_json ? sacct_read_json(&sacct) : read_table(&sacct)) && sacct_finish(&sacct);
    sacct_free(&sacct);
    return done;
}
