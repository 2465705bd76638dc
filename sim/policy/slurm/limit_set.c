#include "policy/slurm/limit_set.h"

#include <string.h>

static const char *const tres_keys[LIMIT_SCOPES] = {"GrpTRES", "MaxTRESPerUser", "MaxTRESPerAccount", "MaxTRESPerJob"};
static const char *const job_keys[LIMIT_SCOPES] = {"GrpJobs", "MaxJobsPerUser", "MaxJobsPerAccount", ""};

struct limit_set limit_set_none(void)
{
    struct limit_set rules = {.max_wall = SIM_NEVER};
    for (int scope = 0; scope < LIMIT_SCOPES; scope++)
        for (int kind = 0; kind < TRES_KINDS; kind++)
            rules.most[scope].of[kind] = SIM_UNLIMITED;
    return rules;
}

const char *limit_set_key(enum limit_scope scope, int kind, bool of_qos)
{
    if (kind != TRES_JOBS)
        return tres_keys[scope];
    return scope == LIMIT_USER && !of_qos ? "MaxJobs" : job_keys[scope];
}

const char *setting_leaf(const struct sim_setting *setting)
{
    const char *dot = strrchr(setting->pattern, '.');
    return dot ? dot + 1 : setting->pattern;
}

void limit_set_read(struct limit_set *rules, const struct sim_setting *setting, bool of_qos)
{
    const char *key = setting_leaf(setting);

    if (strcmp(key, "MaxWall") == 0)
        slurm_time_parse(setting->text, &rules->max_wall);
    for (enum limit_scope scope = 0; scope < LIMIT_SCOPES; scope++) {
        struct tres *most = &rules->most[scope];
        if (strcmp(key, limit_set_key(scope, TRES_JOBS, of_qos)) == 0) {
            most->of[TRES_JOBS] = (int64_t)setting->number;
        } else if (strcmp(key, tres_keys[scope]) == 0) {
            const int64_t jobs = most->of[TRES_JOBS];
            tres_parse(setting->text, most);
            most->of[TRES_JOBS] = jobs;
        }
    }
}

void limit_set_inherit(struct limit_set *child, const struct limit_set *parent)
{
    if (child->max_wall == SIM_NEVER)
        child->max_wall = parent->max_wall;
    for (int scope = LIMIT_GROUP + 1; scope < LIMIT_SCOPES; scope++)
        for (int kind = 0; kind < TRES_KINDS; kind++)
            if (child->most[scope].of[kind] == SIM_UNLIMITED)
                child->most[scope].of[kind] = parent->most[scope].of[kind];
}
