/* The inputs of `aws sagemaker create-cluster-scheduler-config` and `create-compute-quota`. */
#include "export/targets.h"

#include "base/units.h"
#include "input/import/marks.h"
#include "model/amounts.h"
#include "model/catalogue.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_CLASSES = 10, MOST_WEIGHT = 100, MOST_BORROW_LIMIT = 10000, MOST_ENTRIES = 15, MOST_AMOUNT = 10000000 };

static const struct name_rule SHORT_NAME = {.inner = "-", .longest = 40};

/* Only their order matters, so weights out of range give way to their ranks. */
static int32_t rank_of(const struct variant *variant, int32_t weight)
{
    int32_t rank = 1;
    for (uint32_t i = 0; i < variant->priority_class_count; i++)
        rank += variant->priority_classes[i].weight < weight;
    return rank;
}

static json_t *priority_classes(struct exporter *exporter, const struct section *scheduler)
{
    const struct variant *variant = exporter->variant;
    const struct setting *setting = export_take(exporter, scheduler, "priority_classes");
    json_t *classes = json_array();
    bool in_range = true;
    for (uint32_t i = 0; i < variant->priority_class_count; i++)
        in_range &= variant->priority_classes[i].weight >= 0 && variant->priority_classes[i].weight <= MOST_WEIGHT;
    if (!in_range)
        export_note(exporter, OUT_OF_RANGE, setting->where,
                    "a priority class must weigh 0 to %d, so their ranks are written", MOST_WEIGHT);
    if (variant->priority_class_count > MOST_CLASSES)
        export_note(exporter, OUT_OF_RANGE, setting->where,
                    "there may be %d priority classes, so those from %s on are left out", MOST_CLASSES,
                    variant->priority_classes[MOST_CLASSES].name);
    for (uint32_t i = 0; i < variant->priority_class_count && i < MOST_CLASSES; i++) {
        const struct priority_class *class = &variant->priority_classes[i];
        export_push(exporter, classes,
                    json_pack("{ss si}", "Name", export_name(exporter, "class", class->name, &SHORT_NAME), "Weight",
                              in_range ? class->weight : rank_of(variant, class->weight)));
    }
    return classes;
}

static const char *switch_of(struct exporter *exporter, const struct section *section, const char *key)
{
    return export_take(exporter, section, key)->number > 0 ? "Enabled" : "Disabled";
}

static json_t *scheduler_config(struct exporter *exporter, const char *name)
{
    const struct section *scheduler = export_section(exporter, "scheduler", NULL);
    return json_pack("{ss ss s{so ss ss}}", "Name", name, "ClusterArn", HYPERPOD_NO_CLUSTER, "SchedulerConfig",
                     "PriorityClasses", priority_classes(exporter, scheduler), "FairShare",
                     switch_of(exporter, scheduler, "fair_share"), "IdleResourceSharing",
                     switch_of(exporter, scheduler, "idle_resource_sharing"));
}

/* HyperPod takes a 0 for absent, whole accelerators only, one MIG profile, and no amount past its bound. */
static struct written_amounts within_reach(struct written_amounts written)
{
    bool has_profile = false;
    for (int resource = 0; resource < SIM_RESOURCES; resource++) {
        const int64_t unit = resource == SIM_MEMORY ? MIB_IN_GIB : resource < SIM_MIG ? SIM_WHOLE : 1;
        int64_t *amount = &written.amounts.of[resource];
        *amount = *amount / unit >= MOST_AMOUNT ? MOST_AMOUNT * unit
                  : resource == SIM_GPU         ? *amount / unit * unit
                                                : *amount;
        *amount = has_profile ? 0 : *amount;
        written.given[resource] = *amount;
        has_profile |= resource >= SIM_MIG && *amount;
    }
    if (written.instances / SIM_WHOLE > MOST_AMOUNT)
        written.instances = (int64_t)MOST_AMOUNT * SIM_WHOLE;
    return written;
}

