#include "policy/slurm/main_pass.h"

bool main_pass_init(struct main_pass *pass, struct controller *controller, struct preemption *preemption)
{
    *pass = (struct main_pass){
        .controller = controller,
        .preemption = preemption,
        .cursor = job_queue_cursor_create(&controller->queue),
        .open = nodes_new_set(&controller->nodes),
        .allowed = nodes_new_set(&controller->nodes),
        .closed = sim_allocate(controller->sim, controller->config.partition_count, sizeof *pass->closed),
    };
    return !sim_has_failed(controller->sim);
}

/* Returns whether any node is still open. */
static bool close_partition(struct main_pass *pass, uint32_t partition)
{
    const struct node_table *nodes = &pass->controller->nodes;
    sim_set_without(pass->open, pass->open, nodes_of_partition(nodes, partition), nodes->words);
    pass->closed[partition] = true;
    return !sim_set_is_empty(pass->open, nodes->words);
}

/* Returns whether the job holds up those behind it. */
static bool try_job(struct main_pass *pass, struct slurm_job *job)
{
    struct controller *controller = pass->controller;
    if (controller_limit(controller, job))
        return controller->config.parameters.of[ASSOC_LIMIT_STOP];
    const struct avail_bitmaps *avail = avail_for_job(&controller->avail_cache, job);
    if (!avail)
        return true;
    sim_set_both(pass->allowed, pass->open, avail->possible, controller->nodes.words);
    if (controller_start(controller, avail, job, pass->allowed, pass->cursor) ||
        controller_lacks_nodes(controller, avail, job))
        return false;
    preempt_for(pass->preemption, controller, avail, job, pass->allowed);
    return true;
}

void main_pass_run(struct main_pass *pass, bool whole_queue)
{
    struct controller *controller = pass->controller;
    const int64_t depth = controller->config.parameters.of[DEFAULT_QUEUE_DEPTH];
    sim_set_copy(pass->open, controller->nodes.available, controller->nodes.words);
    memset(pass->closed, 0, controller->config.partition_count * sizeof *pass->closed);
    job_queue_rewind(&controller->queue, pass->cursor);
    int64_t left = whole_queue || depth == 0 ? INT64_MAX : depth;
    for (struct slurm_job *job; left > 0 && (job = job_queue_next(&controller->queue, pass->cursor));) {
        /* Jobs that were running when the trace begins all start at once. */
        left -= !job->running_at_start;
        if (!pass->closed[job->partition] && try_job(pass, job) && !job->running_at_start &&
            !close_partition(pass, job->partition))
            return;
    }
}
