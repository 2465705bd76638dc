#include "policy/slurm/main_pass.h"

#include "base/processor.h"
#include "policy/slurm/running.h"

#include <string.h>

/* What an entry leaves to those behind it. */
enum main_verdict { MAIN_STARTED, MAIN_SKIPPED, MAIN_HOLDS_UP, MAIN_CLOSES_PARTITION };

bool main_pass_init(struct main_pass *pass, struct controller *controller, struct preemption *preemption)
{
    *pass = (struct main_pass){
        .controller = controller,
        .preemption = preemption,
        .cursor = job_queue_cursor_create(&controller->queue),
        .left_open = nodes_new_set(&controller->nodes),
        .allowed = nodes_new_set(&controller->nodes),
        .closed = sim_allocate(controller->sim, controller->config.partition_count, sizeof *pass->closed),
        .failed_in = sim_allocate(controller->sim, sim_window_count(controller->sim), sizeof *pass->failed_in),
    };
    return !sim_has_failed(controller->sim);
}

/* Whatever their features, windows and load. */
WITH_BIT_INSTRUCTIONS static bool has_too_few_open_nodes(const struct main_pass *pass, const struct slurm_job *job)
{
    const struct node_table *nodes = &pass->controller->nodes;
    return sim_set_count_both(pass->open, nodes_of_partition(nodes, job->partition), nodes->words,
                              job->details->nodes) < job->details->nodes;
}

static bool meets_exclusive_use(const struct controller *controller, const struct slurm_job *job,
                                const sim_node_word *candidates)
{
    const struct sim_occupancy *occupancy = controller->nodes.occupancy;
    const struct job_table *jobs = &controller->jobs;
    SIM_FOR_EACH_NODE(node, candidates, controller->nodes.count)
    {
        const uint32_t first = occupancy->first[node];
        if (first && (jobs_class(jobs, job)->exclusive ||
                      jobs_class(jobs, jobs_find(jobs, occupancy->occupants[first].job))->exclusive))
            return true;
    }
    return false;
}

bool main_pass_waits_for_busy_nodes(struct controller *controller, const struct avail_bitmaps *avail,
                                    const struct slurm_job *job, const sim_node_word *allowed)
{
    const struct node_table *nodes = &controller->nodes;
    const bool lacks_nodes = controller_lacks_nodes(controller, avail, job);
    if (lacks_nodes && nodes->elastic)
        return false;
    if (sim_sets_meet(nodes->powering_down, nodes_of_partition(nodes, job->partition), nodes->words))
        return true;
    if (avail_fits(&controller->avail_cache, avail, job, allowed, GONE_ALL, controller->usable))
        return !lacks_nodes;
    return controller->config.preempt_type == PREEMPT_TYPE_NONE &&
           meets_exclusive_use(controller, job, controller->usable);
}

static const sim_node_word *allowed_nodes(const struct main_pass *pass, const struct avail_bitmaps *avail,
                                          const struct slurm_job *job)
{
    const struct controller *controller = pass->controller;
    if (pass->open != pass->left_open && controller->windows.count == 0 && job->window == SIM_NONE)
        return avail->possible;
    sim_set_both(pass->allowed, pass->open, avail->possible, controller->nodes.words);
    windows_narrow(&controller->windows, job, controller->now, pass->allowed);
    return pass->allowed;
}

static enum main_verdict try_entry(struct main_pass *pass, struct slurm_job *job)
{
    struct controller *controller = pass->controller;
    const enum main_verdict if_held = controller->config.parameters.of[ASSOC_LIMIT_STOP] ? MAIN_HOLDS_UP : MAIN_SKIPPED;
    if (job->window != SIM_NONE ? pass->failed_in[job->window] == controller->passes : pass->closed[job->partition])
        return MAIN_SKIPPED;
    const struct acct_limit *limit = controller_limit(controller, job);
    if (limit && !acct_limit_is_on_nodes(limit))
        return if_held;
    if (controller_lacks_licenses(controller, job))
        return MAIN_SKIPPED;
    if (!limit && has_too_few_open_nodes(pass, job))
        return MAIN_CLOSES_PARTITION;
    const struct avail_bitmaps *avail = avail_for_job(&controller->avail_cache, job);
    if (!avail)
        return MAIN_CLOSES_PARTITION;
    const sim_node_word *allowed = allowed_nodes(pass, avail, job);
    const enum start_result result = running_start(controller, avail, job, allowed, pass->cursor);
    if (result == START_DONE)
        return MAIN_STARTED;
    if (limit || result == START_OVER_NODE_LIMIT)
        return if_held;
    if (!main_pass_waits_for_busy_nodes(controller, avail, job, allowed))
        return MAIN_SKIPPED;
    preempt_for(pass->preemption, controller, avail, job, allowed);
    return MAIN_HOLDS_UP;
}

/* Returns whether any node is still open. */
static bool hold_up(struct main_pass *pass, const struct slurm_job *job, enum main_verdict verdict)
{
    const struct node_table *nodes = &pass->controller->nodes;
    if (job->window != SIM_NONE && verdict == MAIN_HOLDS_UP) {
        pass->failed_in[job->window] = pass->controller->passes;
        return true;
    }
    sim_set_without(pass->left_open, pass->open, nodes_of_partition(nodes, job->partition), nodes->words);
    pass->open = pass->left_open;
    pass->closed[job->partition] = true;
    return !sim_set_is_empty(pass->open, nodes->words);
}

void main_pass_run(struct main_pass *pass, bool whole_queue)
{
    struct controller *controller = pass->controller;
    const int64_t depth = controller->config.parameters.of[DEFAULT_QUEUE_DEPTH];
    controller->passes++;
    pass->open = controller->nodes.available;
    memset(pass->closed, 0, controller->config.partition_count * sizeof *pass->closed);
    job_queue_rewind(&controller->queue, pass->cursor);
    int64_t left = whole_queue || depth == 0 ? INT64_MAX : depth + 1;
    for (struct slurm_job *job; left > 0 && (job = job_queue_next(&controller->queue, pass->cursor));) {
        struct slurm_array *array = jobs_array_in_pass(&controller->jobs, job, controller->passes);
        if ((array && array->skipped) || jobs_throttled(&controller->jobs, job))
            continue;
        /* Jobs that were running when the trace begins all start at once. */
        left -= !job->running_at_start;
        const enum main_verdict verdict = try_entry(pass, job);
        if (array)
            array->skipped = verdict != MAIN_STARTED;
        if (verdict >= MAIN_HOLDS_UP && !job->running_at_start && !hold_up(pass, job, verdict))
            return;
    }
}
