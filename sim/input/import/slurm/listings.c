/* The tables that sacctmgr, sshare, sinfo and sprio print: with bars, over a ruler of dashes, or parted by blanks. */
#include "input/import/slurm/site.h"

#include <string.h>

enum { MOST_COLUMNS = 128 };

struct listing_row {
    struct slice cells[MOST_COLUMNS]; /* with their blanks, since indentation shows the tree of accounts */
    size_t count;
};

struct listing_table {
    struct slice rest, ruler;
    struct listing_row header;
    bool has_bars;
    uint32_t line;
};

static bool next_line(struct listing_table *table, struct slice *line)
{
    do {
        if (!table->rest.length)
            return false;
        const char *end = memchr(table->rest.text, '\n', table->rest.length);
        *line = (struct slice){table->rest.text, end ? (size_t)(end - table->rest.text) : table->rest.length};
        const size_t taken = line->length + (end != NULL);
        table->rest = (struct slice){table->rest.text + taken, table->rest.length - taken};
        table->line++;
    } while (!slice_trim(*line).length);
    return true;
}

static void split(const struct listing_table *table, struct slice line, struct listing_row *row)
{
    const struct slice guide = table->ruler.length ? table->ruler : line;
    const char separator = table->has_bars ? '|' : ' ';
    row->count = 0;
    for (size_t start = 0, end = 0; start <= guide.length && row->count < MOST_COLUMNS; start = ++end) {
        while (end < guide.length && guide.text[end] != separator)
            end++;
        const size_t from = start < line.length ? start : line.length, to = end < line.length ? end : line.length;
        if (end > start || table->has_bars)
            row->cells[row->count++] = (struct slice){line.text + from, to - from};
    }
}

static size_t column_of(const struct listing_table *table, const char *names)
{
    for (size_t i = 0; i < table->header.count; i++)
        for (struct slice rest = slice_of(names), name; slice_next(&rest, ',', &name);) {
            const struct slice cell = slice_trim(table->header.cells[i]);
            if (cell.length == name.length && memcmp(cell.text, name.text, name.length) == 0)
                return i;
        }
    return MOST_COLUMNS;
}

static bool has(const struct listing_table *table, const char *names)
{
    return column_of(table, names) < MOST_COLUMNS;
}

static enum listing read_header(struct listing_table *table)
{
    struct slice line, below;
    if (!next_line(table, &line))
        return NO_LISTING;
    struct listing_table ahead = *table;
    table->has_bars = memchr(line.text, '|', line.length);
    if (!table->has_bars && next_line(&ahead, &below) && below.length > 2 && memcmp(below.text, "---", 3) == 0) {
        *table = ahead;
        table->ruler = below;
    }
    split(table, line, &table->header);
    if (has(table, "REASON") && has(table, "TIMESTAMP") && has(table, "NODELIST"))
        return LISTING_REASONS;
    if (has(table, "TimeStart, Time Start") && (table->has_bars || table->ruler.length))
        return has(table, "Name")                  ? LISTING_RESERVATIONS
               : has(table, "NodeName, Node Name") ? LISTING_EVENTS
                                                   : NO_LISTING;
    if (has(table, "JobID, JobIDRaw, Submit, Start, Elapsed") ||
        (has(table, "JOBID") && !has(table, "PARTITION, PRIORITY")))
        return NO_LISTING;
    if (has(table, "JOBID"))
        return memmem(table->rest.text, table->rest.length, " Weights ", strlen(" Weights ")) ? LISTING_WEIGHTS
               : has(table, "ST, STATE, PRIORITY") && !table->has_bars                        ? LISTING_JOBS
                                                                                              : NO_LISTING;
    if (has(table, "PARTITION") && has(table, "NODELIST"))
        return LISTING_SINFO;
    if (!table->has_bars && !table->ruler.length)
        return NO_LISTING;
    if (has(table, "Account") && has(table, "RawShares"))
        return LISTING_SHARES;
    const bool of_qoses =
        has(table, "Name") && has(table, "Priority, GraceTime, Preempt, UsageFactor, MaxWall, GrpTRES, MaxTRESPU");
    const bool of_accounts = has(table, "Account") && has(table, "Share, Par Name, ParentName, GrpTRES, MaxJobs");
    return !of_qoses && !of_accounts ? NO_LISTING : table->has_bars ? LISTING_PARSABLE : LISTING_FIXED;
}

