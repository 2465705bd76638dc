/* The work that the jobs ask for, against the cluster and the quotas. */
#include "study/overview/overview.h"

#include "base/table.h"

#include <inttypes.h>

/* Of the jobs that can run. */
struct demand {
    size_t jobs;
    double work[SIM_BASIC_RESOURCES]; /* amounts times milliseconds */
};

typedef double job_amounts[SIM_BASIC_RESOURCES];

static bool takes_whole_nodes(const struct request *asked)
{
    bool names_amounts = asked->mig_profile != NO_NAME;
    for (int resource = 0; resource < SIM_BASIC_RESOURCES; resource++)
        names_amounts |= asked->each[resource] || asked->total[resource];
    return asked->flags & REQUEST_DISTINCT_NODES && (asked->flags & REQUEST_EXCLUSIVE || !names_amounts);
}

/* NULL if the job accepts none of the nodeset's types. */
static const struct instance_type *first_accepted(const struct variant *variant, const struct nodeset *nodeset,
                                                  const struct request_record *request)
{
    for (uint32_t i = 0; i < nodeset->type_count; i++)
        if (nodeset->types[i].type >= 64 || !(request->refused_types >> nodeset->types[i].type & 1))
            return &variant->types[nodeset->types[i].type];
    return NULL;
}

/* A job that takes whole nodes of any size counts at the mean size of those that it may get. */
static void expect_amounts(const struct variant *variant, const struct request *asked,
                           const struct request_record *request, job_amounts amounts)
{
    const struct partition *partition = &variant->partitions[request->partition];
    double nodes = 0;
    for (uint32_t i = 0; takes_whole_nodes(asked) && i < partition->nodeset_count; i++) {
        const struct nodeset *nodeset = &variant->nodesets[partition->nodesets[i]];
        const struct instance_type *type = first_accepted(variant, nodeset, request);
        const double count = (double)nodeset->static_count + nodeset->dynamic_count;
        nodes += type ? count : 0;
        for (int resource = 0; type && resource < SIM_BASIC_RESOURCES; resource++)
            amounts[resource] += count * type->size[resource];
    }
    for (int resource = 0; resource < SIM_BASIC_RESOURCES; resource++)
        amounts[resource] = nodes > 0 ? amounts[resource] / nodes * request->nodes : (double)request->demand[resource];
}

static void add_job(struct demand *demand, const struct job *job, const job_amounts amounts)
{
    demand->jobs++;
    for (int resource = 0; resource < SIM_BASIC_RESOURCES; resource++)
        demand->work[resource] +=
            amounts[resource] * (double)(job->runtime < job->time_limit ? job->runtime : job->time_limit);
}

static double quota_of(const struct variant *variant, const struct team *team, enum sim_resource resource)
{
    double sum = 0;
    for (uint32_t i = 0; i < team->holder.quota_count; i++) {
        const struct quota *quota = &team->holder.quotas[i];
        sum += (double)(resource == SIM_GPU ? gpu_equivalent(&variant->types[quota->type], &quota->nominal)
                                            : quota->nominal.of[resource]);
    }
    return sum;
}

static void write_teams(struct text *out, const struct variant *variant, const struct demand *by_team,
                        enum sim_resource main, sim_time span)
{
    const bool with_load = variant->uses_quotas && span;
    struct table table = {.alignment = with_load ? "lrrrr" : "lrrr"};
    table_cells(&table, "team\tjobs that can run\tGPU hours\tCPU hours");
    if (with_load)
        table_cell(&table, "load on its %s quota", main == SIM_GPU ? "GPU" : "CPU");
    for (uint32_t i = 0; i < variant->hierarchy.team_count; i++) {
        const double quota = quota_of(variant, &variant->hierarchy.teams[i], main);
        table_cell(&table, "%s", variant->hierarchy.teams[i].holder.name);
        table_cell(&table, "%zu", by_team[i].jobs);
        table_cell(&table, "%.1f", by_team[i].work[SIM_GPU] / SIM_WHOLE / SIM_HOUR);
        table_cell(&table, "%.1f", by_team[i].work[SIM_CPU] / SIM_WHOLE / SIM_HOUR);
        if (with_load && quota > 0)
            table_cell(&table, "%.2f", by_team[i].work[main] / quota / (double)span);
        else if (with_load)
            table_cell(&table, "-");
    }
    table_finish(&table, out);
}

static void write_load(struct text *out, const char *label, const struct demand *demand, struct sim_amounts capacity,
                       sim_time span)
{
    static const char *const NAMES[] = {[SIM_GPU] = "GPUs", [SIM_CPU] = "CPUs", [SIM_MEMORY] = "memory"};
    int shown = 0;
    bool overloaded = false;
    for (int resource = 0; resource < SIM_BASIC_RESOURCES; resource++) {
        if (!capacity.of[resource] || demand->work[resource] <= 0)
            continue;
        const double load = demand->work[resource] / (double)capacity.of[resource] / (double)span;
        text_printf(out, "%s%s %.2f", shown++ ? ", " : label, NAMES[resource], load);
        overloaded |= load > 1;
    }
    if (shown)
        text_printf(out, "%s\n", overloaded ? " (above 1, work comes faster than they can do it)" : "");
}

static void write_loads(struct text *out, const struct variant *variant, const struct demand *demand, sim_time span)
{
    const struct sim_amounts held = overview_capacity(variant, false), most = overview_capacity(variant, true);
    const bool grows = most.of[SIM_CPU] > held.of[SIM_CPU] || most.of[SIM_GPU] > held.of[SIM_GPU];
    write_load(out, grows ? "  Offered load on the static nodes: " : "  Offered load on the nodes: ", demand, held,
               span);
    if (grows)
        write_load(out, "  Offered load on all nodes: ", demand, most, span);
}

void overview_demand(struct text *out, const struct variant *variant, const struct trace *trace,
                     const struct records *screened)
{
    const size_t count = trace->jobs.count;
    const sim_time span = count ? trace->jobs.items[count - 1].submit - trace->jobs.items[0].submit : 0;
    text_printf(out, "\nJobs: %zu", count);
    if (count)
        text_printf(out, ", submitted %s%s", span ? "over " : "at once", span ? duration_describe(span).text : "");
    text_printf(out, "%s\n", count ? "" : "; they come from a [trace] file or a [workload] section");
    for (size_t i = 0; i < trace->skipped.count; i++)
        text_printf(out, "  Rows skipped: %" PRIu64 ", %s\n", trace->skipped.items[i].count,
                    trace->skipped.items[i].reason);
    if (!count)
        return;
    struct demand all = {0}, *by_team = calloc(variant->hierarchy.team_count, sizeof *by_team);
    job_amounts *by_request = calloc(trace->requests.texts.count, sizeof *by_request);
    if (!by_team || !by_request) {
        out->failed = true;
        free(by_team);
        free(by_request);
        return;
    }
    for (uint32_t i = 0; i < trace->requests.texts.count; i++)
        expect_amounts(variant, trace_request(trace, i), &screened->requests[i], by_request[i]);
    for (size_t i = 0; i < count; i++) {
        const struct job *job = &trace->jobs.items[i];
        const struct request_record *request = &screened->requests[job->request];
        if (screened->jobs[i].state == SIM_JOB_REJECTED)
            continue;
        add_job(&all, job, by_request[job->request]);
        add_job(&by_team[request->team], job, by_request[job->request]);
    }
    write_teams(out, variant, by_team, all.work[SIM_GPU] > 0 ? SIM_GPU : SIM_CPU, span);
    if (span)
        write_loads(out, variant, &all, span);
    free(by_team);
    free(by_request);
}
