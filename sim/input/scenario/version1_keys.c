#include "input/scenario/version1_keys.h"

#include "base/vector.h"

#include <string.h>

/* What there was beside version 1 of policy.h. This list never changes. */
static const struct {
    const char *kind, *keys;
} FIRST_RELEASE[] = {
    {"scenario", "name, include, seed, replications, warmup, until, baseline"},
    {"trace", "file, format, column.*, default.*, unit.*, header, timezone, date_order, decimal_mark, encoding, "
              "history_start, running_jobs, load, from, to, resample, shake"},
    {"workload", "arrivals, daily, weekly, start, duration, jobs, submit, runtime, time_limit, overestimate, "
                 "limit_correlation, limit_steps, resolution, size_correlation, sizes, team, account, user, priority, "
                 "nodes, tasks, gpus, cpus, memory_gib, mig, total_gpus, total_cpus, total_memory_gib, instance_types, "
                 "gpu_model, speed, storage, partition, qos, exclusive, checkpoint"},
    {"instance", "cpus, memory_gib, gpus, gpu_model, architecture, price, spot_price, speed, allocatable_cpus, "
                 "allocatable_memory_gib, available, usage_weight"},
    {"compute", "instance_types, market, capacity, max_duration"},
    {"nodeset",
     "instance_types, compute_id, static_node_count, max_dynamic_node_count, standby_node_count, launch_rate, "
     "boot_time, idle_timeout, fallback_wait, move_back, accelerators, accelerator_count, cpu_count, "
     "memory_gib, architecture, provider, allowed_instance_types, excluded_instance_types, mig, storage, "
     "market, max_duration, spot_notice, spot_lifetime, mtbf, repair_time, weight, drained"},
    {"partition",
     "nodesets, default, max_time, priority_tier, priority_job_factor, preempt_mode, TRESBillingWeights, LLN"},
    {"scheduler",
     "policy, placement, priority_classes, preemption_grace, restart_overhead, idle_resource_sharing, order, "
     "fair_share, admission, preemption_min_runtime, victim_order, usage_half_life, starvation_limit, "
     "eviction_storm_limit"},
    {"team",
     "quota.*, strategy, borrow_limit, absolute_borrow_limit.*, lending_limit.*, fair_share_weight, cohort, "
     "queueing, preempt_team_tasks, reclaim, borrow_within_cohort, when_can_borrow, when_can_preempt, parent, "
     "shares, priority, DefaultQOS, GrpTRES, GrpJobs, MaxJobs, MaxTRESPerJob, MaxWall, user.*.shares, "
     "user.*.priority, user.*.DefaultQOS, user.*.GrpTRES, user.*.GrpJobs, user.*.MaxJobs, user.*.MaxTRESPerJob, "
     "user.*.MaxWall"},
    {"cohort", "parent, fair_share_weight, quota.*, absolute_borrow_limit.*, lending_limit.*"},
    {"slurm",
     "SchedulerType, SchedulerParameters, PriorityType, PriorityCalcPeriod, PriorityDecayHalfLife, "
     "PriorityUsageResetPeriod, PriorityMaxAge, PriorityFavorSmall, PriorityFlags, PriorityWeightAge, "
     "PriorityWeightAssoc, PriorityWeightFairshare, PriorityWeightJobSize, PriorityWeightPartition, "
     "PriorityWeightQOS, PriorityWeightTRES, PreemptType, PreemptMode, KillWait, MessageTimeout, OverTimeLimit, "
     "AuthInfo, AccountingStorageEnforce, SuspendTimeout, ResumeTimeout, ResumeRate, SuspendRate, epoch, "
     "nice_from_priority"},
    {"qos", "priority, preempt, preempt_mode, UsageFactor, GrpTRES, GrpJobs, MaxTRESPerUser, MaxJobsPerUser, "
            "MaxTRESPerAccount, MaxJobsPerAccount, MaxTRESPerJob, MaxWall"},
    {"event", "at, *"},
    {"variant", "*"},
    {"sweep", "*"},
    {"goals", "*"},
    {"tune", "*"},
};

/* NULL if the first release lacked the section. */
static const char *first_keys_of(const char *kind)
{
    for (size_t i = 0; i < COUNT_OF(FIRST_RELEASE); i++)
        if (same_word(FIRST_RELEASE[i].kind, kind))
            return FIRST_RELEASE[i].keys;
    return NULL;
}

static bool is_listed(const char *keys, const char *key)
{
    for (struct slice list = slice_of(keys), item; slice_next(&list, ',', &item);)
        if (slice_is_word(item, key))
            return true;
    return false;
}

static const struct section_kind *kind_named(const struct key_table *table, const char *name)
{
    for (size_t i = 0; i < table->kinds.count; i++)
        if (same_word(table->kinds.items[i].name, name))
            return &table->kinds.items[i];
    return NULL;
}

static bool has_key(const struct section_kind *kind, const char *name)
{
    for (size_t i = 0; i < kind->keys.count; i++)
        if (same_word(kind->keys.items[i]->name, name))
            return true;
    return false;
}

/* False when out of memory. */
static bool set_key_apart(struct key_table *table, struct sim_key *key)
{
    const struct section_kind *kind = key->section ? kind_named(table, key->section) : NULL;
    const char *first_keys = kind ? first_keys_of(kind->name) : NULL;
    if (kind && !first_keys)
        return (key->section = arena_printf(&table->arena, VERSION1_PREFIX "%s", key->section));
    if (kind && has_key(kind, key->name) && !is_listed(first_keys, key->name))
        return (key->name = arena_printf(&table->arena, VERSION1_PREFIX "%s", key->name));
    return true;
}

const struct sim_policy *version1_set_apart(struct key_table *table, const struct sim_policy *policy)
{
    if (policy->version != 1 || !policy->keys)
        return policy;
    size_t count = 0;
    while (policy->keys[count].name)
        count++;
    struct sim_policy *copy = arena_copy(&table->arena, policy, 1, sizeof *copy);
    struct sim_key *keys = arena_copy(&table->arena, policy->keys, count + 1, sizeof *keys);
    if (!copy || !keys)
        return NULL;
    for (size_t i = 0; i < count; i++)
        if (!set_key_apart(table, &keys[i]))
            return NULL;
    copy->keys = keys;
    return copy;
}
