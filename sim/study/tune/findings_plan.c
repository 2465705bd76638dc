/* What a tuning means for the teams, and for what to buy. */
#include "study/tune/findings.h"

#include "model/fleet_size.h"

#include <math.h>

static void put_estimate(struct table *table, enum measure measure, struct estimate estimate)
{
    if (estimate.low < estimate.high)
        table_cell(table, "%s (%s to %s)", measure_describe(measure, estimate.mean).text,
                   measure_describe(measure, fmax(estimate.low, 0)).text,
                   measure_describe(measure, estimate.high).text);
    else
        table_cell(table, "%s", measure_describe(measure, estimate.mean).text);
}

struct table findings_division_table(const struct tuning *tuning)
{
    const struct dividing *dividing = &tuning->evaluator.problem.dividing;
    const struct trial *sides[] = {&tuning->as_written, tuning->winner};
    struct table table = {.alignment = "lrrrrrr"};
    bool anyone_borrows = false;
    for (uint32_t i = 0; i < dividing->portion_count; i++)
        anyone_borrows |=
            sides[0]->portions[i].borrowed_hours.mean > 0 || sides[1]->portions[i].borrowed_hours.mean > 0;
    table.alignment = anyone_borrows ? table.alignment : "lrrrr";
    table_cells(&table, "team\tquota before\tafter\tmean wait before\tafter");
    if (anyone_borrows)
        table_cells(&table, "hours borrowed before\tafter");
    for (uint32_t i = 0; i < dividing->portion_count; i++) {
        const struct portion *own = &dividing->portions[i];
        table_cell(&table, "%s%s%s", own->team, dividing->pool_count > 1 ? " on " : "",
                   dividing->pool_count > 1 ? dividing->pools[own->pool].type : "");
        table_cell(&table, "%s", dividing_amount(dividing, i, own->written).text);
        table_cell(&table, "%s", dividing_amount(dividing, i, (double)tuning->winner->division[i]).text);
        for (size_t side = 0; side < COUNT_OF(sides); side++)
            put_estimate(&table, MEASURE_WAIT_MEAN, sides[side]->portions[i].wait);
        for (size_t side = 0; anyone_borrows && side < COUNT_OF(sides); side++)
            put_estimate(&table, MEASURE_BORROWED_GPU_HOURS, sides[side]->portions[i].borrowed_hours);
    }
    return table;
}

/* The portion whose team waits least in all, against the winner, with one step more (0) or less (1). */
static uint32_t best_margin(const struct tuning *tuning, uint32_t direction)
{
    const uint32_t count = tuning->evaluator.problem.dividing.portion_count;
    const struct trial *winner = &tuning->margins[2 * (size_t)count];
    uint32_t best = SIM_NONE;
    double least = INFINITY;
    for (uint32_t i = 0; i < count && !winner->refusal; i++) {
        const struct trial *trial = &tuning->margins[2 * i + direction];
        if (trial->refusal || trial->division[i] == winner->division[i])
            continue;
        const double change = (trial->portions[i].wait.mean - winner->portions[i].wait.mean) * winner->portions[i].jobs;
        best = change < least ? i : best;
        least = fmin(change, least);
    }
    return best;
}

void findings_describe_margins(const struct tuning *tuning, struct text *out)
{
    static const char *const PHRASES[] = {"gains most from another", "would least miss"};
    const struct dividing *dividing = &tuning->evaluator.problem.dividing;
    for (uint32_t direction = 0; tuning->margins && direction < COUNT_OF(PHRASES); direction++) {
        const uint32_t best = best_margin(tuning, direction);
        if (best != SIM_NONE)
            text_printf(
                out, "Team %s %s %s of quota: in the search's replications, its mean wait goes from %s to %s.\n",
                dividing->portions[best].team, PHRASES[direction], dividing_amount(dividing, best, 1).text,
                measure_describe(MEASURE_WAIT_MEAN,
                                 tuning->margins[2 * (size_t)dividing->portion_count].portions[best].wait.mean)
                    .text,
                measure_describe(MEASURE_WAIT_MEAN, tuning->margins[2 * best + direction].portions[best].wait.mean)
                    .text);
    }
}

