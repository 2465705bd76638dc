/* Example jobs and a first variant. */
#include "input/import/proposal.h"

#include <math.h>
#include <string.h>

enum { MOST_EXAMPLE_TEAMS = 12, MOST_JOBS_AN_HOUR = 500 };
#define MEAN_HOURS 1.0 /* of lognormal(36m, 1) */

static void add_workload(struct importer *importer, const char *team, const char *key, const char *value, double slots,
                         const char *instance_type)
{
    const struct where nowhere = {0};
    struct outline *outline = &importer->outline;
    struct outline_section *workload = import_section(importer, "workload", team ? team : "example", nowhere);
    if (outline_count(outline, "workload") == 1)
        workload->comment = "Made-up jobs, so that the scenario runs. Replace them with [trace] file = FILE.";
    if (team)
        outline_set(outline, workload, "team", nowhere, "%s", team);
    outline_set(outline, workload, "duration", nowhere, "7d");
    outline_set(outline, workload, "arrivals", nowhere, "poisson(%.3g/h)",
                fmin(fmax(slots / MEAN_HOURS, 0.1), MOST_JOBS_AN_HOUR));
    outline_set(outline, workload, "runtime", nowhere, "lognormal(36m, 1)");
    outline_set(outline, workload, key, nowhere, "%s", value);
    if (instance_type)
        outline_set(outline, workload, "instance_types", nowhere, "%s", instance_type);
}

/* Jobs of one GPU, partition or CPU that keep nine tenths of the quota busy, so that the team sometimes borrows. */
static bool fill_quota(struct importer *importer, const struct variant *variant, const struct quota_holder *team)
{
    const double load = 0.9;
    for (uint32_t i = 0; i < team->quota_count; i++) {
        const struct instance_type *type = &variant->types[team->quotas[i].type];
        const int64_t *nominal = team->quotas[i].nominal.of;
        int resource = SIM_RESOURCES - 1;
        while (resource >= SIM_MIG && !nominal[resource])
            resource--;
        if (resource >= SIM_MIG)
            add_workload(importer, team->name, "mig", type->mig_profiles[resource - SIM_MIG].name,
                         load * (double)nominal[resource], type->name);
        else if (nominal[SIM_GPU] >= SIM_WHOLE)
            add_workload(importer, team->name, "gpus", "1", load * (double)nominal[SIM_GPU] / SIM_WHOLE, type->name);
        else if (nominal[SIM_CPU] >= SIM_WHOLE)
            add_workload(importer, team->name, "cpus", "1", load * (double)nominal[SIM_CPU] / SIM_WHOLE, type->name);
        else
            continue;
        return true;
    }
    return false;
}

/* Jobs of one to four whole nodes that keep the default partition busy. */
static void fill_cluster(struct importer *importer, const struct variant *variant)
{
    const struct partition *partition = &variant->partitions[variant->default_partition];
    const double load = 0.7, mean_width = 1.7;
    double nodes = 0;
    for (uint32_t i = 0; i < partition->nodeset_count; i++)
        nodes += variant->nodesets[partition->nodesets[i]].static_count +
                 variant->nodesets[partition->nodesets[i]].dynamic_count;
    if (nodes >= 4)
        add_workload(importer, NULL, "nodes", "choice(1: 60, 2: 25, 4: 15)", load * nodes / mean_width, NULL);
    else
        add_workload(importer, NULL, "nodes", "1", load * nodes, NULL);
}

void propose_workloads(struct importer *importer, const struct variant *variant)
{
    uint32_t filled = 0;
    for (uint32_t i = 0; variant->uses_quotas && i < variant->hierarchy.team_count && filled < MOST_EXAMPLE_TEAMS; i++)
        filled += fill_quota(importer, variant, &variant->hierarchy.teams[i].holder);
    if (!filled)
        fill_cluster(importer, variant);
    import_note(importer, NOTE_ASSUMED, (struct where){0},
                "no file is a trace, so the jobs are made up; import a trace too");
}

static void add_variant(struct importer *importer, const char *name, const char *path, const char *value)
{
    struct outline_section *variant = import_section(importer, "variant", name, (struct where){0});
    variant->comment = "A first comparison. Each [variant] changes some keys; the scenario above is `base`.";
    outline_replace(&importer->outline, variant, path, variant->where, value);
}

static bool anyone_borrows(const struct hierarchy *hierarchy)
{
    for (uint32_t i = 0; i < hierarchy->team_count; i++)
        if (hierarchy->teams[i].strategy == STRATEGY_LEND_AND_BORROW)
            return true;
    return false;
}

void propose_variant(struct importer *importer, const struct variant *variant)
{
    const char *scheduler = section_text(settings_section(&variant->settings, "slurm", NULL), "SchedulerType");
    const bool is_slurm = strcmp(variant->policy->name, "slurm") == 0;
    if (variant->uses_quotas && anyone_borrows(&variant->hierarchy))
        add_variant(importer, "no-borrowing", "team.*.strategy", "dont_lend");
    else if (variant->uses_quotas && variant->hierarchy.team_count)
        add_variant(importer, "borrowing", "team.*.strategy", "lend_and_borrow");
    else if (is_slurm && strcmp(scheduler, "sched/builtin") == 0)
        add_variant(importer, "backfill", "slurm.SchedulerType", "sched/backfill");
    else if (is_slurm)
        add_variant(importer, "no-backfill", "slurm.SchedulerType", "sched/builtin");
    else
        add_variant(importer, "shortest-first", "scheduler.order", "shortest");
}
