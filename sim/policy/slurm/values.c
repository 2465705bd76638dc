#include "policy/slurm/values.h"

#include "base/units.h"
#include "base/vector.h"

#include <stdio.h>
#include <string.h>

static const char *const tres_names[TRES_KINDS] = {
    [SIM_GPU] = "gres/gpu", [SIM_CPU] = "cpu",          [SIM_MEMORY] = "mem",
    [TRES_NODE] = "node",   [TRES_BILLING] = "billing", [TRES_JOBS] = "jobs"};

#define MOST_AMOUNT 1e12

const char *tres_name(int kind)
{
    return tres_names[kind];
}

double tres_shown(int kind, int64_t amount)
{
    return kind == SIM_MEMORY || kind == TRES_JOBS ? (double)amount : (double)amount / SIM_WHOLE;
}

bool slurm_time_parse(const char *text, sim_time *out)
{
    double minutes = 0;
    if (same_word(text, "unlimited") || same_word(text, "infinite")) {
        *out = SIM_NEVER;
        return true;
    }
    if (!number_parse(slice_of(text), &minutes))
        return duration_parse(slice_of(text), out) && *out <= SIM_MOST_TIME;
    if (minutes < 0 || minutes * SIM_MINUTE > (double)SIM_MOST_TIME)
        return false;
    *out = (sim_time)(minutes * SIM_MINUTE);
    return true;
}

static struct slice unquoted(const char *text)
{
    const struct slice all = slice_trim(slice_of(text));
    const bool quoted = all.length >= 2 && all.text[0] == '"' && all.text[all.length - 1] == '"';
    return quoted ? (struct slice){all.text + 1, all.length - 2} : all;
}

/* -1 if there is none of that name. */
static int tres_kind(struct slice name)
{
    for (int kind = 0; kind < TRES_JOBS; kind++)
        if (slice_is_word(name, tres_names[kind]))
            return kind;
    return -1;
}

static bool amount_parse(int kind, struct slice text, int64_t *out)
{
    double number = 0;
    if (slice_equals(text, "-1"))
        return true;
    if (kind == SIM_MEMORY)
        return memory_parse(text, 1, out);
    if (!number_parse(text, &number) || number < 0 || number > MOST_AMOUNT)
        return false;
    *out = (int64_t)(number * SIM_WHOLE + 0.5);
    return true;
}

bool tres_parse(const char *text, struct tres *out)
{
    struct slice rest = unquoted(text), name, value;
    for (int kind = 0; kind < TRES_KINDS; kind++)
        out->of[kind] = SIM_UNLIMITED;
    while (option_next(&rest, &name, &value)) {
        const int kind = tres_kind(name);
        if (kind < 0 || !value.text || !amount_parse(kind, value, &out->of[kind]))
            return false;
    }
    return true;
}

/* The weight of memory may name the unit that it is for: 0.25G is a quarter for each GiB. */
static bool weight_parse(int kind, struct slice text, double *out)
{
    static const char units[] = "KMGTP";
    double mib = 1;
    const char *unit = kind == SIM_MEMORY && text.length ? strchr(units, text.text[text.length - 1] & ~0x20) : NULL;
    if (unit && *unit) {
        mib = (double)(INT64_C(1) << (10 * (unit - units))) / 1024;
        text.length--;
    }
    if (!number_parse(text, out) || *out < 0 || *out > UINT32_MAX)
        return false;
    *out /= mib;
    return true;
}

bool tres_weights_parse(const char *text, struct tres_weights *out)
{
    struct slice rest = unquoted(text), name, value;
    *out = (struct tres_weights){0};
    while (option_next(&rest, &name, &value)) {
        const int kind = tres_kind(name);
        if (kind < 0 || kind == TRES_BILLING || !value.text || !weight_parse(kind, value, &out->of[kind]))
            return false;
    }
    return true;
}

bool shares_parse(const char *text, double *out)
{
    /* sacctmgr dumps `parent` as this number. */
    if (same_word(text, "parent") || strcmp(text, "2147483647") == 0) {
        *out = SHARES_OF_PARENT;
        return true;
    }
    return number_parse(slice_of(text), out) && *out >= 0 && *out <= UINT32_MAX;
}

struct parameter_row {
    const char *name;
    int64_t fallback, low, high;
    bool is_switch;    /* written with no value */
    bool can_be_unset; /* by -1 */
};

enum { MOST_COUNT = 1000000, MOST_SECONDS = 100000000 };

static const struct parameter_row parameter_rows[PARAMETERS] = {
    [SCHED_INTERVAL] = {"sched_interval", .fallback = 60, .low = 0, .high = MOST_SECONDS, .can_be_unset = true},
    [BATCH_SCHED_DELAY] = {"batch_sched_delay", .fallback = 3, .low = 0, .high = MOST_SECONDS},
    [DEFAULT_QUEUE_DEPTH] = {"default_queue_depth", .fallback = 100, .low = 0, .high = SIM_MOST_JOBS},
    [BF_INTERVAL] = {"bf_interval", .fallback = 30, .low = 1, .high = 10800, .can_be_unset = true},
    [BF_WINDOW] = {"bf_window", .fallback = 1440, .low = 1, .high = 43200},
    [BF_WINDOW_LINEAR] = {"bf_window_linear", .fallback = 0, .low = 0, .high = MOST_SECONDS},
    [BF_RESOLUTION] = {"bf_resolution", .fallback = 60, .low = 1, .high = 3600},
    [BF_MAX_JOB_TEST] = {"bf_max_job_test", .fallback = 500, .low = 1, .high = MOST_COUNT},
    [BF_JOB_PART_COUNT_RESERVE] = {"bf_job_part_count_reserve", .fallback = 0, .low = 0, .high = MOST_COUNT},
    [BF_MAX_JOB_USER] = {"bf_max_job_user", .fallback = 0, .low = 0, .high = MOST_COUNT},
    [BF_MAX_JOB_PART] = {"bf_max_job_part", .fallback = 0, .low = 0, .high = MOST_COUNT},
    [BF_MAX_JOB_ASSOC] = {"bf_max_job_assoc", .fallback = 0, .low = 0, .high = MOST_COUNT},
    [BF_MAX_JOB_START] = {"bf_max_job_start", .fallback = 0, .low = 0, .high = MOST_COUNT},
    [ASSOC_LIMIT_STOP] = {"assoc_limit_stop", .is_switch = true},
    [PREEMPT_YOUNGEST_FIRST] = {"preempt_youngest_first", .is_switch = true},
    [REQUEUE_DELAY] = {"requeue_delay", .fallback = -1, .low = 0, .high = MOST_SECONDS},
};