void findings_describe_cases(const struct tuning *tuning, struct text *out)
{
    const struct problem *problem = &tuning->evaluator.problem;
    if (problem->cases.count)
        text_printf(out,
                    "\nThe goals must hold in each case of %s too. For one case alone, the best that was tried is:\n",
                    problem->cases.path);
    for (uint32_t index = 0; index < problem->cases.count; index++) {
        const struct trial *best = NULL;
        for (const struct trial *trial = tuning->trials; trial < tuning->trials + tuning->trial_count; trial++)
            if (!trial->refusal && (!best || score_is_better(trial->cases[index], best->cases[index])))
                best = trial;
        if (!best)
            return;
        const double loss = best->cases[index].loss;
        text_printf(
            out, "  at %s: %s%s, with ", problem->cases.values[index],
            measure_describe(problem->objective.measure, problem->objective.higher_is_better ? -loss : loss).text,
            best->cases[index].excess > 0 ? " and a missed goal" : "");
        problem_describe_point(problem, &best->point, problem->space.axis_count ? NULL : best->division, out);
        text_printf(out, "\n");
    }
}

/* ---- The winning variant ---- */

static double promised_on(const struct variant *variant, uint32_t type, enum sim_resource resource)
{
    const struct hierarchy *hierarchy = &variant->hierarchy;
    double sum = 0;
    for (uint32_t i = 0; i < hierarchy->team_count + hierarchy->cohort_count; i++) {
        const struct quota_holder *holder =
            i < hierarchy->team_count ? &hierarchy->teams[i].holder : &hierarchy->cohorts[i - hierarchy->team_count];
        for (uint32_t q = 0; q < holder->quota_count; q++)
            sum += holder->quotas[q].type == type ? (double)holder->quotas[q].nominal.of[resource] : 0;
    }
    return sum;
}

static void describe_excess(const struct variant *variant, uint32_t type, struct text *out)
{
    const enum sim_resource resource = variant->types[type].size[SIM_GPU] ? SIM_GPU : SIM_CPU;
    const double promised = promised_on(variant, type, resource),
                 held = (double)fleet_size(variant, type, 0).of[resource];
    if (promised > held && !fleet_changes(variant, type))
        text_printf(out,
                    "The quotas on %s add up to %.10g %s, and the nodes hold %.10g, so they cannot all be met; "
                    "divide.%s = fleet keeps the sum.\n",
                    variant->types[type].name, promised / SIM_WHOLE, resource == SIM_GPU ? "GPUs" : "CPUs",
                    held / SIM_WHOLE, variant->types[type].name);
}

/* A static node is paid for all the time, and a dynamic one only while it is up. */
static void describe_break_even(const struct variant *variant, const struct nodeset *kept, struct text *out)
{
    const struct instance_type *type = &variant->types[kept->types[0].type];
    for (const struct nodeset *burst = variant->nodesets; burst < variant->nodesets + variant->nodeset_count; burst++) {
        const double share = nodeset_price(kept, type) / nodeset_price(burst, type);
        if (kept->market == MARKET_RESERVED && burst->dynamic_count && burst->types[0].type == kept->types[0].type &&
            share < 1)
            text_printf(out, "A node of %s breaks even against one of %s if it is needed %.0f%% of the time.\n",
                        kept->name, burst->name, 100 * share);
    }
}

void findings_describe_winning_variant(const struct tuning *tuning, struct text *out)
{
    struct error error;
    struct variant *variant = problem_resolve(
        &tuning->evaluator.problem,
        (struct tuned_settings){.point = &tuning->winner->point, .division = tuning->winner->division}, &error);
    out->failed |= !variant;
    for (uint32_t type = 0; variant && variant->uses_quotas && type < variant->type_count; type++)
        describe_excess(variant, type, out);
    for (uint32_t i = 0; variant && i < variant->nodeset_count; i++)
        describe_break_even(variant, &variant->nodesets[i], out);
    variant_destroy(variant);
}
