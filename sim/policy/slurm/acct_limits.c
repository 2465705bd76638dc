#include "policy/slurm/acct_limits.h"

#include "base/units.h"

#include <stdio.h>

static void survey(struct acct_limits *limits, const struct limit_set *rules)
{
    limits->any |= rules->max_wall != SIM_NEVER;
    for (enum limit_measure measure = 0; measure < LIMIT_MEASURES; measure++) {
        limits->has[measure] |= limit_set_has(rules, measure);
        limits->any |= limits->has[measure];
    }
}

void acct_limits_init(struct acct_limits *limits, struct sim *sim, const struct slurm_config *config,
                      const struct account_tree *accounts)
{
    *limits = (struct acct_limits){.sim = sim, .config = config, .accounts = accounts};
    if (!config->enforce_limits)
        return;
    for (size_t i = 0; i < accounts->all.count; i++)
        if (accounts->all.items[i].own_rules)
            survey(limits, accounts->all.items[i].own_rules);
    for (uint32_t i = 0; i < config->qos_count; i++)
        survey(limits, &config->qoses[i].rules);
}

void acct_limits_free(struct acct_limits *limits)
{
    names_free(&limits->list_keys);
    names_free(&limits->counter_keys);
    VECTOR_FREE(limits->lists);
    VECTOR_FREE(limits->counters);
    VECTOR_FREE(limits->draft);
}

void acct_qos_order(const struct slurm_config *config, uint32_t qos, uint32_t partition, uint32_t qoses[2])
{
    const uint32_t other = config->partitions[partition].qos == qos ? SIM_NONE : config->partitions[partition].qos;
    const bool own_first = other == SIM_NONE || config->qoses[qos].flags & QOS_OVER_PART_QOS;
    qoses[0] = own_first ? qos : other;
    qoses[1] = own_first ? other : qos;
}

static uint32_t counter_for(struct acct_limits *limits, const struct acct_limit *limit, uint32_t user)
{
    const struct association *association = &limits->accounts->all.items[user];
    /* A user is one person in all accounts; jobs that name none count as one user in each. */
    const uint64_t person = association->user != SIM_NONE ? association->user : (uint64_t)SIM_NONE + user;
    const uint64_t members[LIMIT_SCOPES] = {[LIMIT_USER] = person, [LIMIT_ACCOUNT] = association->parent};
    const uint64_t key[] = {limit->of_qos, limit->owner,          limit->measure,
                            limit->scope,  (uint64_t)limit->kind, limit->of_qos ? members[limit->scope] : 0};
    const uint32_t index = names_intern(&limits->counter_keys, key, sizeof key);
    if (index != limits->counters.count)
        return index < limits->counters.count ? index : SIM_NONE;
    struct acct_counter counter = {0};
    if (limit->measure == LIMIT_RUNNING && limit->kind == TRES_NODE)
        counter.nodes = sim_allocate(limits->sim, sim_set_words(sim_node_count(limits->sim)), sizeof *counter.nodes);
    return VECTOR_PUSH(limits->counters, counter) ? index : SIM_NONE;
}

/* Adds the limit if its owner sets it. `*taken` says whether an earlier one overrules it, and is then set. */
static void add_limit(struct acct_limits *limits, uint32_t user, struct acct_limit limit, bool *taken)
{
    const struct association *all = limits->accounts->all.items;
    const struct limit_set *rules = limit.of_qos                 ? &limits->config->qoses[limit.owner].rules
                                    : limit.scope == LIMIT_GROUP ? all[limit.owner].own_rules
                                                                 : all[limit.owner].rules;
    if (!rules || rules->most[limit.measure][limit.scope].of[limit.kind] == SIM_UNLIMITED)
        return;
    limit.most = *taken ? SIM_UNLIMITED : rules->most[limit.measure][limit.scope].of[limit.kind];
    limit.counter = counter_for(limits, &limit, user);
    *taken = true;
    if (limit.counter == SIM_NONE || !VECTOR_PUSH(limits->draft, limit))
        sim_out_of_memory(limits->sim);
}

static void add_kind(struct acct_limits *limits, const struct acct_limit_list *list, enum limit_measure measure,
                     int kind)
{
    bool taken[LIMIT_JOB] = {false};
    struct acct_limit limit = {.kind = kind, .measure = measure, .of_qos = true};
    for (size_t i = 0; i < 2 && list->qoses[i] != SIM_NONE; i++)
        for (limit.owner = list->qoses[i], limit.scope = 0; limit.scope < LIMIT_JOB; limit.scope++)
            add_limit(limits, list->user, limit, &taken[limit.scope]);
    limit = (struct acct_limit){.kind = kind, .measure = measure, .scope = LIMIT_USER, .owner = list->user};
    add_limit(limits, list->user, limit, &(bool){taken[LIMIT_USER] || taken[LIMIT_ACCOUNT]});
    for (limit.scope = LIMIT_GROUP; limit.owner != SIM_NONE;
         limit.owner = limits->accounts->all.items[limit.owner].parent)
        add_limit(limits, list->user, limit, &(bool){taken[LIMIT_GROUP]});
}

