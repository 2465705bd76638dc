#include "policy/slurm/acct_policy.h"

#include "base/units.h"

#include <stdio.h>

void acct_policy_init(struct acct_policy *limits, const struct slurm_config *config,
                      const struct account_tree *accounts)
{
    *limits = (struct acct_policy){.config = config, .accounts = accounts};
    for (size_t i = 0; i < accounts->all.count; i++)
        limits->any |= accounts->all.items[i].own_rules != NULL;
    for (uint32_t i = 0; i < config->qos_count; i++) {
        const struct limit_set *rules = &config->qoses[i].rules;
        limits->any |= rules->max_wall != SIM_NEVER;
        for (int scope = 0; scope < LIMIT_SCOPES; scope++)
            for (int kind = 0; kind < TRES_KINDS; kind++)
                limits->any |= rules->most[scope].of[kind] != SIM_UNLIMITED;
    }
    limits->any &= config->enforce_limits;
}

void acct_policy_free(struct acct_policy *limits)
{
    names_free(&limits->holders);
    names_free(&limits->counters);
    VECTOR_FREE(limits->lists);
    VECTOR_FREE(limits->caps);
    VECTOR_FREE(limits->used);
}

/* `member` is the user or account that a QOS counts apart. */
static bool add_cap(struct acct_policy *limits, struct acct_limit cap, uint64_t member)
{
    const uint64_t key[] = {cap.of_qos, cap.owner, cap.scope, (uint64_t)cap.kind, member};
    cap.counter = names_intern(&limits->counters, key, sizeof key);
    return cap.counter != NO_NAME && (cap.counter < limits->used.count || VECTOR_PUSH(limits->used, 0)) &&
           VECTOR_PUSH(limits->caps, cap);
}

static bool add_qos_caps(struct acct_policy *limits, uint32_t user, uint32_t qos, int kind)
{
    const struct association *association = &limits->accounts->all.items[user];
    /* A user is one person in all accounts; jobs that name none count as one user in each. */
    const uint64_t person = association->user != SIM_NONE ? association->user : (uint64_t)SIM_NONE + user;
    const uint64_t members[LIMIT_JOB] = {[LIMIT_USER] = person, [LIMIT_ACCOUNT] = association->parent};
    for (enum limit_scope scope = 0; scope < LIMIT_JOB; scope++) {
        const int64_t most = limits->config->qoses[qos].rules.most[scope].of[kind];
        const struct acct_limit cap = {.most = most, .kind = kind, .scope = scope, .of_qos = true, .owner = qos};
        if (most != SIM_UNLIMITED && !add_cap(limits, cap, members[scope]))
            return false;
    }
    return true;
}

static bool add_association_cap(struct acct_policy *limits, uint32_t owner, uint32_t qos, enum limit_scope scope,
                                int kind)
{
    const struct association *association = &limits->accounts->all.items[owner];
    const struct limit_set *rules = scope == LIMIT_GROUP ? association->own_rules : association->rules;
    if (!rules || rules->most[scope].of[kind] == SIM_UNLIMITED)
        return true;
    const bool overruled = limits->config->qoses[qos].rules.most[scope].of[kind] != SIM_UNLIMITED;
    const int64_t most = overruled ? SIM_UNLIMITED : rules->most[scope].of[kind];
    return add_cap(limits, (struct acct_limit){.most = most, .kind = kind, .scope = scope, .owner = owner}, 0);
}

static bool add_caps(struct acct_policy *limits, uint32_t user, uint32_t qos)
{
    for (int kind = TRES_JOBS; kind >= 0; kind--) {
        if (!add_qos_caps(limits, user, qos, kind) || !add_association_cap(limits, user, qos, LIMIT_USER, kind))
            return false;
        for (uint32_t at = user; at != SIM_NONE; at = limits->accounts->all.items[at].parent)
            if (!add_association_cap(limits, at, qos, LIMIT_GROUP, kind))
                return false;
    }
    return true;
}

