/* spans.csv and domains.csv: how far jobs were spread, and what each domain was used for. Without a topology they have
 * no rows. */
#include "analysis/csv/csv_report.h"
#include "analysis/spans.h"

#include <math.h>

static void put_share(struct csv_writer *csv, double part, double whole)
{
    csv_put_number(csv, whole > 0 ? part / whole : NAN);
}

static void write_team(const struct finished_run *run, struct csv_writer *csv, uint32_t team,
                       const struct span_tallies *tallies)
{
    const uint32_t resource = run->records->accounts->resource;
    uint32_t levels[SPAN_SLOTS];
    for (uint32_t i = 0, count = span_levels(run->variant, levels); i < count; i++) {
        const struct span_tally *own = &tallies->within[levels[i]];
        begin_row(run, csv);
        csv_put_text(csv, team == SIM_NONE ? "all" : "team");
        csv_put_text(csv, team == SIM_NONE ? "all" : run_team_name(run, team));
        csv_put_text(csv, span_level_name(run->variant, levels[i]));
        csv_put_number(csv, own->jobs);
        put_share(csv, own->jobs, tallies->all.jobs);
        csv_put_number(csv, own->hours[SIM_GPU]);
        csv_put_number(csv, own->hours[SIM_CPU]);
        put_share(csv, own->hours[resource], tallies->all.hours[resource]);
        csv_put_number(csv, own->lost_seconds);
        csv_put_number(csv, own->lost_hours[SIM_GPU]);
        csv_end_row(csv);
    }
}

static bool write_spans(const struct finished_run *run, struct csv_writer *csv)
{
    if (!run->records->spans.count)
        return true;
    const uint32_t teams = run->variant->hierarchy.team_count;
    struct span_tallies *tallies = spans_by_team(run);
    if (!tallies)
        return false;
    write_team(run, csv, SIM_NONE, &tallies[teams]);
    for (uint32_t team = 0; team < teams; team++)
        if (tallies[team].all.jobs > 0 || tallies[team].all.hours[run->records->accounts->resource] > 0)
            write_team(run, csv, team, &tallies[team]);
    free(tallies);
    return true;
}

static bool write_domains(const struct finished_run *run, struct csv_writer *csv)
{
    const struct topology *topology = &run->variant->topology;
    double(*hours)[SIM_CPU + 1] = calloc((size_t)topology->domain_count + 1, sizeof *hours);
    if (!hours)
        return false;
    for (size_t i = 0; i < run->records->domain_uses.count; i++) {
        const struct domain_use *use = &run->records->domain_uses.items[i];
        const struct attempt_record *attempt = &run->records->attempts.items[use->attempt];
        for (uint32_t domain = use->domain; domain != SIM_NONE; domain = topology->domains[domain].parent)
            for (int r = SIM_GPU; r <= SIM_CPU; r++)
                hours[domain][r] +=
                    measured_hours(run, attempt->start, attempt->end) * (double)use->amounts[r] / SIM_WHOLE;
    }
    for (uint32_t i = 0; i < topology->domain_count; i++) {
        const struct topology_domain *domain = &topology->domains[i];
        begin_row(run, csv);
        csv_put_text(csv, topology->level_names[domain->level]);
        csv_put_text(csv, domain->name);
        csv_put_text(csv, domain->parent == SIM_NONE ? NULL : topology->domains[domain->parent].name);
        csv_put_integer(csv, domain->node_count);
        csv_put_number(csv, hours[i][SIM_GPU]);
        csv_put_number(csv, hours[i][SIM_CPU]);
        csv_end_row(csv);
    }
    free(hours);
    return true;
}

const struct csv_report SPANS_CSV = {
    .info = {.name = "spans", .details = DETAIL_ATTEMPTS, .per_job = true},
    .columns = "by,group,within,jobs,job_share,gpu_hours,cpu_hours,work_share,lost_time,lost_gpu_hours",
    .write = write_spans,
};

const struct csv_report DOMAINS_CSV = {
    .info = {.name = "domains", .details = DETAIL_ATTEMPTS, .per_job = true},
    .columns = "level,domain,parent,nodes,gpu_hours,cpu_hours",
    .write = write_domains,
};
