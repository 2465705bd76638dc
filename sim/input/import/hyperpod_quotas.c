/* SageMaker HyperPod task governance: the cluster policy and the compute quotas. */
#include "input/import/carried.h"
#include "input/import/clouds.h"
#include "input/import/types.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { DEFAULT_BORROW_LIMIT = 50 };

bool hyperpod_recognises(const struct value *object)
{
    return value_member(object, "InstanceGroups") || value_member(object, "SchedulerConfig") ||
           value_member(object, "ComputeQuotaTarget") || value_member(object, "ComputeQuotaConfig");
}

static bool is_gone(struct importer *importer, const struct value *object)
{
    static const char *const GONE[] = {"Deleting", "Deleted", "CreateFailed", "CreateRollbackFailed"};
    const char *status = value_text(object, "Status", "", importer->error);
    for (size_t i = 0; i < COUNT_OF(GONE); i++)
        if (same_word(status, GONE[i])) {
            import_note(importer, NOTE_WARNING, object->where, "%s is left out, as its status is %s",
                        value_text(object, "Name", "this", importer->error), status);
            return true;
        }
    return false;
}

/* Returns whether fair share is on. */
static bool read_policy(struct importer *importer, const struct value *config)
{
    static const char *const SWITCH[] = {"disabled", "enabled"};
    struct outline *outline = &importer->outline;
    struct outline_section *scheduler = import_section(importer, "scheduler", "", config->where);
    const int fair_share = value_choice(config, "FairShare", "Disabled, Enabled", 1, importer->error);
    outline_set(outline, scheduler, "fair_share", config->where, "%s", SWITCH[fair_share]);
    outline_set(outline, scheduler, "idle_resource_sharing", config->where, "%s",
                SWITCH[value_choice(config, "IdleResourceSharing", "Disabled, Enabled", 0, importer->error)]);
    FOR_EACH_VALUE (class, value_list(config, "PriorityClasses", importer->error)) {
        value_required(class, "Weight", importer->error);
        import_priority_class(importer, carried_name(importer, "class", value_required(class, "Name", importer->error)),
                              value_count(class, "Weight", 0, importer->error), class->where);
    }
    return fair_share;
}

static void give(struct written_amounts *written, uint32_t resource, double amount)
{
    if (resource == SIM_NONE || amount <= 0)
        return;
    written->given[resource] = true;
    written->amounts.of[resource] = (int64_t)fmin(floor(amount + 1e-6), (double)MOST_QUOTA);
}

/* A field of 0 counts as absent, and Count only where there is nothing else. */
static struct written_amounts read_entry(struct importer *importer, const struct value *entry,
                                         struct imported_type *type)
{
    struct error *error = importer->error;
    struct written_amounts written = {0};
    give(&written, SIM_GPU, (double)value_count(entry, "Accelerators", 0, error) * SIM_WHOLE);
    give(&written, SIM_CPU, value_number(entry, "VCpu", 0, error) * SIM_WHOLE);
    give(&written, SIM_MEMORY, value_number(entry, "MemoryInGiB", 0, error) * MIB_IN_GIB);
    const struct value *partition = value_map(entry, "AcceleratorPartition", error);
    if (partition && partition->count)
        give(&written, import_mig_resource(importer, type, value_required(partition, "Type", error), partition->where),
             (double)value_count(partition, "Count", 0, error));

    const struct written_amounts whole = {.instances = value_count(entry, "Count", 0, error) * SIM_WHOLE,
                                          .instances_given = true};
    if (amounts_equal(&written.amounts, &whole.amounts))
        return whole;
    const struct sim_amounts by_fields = ratio_fill(&written, &type->type), by_count = ratio_fill(&whole, &type->type);
    if (whole.instances && !amounts_equal(&by_fields, &by_count))
        import_note(importer, NOTE_WARNING, entry->where,
                    "Count %" PRId64 " of %s differs from the amounts beside it, which are used",
                    whole.instances / SIM_WHOLE, type->type.name);
    return written;
}

static bool is_on_type(struct importer *importer, const struct value *entry, const char *type)
{
    return strcmp(value_required(entry, "InstanceType", importer->error), type) == 0;
}

/* Entries that repeat a type are added up. */
static void read_amounts(struct importer *importer, const struct value *entries, struct outline_section *team,
                         const char *prefix)
{
    FOR_EACH_VALUE (entry, entries) {
        const char *name = value_required(entry, "InstanceType", importer->error);
        struct imported_type *type = import_cloud_type(importer, name, entry->where);
        struct sim_amounts sum = {0};
        if (!type->sized || import_failed(importer))
            continue;
        FOR_EACH_VALUE (other, entries) {
            if (!is_on_type(importer, other, name))
                continue;
            const struct written_amounts written = read_entry(importer, other, type);
            const struct sim_amounts filled = ratio_fill(&written, &type->type);
            for (int resource = 0; resource < SIM_RESOURCES; resource++)
                sum.of[resource] = ratio_scale(sum.of[resource] + filled.of[resource], 1, 1);
        }
        const struct written_amounts shortest = amounts_shortest(&sum, &type->type);
        import_amounts(importer, team, prefix, type, &shortest, entry->where);
    }
}

