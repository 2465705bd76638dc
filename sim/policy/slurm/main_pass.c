#include "policy/slurm/main_pass.h"

bool main_pass_init(struct main_pass *pass, struct controller *controller, struct preemption *preemption)
{
    *pass = (struct main_pass){
        .controller = controller,
        .preemption = preemption,
        .cursor = queue_cursor_create(&controller->queue),
        .open = nodes_new_set(&controller->nodes),
        .allowed = nodes_new_set(&controller->nodes),
        .closed = sim_allocate(controller->sim, controller->config.partition_count, sizeof *pass->closed),
    };
    return !sim_has_failed(controller->sim);
}

/* Returns whether any node is still open. */
static bool close_partition(struct main_pass *pass, uint32_t partition)
{
    const struct nodes *nodes = &pass->controller->nodes;
    set_without(pass->open, pass->open, nodes_of_partition(nodes, partition), nodes->words);
    pass->closed[partition] = true;
    return !set_is_empty(pass->open, nodes->words);
}

/* Returns whether the job holds up those behind it. */
static bool try_job(struct main_pass *pass, struct slurm_job *job)
{
    struct controller *controller = pass->controller;
    if (controller_limit(controller, job))
        return controller->config.parameters.of[ASSOC_LIMIT_STOP];
    const struct view *view = outlook_view(&controller->outlook, job);
    if (!view)
        return true;
    set_both(pass->allowed, pass->open, view->possible, controller->nodes.words);
    if (controller_start(controller, view, job, pass->allowed, pass->cursor) ||
        controller_lacks_nodes(controller, view, job))
        return false;
    preempt_for(pass->preemption, controller, view, job, pass->allowed);
    return true;
}

void main_pass_run(struct main_pass *pass, bool whole_queue)
{
    struct controller *controller = pass->controller;
    const int64_t depth = controller->config.parameters.of[DEFAULT_QUEUE_DEPTH];
    set_copy(pass->open, controller->nodes.available, controller->nodes.words);
    memset(pass->closed, 0, controller->config.partition_count * sizeof *pass->closed);
    queue_rewind(&controller->queue, pass->cursor);
    int64_t left = whole_queue || depth == 0 ? INT64_MAX : depth;
    for (struct slurm_job *job; left > 0 && (job = queue_next(&controller->queue, pass->cursor));) {
        /* Jobs that were running when the trace begins all start at once. */
        left -= !job->inherited;
        if (!pass->closed[job->partition] && try_job(pass, job) && !job->inherited &&
            !close_partition(pass, job->partition))
            return;
    }
}
