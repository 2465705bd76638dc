/* Writing nodes as a host list. */
#include "input/import/slurm/nodes.h"

#include "base/units.h"

#include <inttypes.h>
#include <string.h>

struct numbered_name {
    struct slice stem;
    int64_t number; /* -1 if the name ends in none */
    int width;
};

static struct numbered_name name_of(const struct site_nodes *nodes, uint32_t index, bool real_names)
{
    enum { MOST_DIGITS = 15 };
    const struct site_node *node = &nodes->all.items[index];
    if (!real_names && !node->keeps_name)
        return (struct numbered_name){slice_of(node->nodeset->name), node->number, 0};
    struct numbered_name name = {slice_of(nodes->names.texts.items[index]), -1, 0};
    for (; name.stem.length && name.width < MOST_DIGITS && is_digit(name.stem.text[name.stem.length - 1]); name.width++)
        name.stem.length--;
    integer_parse((struct slice){name.stem.text + name.stem.length, (size_t)name.width}, &name.number);
    name.width += !name.width;
    return name;
}

static bool follows(struct numbered_name first, struct numbered_name next, size_t distance)
{
    const bool is_padded = next.width && next.stem.text[next.stem.length] == '0';
    return first.number >= 0 && next.number == first.number + (int64_t)distance && !first.width == !next.width &&
           (next.width == first.width || (next.width > first.width && !is_padded)) &&
           next.stem.length == first.stem.length && memcmp(next.stem.text, first.stem.text, first.stem.length) == 0;
}

/* A NodeName such as x[1-99]c[0-7]s[0-15] is far shorter than its runs of numbers. Returns how many nodes it took. */
static size_t write_as_defined(const struct site_nodes *nodes, const uint32_t *indices, size_t count, bool real_names,
                               struct text *out)
{
    const struct hardware *hardware = nodes->all.items[indices[0]].hardware;
    const char *written = record_text(hardware->record, "NodeName");
    if (hardware->node_count < 2 || hardware->node_count > count || indices[0] != hardware->first_node)
        return 0;
    for (uint32_t i = 0; i < hardware->node_count; i++)
        if (indices[i] != hardware->first_node + i || !(real_names || nodes->all.items[indices[i]].keeps_name))
            return 0;
    text_printf(out, "%s", written);
    return hardware->node_count;
}

static size_t write_run(const struct site_nodes *nodes, const uint32_t *indices, size_t count, bool real_names,
                        struct text *out)
{
    const struct numbered_name first = name_of(nodes, indices[0], real_names);
    size_t run = 1;
    while (run < count && follows(first, name_of(nodes, indices[run], real_names), run))
        run++;
    text_printf(out, "%.*s%s", SLICE_ARGUMENTS(first.stem), first.width ? "" : "-");
    if (run > 1)
        text_printf(out, "[%0*" PRId64 "-%0*" PRId64 "]", first.width, first.number, first.width,
                    first.number + (int64_t)run - 1);
    else if (first.number >= 0)
        text_printf(out, "%0*" PRId64, first.width, first.number);
    return run;
}

const char *site_host_list(const struct site_nodes *nodes, const uint32_t *indices, size_t count, bool real_names)
{
    struct text list = {0};
    for (size_t at = 0; at < count;) {
        text_append(&list, ",", at != 0);
        const size_t taken = write_as_defined(nodes, indices + at, count - at, real_names, &list);
        at += taken ? taken : write_run(nodes, indices + at, count - at, real_names, &list);
    }
    return import_keep(nodes->site->importer, &list);
}
