/* Kueue's v1beta2 manifests: flavors, priority classes, cohorts, and a ClusterQueue and a LocalQueue for each team. */
#include "export/targets.h"

#include "base/units.h"
#include "export/changes.h"
#include "input/document/kubernetes.h"
#include "input/import/marks.h"
#include "model/amounts.h"
#include "model/catalogue.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_FLAVORS = 64 };

static const struct name_rule OBJECT_NAME = {.inner = "-.", .longest = 63};

struct manifests {
    struct exporter *exporter;
    json_t *objects;
    struct sim_amounts *held; /* by type: what anyone has a quota of */
};

static void add_object(struct manifests *manifests, const char *kind, const char *name, const char *key, json_t *value)
{
    json_t *object = json_pack("{ss ss s{ss} so}", "apiVersion", "kueue.x-k8s.io/v1beta2", "kind", kind, "metadata",
                               "name", name, key, value);
    export_push(manifests->exporter, manifests->objects, object);
}

static const char *flavor_name(struct exporter *exporter, uint32_t type)
{
    return export_name(exporter, "flavor", exporter->variant->types[type].name, &OBJECT_NAME);
}

static const char *cohort_name(struct exporter *exporter, uint32_t cohort)
{
    return export_name(exporter, "cohort", exporter->variant->hierarchy.cohorts[cohort].name, &OBJECT_NAME);
}

/* NULL for a resource that no job can get on that type. */
static const char *resource_name(struct manifests *manifests, uint32_t type, uint32_t resource)
{
    const struct instance_type *model = &manifests->exporter->variant->types[type];
    if (resource == SIM_CPU || resource == SIM_MEMORY)
        return resource == SIM_CPU ? "cpu" : "memory";
    if (!manifests->held[type].of[resource])
        return NULL;
    if (resource >= SIM_MIG)
        return export_printf(manifests->exporter, MIG_RESOURCE_PREFIX "%s",
                             model->mig_profiles[resource - SIM_MIG].name);
    return strstr(model->gpu_model, "trainium") || strstr(model->gpu_model, "inferentia") ? "aws.amazon.com/neuron"
                                                                                          : "nvidia.com/gpu";
}

/* Every flavor lists every resource of its group. Kueue refuses a limit on a holder with no cohort above it, and a
 * lending limit above the quota. */
static json_t *flavor_resource(struct manifests *manifests, const struct quota *quota, const char *name, bool shares)
{
    struct exporter *exporter = manifests->exporter;
    json_t *entry = json_pack("{ss si}", "name", name, "nominalQuota", 0);
    for (uint32_t resource = 0; resource < SIM_RESOURCES; resource++) {
        const char *own = resource_name(manifests, quota->type, resource);
        if (!own || strcmp(own, name) != 0)
            continue;
        export_put(exporter, entry, "nominalQuota", kueue_quantity(quota->nominal.of[resource], resource));
        if (shares && quota->borrow_limit.of[resource] < SIM_UNLIMITED)
            export_put(exporter, entry, "borrowingLimit", kueue_quantity(quota->borrow_limit.of[resource], resource));
        if (shares && quota->lending_limit.of[resource] < SIM_UNLIMITED)
            export_put(exporter, entry, "lendingLimit", kueue_quantity(quota->lending_limit.of[resource], resource));
    }
    const struct sim_countable_quota own = quota_of_countable(exporter->variant, quota, name);
    const uint32_t unit = kubernetes_counts_bytes(name) ? SIM_MEMORY : SIM_NONE;
    if (own.named)
        export_put(exporter, entry, "nominalQuota", kueue_quantity(own.nominal, unit));
    if (own.named && shares && own.borrow_limit < SIM_UNLIMITED)
        export_put(exporter, entry, "borrowingLimit", kueue_quantity(own.borrow_limit, unit));
    if (own.named && shares && own.lending_limit <= own.nominal)
        export_put(exporter, entry, "lendingLimit", kueue_quantity(own.lending_limit, unit));
    return entry;
}

