#include "policy/quota/keys.h"
#include "base/words.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define PROVISIONING_CLASSES "none, check_capacity, atomic_scale_up, queued"

static bool check_excluded(const char *value, char *why, size_t why_size)
{
    for (struct slice list = slice_of(value), name; slice_next(&list, ',', &name);)
        if (!slice_is_word(name, "gpus") && !slice_is_word(name, "cpus") && !slice_is_word(name, "memory")) {
            snprintf(why, why_size, "\"%.*s\" is none of gpus, cpus and memory", SLICE_ARGUMENTS(name));
            return false;
        }
    return true;
}

// clang-format off
const struct sim_key quota_keys[] = {
    {"scheduler", "fair_share", SIM_KEY_BOOLEAN, .default_value = "enabled",
     .help = "Under quota, idle compute goes by the teams' weights; disabled, to whoever asks first."},
    {"scheduler", "admission", SIM_KEY_CHOICE, .default_value = "quota", .choices = "quota, placement",
     .help = "Under quota, admit whatever the quota allows, or only what can also be placed now."},
    {"scheduler", "excluded_resources", SIM_KEY_TEXT, .check = check_excluded,
     .help = "Under quota, which of `gpus, cpus, memory` need no quota. This is Kueue's excludeResourcePrefixes."},
    {"scheduler", "timing", SIM_KEY_CHOICE, .default_value = "instant", .choices = "instant, real",
     .help = "Under quota, real retries waiting jobs a second after a release, as Kueue does. It needs a "
             "preemption_grace."},
    {"scheduler", "preemption_min_runtime", SIM_KEY_DURATION, .default_value = "0",
     .help = "Under quota, how long a job runs before it can be evicted."},
    {"scheduler", "victim_order", SIM_KEY_CHOICE, .default_value = "newest", .choices = "newest, least_lost_work",
     .help = "Under quota, which of the jobs of one priority are evicted first."},
    {"scheduler", "usage_half_life", SIM_KEY_DURATION, .default_value = "0",
     .help = "Under quota, above 0, a borrower's share also counts its past use, which fades with this half-life."},
    {"scheduler", "starvation_limit", SIM_KEY_DURATION, .default_value = "0",
     .help = "Under quota, above 0, later jobs stop passing a job that was submitted this long ago."},
    {"scheduler", "eviction_storm_limit", SIM_KEY_INTEGER, .default_value = "10000", .high = 1e15,
     .help = "Under quota, the run stops as a storm when a meter reaches this. An eviction adds 1 to the meter, and "
             "an arrival or a completion takes off 10. With 0 the run never stops."},
    {"scheduler", "pods_ready_timeout", SIM_KEY_DURATION, .default_value = "0",
     .help = "Under quota, above 0, an admitted job that does not run within this time gives its quota back, and is "
             "queued again after a delay. This is Kueue's waitForPodsReady."},
    {"scheduler", "pods_ready_block_admission", SIM_KEY_BOOLEAN, .default_value = "no",
     .help = "Whether the next admission then waits until every admitted job runs."},
    {"scheduler", "pods_ready_requeue_order", SIM_KEY_CHOICE, .default_value = "eviction",
     .choices = "eviction, creation", .help = "Which time gives a job its place in the queue after such a timeout."},
    {"scheduler", "pods_ready_requeue_limit", SIM_KEY_INTEGER, .high = 1e9,
     .help = "How often a job is queued again after such a timeout, before it is given up. Default: no limit."},
    {"scheduler", "pods_ready_backoff_base", SIM_KEY_DURATION, .default_value = "1m",
     .help = "The delay after a job's first such timeout. It doubles each time."},
    {"scheduler", "pods_ready_backoff_max", SIM_KEY_DURATION, .default_value = "1h", .help = "The longest such delay."},
    {"scheduler", "provisioning_retry_limit", SIM_KEY_INTEGER, .default_value = "3", .high = 1e9,
     .help = "Under quota, how often a job is queued again after its provisioning request failed, before it is given "
             "up."},
    {"scheduler", "provisioning_backoff_base", SIM_KEY_DURATION, .default_value = "1m",
     .help = "The delay after a job's first such failure. It doubles each time."},
    {"scheduler", "provisioning_backoff_max", SIM_KEY_DURATION, .default_value = "30m",
     .help = "The longest such delay."},
    {"instance", "usage_weight", SIM_KEY_NUMBER, .high = 1e9,
     .help = "What past use of this type counts for under usage_half_life. Default: 1."},

    {"team", "queueing", SIM_KEY_CHOICE, .default_value = "best_effort_fifo",
     .choices = "best_effort_fifo, strict_fifo", .help = "Whether a later job may pass one that does not fit."},
    {"team", "preempt_team_tasks", SIM_KEY_CHOICE, .default_value = "lower_priority",
     .choices = "never, lower_priority, lower_or_newer_equal_priority",
     .help = "Which of the team's own jobs a job may evict."},
    {"team", "reclaim", SIM_KEY_CHOICE, .default_value = "any", .choices = "never, lower_priority, any",
     .help = "Which borrowers' jobs it evicts to get its quota back."},
    {"team", "borrow_within_cohort", SIM_KEY_CHOICE, .default_value = "never", .choices = "never, lower_priority",
     .help = "Which other teams' jobs it may evict while it borrows."},
    {"team", "when_can_borrow", SIM_KEY_CHOICE, .default_value = "may_stop_search",
     .choices = "may_stop_search, try_next_flavor",
     .help = "Whether a job that fits a type by borrowing tries the next type first."},
    {"team", "when_can_preempt", SIM_KEY_CHOICE, .default_value = "try_next_flavor",
     .choices = "may_stop_search, try_next_flavor",
     .help = "Whether a job that fits a type by evicting tries the next type first."},
    {"team", "provisioning_request", SIM_KEY_CHOICE, .default_value = "none", .choices = PROVISIONING_CLASSES,
     .help = "What a job that has its quota asks of the autoscaler before it is admitted."},
    {"team", "provisioning_request.*", SIM_KEY_CHOICE, .choices = PROVISIONING_CLASSES,
     .help = "The same for the jobs that are given this instance type."},
    {0},
};
// clang-format on

