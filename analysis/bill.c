#include "analysis/bill.h"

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

static void add_unused_reservations(const struct finished_run *run, struct bill *bill)
{
    const struct variant *variant = run->variant;
    const size_t nodeset_lines = bill->line_count;
    for (uint32_t i = 0; i < variant->compute_count; i++) {
        const struct compute *compute = &variant->computes[i];
        if (!is_prepaid(compute))
            continue;
        double hours = compute->capacity * measured_hours(run, 0, bill->end);
        for (size_t line = 0; line < nodeset_lines; line++)
            hours -= bill->lines[line].compute == i ? bill->lines[line].node_hours : 0;
        if (hours > LEAST_HOURS)
            bill->lines[bill->line_count++] =
                (struct bill_line){.nodeset = SIM_NONE,
                                   .compute = i,
                                   .type = compute->first_type,
                                   .node_hours = hours,
                                   .cost = hours * variant->types[compute->first_type].price};
    }
}

static void add_to_total(const struct variant *variant, const struct bill_line *line, struct bill *bill)
{
    struct bill_line *total = &bill->total;
    total->cost += line->cost;
    if (line->nodeset == SIM_NONE)
        return;
    total->nodes += line->nodes;
    total->node_hours += line->node_hours;
    total->booting_hours += line->booting_hours;
    total->booting_cost += line->booting_cost;
    spending_add(&total->jobs, &line->jobs);
    bill->fallback_nodes += line->fallback ? line->nodes : 0;
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
        bill->held_hours[r] +=
            (line->node_hours - line->booting_hours) * whole_units(variant->types[line->type].allocatable[r], r);
}

static void fill_lines(const struct finished_run *run, const size_t *first_line, struct bill *bill)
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
    for (size_t i = 0; i < (past_end ? run->records->count_past_end : run->records->lives.count); i++) {
        const struct node_life *life = &lives[i];
        add_life(run, life, bill->end, line_of(bill, first_line, life->nodeset, life->type));
    }
    for (size_t i = 0; i < run->records->accounts->entry_count; i++) {
        const struct spending_entry *entry = &run->records->accounts->entries[i];
        spending_add(&line_of(bill, first_line, entry->nodeset, entry->type)->jobs, &entry->spending);
    }
    add_unused_reservations(run, bill);
    for (size_t i = 0; i < bill->line_count; i++)
        add_to_total(variant, &bill->lines[i], bill);
}

static bool draw_up(const struct finished_run *run, sim_time end, struct bill *bill)
{
    const struct variant *variant = run->variant;
    *bill = (struct bill){.end = end};
    size_t *first_line = calloc((size_t)variant->nodeset_count + 1, sizeof *first_line);
    if (!first_line)
        return false;
    for (uint32_t i = 0; i < variant->nodeset_count; i++)
        first_line[i + 1] = first_line[i] + variant->nodesets[i].type_count;
    bill->lines = calloc(first_line[variant->nodeset_count] + variant->compute_count + 1, sizeof *bill->lines);
    if (bill->lines)
        fill_lines(run, first_line, bill);
    free(first_line);
    return bill->lines;
}

bool bill_compute(const struct finished_run *run, struct bill *bill)
{
    const bool has_period = draw_up(run, run->records->period_end, bill);
    struct period_bill period = {.cost = bill->total.cost};
    memcpy(period.held_hours, bill->held_hours, sizeof period.held_hours);
    bill_free(bill);
    const bool drawn_up = has_period && draw_up(run, run->records->end, bill);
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
