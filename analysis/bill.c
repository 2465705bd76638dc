#include "analysis/bill.h"

#include "analysis/commitments.h"

#include <math.h>
#include <string.h>

/* Less than this is rounding, not unused capacity. */
#define LEAST_HOURS 1e-6

static struct bill_line *line_of(struct bill *bill, const size_t *first_line, uint32_t nodeset, uint32_t type)
{
    size_t line = first_line[nodeset];
    while (line + 1 < first_line[nodeset + 1] && bill->lines[line].type != type)
        line++;
    return &bill->lines[line];
}

static void add_life(const struct finished_run *run, const struct node_life *life, sim_time end, struct bill_line *line)
{
    const sim_time ended = life->ended < end ? life->ended : end;
    if (ended < run->variant->warmup || life->requested > end)
        return;
    const double hours = measured_hours(run, life->requested, ended);
    const double booting =
        measured_hours(run, life->requested, life->ready < 0 || life->ready > ended ? ended : life->ready);
    line->nodes++;
    line->node_hours += hours;
    line->booting_hours += booting;
    line->cost += cost_of(hours, life->price);
    line->booting_cost += cost_of(booting, life->price);
}

static sim_time earlier(sim_time a, sim_time b)
{
    return a < b ? a : b;
}

/* Each commitment has a line, in their order, until those with no unused hours are dropped. */
static void add_unused_commitments(const struct finished_run *run, const struct node_life *lives, size_t life_count,
                                   sim_time paid_to, struct bill *bill)
{
    const struct variant *variant = run->variant;
    struct bill_line *lines = &bill->lines[bill->line_count];
    for (const struct node_life *life = lives; life < lives + life_count; life++) {
        const uint32_t index = commitment_of_life(variant, life);
        if (index != SIM_NONE)
            lines[index].node_hours +=
                measured_hours(run, life->requested,
                               earlier(earlier(life->ended, bill->end), commitment_at(variant, index, bill->end).to));
    }
    for (uint32_t i = 0; i < commitment_count(variant); i++) {
        const struct commitment commitment = commitment_at(variant, i, bill->end);
        const sim_time to = earlier(commitment.to, paid_to);
        const double hours = commitment.nodes * measured_hours(run, commitment.from, to) - lines[i].node_hours;
        if (hours <= LEAST_HOURS)
            continue;
        bill->lines[bill->line_count++] = (struct bill_line){.nodeset = commitment.nodeset,
                                                             .compute = commitment.compute,
                                                             .type = commitment.type,
                                                             .unused = true,
                                                             .node_hours = hours,
                                                             .cost = hours * commitment.price};
        bill->hours_after_end +=
            commitment.nodes * measured_hours(run, commitment.from > bill->end ? commitment.from : bill->end, to);
    }
}

static void add_to_total(const struct variant *variant, const struct bill_line *line, struct bill *bill)
{
    struct bill_line *total = &bill->total;
    total->cost += line->cost;
    if (line->unused)
        return;
    total->nodes += line->nodes;
    total->node_hours += line->node_hours;
    total->booting_hours += line->booting_hours;
    total->booting_cost += line->booting_cost;
    spending_add(&total->jobs, &line->jobs);
    bill->fallback_nodes += line->fallback ? line->nodes : 0;
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
        bill->held_hours[r] +=
            (line->node_hours - line->booting_hours) *
            whole_units(nodeset_allocatable(&variant->nodesets[line->nodeset], &variant->types[line->type], r), r);
}

static void fill_lines(const struct finished_run *run, const size_t *first_line, sim_time paid_to, struct bill *bill)
{
    const struct variant *variant = run->variant;
    for (uint32_t i = 0; i < variant->nodeset_count; i++) {
        const struct nodeset *nodeset = &variant->nodesets[i];
        for (uint32_t place = 0; place < nodeset->type_count; place++)
            bill->lines[bill->line_count++] = (struct bill_line){
                .nodeset = i, .compute = nodeset->compute, .type = nodeset->types[place].type, .fallback = place > 0};
    }
    const bool past_end = bill->end > run->records->end;
    const struct node_life *lives = past_end ? run->records->lives_past_end : run->records->lives.items;
    const size_t life_count = past_end ? run->records->count_past_end : run->records->lives.count;
    for (size_t i = 0; i < life_count; i++) {
        const struct node_life *life = &lives[i];
        add_life(run, life, bill->end, line_of(bill, first_line, life->nodeset, life->type));
    }
    for (size_t i = 0; i < run->records->accounts->entry_count; i++) {
        const struct spending_entry *entry = &run->records->accounts->entries[i];
        spending_add(&line_of(bill, first_line, entry->nodeset, entry->type)->jobs, &entry->spending);
    }
    add_unused_commitments(run, lives, life_count, paid_to, bill);
    for (size_t i = 0; i < bill->line_count; i++)
        add_to_total(variant, &bill->lines[i], bill);
}

/* Nodes count up to `end`, and commitments up to `paid_to`. */
static bool draw_up(const struct finished_run *run, sim_time end, sim_time paid_to, struct bill *bill)
{
    const struct variant *variant = run->variant;
    *bill = (struct bill){.end = end};
    size_t *first_line = calloc((size_t)variant->nodeset_count + 1, sizeof *first_line);
    if (!first_line)
        return false;
    for (uint32_t i = 0; i < variant->nodeset_count; i++)
        first_line[i + 1] = first_line[i] + variant->nodesets[i].type_count;
    bill->lines = calloc(first_line[variant->nodeset_count] + commitment_count(variant) + 1, sizeof *bill->lines);
    if (bill->lines)
        fill_lines(run, first_line, paid_to, bill);
    free(first_line);
    return bill->lines;
}

bool bill_compute(const struct finished_run *run, struct bill *bill)
{
    const bool has_period = draw_up(run, run->records->period_end, run->records->period_end, bill);
    struct period_bill period = {.cost = bill->total.cost};
    memcpy(period.held_hours, bill->held_hours, sizeof period.held_hours);
    bill_free(bill);
    const bool drawn_up = has_period && draw_up(run, run->records->end, SIM_NEVER, bill);
    bill->period = period;
    return drawn_up;
}

void bill_free(struct bill *bill)
{
    free(bill->lines);
    *bill = (struct bill){0};
}

double bill_idle_cost(const struct bill_line *line)
{
    const double idle = line->cost - line->booting_cost - line->jobs.useful_cost - line->jobs.lost_cost;
    return idle < 0 ? 0 : idle;
}
