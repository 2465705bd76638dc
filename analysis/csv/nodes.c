/* nodes.csv and cost.csv. */
#include "analysis/bill.h"
#include "analysis/csv/csv_report.h"
#include "analysis/host_list.h"

#include <math.h>

/* The team of what no job used. */
#define NO_TEAM "(none)"

static bool write_nodes(const struct finished_run *run, struct csv_writer *csv)
{
    struct text name = {0};
    for (size_t i = 0; i < run->records->lives.count; i++) {
        const struct node_life *life = &run->records->lives.items[i];
        host_list_write(&name, run, &(struct node_range){life->node, 1}, 1);
        if (name.failed)
            break;
        begin_row(run, csv);
        csv_put_text(csv, text_string(&name));
        csv_put_text(csv, run->variant->nodesets[life->nodeset].name);
        csv_put_text(csv, run->variant->types[life->type].name);
        csv_put_text(csv, life->dynamic ? "dynamic" : "static");
        put_time(csv, life->requested);
        put_time(csv, life->ready);
        put_time(csv, life->ended);
        csv_put_text(csv, NODE_END_NAMES[life->reason]);
        csv_put_number(csv, cost_of(measured_hours(run, life->requested, life->ended), life->price));
        csv_put_integer(csv, life->fallback);
        csv_end_row(csv);
    }
    const bool written = !name.failed;
    text_free(&name);
    return written;
}

static void write_cost_row(const struct finished_run *run, struct csv_writer *csv, const struct bill_line *line,
                           const char *team, const struct spending *spending, double booting, double idle)
{
    const struct variant *variant = run->variant;
    begin_row(run, csv);
    csv_put_text(csv, line->nodeset == SIM_NONE ? NULL : variant->nodesets[line->nodeset].name);
    csv_put_text(csv, line->compute == SIM_NONE ? NULL : variant->computes[line->compute].name);
    csv_put_text(csv, variant->types[line->type].name);
    csv_put_integer(csv, line->fallback);
    csv_put_text(csv, team);
    csv_put_number(csv, spending->node_hours);
    csv_put_number(csv, spending->hours[SIM_GPU]);
    csv_put_number(csv, spending->hours[SIM_CPU]);
    csv_put_number(csv, spending->useful_cost + spending->lost_cost + booting + idle);
    csv_put_number(csv, spending->useful_cost);
    csv_put_number(csv, spending->lost_cost);
    csv_put_number(csv, booting);
    csv_put_number(csv, idle);
    csv_end_row(csv);
}

static bool write_cost(const struct finished_run *run, struct csv_writer *csv)
{
    const struct accounts *accounts = run->records->accounts;
    struct bill bill;
    const bool drawn_up = bill_compute(run, &bill);
    for (size_t i = 0; drawn_up && i < accounts->entry_count; i++) {
        const struct spending_entry *entry = &accounts->entries[i];
        const struct nodeset *nodeset = &run->variant->nodesets[entry->nodeset];
        const struct bill_line line = {.nodeset = entry->nodeset,
                                       .compute = nodeset->compute,
                                       .type = entry->type,
                                       .fallback = entry->type != nodeset->types[0].type};
        write_cost_row(run, csv, &line, run_team_name(run, entry->team), &entry->spending, 0, 0);
    }
    for (size_t i = 0; i < bill.line_count; i++) {
        const struct bill_line *line = &bill.lines[i];
        const struct spending rest = {.node_hours = fmax(0, line->node_hours - line->jobs.node_hours)};
        if (line->node_hours > 0)
            write_cost_row(run, csv, line, NO_TEAM, &rest, line->booting_cost, bill_idle_cost(line));
    }
    bill_free(&bill);
    return drawn_up;
}

const struct csv_report NODES_CSV = {
    .info = {.name = "nodes", .per_job = true},
    .columns = "node,nodeset,instance_type,kind,requested,ready,ended,reason,cost,fallback",
    .write = write_nodes,
};

const struct csv_report COST_CSV = {
    .info = {.name = "cost"},
    .columns = "nodeset,compute,instance_type,fallback,team,node_hours,gpu_hours,cpu_hours,"
               "cost,cost_useful,cost_lost,cost_booting,cost_idle",
    .write = write_cost,
};
