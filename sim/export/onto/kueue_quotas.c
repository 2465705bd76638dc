/* Quotas and limits placed in the resource groups of a ClusterQueue or Cohort. */
#include "export/onto/kueue.h"

#include "export/targets.h"
#include "input/document/kubernetes.h"
#include "input/import/marks.h"

#include <inttypes.h>
#include <string.h>

/* One type's quota of one team or cohort. `was` is NULL if the files have none. */
struct flavor_patch {
    struct patcher *patcher;
    const struct instance_type *type;
    const struct quota *was, *wanted;
    bool shared, shares; /* whether it had a cohort above it, and is to have one */
    bool is_team;
};

/* A flavor stands for the type of its own name, or else for the instance type that it selects. */
static bool flavor_is_of(const struct patcher *patcher, const char *flavor, const char *type)
{
    if (strncmp(flavor, type, strlen(flavor)) == 0 &&
        (!type[strlen(flavor)] || strcmp(type + strlen(flavor), FLAVOR_SUFFIX) == 0))
        return true;
    for (size_t i = 0; i < patcher->objects.count; i++) {
        const struct site_value object = patcher->objects.items[i];
        if (kubernetes_is(object.value, "ResourceFlavor") && strcmp(site_text_at(object, "metadata.name"), flavor) == 0)
            return strcmp(kubernetes_instance_type(value_at(object.value, "spec.nodeLabels")), type) == 0;
    }
    return false;
}

static const char *name_in(const struct value *map)
{
    return site_text_at((struct site_value){.value = map}, "name");
}

/* SIM_NONE for one that is not modelled, or that the type lacks. */
static uint32_t resource_named(const struct instance_type *type, const char *name)
{
    const uint32_t resource = kubernetes_resource(name);
    for (uint32_t i = 0; resource == SIM_MIG && i < type->mig_profile_count; i++)
        if (strcmp(type->mig_profiles[i].name, name + strlen(MIG_RESOURCE_PREFIX)) == 0)
            return SIM_MIG + i;
    return resource == SIM_MIG ? SIM_NONE : resource;
}

static int64_t amount_in(const struct value *entry, const char *key, uint32_t resource)
{
    const struct value *quantity = value_member(entry, key);
    return quantity ? (int64_t)kubernetes_amount(quantity, resource, &(struct error){0}) : SIM_UNLIMITED;
}

static json_t *quantity_like(const struct value *old, int64_t amount, uint32_t resource)
{
    enum { MIB_IN_TIB = 1 << 20 };
    if (resource == SIM_MEMORY && old && strstr(old->text, "Ti") && amount && amount % MIB_IN_TIB == 0)
        return json_sprintf("%" PRId64 "Ti", amount / MIB_IN_TIB);
    if (resource == SIM_MEMORY && old && strstr(old->text, "Mi"))
        return json_sprintf("%" PRId64 "Mi", amount);
    return kueue_quantity(amount, resource);
}

static void set_amount(struct patcher *patcher, struct site_value entry, const char *key, uint32_t resource,
                       int64_t amount)
{
    const struct value *old = value_member(entry.value, key);
    if (amount >= SIM_UNLIMITED)
        document_remove(patcher, entry, old);
    else if (amount != amount_in(entry.value, key, resource))
        document_set(patcher, entry, key, quantity_like(old, amount, resource));
}

/* Kueue refuses a lending limit above a queue's quota, which would say nothing anyway. */
static int64_t lending_limit_of(const struct flavor_patch *patch, const struct quota *quota, uint32_t resource)
{
    const int64_t limit = quota->lending_limit.of[resource];
    return patch->is_team && limit > quota->nominal.of[resource] ? SIM_UNLIMITED : limit;
}

