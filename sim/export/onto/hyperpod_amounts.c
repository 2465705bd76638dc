/* Amounts placed in the entries of a HyperPod compute quota. An entry keeps its fields where they can say the amounts.
 */
#include "export/onto/hyperpod.h"

#include "base/units.h"
#include "model/amounts.h"

#include <math.h>
#include <string.h>

#define SHARING "ComputeQuotaConfig.ResourceSharingConfig"

enum { MOST_BORROW_LIMIT = 10000, MOST_ENTRIES = 15, MOST_AMOUNT = 10000000 };

static const char *const FIELDS[SIM_BASIC_RESOURCES] = {
    [SIM_GPU] = "Accelerators", [SIM_CPU] = "VCpu", [SIM_MEMORY] = "MemoryInGiB"};

static int64_t unit_of(uint32_t resource)
{
    return resource == SIM_MEMORY ? MIB_IN_GIB : resource < SIM_MIG ? SIM_WHOLE : 1;
}

static double number_at(const struct value *entry, const char *path)
{
    return value_number(entry, path, 0, &(struct error){0});
}

static bool gives(const struct written_amounts *written, const struct instance_type *type,
                  const struct sim_amounts *amounts)
{
    const struct sim_amounts filled = ratio_fill(written, type);
    return amounts_equal(&filled, amounts);
}

/* The fields that the entry has, with more of them until the ratio fills in the rest rightly. */
static struct written_amounts fields_for(const struct value *entry, const struct instance_type *type,
                                         const struct sim_amounts *amounts)
{
    const struct written_amounts shortest = amounts_shortest(amounts, type);
    struct written_amounts written = {0};
    bool has_fields = false;
    for (uint32_t resource = 0; resource < SIM_RESOURCES; resource++) {
        const bool is_there = resource < SIM_MIG ? number_at(entry, FIELDS[resource]) > 0 : amounts->of[resource] > 0;
        written.given[resource] = amounts->of[resource] && (is_there || resource == SIM_GPU);
        written.amounts.of[resource] = written.given[resource] ? amounts->of[resource] : 0;
        has_fields |= is_there;
    }
    if (!has_fields && shortest.instances_given && shortest.instances % SIM_WHOLE == 0)
        return shortest;
    for (uint32_t resource = 0; resource < SIM_MIG && !gives(&written, type, amounts); resource++) {
        if (ratio_fill(&written, type).of[resource] == amounts->of[resource])
            continue;
        written.given[resource] = amounts->of[resource];
        written.amounts.of[resource] = amounts->of[resource];
    }
    return written;
}

static void set_number(struct patcher *patcher, struct site_value entry, const char *path, double number)
{
    const struct value *old = value_at(entry.value, path);
    if (number > MOST_AMOUNT)
        patch_refuse(patcher, "HyperPod takes amounts up to %d", MOST_AMOUNT);
    else if (number != number_at(entry.value, path))
        document_set(patcher, entry, path,
                     number != floor(number) || (old && strchr(old->text, '.')) ? json_real(number)
                                                                                : json_integer((json_int_t)number));
}

static void set_or_remove(struct patcher *patcher, struct site_value entry, const char *field, double number)
{
    if (number > 0)
        set_number(patcher, entry, field, number);
    else if (number_at(entry.value, field) > 0)
        document_remove(patcher, entry, value_member(entry.value, field));
}

static void place_partition(struct patcher *patcher, struct site_value entry, const struct instance_type *type,
                            const struct sim_amounts *amounts)
{
    uint32_t profiles = 0;
    for (uint32_t i = 0; i < type->mig_profile_count; i++) {
        if (!amounts->of[SIM_MIG + i])
            continue;
        if (profiles++)
            patch_refuse(patcher, "an entry of HyperPod holds one MIG profile");
        document_set(patcher, entry, "AcceleratorPartition.Type", json_sprintf("mig-%s", type->mig_profiles[i].name));
        set_number(patcher, entry, "AcceleratorPartition.Count", (double)amounts->of[SIM_MIG + i]);
    }
    if (!profiles)
        document_remove(patcher, entry, value_member(entry.value, "AcceleratorPartition"));
}

static void place_entry(struct patcher *patcher, struct site_value entry, const struct instance_type *type,
                        const struct sim_amounts *amounts)
{
    const struct written_amounts written = fields_for(entry.value, type, amounts);
    const struct written_amounts shortest = amounts_shortest(amounts, type);
    const bool keeps_count =
        written.instances_given ||
        (number_at(entry.value, "Count") > 0 && shortest.instances_given && shortest.instances % SIM_WHOLE == 0);
    if (!gives(&written, type, amounts) || amounts->of[SIM_GPU] % SIM_WHOLE)
        patch_refuse(patcher, "HyperPod takes whole accelerators, and fills in an amount of 0 by ratio");
    set_or_remove(patcher, entry, "Count", keeps_count ? (double)shortest.instances / SIM_WHOLE : 0);
    for (uint32_t resource = 0; resource < SIM_MIG; resource++)
        set_or_remove(patcher, entry, FIELDS[resource],
                      written.given[resource] ? (double)amounts->of[resource] / (double)unit_of(resource) : 0);
    place_partition(patcher, entry, type, amounts);
}

