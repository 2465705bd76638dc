#include "input/import/node_list.h"

#include "base/units.h"
#include "input/import/history.h"
#include "input/import/proposal.h"
#include "input/trace/columns.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum node_column { NAME, COUNT, TYPE, CPUS, MILLI_CPUS, GIB, MIB, GPUS, MODEL, PRICE, PARTITION, TEAM, COLUMNS };

static const char *const HEADERS[COLUMNS] = {
    [NAME] = "name node sn hostname host node_name nodeset machine",
    [COUNT] = "count nodes node_count node_num num_nodes quantity",
    [TYPE] = "instance_type machine_type type",
    [CPUS] = "cpus cpu cores vcpus num_cpus",
    [MILLI_CPUS] = "cpu_milli",
    [GIB] = "memory_gib memory_gb mem_gb ram_gb memory mem ram",
    [MIB] = "memory_mib memory_mb mem_mb real_memory",
    [GPUS] = "gpus gpu num_gpus gpu_count",
    [MODEL] = "gpu_model model gpu_type",
    [PRICE] = "price",
    [PARTITION] = "partition partitions",
    [TEAM] = "team vc",
};

struct listed_nodes {
    struct imported_type *type;
    const char *label; /* its partitions, or the team that holds it */
    int64_t count;
    struct where where;
};

struct node_sheet {
    struct importer *importer;
    struct sheet sheet;
    size_t position[COLUMNS], width;
    bool lacks_memory;
    struct names keys, team_keys;
    VECTOR(struct listed_nodes) groups, team_nodes;
};

static enum node_column column_named(struct slice header)
{
    char joined[64];
    struct slice unit;
    const struct slice name = name_without_unit(header, &unit);
    snprintf(joined, sizeof joined, "%.*s%.*s", SLICE_ARGUMENTS(name), (int)unit.length, unit.length ? unit.text : "");
    enum node_column column = 0;
    while (column < COLUMNS && rank_among(HEADERS[column], slice_of(joined)) == NO_MATCH)
        column++;
    return column;
}

static bool is_known(struct slice name, const void *context)
{
    (void)context;
    return column_named(name) != COLUMNS;
}

bool node_list_recognises(struct slice beginning)
{
    struct header_line header = sheet_find_header(beginning, is_known, NULL);
    bool has[COLUMNS + 1] = {0};
    int others = 0;
    for (struct slice name; header_next_name(&header.text, header.separator, &name);) {
        has[column_named(name)] = true;
        others += name.length && !is_known(name, NULL);
    }
    const bool has_size = has[TYPE] || has[CPUS] || has[MILLI_CPUS] || has[GPUS];
    /* A trace with unusual names for its times has more columns than these. */
    return has[TEAM] ? has[COUNT] && !others : has_size && (has[NAME] || (has[COUNT] && !others));
}

static struct slice cell(const struct node_sheet *table, enum node_column column)
{
    const size_t at = table->position[column];
    return at < table->sheet.cells.count ? table->sheet.cells.items[at] : slice_of("");
}

static const char *text_in(struct node_sheet *table, enum node_column column)
{
    return import_printf(table->importer, "%.*s", SLICE_ARGUMENTS(cell(table, column)));
}

/* The cell with a decimal point. Three digits after a mark are refused, as it may group thousands. */
static struct short_text numeral_in(struct node_sheet *table, enum node_column column)
{
    struct short_text numeral;
    snprintf(numeral.text, sizeof numeral.text, "%.*s", SLICE_ARGUMENTS(cell(table, column)));
    char *mark = strpbrk(numeral.text, table->sheet.separator == ',' ? "," : ",.");
    if (mark && numeral.text[0] != '0' && strspn(mark + 1, "0123456789") == 3)
        fail_at(table->importer->error, table->sheet.where,
                "\"%s\" is ambiguous: the mark may group thousands; save the list without thousands separators, and "
                "with other than three decimals",
                numeral.text);
    if (mark)
        *mark = '.';
    return numeral;
}