static void place_resource(const struct flavor_patch *patch, struct site_value entry, uint32_t resource)
{
    struct patcher *patcher = patch->patcher;
    const struct quota *was = patch->was, *wanted = patch->wanted;
    const int64_t nominal = wanted->nominal.of[resource], lent = lending_limit_of(patch, wanted, resource);
    const int64_t lent_now = amount_in(entry.value, "lendingLimit", resource);
    set_amount(patcher, entry, "nominalQuota", resource, nominal);
    if (!patch->shares || !quota_is_held(patcher->exporter.variant, patch->type->name, resource))
        return;
    if (!was || !patch->shared || was->borrow_limit.of[resource] != wanted->borrow_limit.of[resource] ||
        !quota_is_held(patcher->have, patch->type->name, resource))
        set_amount(patcher, entry, "borrowingLimit", resource, wanted->borrow_limit.of[resource]);
    if (!patch->is_team || lent < nominal || lent_now != nominal)
        set_amount(patcher, entry, "lendingLimit", resource, lent);
}

static void set_countable(struct patcher *patcher, struct site_value entry, const char *key, int64_t amount)
{
    set_amount(patcher, entry, key, kubernetes_counts_bytes(name_in(entry.value)) ? SIM_MEMORY : SIM_NONE, amount);
}

static void place_countable(const struct flavor_patch *patch, struct site_value entry)
{
    struct patcher *patcher = patch->patcher;
    const struct sim_countable_quota was = quota_of_countable(patcher->have, patch->was, name_in(entry.value));
    const struct sim_countable_quota wanted =
        quota_of_countable(patcher->exporter.variant, patch->wanted, name_in(entry.value));
    const bool lends_all = patch->is_team && wanted.lending_limit >= wanted.nominal;
    if (was.named && !wanted.named)
        patch_to_do(patcher, "a quota line names fewer countable resources than the files, whose other quotas stay");
    if (!wanted.named)
        return;
    set_countable(patcher, entry, "nominalQuota", wanted.nominal);
    if (patch->shares && (!patch->shared || was.borrow_limit != wanted.borrow_limit))
        set_countable(patcher, entry, "borrowingLimit", wanted.borrow_limit);
    if (patch->shares && (!patch->shared || was.lending_limit != wanted.lending_limit || was.nominal != wanted.nominal))
        set_countable(patcher, entry, "lendingLimit", lends_all ? SIM_UNLIMITED : wanted.lending_limit);
}

/* A flavor may list the accelerators of several vendors, of which it has one. NULL if it lists none. */
static const struct value *counted_entry(const struct flavor_patch *patch, const struct value *entries,
                                         uint32_t resource)
{
    const struct value *found = NULL;
    uint32_t listed = 0, with_quota = 0;
    FOR_EACH_VALUE (entry, entries) {
        if (resource_named(patch->type, name_in(entry)) != resource)
            continue;
        const bool has_quota = amount_in(entry, "nominalQuota", resource);
        listed++;
        with_quota += has_quota;
        found = !found || has_quota ? entry : found;
    }
    if (listed < 2 || with_quota == 1)
        return found;
    if (patch->wanted->nominal.of[resource] != (patch->was ? patch->was->nominal.of[resource] : 0))
        patch_refuse(patch->patcher, "%s:%u lists several kinds of accelerator, and nothing tells which is meant",
                     entries->where.file, entries->where.line);
    return NULL;
}

static void place_flavor(const struct flavor_patch *patch, struct site_value flavor)
{
    struct patcher *patcher = patch->patcher;
    const char *subject = patcher->subject;
    const struct value *entries = value_member(flavor.value, "resources");
    FOR_EACH_VALUE (entry, entries) {
        const struct site_value place = {flavor.file, entry};
        const uint32_t resource = resource_named(patch->type, name_in(entry));
        patcher->subject =
            export_printf(&patcher->exporter, "%s, %s, %s", subject, name_in(flavor.value), name_in(entry));
        if (resource != SIM_NONE && counted_entry(patch, entries, resource) == entry)
            place_resource(patch, place, resource);
        else if (resource == SIM_NONE)
            place_countable(patch, place);
        if (patch->shared && !patch->shares) {
            document_remove(patcher, place, value_member(entry, "borrowingLimit"));
            document_remove(patcher, place, value_member(entry, "lendingLimit"));
        }
        const int64_t lent = amount_in(entry, "lendingLimit", resource);
        if (resource != SIM_NONE && patch->is_team && lent > amount_in(entry, "nominalQuota", resource))
            document_remove(patcher, place, value_member(entry, "lendingLimit"));
    }
    patcher->subject = subject;
}

