/* The resource groups of a ClusterQueue or Cohort as quotas and limits. */
#include "input/import/kueue/kueue.h"
#include "model/countables.h"

#include <string.h>

struct flavor_quota {
    struct imported_type *type;
    struct sim_amounts nominal, borrow, lend;
    bool covered[SIM_RESOURCES];
    struct sim_countable_quota countables[SIM_MOST_COUNTABLES]; /* by kueue.countables */
    struct where where;
};

struct queue_quotas {
    VECTOR(struct flavor_quota) flavors;
};

static int64_t amount_at(struct importer *importer, const struct value *entry, const char *key, uint32_t resource,
                         int64_t fallback)
{
    const struct value *quantity = value_member(entry, key);
    return quantity ? (int64_t)kubernetes_amount(quantity, resource, importer->error) : fallback;
}

static int64_t countable_at(struct importer *importer, const struct value *entry, const char *key, const char *name)
{
    const struct value *quantity = value_member(entry, key);
    return quantity ? (int64_t)kubernetes_named_amount(quantity, name, importer->error) : SIM_UNLIMITED;
}

static void read_countable(struct kueue *kueue, const struct value *entry, const char *name, struct flavor_quota *out)
{
    struct importer *importer = kueue->importer;
    const uint32_t index = names_intern(&kueue->countables, name, strlen(name));
    if (import_allocated(importer, index != NO_NAME) && index >= SIM_MOST_COUNTABLES)
        fail_at(importer->error, entry->where, "with %s there are more than the limit of %d countable resources", name,
                SIM_MOST_COUNTABLES);
    if (index < SIM_MOST_COUNTABLES && !out->countables[index].named)
        out->countables[index] = (struct sim_countable_quota){
            countable_at(importer, entry, "nominalQuota", name), countable_at(importer, entry, "borrowingLimit", name),
            countable_at(importer, entry, "lendingLimit", name), true};
}

/* With `basics_only`, no accelerators, and of the rest only what the quota still lacks. */
static void read_resources(struct kueue *kueue, const struct value *flavor, bool basics_only, struct flavor_quota *out)
{
    struct importer *importer = kueue->importer;
    struct imported_type *machine = out->type->machine ? out->type->machine : out->type;
    FOR_EACH_VALUE (entry, value_list(flavor, "resources", importer->error)) {
        const char *name = value_required(entry, "name", importer->error);
        uint32_t resource = kubernetes_resource(name);
        value_required(entry, "nominalQuota", importer->error);
        const int64_t nominal = amount_at(importer, entry, "nominalQuota", resource, 0);
        if (resource == SIM_NONE && !kueue_excludes(kueue, name) && !import_failed(importer))
            read_countable(kueue, entry, name, out);
        if (resource == SIM_GPU && strcmp(name, "nvidia.com/gpu") != 0)
            import_not_kept(importer, import_printf(importer, "the resource name %s", name));
        if (resource == SIM_NONE ||
            (basics_only && ((resource != SIM_CPU && resource != SIM_MEMORY) || out->covered[resource])))
            continue;
        /* Every flavor of a group lists every resource of the group, also those that its nodes lack. */
        if (resource == SIM_MIG)
            resource = nominal || import_has_mig_profile(machine, name + strlen(MIG_RESOURCE_PREFIX))
                           ? import_mig_resource(importer, machine, name + strlen(MIG_RESOURCE_PREFIX), entry->where)
                           : SIM_NONE;
        if (resource == SIM_NONE || (out->covered[resource] && !nominal))
            continue;
        out->covered[resource] = true;
        out->nominal.of[resource] += nominal;
        out->borrow.of[resource] = amount_at(importer, entry, "borrowingLimit", resource, SIM_UNLIMITED);
        out->lend.of[resource] = amount_at(importer, entry, "lendingLimit", resource, SIM_UNLIMITED);
    }
}

static bool covers_nothing(const struct flavor_quota *quota)
{
    for (size_t i = 0; i < COUNT_OF(quota->countables); i++)
        if (quota->countables[i].named)
            return false;
    return !memchr(quota->covered, 1, sizeof quota->covered);
}

static bool is_listed_in(struct importer *importer, const struct value *group, const char *name)
{
    FOR_EACH_VALUE (flavor, value_list(group, "flavors", importer->error))
        if (strcmp(value_text(flavor, "name", "", importer->error), name) == 0)
            return true;
    return false;
}