static void read_sharing(struct importer *importer, const struct value *quota, struct outline_section *team)
{
    static const char *const STRATEGIES[] = {"lend_and_borrow", "lend", "dont_lend"};
    const struct value *sharing = value_map(quota, "ComputeQuotaConfig.ResourceSharingConfig", importer->error);
    const struct where where = sharing ? sharing->where : quota->where;
    const int strategy = value_choice(sharing, "Strategy", "LendAndBorrow, Lend, DontLend", 0, importer->error);
    outline_set(&importer->outline, team, "strategy", where, "%s", STRATEGIES[strategy]);
    if (strategy != STRATEGY_LEND_AND_BORROW)
        return;
    outline_set(&importer->outline, team, "borrow_limit", where, "%" PRId64,
                value_count(sharing, "BorrowLimit", DEFAULT_BORROW_LIMIT, importer->error));
    read_amounts(importer, value_list(sharing, "AbsoluteBorrowLimits", importer->error), team, "absolute_borrow_limit");
}

static void read_quota(struct importer *importer, const struct value *quota, bool fair_share)
{
    struct outline *outline = &importer->outline;
    struct error *error = importer->error;
    const char *name = value_required(quota, "ComputeQuotaTarget.TeamName", error);
    const char *description = value_text(quota, "Description", "", error);
    if (strncmp(description, HYPERPOD_TEAM_DESCRIPTION, strlen(HYPERPOD_TEAM_DESCRIPTION)) == 0)
        name = description + strlen(HYPERPOD_TEAM_DESCRIPTION);
    struct outline_section *team = import_section(importer, "team", name, quota->where);
    importer->has_quotas = true;
    if (!value_choice(quota, "ActivationState", "Disabled, Enabled", 1, error)) {
        import_note(importer, NOTE_WARNING, quota->where, "the quota of %s is disabled, so it gets none", name);
        return;
    }
    read_amounts(importer, value_list(quota, "ComputeQuotaConfig.ComputeQuotaResources", error), team, "quota");
    read_sharing(importer, quota, team);
    outline_set(outline, team, "fair_share_weight", quota->where, "%" PRId64,
                value_count(quota, "ComputeQuotaTarget.FairShareWeight", 0, error));
    const int preempts = value_choice(quota, "ComputeQuotaConfig.PreemptTeamTasks", "Never, LowerPriority", 1, error);
    outline_set(outline, team, "preempt_team_tasks", quota->where, "%s", preempts ? "lower_priority" : "never");
    if (!fair_share)
        carried_or_assume(importer, team, "borrow_within_cohort", "lower_priority");
}

static bool agree(struct importer *importer, const struct value *a, const struct value *b, const char *path)
{
    const char *in_a = value_text(a, path, "", importer->error), *in_b = value_text(b, path, "", importer->error);
    return !in_a[0] || !in_b[0] || strcmp(in_a, in_b) == 0;
}

static void check_one_cluster(struct importer *importer, const struct value *objects)
{
    const struct value *first = NULL;
    FOR_EACH_VALUE (object, objects) {
        if (strcmp(value_text(object, "ClusterArn", "", importer->error), HYPERPOD_NO_CLUSTER) == 0)
            continue;
        if (first && !agree(importer, first, object, "ClusterArn"))
            fail_at(importer->error, object->where,
                    "the ClusterArn differs from that at %s:%u; import one cluster at a "
                    "time (list-compute-quotas takes --cluster-arn)",
                    first->where.file, first->where.line);
        if (!first && value_member(object, "ClusterArn"))
            first = object;
    }
}

/* The same quota may come twice, described and listed; two quotas may not share a team. */
static void check_one_quota_a_team(struct importer *importer, const struct value *objects, const struct value *quota)
{
    const char *name = value_text(quota, "ComputeQuotaTarget.TeamName", "", importer->error);
    const struct outline_section *team = outline_find(&importer->outline, "team", name);
    if (!team)
        return;
    FOR_EACH_VALUE (other, objects)
        if (other->where.file == team->where.file && other->where.line == team->where.line && other != quota &&
            strcmp(value_text(other, "ComputeQuotaTarget.TeamName", "", importer->error), name) == 0 &&
            !(agree(importer, other, quota, "Name") && agree(importer, other, quota, "ComputeQuotaId")))
            fail_at(importer->error, quota->where, "the team %s has another quota at %s:%u; leave one of the two out",
                    name, other->where.file, other->where.line);
}

void hyperpod_import(struct importer *importer, const struct value *objects)
{
    const struct value *cluster = NULL;
    bool fair_share = true, has_policy = false;
    check_one_cluster(importer, objects);
    FOR_EACH_VALUE (object, objects)
        carried_read_tags(importer, object);
    FOR_EACH_VALUE (object, objects) {
        const struct value *config = value_map(object, "SchedulerConfig", importer->error);
        if (config && !is_gone(importer, object)) {
            fair_share = read_policy(importer, config);
            has_policy = true;
        }
        if (!value_member(object, "InstanceGroups"))
            continue;
        if (cluster)
            fail_at(importer->error, object->where, "the instance groups are already given at %s:%u; leave one out",
                    cluster->where.file, cluster->where.line);
        cluster = object;
        hyperpod_import_cluster(importer, cluster);
    }
    FOR_EACH_VALUE (object, objects) {
        const bool is_quota = value_member(object, "ComputeQuotaTarget") || value_member(object, "ComputeQuotaConfig");
        if (!is_quota || is_gone(importer, object))
            continue;
        check_one_quota_a_team(importer, objects, object);
        read_quota(importer, object, fair_share);
    }
    if (importer->has_quotas && !has_policy)
        import_note(importer, NOTE_ASSUMED, (struct where){0},
                    "fair share is on and idle resource sharing off, as by default; describe-cluster-scheduler-config "
                    "tells");
}
