/* The resource groups of a ClusterQueue or Cohort as quotas and limits. */
#include "input/import/kueue/kueue.h"

#include <string.h>

struct flavor_quota {
    struct imported_type *type;
    struct sim_amounts nominal, borrow, lend;
    bool covered[SIM_RESOURCES];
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

/* With `basics_only`, just the CPUs and memory that the quota still lacks. */
static void read_resources(struct importer *importer, const struct value *flavor, bool basics_only,
                           struct flavor_quota *out)
{
    FOR_EACH_VALUE (entry, value_list(flavor, "resources", importer->error)) {
        const char *name = value_required(entry, "name", importer->error);
        uint32_t resource = kubernetes_resource(name);
        value_required(entry, "nominalQuota", importer->error);
        const int64_t nominal = amount_at(importer, entry, "nominalQuota", resource, 0);
        if (resource == SIM_NONE && nominal)
            import_note(importer, NOTE_NOT_MODELLED, entry->where, "quota on %s", name);
        if (resource == SIM_NONE ||
            (basics_only && ((resource != SIM_CPU && resource != SIM_MEMORY) || out->covered[resource])))
            continue;
        /* Every flavor of a group lists every resource of the group, also those that its nodes lack. */
        if (resource == SIM_MIG)
            resource = nominal || import_has_mig_profile(out->type, name + strlen(MIG_RESOURCE_PREFIX))
                           ? import_mig_resource(importer, out->type, name + strlen(MIG_RESOURCE_PREFIX), entry->where)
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
    return !memchr(quota->covered, 1, sizeof quota->covered);
}

/* A job runs on one type, so a flavor of accelerators alone takes its CPUs and memory from the other groups. */
static void join_groups(struct importer *importer, const struct value *groups, const struct value *own,
                        struct flavor_quota *quota)
{
    FOR_EACH_VALUE (group, groups) {
        const struct flavor_quota before = *quota;
        const struct value *first = value_next(value_list(group, "flavors", importer->error), NULL);
        if (group != own)
            read_resources(importer, first, true, quota);
        if (memcmp(before.covered, quota->covered, sizeof before.covered) != 0)
            import_note(importer, NOTE_NOT_MODELLED, group->where,
                        "a job's use of flavors from several resource groups; each flavor gets the other groups' CPUs "
                        "and memory for itself");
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
            struct imported_type *type =
                kueue_flavor_type(kueue, value_required(flavor, "name", importer->error), flavor->where);
            struct flavor_quota *quota =
                import_failed(importer) ? NULL : quota_on(importer, &quotas, type, flavor->where);
            if (!quota)
                return quotas;
            read_resources(importer, flavor, false, quota);
            if (covers_nothing(quota))
                quotas.flavors.count--;
            else
                join_groups(importer, groups, group, quota);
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

/* A limit matters only on a resource that someone holds. */
static bool limit_is(const struct flavor_quota *quota, const struct sim_amounts *limit, int64_t percent)
{
    for (int resource = 0; resource < SIM_RESOURCES; resource++)
        if (quota->type->quotas.of[resource] &&
            limit->of[resource] != ratio_scale(quota->nominal.of[resource], percent, 100))
            return false;
    return true;
}

static bool lends_all(const struct flavor_quota *quota)
{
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

static void write_amounts(struct importer *importer, struct outline_section *section, const char *prefix,
                          const struct flavor_quota *quota, struct sim_amounts amounts)
{
    const struct instance_type *type = &quota->type->type;
    for (int resource = 0; resource < SIM_RESOURCES; resource++)
        if (resource != SIM_CPU && resource != SIM_MEMORY && !quota->type->quotas.of[resource])
            amounts.of[resource] = 0;
    /* A size that was proposed will be corrected, and the quota must not follow it. */
    const struct written_amounts written =
        quota->type->in_catalogue ? amounts_shortest(&amounts, type) : amounts_in_full(&amounts);
    import_write_amounts(importer, section, prefix, quota->type, &written, quota->where);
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
        write_amounts(importer, section, "quota", quota, quota->nominal);
        /* A team cannot use what it does not list; a cohort sets no limit on it. */
        for (int resource = 0; resource < SIM_RESOURCES && !is_team; resource++)
            if (!quota->covered[resource])
                quota->borrow.of[resource] = quota->lend.of[resource] = SIM_UNLIMITED;
    }
    const int64_t percent = is_team ? write_strategy(importer, &quotas, section, &lends) : SIM_UNLIMITED;
    for (size_t i = 0; i < quotas.flavors.count; i++) {
        const struct flavor_quota *quota = &quotas.flavors.items[i];
        if (!limit_is(quota, &quota->borrow, percent))
            write_amounts(importer, section, "absolute_borrow_limit", quota, quota->borrow);
        if (lends && !(is_team ? lends_all(quota) : limit_is(quota, &quota->lend, SIM_UNLIMITED)))
            write_amounts(importer, section, "lending_limit", quota, quota->lend);
    }
    VECTOR_FREE(quotas.flavors);
}
