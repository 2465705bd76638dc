/* Timeouts and provisioning requests, read from the settings each time. */
#include "tests/policy/quota/twin/state.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static double setting(const struct twin *twin, const char *prefix, const char *key)
{
    char name[64];
    snprintf(name, sizeof name, "%s_%s", prefix, key);
    return sim_setting_number(twin->sim, "scheduler", NULL, name);
}

static const char *class_of(const struct twin *twin, sim_job job)
{
    return sim_setting_text(twin->sim, "team", sim_team_name(twin->sim, twin->jobs[job].team), "provisioning_request");
}

static bool is_not_ready(const struct twin *twin, sim_job job)
{
    return sim_job_state(twin->sim, job) == SIM_JOB_ADMITTED || sim_job_state(twin->sim, job) == SIM_JOB_STARTING;
}

static void back_off(struct twin *twin, sim_job job, const char *rule, const char *limit, unsigned *count)
{
    if (*count >= setting(twin, rule, limit)) {
        sim_give_up(twin->sim, job, "too often");
        return;
    }
    const double delay =
        fmin(setting(twin, rule, "backoff_base") * pow(2, (*count)++), setting(twin, rule, "backoff_max"));
    twin->jobs[job].requeue_at = sim_now(twin->sim) + (sim_time)delay;
    sim_preempt(twin->sim, job, SIM_NONE);
}

bool twin_request_fails(struct twin *twin, const struct twin_plan *plan)
{
    const bool checks = strcmp(class_of(twin, plan->job), "check_capacity") == 0;
    if (!checks && strcmp(class_of(twin, plan->job), "atomic_scale_up") != 0)
        return false;
    sim_place_admitted(twin->sim);
    return checks ? !sim_fits_on_ready_nodes(twin->sim, plan->job, plan->type)
                  : !sim_fits(twin->sim, plan->job, plan->type);
}

bool twin_note_admission(struct twin *twin, sim_job index, bool request_failed)
{
    struct twin_job *job = &twin->jobs[index];
    job->timestamp = twin->trace->jobs.items[index].submit;
    if (request_failed) {
        back_off(twin, index, "provisioning", "retry_limit", &job->failed_requests);
        return true;
    }
    if (!twin->pods_ready_timeout || strcmp(class_of(twin, index), "none") != 0)
        return false;
    job->deadline = sim_now(twin->sim) + twin->pods_ready_timeout;
    if (twin->blocks_admission)
        sim_place_admitted(twin->sim);
    return false;
}

bool twin_evict_late_jobs(struct twin *twin)
{
    bool evicted = false;
    for (sim_job index = 0; index < twin->job_count; index++) {
        struct twin_job *job = &twin->jobs[index];
        if (!job->deadline || job->deadline > sim_now(twin->sim) || !is_not_ready(twin, index))
            continue;
        sim_place_admitted(twin->sim);
        if (!is_not_ready(twin, index))
            continue;
        if (setting(twin, "pods_ready", "requeue_order") == 0)
            job->timestamp = sim_now(twin->sim);
        back_off(twin, index, "pods_ready", "requeue_limit", &job->timeouts);
        evicted = true;
    }
    return evicted;
}

bool twin_admission_is_blocked(const struct twin *twin)
{
    for (sim_job job = 0; twin->blocks_admission && job < twin->job_count; job++)
        if (twin->jobs[job].deadline && is_not_ready(twin, job))
            return true;
    return false;
}