const struct sim_section quota_sections[] = {
    {.kind = "team",
     .named = true,
     .event_keys = "queueing, preempt_team_tasks, reclaim, borrow_within_cohort, when_can_borrow, when_can_preempt"},
    {0},
};

static double scheduler_number(const struct sim *sim, const char *key)
{
    return sim_setting_number(sim, "scheduler", NULL, key);
}

static struct backoff backoff_of(const struct sim *sim, const char *base, const char *most, const char *limit)
{
    const double requeues = scheduler_number(sim, limit);
    return (struct backoff){(sim_time)scheduler_number(sim, base), (sim_time)scheduler_number(sim, most),
                            isnan(requeues) ? UINT32_MAX : (uint32_t)requeues};
}

static void warn_without_timeout(struct sim *sim)
{
    static const char *const KEYS[] = {"pods_ready_block_admission", "pods_ready_requeue_order",
                                       "pods_ready_requeue_limit", "pods_ready_backoff_base", "pods_ready_backoff_max"};
    for (size_t i = 0; i < sizeof KEYS / sizeof *KEYS; i++)
        if (sim_setting(sim, "scheduler", NULL, KEYS[i]).written)
            sim_warn_setting(sim, "scheduler", NULL, KEYS[i], "%s has no effect without pods_ready_timeout", KEYS[i]);
}

struct quota_options quota_options_read(struct sim *sim)
{
    const sim_time starvation_limit = (sim_time)scheduler_number(sim, "starvation_limit");
    const bool by_topology = strcmp(sim_setting_text(sim, "scheduler", NULL, "placement"), "topology") == 0;
    const struct quota_options options = {
        .fair_share = scheduler_number(sim, "fair_share") > 0,
        .by_placement = !by_topology && scheduler_number(sim, "admission") > 0,
        .by_topology = by_topology,
        .least_lost_work = scheduler_number(sim, "victim_order") > 0,
        .real_timing = scheduler_number(sim, "timing") > 0,
        .pods_ready_timeout = (sim_time)scheduler_number(sim, "pods_ready_timeout"),
        .blocks_admission =
            scheduler_number(sim, "pods_ready_timeout") > 0 && scheduler_number(sim, "pods_ready_block_admission") > 0,
        .requeues_by_eviction = scheduler_number(sim, "pods_ready_requeue_order") == 0,
        .pods_ready_backoff =
            backoff_of(sim, "pods_ready_backoff_base", "pods_ready_backoff_max", "pods_ready_requeue_limit"),
        .provisioning_backoff =
            backoff_of(sim, "provisioning_backoff_base", "provisioning_backoff_max", "provisioning_retry_limit"),
        .min_runtime = (sim_time)scheduler_number(sim, "preemption_min_runtime"),
        .starvation_limit = starvation_limit ? starvation_limit : SIM_NEVER,
        .storm_limit = (uint64_t)scheduler_number(sim, "eviction_storm_limit"),
    };
    if (options.real_timing && scheduler_number(sim, "preemption_grace") == 0)
        sim_refuse_setting(
            sim, "scheduler", NULL, "timing",
            "timing = real needs the time that an evicted job takes to stop; add preemption_grace = 30s");
    if (!options.pods_ready_timeout)
        warn_without_timeout(sim);
    return options;
}

static bool is_chosen(const struct sim *sim, const char *team, const char *key, const char *choice)
{
    const char *text = sim_setting_text(sim, "team", team, key);
    return text && strcmp(text, choice) == 0;
}

static enum preemption_policy policy_of(const struct sim *sim, const char *team, const char *key)
{
    if (is_chosen(sim, team, key, "any"))
        return PREEMPT_ANY;
    if (is_chosen(sim, team, key, "lower_priority"))
        return PREEMPT_LOWER_PRIORITY;
    return is_chosen(sim, team, key, "lower_or_newer_equal_priority") ? PREEMPT_LOWER_OR_NEWER_EQUAL : PREEMPT_NEVER;
}

/* A team that only the trace names has no section. It has no quota either, so its rules never apply. */
struct queue_rules queue_rules_read(const struct sim *sim, uint32_t team)
{
    const char *name = sim_team_name(sim, team);
    return (struct queue_rules){
        .within_queue = policy_of(sim, name, "preempt_team_tasks"),
        .reclaim = policy_of(sim, name, "reclaim"),
        .borrow_within_cohort = policy_of(sim, name, "borrow_within_cohort"),
        .strict_fifo = is_chosen(sim, name, "queueing", "strict_fifo"),
        .borrow_tries_next_flavor = is_chosen(sim, name, "when_can_borrow", "try_next_flavor"),
        .preempt_tries_next_flavor = is_chosen(sim, name, "when_can_preempt", "try_next_flavor"),
    };
}

enum provisioning_class provisioning_class_read(const struct sim *sim, uint32_t team, uint32_t type)
{
    char key[320];
    snprintf(key, sizeof key, "provisioning_request.%s", sim_type_name(sim, type));
    const double own = sim_setting_number(sim, "team", sim_team_name(sim, team), key);
    const double chosen =
        isnan(own) ? sim_setting_number(sim, "team", sim_team_name(sim, team), "provisioning_request") : own;
    return isnan(chosen) ? PROVISIONING_NONE : (enum provisioning_class)(int)chosen;
}