/* These concern the controller's own speed, or things that a trace does not hold. */
static const char without_effect[] =
    "bf_continue, bf_max_time, bf_yield_interval, bf_yield_sleep, bf_yield_rpc_cnt, bf_node_space_size, max_rpc_cnt, "
    "max_sched_time, sched_min_interval, build_queue_timeout, bf_hetjob_immediate, bf_hetjob_prio, bf_licenses, "
    "bf_one_resv_per_job, kill_invalid_depend, max_depend_depth, max_array_tasks, max_script_size, "
    "max_submit_line_size, max_switch_wait, nohold_on_prolog_fail, no_env_cache, no_backup_scheduling, "
    "enable_user_top, salloc_wait_nodes, sbatch_wait_nodes, default_gbytes, disable_job_shrink, disable_user_top, "
    "permit_job_expansion, ignore_numa, ignore_prefer_validation, ignore_constraint_validation, spec_cores_first, "
    "step_retry_count, step_retry_time, bb_array_stage_cnt, allow_zero_lic, delay_boot, disable_hetjob_steps, "
    "enable_hetjob_steps, enable_job_state_cache, extra_constraints, requeue_setup_env_fail, route_part, "
    "time_min_as_soft_limit, bf_allow_magnetic_slot, correspond_after_task_cnt";

static const char not_modelled[] =
    "defer, defer_batch, bf_busy_nodes, bf_max_job_user_part, bf_max_job_array_resv, bf_min_age_reserve, "
    "bf_min_prio_reserve, bf_running_job_reserve, bf_ignore_newly_avail_nodes, bf_topopt_enable, "
    "bf_topopt_iterations, pack_serial_at_end, partition_job_depth, preempt_reorder_count, preempt_strict_order, "
    "reduce_completing_frag, sched_max_job_start, assoc_limit_continue, requeue_on_resume_failure";

static bool among(const char *list, struct slice word)
{
    char text[64];
    snprintf(text, sizeof text, "%.*s", SLICE_ARGUMENTS(word));
    return option_listed(list, text);
}

bool parameter_is_not_modelled(struct slice name)
{
    return among(not_modelled, name);
}

static bool parameter_set(const struct parameter_row *row, struct slice value, int64_t *out, char *why, size_t size)
{
    if (row->is_switch) {
        *out = 1;
        snprintf(why, size, "%s takes no value", row->name);
        return !value.text;
    }
    snprintf(why, size, "%s takes a whole number from %lld to %lld", row->name, (long long)row->low,
             (long long)row->high);
    return value.text && integer_parse(value, out) &&
           ((*out >= row->low && *out <= row->high) || (row->can_be_unset && *out == -1));
}

static bool parameter_unknown(struct slice name, char *why, size_t why_size)
{
    char typed[64];
    snprintf(typed, sizeof typed, "%.*s", SLICE_ARGUMENTS(name));
    struct suggestion suggestion = {.typed = typed};
    for (size_t i = 0; i < PARAMETERS; i++)
        suggestion_offer(&suggestion, parameter_rows[i].name);
    if (suggestion.nearest)
        snprintf(why, why_size, "Slurm has no parameter \"%s\"; did you mean %s?", typed, suggestion.nearest);
    else
        snprintf(why, why_size, "Slurm has no parameter \"%s\"; write a list such as bf_window=4320,bf_interval=60",
                 typed);
    return false;
}

bool parameters_parse(const char *text, struct parameters *out, char *why, size_t why_size)
{
    struct slice rest = unquoted(text ? text : ""), name, value;
    const char *end = rest.text + rest.length;
    *out = (struct parameters){0};
    for (size_t i = 0; i < PARAMETERS; i++)
        out->of[i] = parameter_rows[i].fallback;
    while (option_next(&rest, &name, &value)) {
        size_t i = 0;
        while (i < PARAMETERS && !slice_is_word(name, parameter_rows[i].name))
            i++;
        if (i < PARAMETERS) {
            if (!parameter_set(&parameter_rows[i], value, &out->of[i], why, why_size))
                return false;
        } else if (parameter_is_not_modelled(name)) {
            if (!out->not_modelled.length)
                out->not_modelled = (struct slice){name.text, (size_t)(end - name.text)};
        } else if (!among(without_effect, name)) {
            return parameter_unknown(name, why, why_size);
        }
    }
    return true;
}

bool credential_life_parse(const char *text, int64_t *out)
{
    struct slice rest = unquoted(text ? text : ""), name, value;
    *out = 120;
    while (option_next(&rest, &name, &value))
        if (slice_is_word(name, "cred_expire"))
            return value.text && integer_parse(value, out) && *out >= 0 && *out <= MOST_SECONDS;
    return true;
}