/* A job runs on one type, so a flavor of accelerators alone takes its CPUs and memory from the other groups. */
static void join_groups(struct kueue *kueue, const struct value *groups, const struct value *own, const char *name,
                        struct flavor_quota *quota)
{
    struct importer *importer = kueue->importer;
    FOR_EACH_VALUE (group, groups) {
        const struct flavor_quota before = *quota;
        const struct value *first = value_next(value_list(group, "flavors", importer->error), NULL);
        if (group != own && !is_listed_in(importer, group, name))
            read_resources(kueue, first, true, quota);
        bool has_grown = memcmp(before.covered, quota->covered, sizeof before.covered) != 0;
        for (size_t i = 0; i < COUNT_OF(before.countables); i++)
            has_grown |= before.countables[i].named != quota->countables[i].named;
        if (!has_grown)
            continue;
        import_not_kept(importer, "several resourceGroups");
        import_note(importer, NOTE_NOT_MODELLED, group->where,
                    "a job's use of flavors from several resource groups; each flavor gets the other groups' CPUs, "
                    "memory and countable resources for itself");
    }
}

static struct flavor_quota *quota_on(struct importer *importer, struct queue_quotas *quotas, struct imported_type *type,
                                     struct where where)
{
    for (size_t i = 0; i < quotas->flavors.count; i++)
        if (quotas->flavors.items[i].type == type)
            return &quotas->flavors.items[i];
    return import_allocated(importer, VECTOR_PUSH(quotas->flavors, (struct flavor_quota){.type = type, .where = where}))
               ? &quotas->flavors.items[quotas->flavors.count - 1]
               : NULL;
}

static struct queue_quotas read_queue_quotas(struct kueue *kueue, const struct value *holder)
{
    enum { MOST_FLAVORS = 1024 };
    struct importer *importer = kueue->importer;
    const struct value *groups = value_list(holder, "spec.resourceGroups", importer->error);
    struct queue_quotas quotas = {0};
    size_t listed = 0;
    FOR_EACH_VALUE (group, groups)
        FOR_EACH_VALUE (flavor, value_list(group, "flavors", importer->error)) {
            if (++listed > MOST_FLAVORS || groups->count > MOST_FLAVORS)
                fail_at(importer->error, flavor->where,
                        "more than %d flavors or groups in one object, which is the limit", MOST_FLAVORS);
            const char *name = value_required(flavor, "name", importer->error);
            struct imported_type *type = kueue_flavor_type(kueue, name);
            struct flavor_quota *quota =
                import_failed(importer) ? NULL : quota_on(importer, &quotas, type, flavor->where);
            if (!quota)
                return quotas;
            read_resources(kueue, flavor, false, quota);
            if (covers_nothing(quota))
                quotas.flavors.count--;
            else
                join_groups(kueue, groups, group, name, quota);
        }
    return quotas;
}

void kueue_count_quotas(struct kueue *kueue, const struct value *holder)
{
    struct queue_quotas quotas = read_queue_quotas(kueue, holder);
    for (size_t i = 0; i < quotas.flavors.count; i++)
        import_count_quota(kueue->importer, quotas.flavors.items[i].type, &quotas.flavors.items[i].nominal);
    VECTOR_FREE(quotas.flavors);
}

/* The countable's amount that goes with `part`, which is one of the quota's three. */
static int64_t countable_part(const struct flavor_quota *quota, const struct sim_amounts *part,
                              const struct sim_countable_quota *own)
{
    return part == &quota->nominal ? own->nominal : part == &quota->borrow ? own->borrow_limit : own->lending_limit;
}

/* A limit matters only on a resource that someone holds. */
static bool limit_is(const struct flavor_quota *quota, const struct sim_amounts *limit, int64_t percent)
{
    for (const struct sim_countable_quota *own = quota->countables;
         own < quota->countables + COUNT_OF(quota->countables); own++)
        if (own->named && countable_part(quota, limit, own) != ratio_scale(own->nominal, percent, 100))
            return false;
    for (int resource = 0; resource < SIM_RESOURCES; resource++)
        if (quota->type->quotas.of[resource] &&
            limit->of[resource] != ratio_scale(quota->nominal.of[resource], percent, 100))
            return false;
    return true;
}

static bool lends_all(const struct flavor_quota *quota)
{
    for (size_t i = 0; i < COUNT_OF(quota->countables); i++)
        if (quota->countables[i].lending_limit < quota->countables[i].nominal)
            return false;
    for (int resource = 0; resource < SIM_RESOURCES; resource++)
        if (quota->lend.of[resource] < quota->nominal.of[resource])
            return false;
    return true;
}

/* The percentage that the first limit suggests, which others may contradict. */
static int64_t likely_percent(const struct queue_quotas *quotas)
{
    for (size_t i = 0; i < quotas->flavors.count; i++)
        for (int resource = 0; resource < SIM_RESOURCES; resource++) {
            const struct flavor_quota *quota = &quotas->flavors.items[i];
            const int64_t nominal = quota->nominal.of[resource], limit = quota->borrow.of[resource];
            if (nominal)
                return limit < SIM_UNLIMITED && limit / nominal < 1000000 ? (limit * 100 + nominal / 2) / nominal
                                                                          : SIM_UNLIMITED;
        }
    return SIM_UNLIMITED;
}

