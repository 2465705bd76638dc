#include "policy/slurm/suspension.h"

#include "policy/slurm/running.h"

#include <string.h>

bool suspension_begin_trial(struct controller *controller, const struct avail_bitmaps *avail,
                            const struct slurm_job *job, const sim_node_word *allowed)
{
    const struct gang *gang = controller->nodes.gang;
    const struct avail_cache *cache = &controller->avail_cache;
    if (jobs_class(&controller->jobs, job)->preemptor == PREEMPTS_NOBODY ||
        !avail_fits(cache, avail, job, allowed, GONE_SUSPENDABLE, controller->usable))
        return false;
    for (uint32_t i = 0; i < gang->rank_count; i++) {
        gang->spared[gang->ranks[i].id] = true;
        if (avail_fits(cache, avail, job, allowed, GONE_SUSPENDABLE, controller->usable))
            continue;
        gang->spared[gang->ranks[i].id] = false;
        return avail_fits(cache, avail, job, allowed, GONE_SUSPENDABLE, controller->usable);
    }
    return true;
}

void suspension_end_trial(struct controller *controller)
{
    memset(controller->nodes.gang->spared, 0, controller->nodes.gang->rank_count * sizeof(bool));
}

static void suspend(struct controller *controller, struct slurm_job *victim, sim_job by)
{
    const int64_t priority = rank_priority(&controller->config, jobs_rank(&controller->jobs, victim));
    if (!VECTOR_PUSH(controller->suspended, (struct sort_key){.major = -priority, .id = victim->id}))
        sim_out_of_memory(controller->sim);
    victim->suspended = true;
    victim->suspended_at = controller->now;
    sim_suspend(controller->sim, victim->id, by);
    nodes_log_job(&controller->nodes, victim);
}

/* The first running job on the node that clashes with this one, and that it may suspend or may not; or NULL. */
static struct slurm_job *first_clash(const struct controller *controller, const struct slurm_job *job, uint32_t node,
                                     bool suspendable)
{
    const struct job_table *jobs = &controller->jobs;
    const struct sim_occupancy *occupancy = controller->nodes.occupancy;
    for (uint32_t i = occupancy->first[node]; i; i = occupancy->occupants[i].next) {
        struct slurm_job *other = jobs_find(jobs, occupancy->occupants[i].job);
        if (other != job && !other->suspended &&
            jobs_may_suspend(jobs, jobs_class(jobs, job)->preemptor, other) == suspendable &&
            gang_clash(controller->nodes.gang, job, other, node))
            return other;
    }
    return NULL;
}

static void suspend_clashing_jobs(struct controller *controller, const struct slurm_job *job)
{
    FOR_EACH_NODE_OF(node, job)
    {
        for (struct slurm_job *victim; (victim = first_clash(controller, job, node, true));)
            suspend(controller, victim, job->id);
    }
}

bool suspension_make_room(struct controller *controller, struct slurm_job *job, end_key gone)
{
    if (!gang_assign_cores(controller->nodes.gang, job, gone)) {
        sim_out_of_memory(controller->sim);
        return false;
    }
    suspend_clashing_jobs(controller, job);
    /* Parts of GPUs may lie so that less is free than their sum says. */
    FOR_EACH_NODE_OF(node, job)
    {
        if (sim_node_vacancy(controller->sim, job->id, node, NULL).tasks < span->tasks) {
            controller->may_resume = true;
            return false;
        }
    }
    return true;
}

static void unlist(struct controller *controller, struct slurm_job *job)
{
    size_t at = 0;
    while (controller->suspended.items[at].id != job->id)
        at++;
    controller->suspended.items[at] = controller->suspended.items[--controller->suspended.count];
    job->suspended = false;
}

void suspension_release(struct controller *controller, struct slurm_job *job)
{
    if (job->suspended)
        unlist(controller, job);
    free(job->cores);
    job->cores = NULL;
    controller->may_resume = true;
}

static bool resume(struct controller *controller, struct slurm_job *job)
{
    FOR_EACH_NODE_OF(node, job)
    {
        if (first_clash(controller, job, node, false))
            return false;
    }
    /* A lower job may have resumed meanwhile on another of its nodes. */
    suspend_clashing_jobs(controller, job);
    if (!sim_resume(controller->sim, job->id))
        return false;
    const sim_time pause = controller->now - job->suspended_at;
    job->suspended = false;
    job->limit_end = earlier_of(job->limit_end + pause, SIM_NEVER);
    running_expect_end(controller, job, job->end + pause);
    pass_timers_note_change(&controller->pass_timers, controller->now);
    return true;
}

void suspension_resume(struct controller *controller)
{
    controller->may_resume = false;
    sort_keys_sort(controller->suspended.items, controller->suspended.count);
    size_t kept = 0;
    for (size_t i = 0; i < controller->suspended.count; i++) {
        const struct sort_key key = controller->suspended.items[i];
        if (!resume(controller, jobs_find(&controller->jobs, key.id)))
            controller->suspended.items[kept++] = key;
    }
    controller->suspended.count = kept;
}