static void put_resource_group(struct manifests *manifests, const struct quota_holder *holder, json_t *spec)
{
    static const uint32_t BASICS[] = {SIM_CPU, SIM_MEMORY, SIM_GPU};
    struct exporter *exporter = manifests->exporter;
    struct names covered = {0};
    json_t *names = json_array(), *flavors = json_array();
    for (uint32_t at = 0; at < SIM_RESOURCES; at++)
        for (uint32_t i = 0; i < holder->quota_count; i++) {
            const char *name =
                resource_name(manifests, holder->quotas[i].type, at < COUNT_OF(BASICS) ? BASICS[at] : at);
            exporter->failed |= name && names_intern(&covered, name, strlen(name)) == NO_NAME;
        }
    for (uint32_t at = 0; at < exporter->variant->countables.count; at++)
        for (uint32_t i = 0; i < holder->quota_count; i++) {
            const char *name = exporter->variant->countables.all[at].name;
            if (holder->quotas[i].countables && holder->quotas[i].countables[at].named)
                exporter->failed |= names_intern(&covered, name, strlen(name)) == NO_NAME;
        }
    for (size_t i = 0; i < covered.texts.count; i++)
        export_push(exporter, names, json_string(covered.texts.items[i]));
    for (uint32_t i = 0; i < holder->quota_count; i++) {
        json_t *resources = json_array();
        for (size_t j = 0; j < covered.texts.count; j++)
            export_push(
                exporter, resources,
                flavor_resource(manifests, &holder->quotas[i], covered.texts.items[j], holder->cohort != SIM_NONE));
        export_push(
            exporter, flavors,
            json_pack("{ss so}", "name", flavor_name(exporter, holder->quotas[i].type), "resources", resources));
    }
    names_free(&covered);
    export_put(exporter, spec, "resourceGroups", json_pack("[{so so}]", "coveredResources", names, "flavors", flavors));
    if (holder->quota_count > MOST_FLAVORS)
        export_note(exporter, OUT_OF_RANGE, holder->where, "%s lists %u types, and Kueue takes at most %d flavors",
                    holder->name, holder->quota_count, MOST_FLAVORS);
}

/* `above` is the field that names the cohort above. */
static json_t *holder_spec(struct manifests *manifests, const struct quota_holder *holder, const char *above)
{
    struct exporter *exporter = manifests->exporter;
    json_t *spec = json_object();
    if (holder->cohort != SIM_NONE)
        export_put(exporter, spec, above, json_string(cohort_name(exporter, holder->cohort)));
    if (holder->quota_count)
        put_resource_group(manifests, holder, spec);
    export_put(exporter, spec, "fairSharing", json_pack("{so}", "weight", json_sprintf("%.15g", holder->weight)));
    return spec;
}

/* A team never lends more than its quota, so a higher limit says nothing. */
static struct quota_holder with_lending_within_quota(struct exporter *exporter, struct quota_holder holder)
{
    struct quota *quotas = arena_copy(&exporter->out->arena, holder.quotas, holder.quota_count, sizeof *quotas);
    exporter->failed |= !quotas;
    for (uint32_t i = 0; quotas && i < holder.quota_count; i++)
        for (int resource = 0; resource < SIM_RESOURCES; resource++)
            if (quotas[i].lending_limit.of[resource] > quotas[i].nominal.of[resource])
                quotas[i].lending_limit.of[resource] = SIM_UNLIMITED;
    holder.quotas = quotas ? quotas : holder.quotas;
    return holder;
}