/* The name of a flavor of that type which some object defines or lists; NULL if there is none. */
static const char *known_flavor(const struct patcher *patcher, const char *type)
{
    for (size_t i = 0; i < patcher->objects.count; i++) {
        const struct site_value object = patcher->objects.items[i];
        const char *name = site_text_at(object, "metadata.name");
        if (kubernetes_is(object.value, "ResourceFlavor") && flavor_is_of(patcher, name, type))
            return name;
        FOR_EACH_VALUE (group, value_at(object.value, "spec.resourceGroups"))
            FOR_EACH_VALUE (flavor, value_member(group, "flavors"))
                if (strcmp(name_in(flavor), type) == 0)
                    return name_in(flavor);
    }
    return NULL;
}

/* A flavor must list each resource of its group, so those that are not modelled get 0. Limits follow in the next pass.
 */
static void add_flavor(const struct flavor_patch *patch, struct site_value groups)
{
    struct patcher *patcher = patch->patcher;
    const char *name = known_flavor(patcher, patch->type->name);
    if (!name || !groups.value || groups.value->count != 1) {
        patch_refuse(patcher,
                     name ? "it has several resource groups or none, so add the flavor for %s by hand"
                          : "no file has a flavor for %s; add its ResourceFlavor first",
                     patch->type->name);
        return;
    }
    json_t *entries = json_array();
    FOR_EACH_VALUE (covered, value_member(groups.value->items, "coveredResources")) {
        const uint32_t resource = resource_named(patch->type, covered->text);
        export_push(&patcher->exporter, entries,
                    json_pack("{ss so}", "name", covered->text, "nominalQuota",
                              resource == SIM_NONE ? json_integer(0)
                                                   : kueue_quantity(patch->wanted->nominal.of[resource], resource)));
    }
    document_append(patcher, (struct site_value){groups.file, value_member(groups.value->items, "flavors")},
                    json_pack("{ss so}", "name", name, "resources", entries));
}

static void place_type(const struct flavor_patch *patch, struct site_value groups)
{
    bool found = false;
    FOR_EACH_VALUE (group, groups.value) {
        const struct site_value flavors = {groups.file, value_member(group, "flavors")};
        FOR_EACH_VALUE (flavor, flavors.value) {
            if (!flavor_is_of(patch->patcher, name_in(flavor), patch->type->name))
                continue;
            found = true;
            if (patch->wanted)
                place_flavor(patch, (struct site_value){groups.file, flavor});
            else if (flavors.value->count > 1)
                document_remove(patch->patcher, flavors, flavor);
        }
    }
    if (!found && patch->wanted && !patch->was)
        add_flavor(patch, groups);
}

void patch_kueue_quotas(struct patcher *patcher, struct site_value holder, const struct setting_change *change)
{
    const struct variant *wanted = patcher->exporter.variant;
    const struct quota_holder *before = change->before.holder, *after = change->after.holder;
    const struct site_value groups = site_value_at(holder, "spec.resourceGroups");
    struct flavor_patch patch = {.patcher = patcher,
                                 .shared = before->cohort != SIM_NONE,
                                 .shares = after->cohort != SIM_NONE,
                                 .is_team = strcmp(change->kind, "team") == 0};
    for (uint32_t i = 0; i < after->quota_count; i++) {
        patch.wanted = &after->quotas[i];
        patch.type = &wanted->types[patch.wanted->type];
        patch.was = holder_quota_on(patcher->have, before, patch.type->name);
        place_type(&patch, groups);
    }
    patch.wanted = NULL;
    for (uint32_t i = 0; i < before->quota_count; i++) {
        patch.was = &before->quotas[i];
        patch.type = &patcher->have->types[patch.was->type];
        if (!holder_quota_on(wanted, after, patch.type->name))
            place_type(&patch, groups);
    }
}