/* Makes the list at the path give these amounts on the type, or with NULL, not name the type. */
static void place_in_list(struct patcher *patcher, struct site_value quota, const char *path,
                          const struct instance_type *type, const struct sim_amounts *amounts)
{
    const struct site_value list = site_value_at(quota, path);
    const char *subject = patcher->subject;
    uint32_t found = 0;
    patcher->subject = export_printf(&patcher->exporter, "%s, %s%s", subject,
                                     strstr(path, "Borrow") ? "borrow limit on " : "", type->name);
    FOR_EACH_VALUE (item, list.value) {
        const struct site_value entry = {list.file, item};
        if (strcmp(site_text_at(entry, "InstanceType"), type->name) != 0)
            continue;
        if (!amounts)
            document_remove(patcher, list, item);
        else if (found++)
            patch_refuse(patcher, "%s:%u repeats the type %s; join the two entries", item->where.file, item->where.line,
                         type->name);
        else
            place_entry(patcher, entry, type, amounts);
    }
    if (amounts && !list.value)
        document_set(patcher, quota, path, json_pack("[{ss}]", "InstanceType", type->name));
    else if (amounts && !found && list.value->count >= MOST_ENTRIES)
        patch_refuse(patcher, "a team may list %d types", MOST_ENTRIES);
    else if (amounts && !found)
        document_append(patcher, list, json_pack("{ss}", "InstanceType", type->name));
    patcher->subject = subject;
}

static bool has_absolute_limit(struct patcher *patcher, const struct section *team, const struct instance_type *type)
{
    return section_setting(team, export_printf(&patcher->exporter, "absolute_borrow_limit.%s", type->name));
}

static void place_borrow_limits(struct patcher *patcher, struct site_value quota, const struct setting_change *change)
{
    enum { DEFAULT_PERCENT = 50 };
    const struct quota_holder *after = change->after.holder;
    const char *text = section_text(change->after.section, "borrow_limit");
    double percent = -1;
    number_parse(slice_trim((struct slice){text, strcspn(text, "%")}), &percent);
    if (percent < 0 || percent > MOST_BORROW_LIMIT || percent != floor(percent)) {
        patch_refuse(patcher, "HyperPod takes a borrow_limit that is a whole number from 0 to %d", MOST_BORROW_LIMIT);
        return;
    }
    if (percent != value_number(quota.value, SHARING ".BorrowLimit", DEFAULT_PERCENT, &(struct error){0}))
        document_set(patcher, quota, SHARING ".BorrowLimit", json_integer((json_int_t)percent));
    for (uint32_t i = 0; i < after->quota_count; i++) {
        const struct quota *is = &after->quotas[i];
        const struct instance_type *type = &patcher->exporter.variant->types[is->type];
        const struct quota *was = holder_quota_on(patcher->have, change->before.holder, type->name);
        if (!has_absolute_limit(patcher, change->after.section, type))
            place_in_list(patcher, quota, SHARING ".AbsoluteBorrowLimits", type, NULL);
        else if (!was || !has_absolute_limit(patcher, change->before.section, type) ||
                 !amounts_equal(&was->borrow_limit, &is->borrow_limit))
            place_in_list(patcher, quota, SHARING ".AbsoluteBorrowLimits", type, &is->borrow_limit);
    }
}

void patch_hyperpod_amounts(struct patcher *patcher, struct site_value quota, const struct setting_change *change)
{
    static const char *const STRATEGIES[] = {"LendAndBorrow", "Lend", "DontLend"};
    static const char RESOURCES[] = "ComputeQuotaConfig.ComputeQuotaResources";
    const struct variant *wanted = patcher->exporter.variant;
    const struct quota_holder *before = change->before.holder, *after = change->after.holder;
    const size_t strategy = (size_t)section_number(change->after.section, "strategy");
    for (uint32_t i = 0; i < after->quota_count; i++) {
        const struct instance_type *type = &wanted->types[after->quotas[i].type];
        const struct quota *was = holder_quota_on(patcher->have, before, type->name);
        if (!was || !amounts_equal(&was->nominal, &after->quotas[i].nominal))
            place_in_list(patcher, quota, RESOURCES, type, &after->quotas[i].nominal);
    }
    for (uint32_t i = 0; i < before->quota_count; i++) {
        const struct instance_type *type = &patcher->have->types[before->quotas[i].type];
        if (holder_quota_on(wanted, after, type->name))
            continue;
        place_in_list(patcher, quota, RESOURCES, type, NULL);
        place_in_list(patcher, quota, SHARING ".AbsoluteBorrowLimits", type, NULL);
    }
    /* The strategy is required once the sharing has any field. */
    if (strategy != (size_t)section_number(change->before.section, "strategy") ||
        (value_at(quota.value, SHARING) && !value_at(quota.value, SHARING ".Strategy")))
        document_set(patcher, quota, SHARING ".Strategy", json_string(STRATEGIES[strategy]));
    if (strategy == STRATEGY_LEND_AND_BORROW)
        place_borrow_limits(patcher, quota, change);
}