/* The service fills in by its own sizes, whatever the scenario makes of a type. */
static bool has_catalogue_size(const struct instance_type *type)
{
    struct catalogue_entry entry;
    return catalogue_find(slice_of(type->name), &entry) && memcmp(entry.size, type->size, sizeof entry.size) == 0;
}

static json_t *resource_entry(struct exporter *exporter, const struct team *team, const char *what,
                              const struct instance_type *type, const struct sim_amounts *amounts)
{
    const struct written_amounts written =
        within_reach(has_catalogue_size(type) ? amounts_shortest(amounts, type) : amounts_in_full(amounts));
    const struct sim_amounts filled = ratio_fill(&written, type);
    const int64_t *of = written.amounts.of;
    json_t *entry = json_pack("{ss}", "InstanceType", type->name);
    if (written.instances_given)
        export_put(exporter, entry, "Count", json_integer(written.instances / SIM_WHOLE));
    if (of[SIM_GPU])
        export_put(exporter, entry, "Accelerators", json_integer(of[SIM_GPU] / SIM_WHOLE));
    if (of[SIM_CPU])
        export_put(exporter, entry, "VCpu", json_real((double)of[SIM_CPU] / SIM_WHOLE));
    if (of[SIM_MEMORY])
        export_put(exporter, entry, "MemoryInGiB", json_real((double)of[SIM_MEMORY] / MIB_IN_GIB));
    for (uint32_t i = 0; i < type->mig_profile_count; i++)
        if (of[SIM_MIG + i])
            export_put(exporter, entry, "AcceleratorPartition",
                       json_pack("{ss+ sI}", "Type", "mig-", type->mig_profiles[i].name, "Count",
                                 (json_int_t)of[SIM_MIG + i]));
    if (!amounts_equal(&filled, amounts)) {
        struct text nearest = {0};
        amounts_write_given(&written, type, &nearest);
        export_note(
            exporter, OUT_OF_RANGE, team->holder.where,
            "the %s of %s on %s is written as %s; HyperPod takes whole accelerators, one MIG profile, amounts up to "
            "%d, and a 0 for absent",
            what, team->holder.name, type->name, export_keep(exporter, &nearest), MOST_AMOUNT);
    }
    return entry;
}

static bool is_percentage(const struct quota *quota, int64_t percent)
{
    for (int resource = 0; resource < SIM_RESOURCES; resource++)
        if (quota->borrow_limit.of[resource] != ratio_scale(quota->nominal.of[resource], percent, 100))
            return false;
    return true;
}

static void put_borrow_limits(struct exporter *exporter, const struct team *team, const struct setting *limit,
                              json_t *sharing)
{
    const bool unlimited = same_word(limit->text, "unlimited");
    double stated = 0;
    number_parse(slice_trim((struct slice){limit->text, strcspn(limit->text, ",%")}), &stated);
    const int64_t percent = unlimited || stated > MOST_BORROW_LIMIT ? MOST_BORROW_LIMIT : (int64_t)stated;
    export_put(exporter, sharing, "BorrowLimit", json_integer(percent));
    if (unlimited || stated > MOST_BORROW_LIMIT)
        export_note(exporter, OUT_OF_RANGE, limit->where, "the borrow_limit of %s is %s, and may be at most %d%%%s",
                    team->holder.name, limit->text, MOST_BORROW_LIMIT,
                    unlimited ? ", which is written" : ", so absolute limits are written");
    json_t *entries = json_array();
    for (uint32_t i = 0; i < team->holder.quota_count && i < MOST_ENTRIES; i++) {
        const struct quota *quota = &team->holder.quotas[i];
        if (!is_percentage(quota, unlimited ? SIM_UNLIMITED : percent))
            export_push(exporter, entries,
                        resource_entry(exporter, team, "borrow limit", &exporter->variant->types[quota->type],
                                       &quota->borrow_limit));
    }
    if (json_array_size(entries))
        export_put(exporter, sharing, "AbsoluteBorrowLimits", json_incref(entries));
    json_decref(entries);
}

static bool is_set_to(const struct section *section, const char *key, const char *choice)
{
    const char *text = section_text(section, key);
    return text && strcmp(text, choice) == 0;
}

