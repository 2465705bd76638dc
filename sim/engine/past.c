#include "engine/past.h"

#include "engine/misuse.h"
#include "model/limits.h"

#include <string.h>

void past_create(struct sim *sim)
{
    const char *recorded = section_text(settings_section(&sim->settings, "trace", NULL), "recorded_jobs");
    sim->runs_recorded_jobs = recorded && strcmp(recorded, "run") == 0;
    for (uint32_t i = 0; i < sim->trace->pasts.texts.count && !sim->interruptions && !has_failed(sim); i++)
        if (trace_past_at(sim->trace, i).run_count)
            sim->interruptions = sim_allocate(sim, sim->job_count, sizeof *sim->interruptions);
}

/* ---- Jobs that really ran ---- */

const struct request *past_totals_as_tasks(struct sim *sim, const struct request *request)
{
    const int64_t dealt = request->total[SIM_GPU] ? request->total[SIM_GPU] : request->total[SIM_CPU];
    if (!dealt || dealt % SIM_WHOLE || dealt / SIM_WHOLE > MOST_TASKS || request->flags & REQUEST_EXCLUSIVE)
        return NULL;
    struct request *tasks = sim_allocate(sim, 1, sizeof *tasks);
    if (!tasks)
        return NULL;
    *tasks = *request;
    tasks->count = (uint32_t)(dealt / SIM_WHOLE);
    tasks->flags &= ~(uint32_t)REQUEST_DISTINCT_NODES;
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++) {
        tasks->each[r] = request_total(request, (enum sim_resource)r) / tasks->count;
        tasks->total[r] = 0;
    }
    return tasks;
}

const struct request *past_relaxed_request(struct sim *sim, const struct request *asked, uint32_t step)
{
    enum { AS_TASKS, ANY_KIND_OF_NODE, BOTH, ANY_MEMORY, STEPS };
    struct request *relaxed = step < STEPS ? sim_allocate(sim, 1, sizeof *relaxed) : NULL;
    if (!relaxed)
        return NULL;
    *relaxed = *asked;
    if (step >= ANY_KIND_OF_NODE)
        relaxed->features = relaxed->gpu_models = relaxed->instance_types = relaxed->storage = relaxed->resources =
            NO_NAME;
    if (step == ANY_MEMORY)
        relaxed->each[SIM_MEMORY] = relaxed->total[SIM_MEMORY] = 0;
    const struct request *tasks = step == ANY_KIND_OF_NODE ? NULL : past_totals_as_tasks(sim, relaxed);
    return tasks ? tasks : relaxed;
}

static bool really_ran(const struct sim *sim, sim_job job)
{
    return job < sim->trace->running_at_start ||
           (sim->runs_recorded_jobs && trace_terms(sim->trace, job).cancel_delay == SIM_NEVER);
}

static bool is_too_long_for_all(const struct sim *sim, sim_job job, sim_time length)
{
    const struct resolved_request *resolved = request_of(sim, job);
    for (uint32_t i = 0; i < resolved->partition_count; i++)
        if (length <= max_time_of(sim, resolved->partitions[i]))
            return false;
    return true;
}

bool past_is_too_long_for(const struct sim *sim, sim_job job, uint32_t partition)
{
    const sim_time limit = limit_of(sim, job);
    return limit > max_time_of(sim, partition) && !(really_ran(sim, job) && is_too_long_for_all(sim, job, limit));
}

/* A job with no limit of its own would get its partition's, which it is known to have outlasted. */
static void waive_max_time(struct sim *sim, sim_job job)
{
    const struct job *own = &sim->jobs[job];
    if (own->time_limit == SIM_NEVER && own->runtime > request_of(sim, job)->max_time)
        give_limit(sim, job, SIM_NEVER);
    if (is_too_long_for_all(sim, job, limit_of(sim, job)))
        sim_note_waived(sim, job);
}

const char *past_job_arrives(struct sim *sim, sim_job job)
{
    if (really_ran(sim, job)) {
        sim->relaxed_jobs += request_of(sim, job)->is_relaxed;
        waive_max_time(sim, job);
    }
    const bool is_held = trace_past(sim->trace, job).flags & PAST_HELD && !trace_terms(sim->trace, job).begin_delay;
    return is_held ? "it is held, and nothing says when it is released; set job.ID.eligible under [trace]" : NULL;
}

void past_warn(struct sim *sim)
{
    if (sim->relaxed_jobs)
        sim_warn(sim,
                 "no nodes suit %u of the recorded jobs as they are written, so they run on other nodes or unevenly; "
                 "recorded_jobs = check under [trace] rejects them and says why",
                 sim->relaxed_jobs);
    if (sim->waived_jobs)
        sim_warn(sim, "%u of the recorded jobs pass a limit, and run all the same, since they really ran",
                 sim->waived_jobs);
}

/* ---- Lost runs ---- */

const struct interrupted_run *past_next_interruption(const struct sim *sim, sim_job job)
{
    const struct job_past past = trace_past(sim->trace, job);
    return sim->interruptions[job] < past.run_count ? &past.runs[sim->interruptions[job]] : NULL;
}

void past_lose_elapsed_time(struct sim *sim, sim_job job)
{
    const sim_time elapsed = trace_past(sim->trace, job).elapsed;
    if (elapsed && sim->jobs[job].time_limit != SIM_NEVER)
        give_limit(sim, job, sim->jobs[job].time_limit + elapsed);
    if (!elapsed || trace_request(sim->trace, sim->jobs[job].request)->checkpoint)
        return;
    if (!sim->saved_progress)
        sim->saved_progress = sim_allocate(sim, sim->job_count, sizeof *sim->saved_progress);
    if (sim->saved_progress)
        sim->saved_progress[job].work = -elapsed;
}

/* ---- The public calls ---- */

sim_time sim_job_elapsed_at_start(const struct sim *sim, sim_job job)
{
    return is_job(sim, __func__, job) && job < sim->trace->running_at_start ? trace_past(sim->trace, job).elapsed : 0;
}

sim_time sim_job_waited_at_start(const struct sim *sim, sim_job job)
{
    return is_job(sim, __func__, job) && !sim->jobs[job].submit ? trace_past(sim->trace, job).waited : 0;
}

sim_time sim_job_age_at_start(const struct sim *sim, sim_job job)
{
    return is_job(sim, __func__, job) && !sim->jobs[job].submit ? trace_past(sim->trace, job).age : 0;
}

bool sim_job_must_run(const struct sim *sim, sim_job job)
{
    return is_job(sim, __func__, job) && really_ran(sim, job);
}

void sim_note_waived(struct sim *sim, sim_job job)
{
    sim->waived_jobs += sim_job_must_run(sim, job);
}