bool acct_policy_for(struct acct_policy *limits, uint32_t user, uint32_t qos, struct acct_limit_list *out)
{
    *out = (struct acct_limit_list){0};
    if (!limits->any)
        return true;
    const uint32_t key[] = {user, qos};
    const uint32_t holder = names_intern(&limits->holders, key, sizeof key);
    if (holder == limits->lists.count) {
        const uint32_t first = (uint32_t)limits->caps.count;
        if (!add_caps(limits, user, qos) ||
            !VECTOR_PUSH(limits->lists, (struct acct_limit_list){first, (uint32_t)limits->caps.count - first, holder}))
            return false;
    }
    if (holder >= limits->lists.count)
        return false;
    *out = limits->lists.items[holder];
    return true;
}

const struct acct_limit *acct_policy_passed(const struct acct_policy *limits, struct acct_limit_list list,
                                            const struct tres *wanted)
{
    for (uint32_t i = list.first; i < list.first + list.count; i++) {
        const struct acct_limit *cap = &limits->caps.items[i];
        if (wanted->of[cap->kind] > 0 && limits->used.items[cap->counter] + wanted->of[cap->kind] > cap->most)
            return cap;
    }
    return NULL;
}

void acct_policy_count(struct acct_policy *limits, struct acct_limit_list list, const struct tres *held, int sign)
{
    for (uint32_t i = list.first; i < list.first + list.count; i++)
        limits->used.items[limits->caps.items[i].counter] += sign * held->of[limits->caps.items[i].kind];
}

static void owner_name(const struct acct_policy *limits, bool of_qos, uint32_t owner, char *text, size_t size)
{
    const struct association *all = limits->accounts->all.items;
    if (of_qos)
        snprintf(text, size, "QOS %s", limits->config->qoses[owner].name);
    else if (all[owner].is_user && *all[owner].name)
        snprintf(text, size, "user %s in account %s", all[owner].name, all[all[owner].parent].name);
    else
        snprintf(text, size, "account %s", all[all[owner].is_user ? all[owner].parent : owner].name);
}

void acct_limit_name(const struct acct_policy *limits, const struct acct_limit *cap, char *text, size_t size)
{
    char owner[160];
    owner_name(limits, cap->of_qos, cap->owner, owner, sizeof owner);
    const bool jobs = cap->kind == TRES_JOBS;
    snprintf(text, size, "%s%s%s=%.15g%s of %s", limit_set_key(cap->scope, cap->kind, cap->of_qos), jobs ? "" : " ",
             jobs ? "" : tres_name(cap->kind), tres_shown(cap->kind, cap->most), cap->kind == SIM_MEMORY ? "M" : "",
             owner);
}

static bool passes_alone(const struct acct_policy *limits, const struct acct_limit *cap, const struct tres *wanted,
                         char *why, size_t why_size)
{
    if (wanted->of[cap->kind] <= cap->most)
        return false;
    char name[256];
    acct_limit_name(limits, cap, name, sizeof name);
    snprintf(why, why_size, "it alone would pass the limit %s", name);
    return true;
}

bool acct_policy_forbid(const struct acct_policy *limits, uint32_t user, uint32_t qos, struct acct_limit_list list,
                        const struct tres *wanted, sim_time time_limit, char *why, size_t why_size)
{
    if (!limits->any)
        return false;
    const struct limit_set *of_qos = &limits->config->qoses[qos].rules,
                           *of_user = limits->accounts->all.items[user].rules;
    for (uint32_t i = list.first; i < list.first + list.count; i++)
        if (passes_alone(limits, &limits->caps.items[i], wanted, why, why_size))
            return true;
    for (int kind = 0; kind < TRES_JOBS; kind++) {
        struct acct_limit cap = {
            .kind = kind, .scope = LIMIT_JOB, .of_qos = of_qos->most[LIMIT_JOB].of[kind] != SIM_UNLIMITED};
        cap.most = (cap.of_qos ? of_qos : of_user)->most[LIMIT_JOB].of[kind];
        cap.owner = cap.of_qos ? qos : user;
        if (passes_alone(limits, &cap, wanted, why, why_size))
            return true;
    }
    const bool by_qos = of_qos->max_wall != SIM_NEVER;
    const sim_time max_wall = (by_qos ? of_qos : of_user)->max_wall;
    if (time_limit == SIM_NEVER || time_limit <= max_wall)
        return false;
    char owner[160];
    owner_name(limits, by_qos, by_qos ? qos : user, owner, sizeof owner);
    snprintf(why, why_size, "its time limit is above the MaxWall %s of %s", duration_format(max_wall).text, owner);
    return true;
}