/* With -l, sinfo and squeue print the date first: Fri Dec 25 17:50:59 2026. */
static enum listing open_table(struct listing_table *table, struct slice text)
{
    enum { WORDS_OF_DATE = 5 };
    *table = (struct listing_table){.rest = text};
    const enum listing listing = read_header(table);
    return listing == NO_LISTING && table->header.count == WORDS_OF_DATE && !table->has_bars ? read_header(table)
                                                                                             : listing;
}

enum listing listing_of(struct slice text)
{
    struct listing_table table;
    return open_table(&table, text);
}

static size_t indentation(struct slice cell)
{
    return (size_t)(slice_trim(cell).text - cell.text);
}

/* In a tree, which begins with root at the margin, each account is one blank further in than its parent. */
struct lineage {
    VECTOR(struct slice) accounts; /* by depth */
    bool has_begun;
};

static void add_parent(struct slurm_site *site, struct lineage *lineage, struct slice account, bool is_user,
                       struct where where)
{
    const size_t depth = indentation(account);
    const bool is_tree = lineage->accounts.count || (!lineage->has_begun && slice_equals(slice_trim(account), "root"));
    lineage->has_begun = true;
    if (is_user || !is_tree || depth > lineage->accounts.count)
        return;
    if (depth)
        site_field(site, slice_of("Parent"), lineage->accounts.items[depth - 1], where);
    lineage->accounts.count = depth;
    import_allocated(site->importer, VECTOR_PUSH(lineage->accounts, slice_trim(account)));
}

/* A row of sinfo tells of a partition, and perhaps of its nodes' size. */
static void add_sinfo_row(struct slurm_site *site, struct where where)
{
    const struct value *row = site_end_record(site, where);
    struct slice name = slice_of(record_text(row, "PARTITION"));
    const struct slice nodes = slice_of(record_text(row, "NODELIST"));
    if (name.length && name.text[name.length - 1] == '*') {
        name.length--;
        site_field(site, slice_of("Default"), slice_of("YES"), where);
    }
    site_field(site, slice_of("PartitionName"), name, where);
    site_field(site, slice_of("Nodes"), nodes, where);
    site_field(site, slice_of("MaxTime"), slice_of(record_text(row, "TIMELIMIT")), where);
    site_field(site, slice_of("IsListing"), slice_of("yes"), where);
    site_add_record(site, RECORD_PARTITION, where);
    site_field(site, slice_of("NodeName"), nodes, where);
    FOR_EACH_VALUE (field, row)
        if (option_listed("CPUS, MEMORY, GRES, WEIGHT, STATE", field->key))
            site_field(site, slice_of(field->key), slice_of(field->text), where);
    site_field(site, slice_of("IsListing"), slice_of("yes"), where);
    site_add_record(site, RECORD_NODES, where);
}

/* A reason may hold blanks, so the time is found by its form. The nodes follow it, after the state if that is there. */
static void add_reason_row(struct slurm_site *site, const struct listing_row *row, struct where where)
{
    for (size_t back = 2; back <= row->count; back++) {
        const struct slice time = slice_trim(row->cells[row->count - back]);
        if (time.length != strlen("2025-03-04T10:00:00") || time.text[strlen("2025-03-04")] != 'T')
            continue;
        site_field(site, slice_of("ReasonTime"), time, where);
        break;
    }
    site_field(site, slice_of("NodeName"), slice_trim(row->cells[row->count - 1]), where);
    site_field(site, slice_of("State"), slice_of("DRAIN"), where);
    site_add_record(site, RECORD_NODE_STATE, where);
}