static void append_countables(const struct kueue *kueue, const struct flavor_quota *quota,
                              const struct sim_amounts *part, struct text *line)
{
    for (size_t i = 0; i < COUNT_OF(quota->countables); i++) {
        if (!quota->countables[i].named)
            continue;
        const int64_t amount = countable_part(quota, part, &quota->countables[i]);
        const char *name = kueue->countables.texts.items[i];
        if (amount >= SIM_UNLIMITED)
            text_printf(line, ", unlimited %s", name);
        else
            text_printf(line, ", %lld %s", (long long)amount, name);
    }
}

static void write_amounts(struct kueue *kueue, struct outline_section *section, const char *prefix,
                          const struct flavor_quota *quota, const struct sim_amounts *part)
{
    struct importer *importer = kueue->importer;
    const struct instance_type *type = &quota->type->type;
    const char *key = import_printf(importer, "%s.%s", prefix, type->name);
    struct sim_amounts amounts = *part;

    if (quota->type->sized && !type->size[SIM_GPU] && quota->nominal.of[SIM_GPU]) {
        import_note(importer, NOTE_WARNING, quota->where, "%s has no GPUs, so the quota of GPUs on it is left out",
                    type->name);
        amounts.of[SIM_GPU] = 0;
    }
    for (int resource = 0; resource < SIM_RESOURCES; resource++)
        if (resource != SIM_CPU && resource != SIM_MEMORY && !quota->type->quotas.of[resource])
            amounts.of[resource] = 0;
    /* A size that was proposed will be corrected, and the quota must not follow it. */
    struct written_amounts written =
        quota->type->in_catalogue ? amounts_shortest(&amounts, type) : amounts_in_full(&amounts);
    written.given[SIM_CPU] &= quota->covered[SIM_CPU] || !kueue_excludes(kueue, "cpu");
    written.given[SIM_MEMORY] &= quota->covered[SIM_MEMORY] || !kueue_excludes(kueue, "memory");
    struct text line = {0};
    amounts_write_given(&written, type, &line);
    append_countables(kueue, quota, part, &line);
    outline_set(&importer->outline, section, key, quota->where, "%s", import_keep(importer, &line));
}

/* Returns the percentage that holds where no absolute limit is written, and whether lending limits still count. */
static int64_t write_strategy(struct importer *importer, const struct queue_quotas *quotas,
                              struct outline_section *team, bool *lends)
{
    const int64_t percent = likely_percent(quotas);
    bool borrows = false, percent_fits = false;
    *lends = false;
    for (size_t i = 0; i < quotas->flavors.count; i++) {
        const struct flavor_quota *quota = &quotas->flavors.items[i];
        borrows |= !limit_is(quota, &quota->borrow, 0);
        *lends |= !limit_is(quota, &quota->lend, 0);
        percent_fits |= limit_is(quota, &quota->borrow, percent);
    }
    *lends |= borrows;
    if (!borrows && quotas->flavors.count)
        outline_set(&importer->outline, team, "strategy", team->where, "%s", *lends ? "lend" : "dont_lend");
    else if (percent_fits && percent == SIM_UNLIMITED)
        outline_set(&importer->outline, team, "borrow_limit", team->where, "unlimited");
    else if (percent_fits)
        outline_set(&importer->outline, team, "borrow_limit", team->where, "%lld", (long long)percent);
    return borrows ? percent : 0;
}

void kueue_write_quotas(struct kueue *kueue, const struct value *holder, struct outline_section *section)
{
    struct importer *importer = kueue->importer;
    struct queue_quotas quotas = read_queue_quotas(kueue, holder);
    const bool is_team = strcmp(section->kind, "team") == 0;
    bool lends = true;
    for (size_t i = 0; i < quotas.flavors.count; i++) {
        struct flavor_quota *quota = &quotas.flavors.items[i];
        write_amounts(kueue, section, "quota", quota, &quota->nominal);
        /* A team cannot use what it does not list; a cohort sets no limit on it. */
        for (int resource = 0; resource < SIM_RESOURCES && !is_team; resource++)
            if (!quota->covered[resource])
                quota->borrow.of[resource] = quota->lend.of[resource] = SIM_UNLIMITED;
    }
    const int64_t percent = is_team ? write_strategy(importer, &quotas, section, &lends) : SIM_UNLIMITED;
    for (size_t i = 0; i < quotas.flavors.count; i++) {
        const struct flavor_quota *quota = &quotas.flavors.items[i];
        if (!limit_is(quota, &quota->borrow, percent) &&
            (!is_team || value_at(holder, "spec.cohortName") || value_at(holder, "spec.cohort")))
            write_amounts(kueue, section, "absolute_borrow_limit", quota, &quota->borrow);
        if (lends && !(is_team ? lends_all(quota) : limit_is(quota, &quota->lend, SIM_UNLIMITED)))
            write_amounts(kueue, section, "lending_limit", quota, &quota->lend);
    }
    VECTOR_FREE(quotas.flavors);
}
