#include "input/trace/sacct_repair.h"

#include "input/trace/cells.h"

#include <string.h>

enum { MOST_SURPLUS = 127, MOST_TRES_ITEMS = 32, MOST_TRIES = 20000 };

void sacct_layout_from(const struct header *header, struct sacct_layout *out)
{
    static const char *const names[] = {
        [SHAPE_FREE] =
            "jobname comment admincomment systemcomment constraints submitline workdir extra container wckey "
            "flags licenses stdin stdout stderr reqgres allocgres features name command dependency",
        [SHAPE_TRES] = "alloctres reqtres tresusageinave tresusageinmax tresusageinmaxnode tresusageinmaxtask "
                       "tresusageinmin tresusageinminnode tresusageinmintask tresusageintot tresusageoutave "
                       "tresusageoutmax tresusageoutmaxnode tresusageoutmaxtask tresusageoutmin tresusageoutminnode "
                       "tresusageoutmintask tresusageouttot",
        [SHAPE_NODES] = "nodelist",
        [SHAPE_NUMBER] =
            "jobid jobidraw cpus nodes min_cpus alloccpus ncpus nnodes elapsed elapsedraw cputime cputimeraw associd",
        [SHAPE_NUMBER_IF_ANY] = "reqcpus allocnodes reqnodes ntasks totalcpu suspended exitcode derivedexitcode uid "
                                "gid priority reqmem min_memory",
        [SHAPE_MOMENT] = "submit eligible start end submit_time start_time end_time",
        [SHAPE_STATE] = "state",
    };
    *out = (struct sacct_layout){.columns = header->names.count};
    for (size_t column = 0; column < out->columns; column++)
        for (enum sacct_shape shape = SHAPE_FREE; shape <= SHAPE_STATE; shape++)
            if (rank_among(names[shape], header->names.items[column]) != NO_MATCH)
                out->shapes[column] = shape;
}

bool tres_next_item(struct slice *list, struct slice *item)
{
    size_t length = 0;
    while (length < list->length && list->text[length] != ',' && list->text[length] != ';' &&
           list->text[length] != '\t')
        length++;
    if (!list->length)
        return false;
    *item = (struct slice){list->text, length};
    length += length < list->length;
    *list = (struct slice){list->text + length, list->length - length};
    return true;
}

/* A name that comes twice shows where one list ends and the next begins. */
static bool is_tres(struct slice list)
{
    struct slice names[MOST_TRES_ITEMS], item;
    if (list.length && strchr(",;\t", list.text[list.length - 1]))
        return false;
    for (size_t count = 0; tres_next_item(&list, &item); count++) {
        if (count == MOST_TRES_ITEMS || !slice_next(&item, '=', &names[count]) || !item.length)
            return false;
        for (size_t i = 0; i < count; i++)
            if (names[i].length == names[count].length &&
                memcmp(names[i].text, names[count].text, names[i].length) == 0)
                return false;
    }
    return true;
}

static bool is_node_list(struct slice list)
{
    int depth = 0;
    for (size_t at = 0; at < list.length && depth >= 0; at++) {
        if (list.text[at] == '=')
            return false;
        depth += (list.text[at] == '[') - (list.text[at] == ']');
    }
    return depth == 0 && (!list.length || !strchr(",;\t", list.text[0]));
}

static bool has_shape(struct slice cell, enum sacct_shape shape)
{
    enum { SHORTEST_MOMENT = 8 };
    switch (shape) {
    case SHAPE_TRES:
        return is_tres(cell);
    case SHAPE_NODES:
        return is_node_list(cell);
    case SHAPE_NUMBER:
        return cell.length && is_digit(cell.text[0]);
    case SHAPE_NUMBER_IF_ANY:
        return !cell.length || is_digit(cell.text[0]);
    case SHAPE_MOMENT:
        return cell.length && (cell_is_missing(cell) || (cell.length >= SHORTEST_MOMENT && is_digit(cell.text[0])));
    case SHAPE_STATE:
        return cell.length > 1 && cell.text[0] >= 'A' && cell.text[0] <= 'Z' && cell.text[1] >= 'A' &&
               cell.text[1] <= 'Z';
    case SHAPE_WORD:
        return !cell.length || !memchr(cell.text, '=', cell.length);
    default:
        return true;
    }
}

struct cell_assignment {
    const struct sacct_layout *layout;
    const struct sheet *sheet;
    size_t surplus, tries;
    bool greedy; /* whether earlier columns take as many cells as they can, or as few */
    struct slice cells[MOST_SACCT_COLUMNS];
    uint8_t dead_ends[MOST_SACCT_COLUMNS][(MOST_SURPLUS + 1) / 8];
};

/* Whether the columns from this one on can take up the rest of the surplus. */
static bool assign(struct cell_assignment *search, size_t column, size_t taken)
{
    if (column == search->layout->columns)
        return taken == search->surplus;
    uint8_t *dead_end = &search->dead_ends[column][taken / 8];
    if (*dead_end >> taken % 8 & 1)
        return false;
    const enum sacct_shape shape = search->layout->shapes[column];
    const bool may_split =
        shape == SHAPE_FREE || (search->sheet->separator != '|' && (shape == SHAPE_TRES || shape == SHAPE_NODES));
    const size_t most = may_split ? search->surplus - taken : 0;
    const struct slice *first = &search->sheet->cells.items[column + taken];
    for (size_t step = 0; step <= most && ++search->tries < MOST_TRIES; step++) {
        const size_t more = search->greedy ? most - step : step;
        search->cells[column] =
            (struct slice){first->text, (size_t)(first[more].text - first->text) + first[more].length};
        if (has_shape(search->cells[column], shape) && assign(search, column + 1, taken + more))
            return true;
    }
    *dead_end |= (uint8_t)(1 << taken % 8);
    return false;
}

bool sacct_repair(const struct sacct_layout *layout, struct sheet *sheet)
{
    const size_t surplus = sheet->cells.count - layout->columns;
    struct cell_assignment early = {.layout = layout, .sheet = sheet, .surplus = surplus, .greedy = true};
    struct cell_assignment late = {.layout = layout, .sheet = sheet, .surplus = surplus};
    if (surplus > MOST_SURPLUS || !assign(&early, 0, 0) || !assign(&late, 0, 0))
        return false;
    for (size_t column = 0; column < layout->columns; column++) {
        const struct slice a = early.cells[column], b = late.cells[column];
        if (layout->used[column] && (a.length != b.length || (a.length && memcmp(a.text, b.text, a.length) != 0)))
            return false;
    }
    memcpy(sheet->cells.items, early.cells, layout->columns * sizeof *early.cells);
    sheet->cells.count = layout->columns;
    return true;
}