/* sacctmgr does not escape a bar in an event's reason. */
static void join_reason(const struct listing_table *table, struct listing_row *row)
{
    const size_t reason = column_of(table, "Reason");
    if (reason >= table->header.count || row->count <= table->header.count)
        return;
    const size_t surplus = row->count - table->header.count;
    memmove(&row->cells[reason + 1], &row->cells[reason + 1 + surplus],
            (table->header.count - reason - 1) * sizeof *row->cells);
    row->count = table->header.count;
}

/* The numbers stand under the last headers. */
static void add_weights(struct slurm_site *site, const struct listing_table *table, const struct listing_row *row,
                        struct where where)
{
    for (size_t back = 1; back < row->count && back <= table->header.count; back++) {
        const char *key = import_printf(site->importer, "PriorityWeight%.*s",
                                        SLICE_ARGUMENTS(table->header.cells[table->header.count - back]));
        site_field(site, slice_of(key), row->cells[row->count - back], where);
    }
    site_field(site, slice_of("PriorityType"), slice_of("priority/multifactor"), where);
    site_add_record(site, RECORD_SETTINGS, where);
}

static void add_row(struct slurm_site *site, const struct listing_table *table, enum listing listing,
                    const struct listing_row *row, struct lineage *lineage, struct where where)
{
    const size_t account = column_of(table, "Account"), user = column_of(table, "User");
    if (table->has_bars && row->count != table->header.count)
        fail_at(site->importer->error, where, "this row has %zu cells, and the header %zu", row->count,
                table->header.count);
    for (size_t i = 0; i < row->count && i < table->header.count; i++) {
        const bool is_usage = listing == LISTING_SHARES && i != account && i != user &&
                              i != column_of(table, "RawShares") &&
                              !(site->importer->starts_from_queue && i == column_of(table, "RawUsage"));
        if (!is_usage && slice_trim(row->cells[i]).length)
            site_field(site, slice_trim(table->header.cells[i]), slice_trim(row->cells[i]), where);
    }
    if (account < row->count && slice_trim(row->cells[account]).length)
        add_parent(site, lineage, row->cells[account], user < row->count && slice_trim(row->cells[user]).length, where);
    if (listing == LISTING_SINFO)
        add_sinfo_row(site, where);
    else if (listing == LISTING_RESERVATIONS || listing == LISTING_EVENTS)
        site_add_record(site, listing == LISTING_EVENTS ? RECORD_NODE_EVENT : RECORD_PAST_RESERVATION, where);
    else
        site_add_record(site, has(table, "Account") ? RECORD_ASSOCIATION : RECORD_QOS, where);
}

void read_listing(struct slurm_site *site, const struct source *file)
{
    struct listing_table table;
    struct lineage lineage = {0};
    struct listing_row row;
    const enum listing listing = open_table(&table, file->text);
    if (listing == LISTING_JOBS)
        import_note(site->importer, NOTE_WARNING, (struct where){0},
                    "%s is left out: it says too little of each job; a history comes from sacct, and a queue from "
                    "`scontrol show job`",
                    basename(file->path));
    for (struct slice line; listing != LISTING_JOBS && !import_failed(site->importer) && next_line(&table, &line);) {
        split(&table, line, &row);
        join_reason(&table, &row);
        if (listing == LISTING_REASONS && row.count)
            add_reason_row(site, &row, (struct where){file->path, table.line});
        else if (listing == LISTING_WEIGHTS)
            add_weights(site, &table, &row, (struct where){file->path, table.line});
        else
            add_row(site, &table, listing, &row, &lineage, (struct where){file->path, table.line});
    }
    VECTOR_FREE(lineage.accounts);
}
