#include "policy/slurm/forecast.h"

#define FIRST_WINDOW (30 * SIM_SECOND)

/* The walk over running jobs. A job has a moment for each of its nodes, and these are next to each other. */
struct batches {
    const struct timeline *ends;
    const node_word *allowed;
    size_t next; /* the first moment that is in no batch yet */
    sim_time base, window, growth;
    size_t *guesses;
};

static size_t first_touching(const struct batches *batches, size_t from)
{
    while (from < batches->ends->moments.count && !set_has(batches->allowed, batches->ends->moments.items[from].node))
        from++;
    return from;
}

/* Some running job must touch the allowed nodes. */
static struct batches batches_begin(struct controller *controller, const struct timeline *ends,
                                    const node_word *allowed)
{
    const struct slurm_config *config = &controller->config;
    struct batches batches = {.ends = ends,
                              .allowed = allowed,
                              .window = FIRST_WINDOW,
                              .growth = parameter_seconds(config, BF_WINDOW_LINEAR),
                              .guesses = controller->outlook.ends_by_window};
    batches.next = first_touching(&batches, 0);
    batches.base =
        wall_floor(config, departure_time(ends->moments.items[batches.next].when), FIRST_WINDOW) + FIRST_WINDOW;
    return batches;
}

static void widen(struct batches *batches)
{
    const sim_time needed = departure_time(batches->ends->moments.items[batches->next].when) - batches->base;
    if (batches->growth > 0) {
        batches->window += round_up(later_of(needed - batches->window, 1), batches->growth);
        return;
    }
    do
        batches->window *= 2;
    while (batches->window < needed);
}

/* The last job of the next batch, or NO_DEPARTURE. Only a job that touches the allowed nodes can end a batch, and it
 * does if the running job after it, wherever that runs, ends past the window. */
static departure next_batch(struct batches *batches)
{
    const struct moment *ends = batches->ends->moments.items;
    const size_t count = batches->ends->moments.count, first = batches->next;
    if (first == count)
        return NO_DEPARTURE;
    size_t *guess = &batches->guesses[__builtin_clzll((uint64_t)batches->window)];
    size_t last = timeline_recount_by(batches->ends, departure_by(batches->base + batches->window), guess) - 1;
    while (last > first && ends[last - 1].when == ends[last].when)
        last--;
    size_t touching = first_touching(batches, last);
    if (touching == count) {
        batches->next = count;
        for (; last > first; last--)
            if (set_has(batches->allowed, ends[last - 1].node))
                return ends[last - 1].when;
        return NO_DEPARTURE;
    }
    const departure when = ends[touching].when;
    while (touching < count && ends[touching].when == when)
        touching++;
    batches->next = touching;
    if (touching < count)
        widen(batches);
    return when;
}

static sim_time start_after(const struct controller *controller, departure last)
{
    const sim_time end = departure_time(last);
    if (end > controller->now)
        return end;
    return later_of(end + controller->config.over_time_limit + controller->config.kill_wait,
                    controller->now + SIM_SECOND);
}

struct start_forecast forecast_start(struct controller *controller, struct view *view, const struct slurm_job *job,
                                     const node_word *allowed, sim_time deadline)
{
    static const struct start_forecast none = {.start = SIM_NEVER};
    struct outlook *outlook = &controller->outlook;
    const uint32_t preemptor = jobs_class(&controller->jobs, job)->preemptor;
    if (outlook_fits(outlook, view, job, allowed, GONE_NONE, controller->usable))
        return (struct start_forecast){controller->now, GONE_NONE};
    if (preemptor != PREEMPTS_NOBODY && outlook_fits(outlook, view, job, allowed, GONE_PREEMPTABLE, controller->usable))
        return (struct start_forecast){controller->now, GONE_PREEMPTABLE};
    if (!outlook_fits(outlook, view, job, allowed, GONE_ALL, controller->usable) ||
        !outlook_look_ahead(outlook, view, job))
        return none;

    /* No batch that ends before enough nodes have any room needs a trial. */
    const departure opening = outlook_opening(outlook, view, allowed, view_fewest_nodes(view, job));
    const struct timeline *ends = departure_time(opening) <= deadline ? outlook_ends(outlook, preemptor) : NULL;
    if (!ends)
        return none;
    struct batches batches = batches_begin(controller, ends, allowed);
    for (departure last; (last = next_batch(&batches)) != NO_DEPARTURE && departure_time(last) <= deadline;) {
        if (last < opening)
            continue;
        outlook_usable_by(outlook, view, last, allowed, controller->usable);
        if (outlook_enough(outlook, view, job, controller->usable, last))
            return (struct start_forecast){start_after(controller, last), last};
    }
    return none;
}