/* Kueue's spelling of one of the quota policy's choices. A team that only the trace names has the default. */
static const char *rule_of(const struct section *section, const char *key, const char *otherwise)
{
    static const char *const SPELLINGS[][2] = {
        {"best_effort_fifo", "BestEffortFIFO"},
        {"strict_fifo", "StrictFIFO"},
        {"never", "Never"},
        {"lower_priority", "LowerPriority"},
        {"lower_or_newer_equal_priority", "LowerOrNewerEqualPriority"},
        {"any", "Any"},
        {"may_stop_search", "MayStopSearch"},
        {"try_next_flavor", "TryNextFlavor"},
    };
    const char *choice = section_text(section, key);
    for (size_t i = 0; choice && i < COUNT_OF(SPELLINGS); i++)
        if (strcmp(choice, SPELLINGS[i][0]) == 0)
            return SPELLINGS[i][1];
    return otherwise;
}

static void add_local_queues(struct manifests *manifests, const char *queues, const char *cluster_queue)
{
    for (struct slice list = slice_of(queues), name, space; slice_next_of(&list, ",", &name);) {
        const bool has_space = memchr(name.text, '/', name.length) && slice_next(&name, '/', &space);
        add_object(manifests, "LocalQueue", export_printf(manifests->exporter, "%.*s", SLICE_ARGUMENTS(name)), "spec",
                   json_pack("{ss}", "clusterQueue", cluster_queue));
        json_t *added = json_array_get(manifests->objects, json_array_size(manifests->objects) - 1);
        if (has_space)
            export_put(manifests->exporter, json_object_get(added, "metadata"), "namespace",
                       json_stringn(space.text, space.length));
    }
}

static void add_team(struct manifests *manifests, const struct team *team)
{
    struct exporter *exporter = manifests->exporter;
    const struct quota_holder holder = with_lending_within_quota(exporter, team->holder);
    const char *name = export_name(exporter, "team", holder.name, &OBJECT_NAME);
    const struct section *section = export_section(exporter, "team", holder.name);
    const char *reclaim = rule_of(section, "reclaim", "Any");
    const char *borrow_within = rule_of(section, "borrow_within_cohort", "Never");
    const bool refused = strcmp(reclaim, "Never") == 0 && strcmp(borrow_within, "Never") != 0;
    json_t *spec = holder_spec(manifests, &holder, "cohortName");
    export_put(exporter, spec, "namespaceSelector", json_object());
    export_put(exporter, spec, "queueingStrategy", json_string(rule_of(section, "queueing", "BestEffortFIFO")));
    export_put(exporter, spec, "preemption",
               json_pack("{ss ss s{ss}}", "withinClusterQueue", rule_of(section, "preempt_team_tasks", "LowerPriority"),
                         "reclaimWithinCohort", reclaim, "borrowWithinCohort", "policy",
                         refused ? "Never" : borrow_within));
    export_put(exporter, spec, "flavorFungibility",
               json_pack("{ss ss}", "whenCanBorrow", rule_of(section, "when_can_borrow", "MayStopSearch"),
                         "whenCanPreempt", rule_of(section, "when_can_preempt", "TryNextFlavor")));
    add_object(manifests, "ClusterQueue", name, "spec", spec);
    add_local_queues(manifests, team->local_queues ? team->local_queues : name, name);
    export_take_all(
        exporter, section,
        "quota.*, strategy, borrow_limit, absolute_borrow_limit.*, lending_limit.*, fair_share_weight, cohort, "
        "local_queues, queueing, preempt_team_tasks, reclaim, when_can_borrow, when_can_preempt");
    if (!refused)
        export_take(exporter, section, "borrow_within_cohort");
}

static void count_quotas(struct manifests *manifests, const struct quota_holder *holder)
{
    for (uint32_t i = 0; i < holder->quota_count; i++)
        for (int resource = 0; resource < SIM_RESOURCES; resource++)
            manifests->held[holder->quotas[i].type].of[resource] += holder->quotas[i].nominal.of[resource];
}