static json_t *quota_config(struct exporter *exporter, const struct team *team, const struct section *section)
{
    static const char *const STRATEGIES[] = {"LendAndBorrow", "Lend", "DontLend"};
    const struct quota_holder *holder = &team->holder;
    const enum sharing_strategy strategy = holder->cohort == SIM_NONE ? STRATEGY_DONT_LEND : team->strategy;
    json_t *resources = json_array(), *sharing = json_pack("{ss}", "Strategy", STRATEGIES[strategy]);
    for (uint32_t i = 0; i < holder->quota_count && i < MOST_ENTRIES; i++)
        export_push(exporter, resources,
                    resource_entry(exporter, team, "quota", &exporter->variant->types[holder->quotas[i].type],
                                   &holder->quotas[i].nominal));
    for (uint32_t i = 0; i < holder->quota_count; i++)
        if (holder->quotas[i].countables)
            export_note(exporter, NOT_EXPRESSED, holder->where, "the quota of %s on countable resources", holder->name);
    if (holder->quota_count > MOST_ENTRIES)
        export_note(exporter, OUT_OF_RANGE, holder->where,
                    "a team may list %d types, so the later ones of %s are left out", MOST_ENTRIES, holder->name);
    if (strategy == STRATEGY_LEND_AND_BORROW)
        put_borrow_limits(exporter, team, section_setting(section, "borrow_limit"), sharing);
    export_take_all(exporter, section, "quota.*, strategy, borrow_limit, absolute_borrow_limit.*, fair_share_weight");
    if (!is_set_to(section, "preempt_team_tasks", "lower_or_newer_equal_priority"))
        export_take(exporter, section, "preempt_team_tasks");
    if (holder->cohort == SIM_NONE)
        export_take(exporter, section, "cohort");
    return json_pack("{so so ss}", "ComputeQuotaResources", resources, "ResourceSharingConfig", sharing,
                     "PreemptTeamTasks", is_set_to(section, "preempt_team_tasks", "never") ? "Never" : "LowerPriority");
}

/* HyperPod has one cohort, with no quota of its own; what it is called makes no difference. */
static void take_only_cohort(struct exporter *exporter)
{
    const struct hierarchy *hierarchy = &exporter->variant->hierarchy;
    uint32_t only = SIM_NONE;
    for (uint32_t i = 0; i < hierarchy->team_count; i++) {
        const uint32_t cohort = hierarchy->teams[i].holder.cohort;
        if (cohort != SIM_NONE && only != SIM_NONE && cohort != only)
            return;
        only = cohort == SIM_NONE ? only : cohort;
    }
    if (only == SIM_NONE)
        return;
    export_take(exporter, export_section(exporter, "cohort", hierarchy->cohorts[only].name), "fair_share_weight");
    for (uint32_t i = 0; i < hierarchy->team_count; i++)
        export_take(exporter, export_section(exporter, "team", hierarchy->teams[i].holder.name), "cohort");
}

/* Only their ratios matter, so weights out of range are scaled. */
static double weight_scale(struct exporter *exporter)
{
    const struct hierarchy *hierarchy = &exporter->variant->hierarchy;
    double largest = 0;
    bool whole = true;
    for (uint32_t i = 0; i < hierarchy->team_count; i++) {
        largest = fmax(largest, hierarchy->teams[i].holder.weight);
        whole &= hierarchy->teams[i].holder.weight == floor(hierarchy->teams[i].holder.weight);
    }
    if (whole && largest <= MOST_WEIGHT)
        return 1;
    export_note(exporter, OUT_OF_RANGE, (struct where){0},
                "a fair_share_weight must be a whole number from 0 to %d, so all are scaled by %.6g and rounded",
                MOST_WEIGHT, MOST_WEIGHT / largest);
    return MOST_WEIGHT / largest;
}

