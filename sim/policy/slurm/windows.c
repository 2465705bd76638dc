#include "policy/slurm/windows.h"

#include <stdlib.h>

enum { MOST_MOVES = 10 };

bool windows_init(struct slurm_windows *windows, const struct node_table *nodes)
{
    *windows = (struct slurm_windows){
        .nodes = nodes, .known = sim_allocate(nodes->sim, sim_window_count(nodes->sim), sizeof *windows->known)};
    if (sim_has_failed(nodes->sim))
        return false;
    windows_advance(windows, 0);
    return true;
}

static int compare_starts(const void *left, const void *right)
{
    const struct window_occurrence *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

bool windows_advance(struct slurm_windows *windows, sim_time now)
{
    if (now < windows->valid_until)
        return false;
    const struct sim *sim = windows->nodes->sim;
    windows->count = 0;
    windows->valid_until = SIM_NEVER;
    for (uint32_t i = 0; i < sim_window_count(sim); i++) {
        const struct sim_window *window = sim_window(sim, i);
        const sim_time start = sim_window_start(window, now);
        if (window->announced > now) {
            windows->valid_until = earlier_of(windows->valid_until, window->announced);
        } else if (start != SIM_NEVER) {
            windows->known[windows->count++] = (struct window_occurrence){start, start + window->duration, window, i};
            windows->valid_until = earlier_of(windows->valid_until, start + window->duration);
        }
    }
    if (windows->count > 1)
        qsort(windows->known, windows->count, sizeof *windows->known, compare_starts);
    return true;
}

/* Walks the occurrences that overlap the job if it starts at `at`. Begin with NULL. */
static const struct window_occurrence *next_overlap(const struct slurm_windows *windows, const struct slurm_job *job,
                                                    sim_time at, const struct window_occurrence *after)
{
    const struct window_occurrence *next = after ? after + 1 : windows->known;
    for (; next < windows->known + windows->count && next->start < at + later_of(job->span, 1); next++)
        if (next->end > at && next->number != job->window)
            return next;
    return NULL;
}

const struct window_occurrence *windows_narrow(const struct slurm_windows *windows, const struct slurm_job *job,
                                               sim_time at, sim_node_word *nodes)
{
    const size_t words = windows->nodes->words;
    const struct window_occurrence *first = NULL;
    if (job->running_at_start && at == 0)
        return NULL;
    if (job->window != SIM_NONE)
        sim_set_both(nodes, nodes, sim_window(windows->nodes->sim, job->window)->nodes, words);
    for (const struct window_occurrence *each = NULL; (each = next_overlap(windows, job, at, each));) {
        if (!first && sim_sets_meet(nodes, each->window->nodes, words))
            first = each;
        sim_set_without(nodes, nodes, each->window->nodes, words);
    }
    return first;
}

static bool takes_whole_partition(const struct node_table *nodes, const struct sim_window *window, uint32_t partition)
{
    const sim_node_word *members = nodes_of_partition(nodes, partition);
    bool covers = window->maintenance;
    for (size_t i = 0; covers && i < nodes->words; i++)
        covers = !(members[i] & ~window->nodes[i]);
    return covers || !window->lists_nodes;
}

sim_time windows_first_try(const struct slurm_windows *windows, const struct slurm_job *job, sim_time at)
{
    if (job->window != SIM_NONE) {
        for (uint32_t i = 0; i < windows->count; i++)
            if (windows->known[i].number == job->window && windows->known[i].end >= at)
                return at;
        return SIM_NEVER;
    }
    for (int moves = 0; moves <= MOST_MOVES; moves++) {
        const struct window_occurrence *each = NULL;
        while ((each = next_overlap(windows, job, at, each)) &&
               !takes_whole_partition(windows->nodes, each->window, job->partition))
            continue;
        if (!each)
            return at;
        at = each->end;
    }
    return SIM_NEVER;
}

sim_time windows_retry(const struct slurm_windows *windows, sim_time at)
{
    const struct slurm_config *config = windows->nodes->jobs->config;
    const sim_time step = parameter_seconds(config, BF_RESOLUTION);
    sim_time end = SIM_NEVER;
    for (uint32_t i = 0; i < windows->count && windows->known[i].start < end; i++)
        if (windows->known[i].end >= at)
            end = earlier_of(end, windows->known[i].end);
    return end == SIM_NEVER ? end : wall_floor(config, end + step - 1, step) + SIM_SECOND;
}

sim_time windows_next_overlap(const struct slurm_windows *windows, const struct slurm_job *job, sim_time now)
{
    for (uint32_t i = 0; i < windows->count; i++)
        if (windows->known[i].start >= now + job->span)
            return windows->known[i].start - job->span + 1;
    return SIM_NEVER;
}