/* The root of the teams' tree. */
static uint32_t pool_cohort(struct exporter *exporter)
{
    const struct hierarchy *hierarchy = &exporter->variant->hierarchy;
    uint32_t first = SIM_NONE;
    for (uint32_t i = 0; i < hierarchy->team_count; i++) {
        uint32_t root = hierarchy->teams[i].holder.cohort;
        while (root != SIM_NONE && hierarchy->cohorts[root].cohort != SIM_NONE)
            root = hierarchy->cohorts[root].cohort;
        if (first != SIM_NONE && root != SIM_NONE && root != first) {
            export_note(exporter, NOT_EXPRESSED, hierarchy->teams[i].holder.where,
                        "idle_resource_sharing across several trees of cohorts; only %s gets the idle capacity",
                        hierarchy->cohorts[first].name);
            break;
        }
        first = root == SIM_NONE ? first : root;
    }
    return first;
}

/* What the static nodes hold beyond the quotas, as a queue that has no jobs and so lends it all. */
static struct quota_holder idle_pool(struct manifests *manifests)
{
    struct exporter *exporter = manifests->exporter;
    const struct variant *variant = exporter->variant;
    struct quota *quotas = arena_array(&exporter->out->arena, variant->type_count, sizeof *quotas);
    struct quota_holder pool = {
        .name = IDLE_POOL_QUEUE, .cohort = pool_cohort(exporter), .weight = 1, .quotas = quotas};
    exporter->failed |= !quotas;
    for (uint32_t i = 0; quotas && i < variant->nodeset_count; i++) {
        const struct nodeset *nodeset = &variant->nodesets[i];
        const struct sim_amounts capacity = amounts_of_node(variant->types, &nodeset->types[0]);
        for (int resource = 0; resource < SIM_RESOURCES; resource++)
            quotas[nodeset->types[0].type].nominal.of[resource] += capacity.of[resource] * nodeset->static_count;
    }
    for (; quotas && pool.quota_count < variant->type_count; pool.quota_count++) {
        struct quota *quota = &quotas[pool.quota_count];
        quota->type = pool.quota_count;
        for (int resource = 0; resource < SIM_RESOURCES; resource++) {
            const int64_t spare = quota->nominal.of[resource] - manifests->held[quota->type].of[resource];
            quota->nominal.of[resource] = spare > 0 ? spare : 0;
            quota->lending_limit.of[resource] = SIM_UNLIMITED;
        }
    }

    count_quotas(manifests, &pool);
    export_note(exporter, TO_DO,
                export_take(exporter, export_section(exporter, "scheduler", NULL), "idle_resource_sharing")->where,
                "the ClusterQueue " IDLE_POOL_QUEUE
                " lends what the static nodes hold beyond the quotas; update it when nodes or quotas change");
    return pool;
}

static void add_holders(struct manifests *manifests)
{
    struct exporter *exporter = manifests->exporter;
    const struct hierarchy *hierarchy = &exporter->variant->hierarchy;
    const bool has_pool = exporter->variant->idle_resource_sharing && hierarchy->team_count;
    for (uint32_t i = 0; i < hierarchy->team_count; i++)
        count_quotas(manifests, &hierarchy->teams[i].holder);
    for (uint32_t i = 0; i < hierarchy->cohort_count; i++)
        count_quotas(manifests, &hierarchy->cohorts[i]);
    const struct quota_holder pool = has_pool ? idle_pool(manifests) : (struct quota_holder){0};
    for (uint32_t i = 0; i < hierarchy->cohort_count; i++) {
        const struct section *section = export_section(exporter, "cohort", hierarchy->cohorts[i].name);
        if (section)
            add_object(manifests, "Cohort", cohort_name(exporter, i), "spec",
                       holder_spec(manifests, &hierarchy->cohorts[i], "parentName"));
        export_take_all(exporter, section,
                        "parent, fair_share_weight, quota.*, absolute_borrow_limit.*, lending_limit.*");
    }
    for (uint32_t i = 0; i < hierarchy->team_count; i++)
        add_team(manifests, &hierarchy->teams[i]);
    if (has_pool)
        add_object(manifests, "ClusterQueue", pool.name, "spec", holder_spec(manifests, &pool, "cohortName"));
}