/* Only the first that is set applies, and the partition's QOS plays no part. */
static void add_accrue_limits(struct acct_limits *limits, uint32_t user, uint32_t qos)
{
    static const enum limit_scope of_qos[] = {LIMIT_GROUP, LIMIT_ACCOUNT, LIMIT_USER};
    bool taken = false;
    struct acct_limit limit = {.kind = TRES_JOBS, .measure = LIMIT_ACCRUING, .of_qos = true, .owner = qos};
    for (size_t i = 0; i < COUNT_OF(of_qos); i++) {
        limit.scope = of_qos[i];
        add_limit(limits, user, limit, &taken);
    }
    limit.of_qos = false;
    for (limit.owner = user; limit.owner != SIM_NONE; limit.owner = limits->accounts->all.items[limit.owner].parent)
        for (limit.scope = LIMIT_GROUP; limit.scope <= (limit.owner == user ? LIMIT_USER : LIMIT_GROUP); limit.scope++)
            add_limit(limits, user, limit, &taken);
}

static const struct acct_limit_list *make_list(struct acct_limits *limits, uint32_t user, uint32_t qos,
                                               uint32_t partition)
{
    struct acct_limit_list *list = sim_allocate(limits->sim, 1, sizeof *list);
    if (!list)
        return NULL;
    *list = (struct acct_limit_list){.number = (uint32_t)limits->lists.count + 1, .user = user};
    acct_qos_order(limits->config, qos, partition, list->qoses);
    size_t begin[LIMIT_MEASURES + 1] = {0};
    limits->draft.count = 0;
    for (enum limit_measure measure = 0; measure < LIMIT_MEASURES; measure++) {
        for (int kind = TRES_JOBS; kind >= 0 && measure != LIMIT_ACCRUING && limits->has[measure]; kind--)
            add_kind(limits, list, measure, kind);
        if (measure == LIMIT_ACCRUING && !limits->config->accrue_always)
            add_accrue_limits(limits, user, qos);
        begin[measure + 1] = limits->draft.count;
    }
    struct acct_limit *kept = sim_allocate(limits->sim, limits->draft.count + 1, sizeof *kept);
    if (sim_has_failed(limits->sim))
        return NULL;
    for (size_t i = 0; i < limits->draft.count; i++)
        kept[i] = limits->draft.items[i];
    for (size_t i = 0; i <= LIMIT_MEASURES; i++)
        list->begin[i] = kept + begin[i];
    return list;
}

const struct acct_limit_list *acct_limits_for(struct acct_limits *limits, uint32_t user, uint32_t qos,
                                              uint32_t partition)
{
    if (!limits->any)
        return NULL;
    const uint32_t key[] = {user, qos, limits->config->partitions[partition].qos};
    const uint32_t index = names_intern(&limits->list_keys, key, sizeof key);
    if (index < limits->lists.count)
        return limits->lists.items[index];
    const struct acct_limit_list *list = index == limits->lists.count ? make_list(limits, user, qos, partition) : NULL;
    if (list && VECTOR_PUSH(limits->lists, list))
        return list;
    sim_out_of_memory(limits->sim);
    return NULL;
}

static int64_t most_per_job(const struct limit_set *rules, int kind)
{
    return kind == TRES_KINDS ? rules->max_wall : rules->most[LIMIT_RUNNING][LIMIT_JOB].of[kind];
}

struct acct_limit acct_limit_per_job(const struct acct_limits *limits, const struct acct_limit_list *list, int kind)
{
    struct acct_limit limit = {.kind = kind, .scope = LIMIT_JOB, .of_qos = true};
    for (size_t i = 0; i < 2 && list->qoses[i] != SIM_NONE; i++) {
        limit.owner = list->qoses[i];
        limit.most = most_per_job(&limits->config->qoses[limit.owner].rules, kind);
        if (limit.most != SIM_UNLIMITED)
            return limit;
    }
    limit.of_qos = false;
    limit.owner = list->user;
    limit.most = most_per_job(limits->accounts->all.items[list->user].rules, kind);
    return limit;
}

static void owner_name(const struct acct_limits *limits, bool of_qos, uint32_t owner, char *text, size_t size)
{
    const struct association *all = limits->accounts->all.items;
    if (of_qos)
        snprintf(text, size, "QOS %s", limits->config->qoses[owner].name);
    else if (all[owner].is_user && *all[owner].name)
        snprintf(text, size, "user %s in account %s", all[owner].name, all[all[owner].parent].name);
    else
        snprintf(text, size, "account %s", all[all[owner].is_user ? all[owner].parent : owner].name);
}

void acct_limit_name(const struct acct_limits *limits, const struct acct_limit *limit, char *text, size_t size)
{
    char owner[160];
    owner_name(limits, limit->of_qos, limit->owner, owner, sizeof owner);
    if (limit->kind == TRES_KINDS) {
        snprintf(text, size, "MaxWall %s of %s", duration_format(limit->most).text, owner);
        return;
    }
    const bool jobs = limit->kind == TRES_JOBS;
    snprintf(text, size, "%s%s%s=%.15g%s of %s",
             limit_set_key(limit->measure, limit->scope, limit->kind, limit->of_qos), jobs ? "" : " ",
             jobs ? "" : tres_name(limit->kind), tres_shown(limit->kind, limit->most),
             limit->kind == SIM_MEMORY ? "M" : "", owner);
}
