#include "policy/slurm/preempt_order.h"

/* The youngest, or else the lowest tier or QOS priority and then the fewest nodes; then by submission. */
static struct ordered_key candidate_key(const struct job_table *jobs, const struct slurm_job *job)
{
    const struct slurm_config *config = jobs->config;
    if (config->parameters.of[PREEMPT_YOUNGEST_FIRST])
        return (struct ordered_key){.major = -job->start, .id = job->id};
    return (struct ordered_key){.major = rank_priority(config, jobs_rank(jobs, job)),
                                .minor = (uint32_t)(job->held.of[TRES_NODE] / SIM_WHOLE),
                                .id = job->id};
}

void preempt_order_add(struct preempt_order *order, const struct job_table *jobs, struct slurm_job *job)
{
    if (jobs->config->preempt_type == PREEMPT_TYPE_NONE || jobs_preempt_mode(jobs, job) == PREEMPT_MODE_OFF)
        return;
    job->preempt_item = ordered_insert(&order->pool, &order->jobs, candidate_key(jobs, job), jobs_slot(jobs, job));
    if (job->preempt_item == ORDERED_EMPTY)
        sim_out_of_memory(jobs->sim);
}

void preempt_order_remove(struct preempt_order *order, struct slurm_job *job)
{
    if (job->preempt_item != ORDERED_EMPTY)
        ordered_remove(&order->pool, &order->jobs, job->preempt_item);
    job->preempt_item = ORDERED_EMPTY;
}
