#include "policy/slurm/limit_set.h"

#include "base/vector.h"

#include <string.h>

static const struct limit_key {
    const char *of_qos, *of_association; /* the second is NULL if it is the same */
    enum limit_measure measure;
    enum limit_scope scope;
    bool counts_jobs;
} limit_keys[] = {
    {"GrpTRES", NULL, LIMIT_RUNNING, LIMIT_GROUP, false},
    {"MaxTRESPerUser", NULL, LIMIT_RUNNING, LIMIT_USER, false},
    {"MaxTRESPerAccount", NULL, LIMIT_RUNNING, LIMIT_ACCOUNT, false},
    {"MaxTRESPerJob", NULL, LIMIT_RUNNING, LIMIT_JOB, false},
    {"GrpJobs", NULL, LIMIT_RUNNING, LIMIT_GROUP, true},
    {"MaxJobsPerUser", "MaxJobs", LIMIT_RUNNING, LIMIT_USER, true},
    {"MaxJobsPerAccount", NULL, LIMIT_RUNNING, LIMIT_ACCOUNT, true},
    {"GrpTRESRunMins", NULL, LIMIT_RUN_MINUTES, LIMIT_GROUP, false},
    {"GrpSubmitJobs", NULL, LIMIT_SUBMITTED, LIMIT_GROUP, true},
    {"MaxSubmitJobsPerUser", "MaxSubmitJobs", LIMIT_SUBMITTED, LIMIT_USER, true},
    {"MaxSubmitJobsPerAccount", NULL, LIMIT_SUBMITTED, LIMIT_ACCOUNT, true},
    {"GrpJobsAccrue", NULL, LIMIT_ACCRUING, LIMIT_GROUP, true},
    {"MaxJobsAccruePerUser", "MaxJobsAccrue", LIMIT_ACCRUING, LIMIT_USER, true},
    {"MaxJobsAccruePerAccount", NULL, LIMIT_ACCRUING, LIMIT_ACCOUNT, true},
};

static const char *name_of(const struct limit_key *key, bool of_qos)
{
    return of_qos || !key->of_association ? key->of_qos : key->of_association;
}

struct limit_set limit_set_none(void)
{
    struct limit_set rules = {.max_wall = SIM_NEVER};
    for (int measure = 0; measure < LIMIT_MEASURES; measure++)
        for (int scope = 0; scope < LIMIT_SCOPES; scope++)
            for (int kind = 0; kind < TRES_KINDS; kind++)
                rules.most[measure][scope].of[kind] = SIM_UNLIMITED;
    return rules;
}

bool limit_set_has(const struct limit_set *rules, enum limit_measure measure)
{
    for (int scope = 0; scope < LIMIT_SCOPES; scope++)
        for (int kind = 0; kind < TRES_KINDS; kind++)
            if (rules->most[measure][scope].of[kind] != SIM_UNLIMITED)
                return true;
    return false;
}

const char *limit_set_key(enum limit_measure measure, enum limit_scope scope, int kind, bool of_qos)
{
    for (const struct limit_key *key = limit_keys; key < limit_keys + COUNT_OF(limit_keys); key++)
        if (key->measure == measure && key->scope == scope && key->counts_jobs == (kind == TRES_JOBS))
            return name_of(key, of_qos);
    return "";
}

const char *setting_leaf(const struct sim_setting *setting)
{
    const char *dot = strrchr(setting->pattern, '.');
    return dot ? dot + 1 : setting->pattern;
}

void limit_set_read(struct limit_set *rules, const struct sim_setting *setting, bool of_qos)
{
    const char *name = setting_leaf(setting);
    if (strcmp(name, "MaxWall") == 0)
        slurm_time_parse(setting->text, &rules->max_wall);
    for (const struct limit_key *key = limit_keys; key < limit_keys + COUNT_OF(limit_keys); key++) {
        if (strcmp(name, name_of(key, of_qos)) != 0)
            continue;
        struct tres *most = &rules->most[key->measure][key->scope];
        const int64_t jobs = key->counts_jobs ? (int64_t)setting->number : most->of[TRES_JOBS];
        if (!key->counts_jobs)
            tres_parse(setting->text, most);
        most->of[TRES_JOBS] = jobs;
    }
}

void limit_set_inherit(struct limit_set *child, const struct limit_set *parent)
{
    if (child->max_wall == SIM_NEVER)
        child->max_wall = parent->max_wall;
    for (int measure = 0; measure < LIMIT_MEASURES; measure++)
        for (int scope = LIMIT_GROUP + 1; scope < LIMIT_SCOPES; scope++)
            for (int kind = 0; kind < TRES_KINDS; kind++)
                if (child->most[measure][scope].of[kind] == SIM_UNLIMITED)
                    child->most[measure][scope].of[kind] = parent->most[measure][scope].of[kind];
}
