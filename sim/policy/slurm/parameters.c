#include "policy/slurm/parameters.h"

#include "base/units.h"
#include "base/vector.h"

#include <stdio.h>

struct parameter_row {
    const char *name;
    int64_t default_value, low, high;
    bool is_switch;
};

#define NUMBER_ROW(constant, name, default_value, low, high, help) [constant] = {name, default_value, low, high, false},
#define SWITCH_ROW(constant, name, help) [constant] = {name, 0, 0, 1, true},
static const struct parameter_row parameter_rows[PARAMETERS] = {SCHEDULER_PARAMETERS(NUMBER_ROW, SWITCH_ROW)};

const char *parameter_name(enum parameter parameter)
{
    return parameter_rows[parameter].name;
}

bool parameter_is_switch(enum parameter parameter)
{
    return parameter_rows[parameter].is_switch;
}

/* These concern the controller's own speed, or things that a trace does not hold. */
static const char without_effect[] =
    "bf_continue, bf_max_time, bf_yield_interval, bf_yield_sleep, bf_yield_rpc_cnt, max_rpc_cnt, "
    "max_sched_time, sched_min_interval, build_queue_timeout, bf_hetjob_immediate, bf_hetjob_prio, bf_licenses, "
    "kill_invalid_depend, max_depend_depth, max_array_tasks, max_script_size, "
    "max_submit_line_size, nohold_on_prolog_fail, no_env_cache, no_backup_scheduling, "
    "enable_user_top, salloc_wait_nodes, sbatch_wait_nodes, default_gbytes, disable_job_shrink, disable_user_top, "
    "permit_job_expansion, ignore_numa, ignore_prefer_validation, ignore_constraint_validation, spec_cores_first, "
    "step_retry_count, step_retry_time, bb_array_stage_cnt, allow_zero_lic, delay_boot, disable_hetjob_steps, "
    "enable_hetjob_steps, enable_job_state_cache, extra_constraints, requeue_setup_env_fail, route_part, "
    "time_min_as_soft_limit, bf_allow_magnetic_slot, correspond_after_task_cnt";

static const char not_modelled[] =
    "defer, defer_batch, bf_busy_nodes, bf_min_age_reserve, "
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
    const bool never_zero = row == &parameter_rows[BF_INTERVAL];
    snprintf(why, size, "%s takes a whole number from %lld to %lld%s", row->name,
             row->low < 0 ? never_zero : (long long)row->low, (long long)row->high, row->low < 0 ? ", or -1" : "");
    return value.text && integer_parse(value, out) && *out >= row->low && *out <= row->high &&
           !(never_zero && *out == 0);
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
    struct slice rest = value_unquoted(text), name, value;
    const char *end = rest.text + rest.length;
    *out = (struct parameters){0};
    for (size_t i = 0; i < PARAMETERS; i++)
        out->of[i] = parameter_rows[i].default_value;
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