static void add_scheduler(struct manifests *manifests)
{
    struct exporter *exporter = manifests->exporter;
    const struct variant *variant = exporter->variant;
    const struct section *scheduler = export_section(exporter, "scheduler", NULL);
    for (uint32_t i = 0; i < variant->priority_class_count; i++)
        add_object(manifests, "WorkloadPriorityClass",
                   export_name(exporter, "class", variant->priority_classes[i].name, &OBJECT_NAME), "value",
                   json_integer(variant->priority_classes[i].weight));
    export_take(exporter, scheduler, "priority_classes");
    export_carry_setting(exporter, scheduler, "fair_share");
    export_note(exporter, TO_DO, (struct where){0},
                "in Kueue's own configuration, the ConfigMap kueue-manager-config, %s",
                section_number(scheduler, "fair_share") > 0
                    ? "set fairSharing.preemptionStrategies to [LessThanOrEqualToFinalShare, LessThanInitialShare]"
                    : "leave fairSharing out");
}

static bool has_quota_on(const struct variant *variant, const char *type)
{
    const struct hierarchy *hierarchy = &variant->hierarchy;
    bool found = variant->idle_resource_sharing;
    for (uint32_t i = 0; i < hierarchy->team_count; i++)
        found |= holder_quota_on(variant, &hierarchy->teams[i].holder, type) != NULL;
    for (uint32_t i = 0; i < hierarchy->cohort_count; i++)
        found |= holder_quota_on(variant, &hierarchy->cohorts[i], type) != NULL;
    return found;
}

/* Where there are [flavor] sections, a type that no quota names needs none of its own. */
static void add_flavors(struct manifests *manifests)
{
    struct exporter *exporter = manifests->exporter;
    const struct variant *variant = exporter->variant;
    struct catalogue_entry entry;
    for (uint32_t type = 0; type < variant->type_count; type++) {
        const struct instance_type *own = &variant->types[type];
        if (own->flavor) {
            add_object(manifests, "ResourceFlavor", flavor_name(exporter, type), "spec",
                       kueue_flavor_spec(exporter, own));
        } else if (!variant->flavor_count || has_quota_on(variant, own->name)) {
            add_object(manifests, "ResourceFlavor", flavor_name(exporter, type), "spec",
                       json_pack("{s{ss}}", "nodeLabels", INSTANCE_TYPE_LABEL, flavor_name(exporter, type)));
            if (!catalogue_find(slice_of(own->name), &entry))
                export_note(exporter, TO_DO, (struct where){0},
                            "flavor %s selects the nodes whose label " INSTANCE_TYPE_LABEL
                            " is %s; give them that label, or change it",
                            flavor_name(exporter, type), flavor_name(exporter, type));
        }
    }
}

void export_kueue(struct exporter *exporter)
{
    const struct variant *variant = exporter->variant;
    struct manifests manifests = {exporter, json_array(),
                                  arena_array(&exporter->out->arena, variant->type_count, sizeof *manifests.held)};
    struct text file = {0};
    exporter->failed |= !manifests.held;
    export_expect_policy(exporter, "quota");
    add_flavors(&manifests);
    add_scheduler(&manifests);
    if (manifests.held)
        add_holders(&manifests);
    if (variant->hierarchy.team_count)
        export_note(exporter, TO_DO, (struct where){0},
                    "each ClusterQueue has an empty namespaceSelector, which opens it to all namespaces; narrow it");

    export_account_for_rest(exporter);
    yaml_write_documents(manifests.objects, &file);
    json_decref(manifests.objects);
    export_write_carried(exporter, &file);
    text_append(&exporter->out->joined, text_string(&file), file.bytes.count);
    export_file(exporter, "kueue.yaml", &file);
}
