#include "policy/slurm/will_run.h"

#define FIRST_WINDOW (30 * SIM_SECOND)

/* The walk over running jobs. A job may have several items, and these are next to each other. */
struct will_run_batches {
    const struct node_timeline *ends;
    const sim_node_word *allowed;
    size_t next; /* the first item that is in no batch yet */
    sim_time base, window, growth;
};

static inline bool touches(const struct will_run_batches *batches, size_t index)
{
    const struct timed_nodes *item = &batches->ends->list.items[index];
    return item->nodes & batches->allowed[item->word];
}

static size_t first_touching(const struct will_run_batches *batches, size_t from)
{
    while (from < batches->ends->list.count && !touches(batches, from))
        from++;
    return from;
}

static struct will_run_batches batches_begin(struct controller *controller, const struct node_timeline *ends,
                                             const sim_node_word *allowed)
{
    const struct slurm_config *config = &controller->config;
    struct will_run_batches batches = {.ends = ends,
                                       .allowed = allowed,
                                       .window = FIRST_WINDOW,
                                       .growth = parameter_seconds(config, BF_WINDOW_LINEAR)};
    batches.next = first_touching(&batches, 0);
    if (batches.next < ends->list.count)
        batches.base =
            wall_floor(config, end_key_time(ends->list.items[batches.next].when), FIRST_WINDOW) + FIRST_WINDOW;
    return batches;
}

/* Goes on behind the job of that item, with the first window that takes in another job. */
static void pass_job(struct will_run_batches *batches, size_t item)
{
    const struct timed_nodes *ends = batches->ends->list.items;
    const size_t count = batches->ends->list.count;
    for (batches->next = item; batches->next < count && ends[batches->next].when == ends[item].when;)
        batches->next++;
    const sim_time needed = batches->next < count ? end_key_time(ends[batches->next].when) - batches->base : 0;
    if (batches->growth > 0 && batches->window < needed)
        batches->window += round_up(needed - batches->window, batches->growth);
    while (batches->window < needed)
        batches->window *= 2;
}

/* Leaves out the batches that end before `key`. They bear on later ones only by the last job that they touch. */
static void skip_batches(struct will_run_batches *batches, end_key key)
{
    for (size_t end = timeline_count_by(batches->ends, key - 1); end > batches->next; end--) {
        if (touches(batches, end - 1)) {
            pass_job(batches, end - 1);
            return;
        }
    }
}

/* The last job of the next batch, or NO_END_KEY. Only a job that touches the allowed nodes can end a batch, and it
 * does if the running job after it, wherever that runs, ends past the window. */
static end_key next_batch(struct will_run_batches *batches)
{
    const struct timed_nodes *ends = batches->ends->list.items;
    const size_t count = batches->ends->list.count, first = batches->next;
    if (first == count)
        return NO_END_KEY;
    size_t last = timeline_count_by(batches->ends, end_key_by(batches->base + batches->window)) - 1;
    while (last > first && ends[last - 1].when == ends[last].when)
        last--;
    const size_t touching = first_touching(batches, last);
    if (touching == count) {
        batches->next = count;
        for (; last > first; last--)
            if (touches(batches, last - 1))
                return ends[last - 1].when;
        return NO_END_KEY;
    }
    pass_job(batches, touching);
    return ends[touching].when;
}

static sim_time start_after(const struct controller *controller, end_key last)
{
    const sim_time end = end_key_time(last);
    if (end > controller->now)
        return end;
    return later_of(end + controller->config.over_time_limit + controller->config.kill_wait,
                    controller->now + SIM_SECOND);
}

struct will_run_result will_run_test(struct controller *controller, const struct avail_bitmaps *avail,
                                     const struct slurm_job *job, const sim_node_word *allowed, sim_time deadline)
{
    static const struct will_run_result none = {.start = SIM_NEVER};
    struct avail_cache *avail_cache = &controller->avail_cache;
    const uint32_t preemptor = jobs_class(&controller->jobs, job)->preemptor;
    /* No trial can succeed before enough nodes have any room. */
    const end_key opening = timeline_first_with(&avail->openings, allowed, avail_fewest_nodes(avail, job));
    if (opening == GONE_PREEMPTABLE && avail_fits(avail_cache, avail, job, allowed, GONE_NONE, controller->usable))
        return (struct will_run_result){controller->now, GONE_NONE};
    if (opening == GONE_PREEMPTABLE && preemptor != PREEMPTS_NOBODY &&
        avail_fits(avail_cache, avail, job, allowed, GONE_PREEMPTABLE, controller->usable))
        return (struct will_run_result){controller->now, GONE_PREEMPTABLE};
    /* Without a topology, whatever fits after a batch fits on empty nodes too. */
    if (controller->config.has_topology && !avail_fits(avail_cache, avail, job, allowed, GONE_ALL, controller->usable))
        return none;

    const struct node_timeline *ends = end_key_time(opening) <= deadline ? avail_ends(avail_cache, preemptor) : NULL;
    if (!ends)
        return none;
    struct will_run_batches batches = batches_begin(controller, ends, allowed);
    skip_batches(&batches, opening);
    for (end_key last; (last = next_batch(&batches)) != NO_END_KEY && end_key_time(last) <= deadline;) {
        timeline_nodes_by(&avail->openings, last, allowed, controller->usable);
        if (avail_is_enough(avail_cache, avail, job, controller->usable, last))
            return (struct will_run_result){start_after(controller, last), last};
    }
    return none;
}