static double number_in(struct node_sheet *table, enum node_column column, double fallback)
{
    const struct short_text numeral = numeral_in(table, column);
    double number = fallback;
    int64_t mib = 0;
    const bool is_memory = column == GIB || column == MIB;
    if (!numeral.text[0] || rank_among("na n/a nan none null", slice_of(numeral.text)) != NO_MATCH)
        return fallback;
    if (is_memory && memory_parse(slice_of(numeral.text), column == GIB ? MIB_IN_GIB : 1, &mib))
        return (double)mib;
    if (!is_memory && number_parse(slice_of(numeral.text), &number) && number >= 0 && number <= 1e9 &&
        (column != COUNT || number == floor(number)))
        return number;
    fail_at(table->importer->error, table->sheet.where, "%.*s is \"%s\", and should be %s",
            (int)strcspn(HEADERS[column], " "), HEADERS[column], text_in(table, column),
            is_memory ? "such as 64 or 512Mi" : "a number from 0, and whole for a count");
    return fallback;
}

static const char *name_by_size(struct importer *importer, const int64_t size[SIM_BASIC_RESOURCES], const char *model)
{
    const char *gpus = size[SIM_GPU] ? import_printf(importer, "%s-x%s-", model[0] ? model : "gpu",
                                                     thousandths_format(size[SIM_GPU]).text)
                                     : "cpu-";
    return import_nodeset_id(
        importer, import_printf(importer, "%s%sc-%s%s", gpus, thousandths_format(size[SIM_CPU]).text,
                                import_memory(importer, size[SIM_MEMORY]), size[SIM_MEMORY] % MIB_IN_GIB ? "" : "g"));
}

static struct imported_type *type_in_row(struct node_sheet *table)
{
    struct importer *importer = table->importer;
    const struct where where = table->sheet.where;
    const char *name = text_in(table, TYPE), *model = text_in(table, MODEL);
    int64_t size[SIM_BASIC_RESOURCES] = {
        [SIM_GPU] = llround(number_in(table, GPUS, 0) * SIM_WHOLE),
        [SIM_CPU] = llround(number_in(table, MILLI_CPUS, number_in(table, CPUS, 0) * SIM_WHOLE)),
        [SIM_MEMORY] = llround(number_in(table, MIB, number_in(table, GIB, 0)))};
    if (name[0] && !size[SIM_CPU])
        return import_cloud_type(importer, name, where);
    if (!size[SIM_CPU] && !size[SIM_GPU] && table->position[CPUS] != NO_COLUMN)
        fail_at(importer->error, where, "this node has neither CPUs nor GPUs; give its size or its instance_type");
    if (!size[SIM_CPU] && !size[SIM_GPU]) {
        size[SIM_GPU] = (int64_t)USUAL_GPUS * SIM_WHOLE;
        import_note(importer, NOTE_ASSUMED, where, "the list gives no sizes, so a node has %d GPUs", USUAL_GPUS);
    }
    if (!size[SIM_CPU]) {
        size[SIM_CPU] = (int64_t)USUAL_CPUS * SIM_WHOLE;
        import_note(importer, NOTE_ASSUMED, where, "the list gives no CPUs, so a node has %d", USUAL_CPUS);
    }
    struct imported_type *type = import_type(importer, name[0] ? name : name_by_size(importer, size, model), where);
    for (int resource = 0; resource < SIM_BASIC_RESOURCES && type->sized; resource++)
        size[resource] = size[resource] ? size[resource] : type->type.size[resource];
    if (!size[SIM_MEMORY] && (table->position[GIB] != NO_COLUMN || table->position[MIB] != NO_COLUMN))
        import_note(importer, NOTE_WARNING, where,
                    "the list gives no memory for nodes of type %s; fill in the cell, or a job that asks for memory "
                    "cannot use them",
                    type->type.name);
    if (!size[SIM_MEMORY] && !table->lacks_memory)
        history_ignore_memory(importer, where, "the memory of some nodes is unknown");
    table->lacks_memory |= !size[SIM_MEMORY];
    import_size_type(importer, type, size, size[SIM_GPU] ? model : "", where);
    return type;
}

/* The position of the group with that type and label, which is one past the last if it is new. */
static uint32_t position_of(struct importer *importer, struct names *keys, const struct listed_nodes *group)
{
    const char *key = import_printf(importer, "%s\n%s", group->type->type.name, group->label);
    const uint32_t index = names_intern(keys, key, strlen(key));
    return import_allocated(importer, index != NO_NAME) ? index : 0;
}

