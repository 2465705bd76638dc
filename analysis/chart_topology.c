#include "analysis/chart_topology.h"

#include "analysis/spans.h"

#include <math.h>

static void chart_spans(struct named_arrays *charts, const struct finished_run *run)
{
    struct span_tallies *by_team = spans_by_team(run);
    charts->failed |= !by_team;
    if (!by_team)
        return;
    const struct span_tallies *tallies = &by_team[run->variant->hierarchy.team_count];
    const uint32_t resource = run->records->accounts->resource;
    uint32_t levels[SPAN_SLOTS];
    for (uint32_t i = 0, count = span_levels(run->variant, levels); i < count; i++) {
        const struct span_tally *own = &tallies->within[levels[i]];
        double figures[SPAN_FIGURES] = {
            [SPAN_JOB_SHARE] = own->jobs > 0 ? own->jobs / tallies->all.jobs : 0,
            [SPAN_WORK_SHARE] = own->hours[resource] > 0 ? own->hours[resource] / tallies->all.hours[resource] : 0,
            [SPAN_LOST_HOURS] = own->lost_hours[resource]};
        const struct array_name name = {CHART_SPAN, span_level_name(run->variant, levels[i]), NULL};
        arrays_copy_one(charts, &(struct named_array){name, figures, SPAN_FIGURES});
    }
    free(by_team);
}

/* ---- Use over time ---- */

struct charted_domain {
    uint32_t domain;
    double size;
    struct interval_sums use;
};

struct domain_chart {
    const struct topology *topology;
    uint32_t *row_of; /* by domain: the charted domain that holds it, counted from 1; or 0 */
    struct charted_domain rows[MOST_CHARTED_DOMAINS];
    uint32_t row_count;
};

static uint32_t count_domains(const struct topology *topology, uint32_t level)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < topology->domain_count; i++)
        count += topology->domains[i].level == level;
    return count;
}

static uint32_t level_to_chart(const struct variant *variant)
{
    uint32_t levels[SPAN_SLOTS], at = 1;
    const uint32_t highest = span_levels(variant, levels) - 2;
    while (at < highest && count_domains(&variant->topology, levels[at]) > MOST_CHARTED_DOMAINS)
        at++;
    return levels[at];
}

static void choose_rows(struct domain_chart *chart, uint32_t level)
{
    for (uint32_t i = 0; i < chart->topology->domain_count; i++) {
        const struct topology_domain *domain = &chart->topology->domains[i];
        if (domain->level != level) {
            chart->row_of[i] = domain->parent == SIM_NONE ? 0 : chart->row_of[domain->parent];
        } else if (chart->row_count < MOST_CHARTED_DOMAINS) {
            chart->rows[chart->row_count++].domain = i;
            chart->row_of[i] = chart->row_count;
        }
    }
}

/* A node counts with the size of its nodeset's first type, also while it has no machine. */
static void add_sizes(struct domain_chart *chart, const struct variant *variant, uint32_t resource)
{
    const struct nodeset *nodeset = variant->nodesets;
    uint32_t end = nodeset->static_count + nodeset->dynamic_count;
    for (const struct topology_run *run = chart->topology->runs;
         run < chart->topology->runs + chart->topology->run_count; run++) {
        while (run->first >= end) {
            nodeset++;
            end += nodeset->static_count + nodeset->dynamic_count;
        }
        if (chart->row_of[run->domain])
            chart->rows[chart->row_of[run->domain] - 1].size +=
                (double)run->count * variant->types[nodeset->types[0].type].allocatable[resource];
    }
}

static void add_uses(struct domain_chart *chart, const struct records *records, const struct time_axis *axis)
{
    for (size_t i = 0; i < records->domain_uses.count; i++) {
        const struct domain_use *use = &records->domain_uses.items[i];
        const struct attempt_record *attempt = &records->attempts.items[use->attempt];
        if (chart->row_of[use->domain])
            interval_sums_add(&chart->rows[chart->row_of[use->domain] - 1].use, axis, attempt->start, attempt->end,
                              (double)use->amounts[records->accounts->resource]);
    }
}

static void add_rows(struct named_arrays *charts, const struct domain_chart *chart, const struct time_axis *axis)
{
    for (const struct charted_domain *row = chart->rows; row < chart->rows + chart->row_count; row++) {
        const struct topology_domain *domain = &chart->topology->domains[row->domain];
        double shares[MOST_INTERVALS];
        interval_means(&row->use, axis, shares);
        for (uint32_t i = 0; i < axis->count; i++)
            shares[i] = row->size > 0 ? fmin(shares[i] / row->size, 1) : 0;
        const struct array_name name = {CHART_DOMAIN_USE, domain->name, chart->topology->level_names[domain->level]};
        arrays_copy_one(charts, &(struct named_array){name, shares, axis->count});
    }
}

static void chart_domains(struct named_arrays *charts, const struct finished_run *run)
{
    const struct topology *topology = &run->variant->topology;
    struct domain_chart *chart = calloc(1, sizeof *chart);
    uint32_t *row_of = calloc(topology->domain_count, sizeof *row_of);
    charts->failed |= !chart || !row_of;
    if (chart && row_of) {
        const struct time_axis axis = coarser_axis(run, DOMAIN_POINTS);
        const uint32_t level = level_to_chart(run->variant);
        chart->topology = topology;
        chart->row_of = row_of;
        choose_rows(chart, level);
        add_sizes(chart, run->variant, run->records->accounts->resource);
        add_uses(chart, run->records, &axis);
        chart_add_axis(charts, DOMAINS_TIME, axis);
        arrays_add_to(charts, (struct array_name){CHART_DOMAINS, NULL, NULL}, count_domains(topology, level));
        add_rows(charts, chart, &axis);
    }
    free(chart);
    free(row_of);
}

void chart_topology(struct named_arrays *charts, const struct finished_run *run)
{
    if (!run->records->spans.count || !run->variant->topology.domain_count)
        return;
    chart_spans(charts, run);
    chart_domains(charts, run);
}