static json_t *compute_quota(struct exporter *exporter, const struct team *team, const char *name, double scale)
{
    const struct section *section = export_section(exporter, "team", team->holder.name);
    const json_int_t weight = team->holder.weight > 0 ? llround(fmax(team->holder.weight * scale, 1)) : 0;
    json_t *quota = json_pack("{ss ss+ ss so s{ss sI} ss}", "Name", name, "Description", HYPERPOD_TEAM_DESCRIPTION,
                              team->holder.name, "ClusterArn", HYPERPOD_NO_CLUSTER, "ComputeQuotaConfig",
                              quota_config(exporter, team, section), "ComputeQuotaTarget", "TeamName", name,
                              "FairShareWeight", weight, "ActivationState", "Enabled");
    if (section_number(export_section(exporter, "scheduler", NULL), "fair_share") > 0)
        return quota;
    /* With fair share off, an import assumes lower_priority; the service's documents leave it open. */
    const struct setting *rule = export_take(exporter, section, "borrow_within_cohort");
    if (is_set_to(section, "borrow_within_cohort", "never")) {
        json_t *tag = hyperpod_tag(exporter, (struct carried_line){"team", section->name, rule->name, rule->text});
        if (tag)
            export_put(exporter, quota, "Tags", json_pack("[o]", tag));
        if (team->strategy == STRATEGY_LEND_AND_BORROW)
            export_note(
                exporter, NOT_EXPRESSED, section->where,
                "[team %s] borrow_within_cohort = never; with FairShare off, a borrower may evict lower priorities",
                section->name);
    }
    return quota;
}

static int append(const char *bytes, size_t length, void *out)
{
    text_append(out, bytes, length);
    return 0;
}

static void write_json(json_t *json, struct text *out)
{
    enum { INDENT = 2, DIGITS = 15 };
    out->failed |= json_dump_callback(json, append, out, JSON_INDENT(INDENT) | JSON_REAL_PRECISION(DIGITS)) != 0;
    text_append(out, "\n", 1);
}

static void add_input(struct exporter *exporter, json_t *all, const char *file, json_t *input)
{
    struct text content = {0};
    write_json(input, &content);
    export_file(exporter, file, &content);
    export_push(exporter, all, input);
}

static void check_types(struct exporter *exporter)
{
    struct catalogue_entry entry;
    for (uint32_t i = 0; i < exporter->variant->type_count; i++) {
        const char *name = exporter->variant->types[i].name;
        if (!catalogue_find(slice_of(name), &entry) || strcmp(entry.provider, "sagemaker") != 0)
            export_note(exporter, OUT_OF_RANGE, (struct where){0},
                        "%s is not known as a SageMaker instance type, so AWS may refuse it", name);
    }
}

void export_hyperpod(struct exporter *exporter)
{
    const struct hierarchy *hierarchy = &exporter->variant->hierarchy;
    const char *name = export_name(exporter, "cluster", exporter->variant->scenario_name, &SHORT_NAME);
    json_t *all = json_array(), *cluster = hyperpod_cluster(exporter, name);
    export_expect_policy(exporter, "quota");
    check_types(exporter);
    add_input(exporter, all, "scheduler-config.json", scheduler_config(exporter, name));
    const double scale = weight_scale(exporter);
    /* Files are read in the order of their names, and the order of teams settles ties. */
    const int digits = (int)strlen(export_printf(exporter, "%u", hierarchy->team_count));
    for (uint32_t i = 0; i < hierarchy->team_count; i++) {
        const char *team = export_name(exporter, "team", hierarchy->teams[i].holder.name, &SHORT_NAME);
        add_input(exporter, all, export_printf(exporter, "quota-%0*u-%s.json", digits, i + 1, team),
                  compute_quota(exporter, &hierarchy->teams[i], team, scale));
    }
    take_only_cohort(exporter);
    export_account_for_rest(exporter);
    hyperpod_add_tags(exporter, cluster);
    add_input(exporter, all, "cluster.json", cluster);
    export_note(exporter, TO_DO, (struct where){0},
                "the ARNs are placeholders; give `aws` your --cluster-arn, and fill in the roles and the EKS cluster "
                "before using cluster.json");
    write_json(all, &exporter->out->joined);
    json_decref(all);
}