static void read_row(struct node_sheet *table)
{
    struct importer *importer = table->importer;
    const struct where where = table->sheet.where;
    size_t filled = table->sheet.cells.count;
    while (!table->sheet.cells.items[filled - 1].length)
        filled--;
    if (filled > table->width || table->sheet.cells.count < table->width)
        fail_at(importer->error, where, "this row has %zu cells, and the header %zu", table->sheet.cells.count,
                table->width);
    if (rank_among("total totals sum", table->sheet.cells.items[0]) != NO_MATCH)
        fail_at(importer->error, where, "this looks like a row of totals; remove it");
    struct listed_nodes group = {.type = type_in_row(table), .label = text_in(table, PARTITION), .where = where};
    const int64_t count = (int64_t)number_in(table, COUNT, 1);
    if (table->position[COUNT] != NO_COLUMN && isnan(number_in(table, COUNT, NAN)))
        import_note(importer, NOTE_ASSUMED, where, "a row with no count is one node");
    const double price = number_in(table, PRICE, NAN);
    if (!isnan(price))
        outline_set(&importer->outline, import_section(importer, "instance", group.type->type.name, where), "price",
                    where, "%.10g", price);
    uint32_t at = position_of(importer, &table->keys, &group);
    if (import_allocated(importer, at < table->groups.count || VECTOR_PUSH(table->groups, group)))
        table->groups.items[at].count += count;
    group.label = text_in(table, TEAM);
    if (!group.label[0])
        return;
    at = position_of(importer, &table->team_keys, &group);
    if (import_allocated(importer, at < table->team_nodes.count || VECTOR_PUSH(table->team_nodes, group)))
        table->team_nodes.items[at].count += count;
}

static void read_header(struct node_sheet *table)
{
    struct importer *importer = table->importer;
    for (enum node_column column = 0; column < COLUMNS; column++)
        table->position[column] = NO_COLUMN;
    for (size_t i = 0; i < table->sheet.cells.count; i++) {
        const struct slice name = table->sheet.cells.items[i];
        const enum node_column column = column_named(name);
        table->width = name.length ? i + 1 : table->width;
        if (column != COLUMNS && table->position[column] == NO_COLUMN)
            table->position[column] = i;
        else if (name.length)
            import_note(importer, NOTE_WARNING, table->sheet.where, "the column %.*s is not used",
                        SLICE_ARGUMENTS(name));
    }
}

static void write_groups(struct node_sheet *table)
{
    struct importer *importer = table->importer;
    for (size_t i = 0; i < table->groups.count; i++) {
        const struct listed_nodes *group = &table->groups.items[i];
        if (!group->count)
            continue;
        const char *id = import_unused_nodeset_id(importer, group->type->type.name);
        import_nodeset(importer, id, group->type, group->count, group->where);
        struct slice names = slice_of(group->label), name;
        while (slice_next(&names, strchr(group->label, '|') ? '|' : ',', &name))
            outline_append(&importer->outline,
                           import_section(importer, "partition", import_printf(importer, "%.*s", SLICE_ARGUMENTS(name)),
                                          group->where),
                           "nodesets", group->where, id);
    }
    for (size_t i = 0; i < table->team_nodes.count; i++) {
        const struct listed_nodes *held = &table->team_nodes.items[i];
        const struct written_amounts nodes = {.instances = held->count * SIM_WHOLE, .instances_given = true};
        import_amounts(importer, import_section(importer, "team", held->label, held->where), "quota", held->type,
                       &nodes, held->where);
        import_note(importer, NOTE_ASSUMED, held->where,
                    "a team's nodes are its quota, which it lends, and it may borrow half as much again");
    }
}

void node_list_import(struct importer *importer, const struct source *source)
{
    const struct header_line header = sheet_find_header(source->text, is_known, NULL);
    struct stream *stream = stream_open_memory(source->path, source->text.text, source->text.length, importer->error);
    struct node_sheet table = {.importer = importer, .sheet = {.stream = stream, .separator = header.separator}};
    struct slice line;
    for (const char *at = source->text.text;
         stream && at < header.text.text && stream_next_line(stream, &line, importer->error);)
        at += line.length + 1;
    if (stream && sheet_next_row(&table.sheet, importer->error))
        read_header(&table);
    while (!import_failed(importer) && sheet_next_row(&table.sheet, importer->error))
        if (table.sheet.cells.items[0].length == 0 || table.sheet.cells.items[0].text[0] != '#')
            read_row(&table);
    if (!table.groups.count)
        fail_at(importer->error, (struct where){source->path, 0}, "this list of nodes has no rows");
    write_groups(&table);
    sheet_free(&table.sheet);
    stream_close(stream);
    names_free(&table.keys);
    names_free(&table.team_keys);
    VECTOR_FREE(table.groups);
    VECTOR_FREE(table.team_nodes);
}
