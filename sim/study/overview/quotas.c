#include "study/overview/overview.h"

#include "base/table.h"
#include "model/amounts.h"
#include "model/fleet_size.h"
#include "model/ratio.h"

#include <math.h>

static const struct sim_amounts NOTHING;

static void add_amounts(struct table *table, const struct sim_amounts *amounts, const struct instance_type *type)
{
    struct text text = {0};
    amounts_write(&text, amounts, type);
    table_cell(table, "%s", text_string(&text));
    table->failed |= text.failed;
    text_free(&text);
}

static void add_limit(struct table *table, const struct sim_amounts *limit, const struct instance_type *type)
{
    bool nothing = true, unlimited = true;
    for (int resource = 0; resource < SIM_RESOURCES; resource++) {
        nothing &= limit->of[resource] == 0;
        unlimited &= limit->of[resource] >= SIM_UNLIMITED;
    }
    if (nothing || unlimited)
        table_cell(table, nothing ? "nothing" : "unlimited");
    else
        add_amounts(table, limit, type);
}

static void add_holder(struct table *table, const struct variant *variant, const struct quota_holder *holder)
{
    table_cell(table, "%s", holder->name);
    if (variant->hierarchy.cohort_count > 1)
        table_cell(table, "%s", holder->cohort == SIM_NONE ? "none" : variant->hierarchy.cohorts[holder->cohort].name);
    table_cell(table, "%.10g", holder->weight);
    if (!holder->quota_count)
        table_cells(table, "\tnone\t\t");
    for (uint32_t i = 0; i < holder->quota_count; i++) {
        const struct quota *quota = &holder->quotas[i];
        const struct instance_type *type = &variant->types[quota->type];
        if (i)
            table_cells(table, variant->hierarchy.cohort_count > 1 ? "\t\t" : "\t");
        table_cell(table, "%s", type->name);
        struct text nominal = {0};
        amounts_write(&nominal, &quota->nominal, type);
        countables_write_quota(&nominal, &variant->countables, quota->countables);
        table_cell(table, "%s", text_string(&nominal));
        table->failed |= nominal.failed;
        text_free(&nominal);
        add_limit(table, holder->cohort == SIM_NONE ? &NOTHING : &quota->borrow_limit, type);
        add_limit(table, holder->cohort == SIM_NONE ? &NOTHING : &quota->lending_limit, type);
    }
}

static void add_heading(struct table *table, const struct hierarchy *hierarchy, const char *kind)
{
    table_cell(table, "%s", kind);
    if (hierarchy->cohort_count > 1)
        table_cell(table, "in cohort");
    table_cells(table, "weight\tinstance type\tquota\tmay borrow\tmay lend");
}

static void write_holders(struct text *out, const struct variant *variant)
{
    const struct hierarchy *hierarchy = &variant->hierarchy;
    struct table table = {.alignment = hierarchy->cohort_count > 1 ? "llrllll" : "lrllll"};
    add_heading(&table, hierarchy, "team");
    for (uint32_t i = 0; i < hierarchy->team_count; i++)
        add_holder(&table, variant, &hierarchy->teams[i].holder);
    for (uint32_t i = 0, declared = 0; i < hierarchy->cohort_count; i++) {
        if (!hierarchy->cohorts[i].where.file)
            continue;
        if (!declared++)
            add_heading(&table, hierarchy, "cohort");
        add_holder(&table, variant, &hierarchy->cohorts[i]);
    }
    table_finish(&table, out);
}

/* Of one instance type, in GPUs if it has any, else in CPUs. Doubles, since many large quotas would overflow. */
struct balance {
    double promised, held, most;
    bool has_quota;
};

static double in_main_unit(const struct instance_type *type, const struct sim_amounts *amounts)
{
    return (double)(type->size[SIM_GPU] ? gpu_equivalent(type, amounts) : amounts->of[SIM_CPU]) / SIM_WHOLE;
}

static bool add_promises(struct balance *balances, const struct variant *variant, const struct quota_holder *holder)
{
    for (uint32_t i = 0; i < holder->quota_count; i++) {
        const struct quota *quota = &holder->quotas[i];
        balances[quota->type].promised += in_main_unit(&variant->types[quota->type], &quota->nominal);
        balances[quota->type].has_quota = true;
    }
    return holder->quota_count;
}

/* The fleet is largest at the start or right after some delivery. */
static void add_nodes(struct balance *balance, const struct variant *variant, uint32_t type)
{
    for (const struct nodeset *set = variant->nodesets; set < variant->nodesets + variant->nodeset_count; set++) {
        const struct sim_amounts each = amounts_of_node(variant->types, set->types);
        if (type_covers(variant->types, type, set, 0))
            balance->held += in_main_unit(&variant->types[type], &each) * set->static_count;
        if (set != variant->nodesets && set->service.start == set[-1].service.start)
            continue;
        const struct sim_amounts fleet = fleet_size(variant, type, set->service.start > 0 ? set->service.start : 0);
        balance->most = fmax(balance->most, in_main_unit(&variant->types[type], &fleet));
    }
    balance->held = fmin(balance->held, balance->most);
}

static void write_balance(struct text *out, const struct instance_type *type, const struct balance *balance)
{
    text_printf(out, "  %s: quotas add up to %.10g %s; static nodes hold %.10g", type->name, balance->promised,
                type->size[SIM_GPU] ? "GPUs" : "CPUs", balance->held);
    if (balance->most > balance->held)
        text_printf(out, ", and all nodes at most %.10g", balance->most);
    text_printf(out, "%s\n", balance->promised > balance->most ? ", so they cannot all be met" : "");
}

void overview_quotas(struct text *out, const struct variant *variant)
{
    struct balance *balances = calloc(variant->type_count, sizeof *balances);
    if (!balances) {
        out->failed = true;
        return;
    }
    bool any = false;
    for (uint32_t i = 0; i < variant->hierarchy.team_count; i++)
        any |= add_promises(balances, variant, &variant->hierarchy.teams[i].holder);
    for (uint32_t i = 0; i < variant->hierarchy.cohort_count; i++)
        any |= add_promises(balances, variant, &variant->hierarchy.cohorts[i]);
    for (uint32_t i = 0; i < variant->type_count; i++)
        if (balances[i].has_quota)
            add_nodes(&balances[i], variant, i);
    if (any) {
        text_printf(out, "\nQuotas%s\n", variant->uses_quotas ? "" : ", which this policy does not apply");
        write_holders(out, variant);
    }
    for (uint32_t i = 0; i < variant->type_count; i++)
        if (balances[i].has_quota)
            write_balance(out, &variant->types[i], &balances[i]);
    free(balances);
}
