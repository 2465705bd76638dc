#include "study/overview/overview.h"

#include "base/table.h"

#include <math.h>

enum { MOST_TYPES_SHOWN = 12 };

struct short_text overview_amount(int64_t amount, enum sim_resource resource)
{
    if (amount >= SIM_UNLIMITED)
        return (struct short_text){"unlimited"};
    return thousandths_format(resource == SIM_MEMORY ? amount * SIM_WHOLE / 1024 : amount);
}

static void add_type(struct table *table, const struct nodeset *nodeset, const struct instance_type *type)
{
    const double price = nodeset->market == MARKET_SPOT ? type->spot_price : type->price;
    table_cell(table, "%s", type->name);
    table_cell(table, "%s", type->gpu_model);
    for (int resource = 0; resource < SIM_BASIC_RESOURCES; resource++)
        table_cell(table, "%s", overview_amount(type->size[resource], (enum sim_resource)resource).text);
    if (isnan(price))
        table_cell(table, "unknown");
    else
        table_cell(table, "%.*f", price < 1 ? 4 : 2, price);
}

static void add_nodeset(struct table *table, const struct variant *variant, const struct nodeset *nodeset)
{
    static const char *const MARKETS[] = {[MARKET_ON_DEMAND] = "on demand",
                                          [MARKET_SPOT] = "spot",
                                          [MARKET_RESERVED] = "reserved",
                                          [MARKET_FLEX_START] = "flex start"};
    table_cell(table, "%s", nodeset->name);
    table_cell(table, "%u", nodeset->static_count);
    table_cell(table, "%u", nodeset->dynamic_count);
    table_cell(table, "%s", MARKETS[nodeset->market]);
    for (uint32_t i = 0; i < nodeset->type_count; i++) {
        if (i)
            table_cells(table, "\t\t\t");
        if (i == MOST_TYPES_SHOWN && i + 1 < nodeset->type_count) {
            table_cell(table, "and %u more", nodeset->type_count - i);
            table_cells(table, "\t\t\t\t");
            return;
        }
        add_type(table, nodeset, &variant->types[nodeset->types[i].type]);
    }
}

static void write_capacity(struct text *out, const char *label, struct sim_amounts capacity)
{
    text_printf(out, "  %s: %s GPUs, %s CPUs, %s GiB\n", label, overview_amount(capacity.of[SIM_GPU], SIM_GPU).text,
                overview_amount(capacity.of[SIM_CPU], SIM_CPU).text,
                overview_amount(capacity.of[SIM_MEMORY], SIM_MEMORY).text);
}

static void add_level(struct table *table, const struct topology *topology, uint32_t level)
{
    uint32_t count = 0, fewest = UINT32_MAX, most = 0;
    for (uint32_t i = 0; i < topology->domain_count; i++) {
        const struct topology_domain *domain = &topology->domains[i];
        if (domain->level != level)
            continue;
        count++;
        fewest = domain->node_count < fewest ? domain->node_count : fewest;
        most = domain->node_count > most ? domain->node_count : most;
    }
    if (!count)
        return;
    table_cell(table, "%s", topology->level_names[level]);
    table_cell(table, "%u", count);
    if (fewest == most)
        table_cell(table, "%u", most);
    else
        table_cell(table, "%u to %u", fewest, most);
}

static void write_topology(struct text *out, const struct topology *topology)
{
    struct table table = {.alignment = "lrr"};
    table_cells(&table, "level\tdomains\tnodes in each");
    for (uint32_t level = LEVEL_NODE + 1; level < topology->level_count; level++)
        add_level(&table, topology, level);
    text_printf(out, "\nTopology\n");
    table_finish(&table, out);
}

static void write_flavors(struct text *out, const struct variant *variant)
{
    for (uint32_t type = 0; type < variant->type_count; type++) {
        if (!variant->types[type].flavor)
            continue;
        uint32_t listed = 0;
        text_printf(out, "  Flavor %s has the nodes of", variant->types[type].name);
        for (const struct nodeset *set = variant->nodesets; set < variant->nodesets + variant->nodeset_count; set++)
            if (nodeset_find_type(variant->types, set, type))
                text_printf(out, "%s %s", listed++ ? "," : "", set->name);
        text_printf(out, "%s\n", listed ? "" : " no nodeset");
    }
}

static void write_countables(struct text *out, const struct variant *variant)
{
    for (uint32_t i = 0; i < variant->countables.count; i++) {
        const struct countable *own = &variant->countables.all[i];
        int64_t total = i < variant->countables.on_nodes ? 0 : own->total;
        for (const struct nodeset *set = variant->nodesets;
             i < variant->countables.on_nodes && set < variant->nodesets + variant->nodeset_count; set++)
            total += (int64_t)set->types->countables[i] * (set->static_count + set->dynamic_count);
        if (total >= SIM_UNLIMITED)
            text_printf(out, "  Resource %s: only quotas bound it\n", own->name);
        else
            text_printf(out, "  Resource %s: %lld %s\n", own->name, (long long)total,
                        i < variant->countables.on_nodes ? "on the nodes" : "for the whole cluster");
    }
}

void overview_machines(struct text *out, const struct variant *variant)
{
    struct table table = {.alignment = "lrrlllrrrr"};
    bool has_dynamic = false, has_fallback = false;
    table_cells(&table, "nodeset\tstatic\tdynamic\tmarket\tinstance type\tmodel\tGPUs\tCPUs\tGiB\tprice/h");
    for (uint32_t i = 0; i < variant->nodeset_count; i++) {
        add_nodeset(&table, variant, &variant->nodesets[i]);
        has_dynamic |= variant->nodesets[i].dynamic_count > 0;
        has_fallback |= variant->nodesets[i].type_count > 1;
    }
    text_printf(out, "\nMachines\n");
    table_finish(&table, out);
    write_capacity(out, has_fallback ? "Capacity, with the first types that can be had" : "Capacity",
                   overview_capacity(variant, false));
    if (has_dynamic)
        write_capacity(out, "With all dynamic nodes", overview_capacity(variant, true));
    const uint32_t unfilled = overview_unfilled_places(variant);
    if (unfilled)
        text_printf(out, "  Left out: %u node%s that `available` or a compute resource's capacity never allows\n",
                    unfilled, unfilled == 1 ? "" : "s");
    write_flavors(out, variant);
    write_countables(out, variant);
    if (variant->topology.domain_count)
        write_topology(out, &variant->topology);
}
