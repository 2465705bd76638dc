#include "policy/slurm/preempt.h"

#include "base/prefetch.h"
#include "policy/slurm/running.h"

enum { ROUNDS = 3 };

/* One job's search for victims. */
struct preemptee_search {
    struct preemption *preemption;
    struct controller *controller;
    const struct avail_bitmaps *avail;
    const struct slurm_job *job;
    const sim_node_word *allowed;
    uint32_t unlisted;           /* the next item of the preempt order */
    const sim_node_word *chosen; /* in the latest round */
};

void preemption_free(struct preemption *preemption)
{
    VECTOR_FREE(preemption->candidates);

    VECTOR_FREE(preemption->preemptees);
}

/* Looks at several jobs together, since each is far from the others in memory. */
static void list_more_candidates(struct preemptee_search *search)
{
    enum { AT_ONCE = 32, BYTES_READ = 2 * CACHE_LINE_BYTES };
    const struct job_table *jobs = &search->controller->jobs;
    const struct ordered_pool *order = &search->controller->preemptable.pool;
    const struct slurm_job *others[AT_ONCE];
    size_t count = 0;
    for (; count < AT_ONCE && search->unlisted != ORDERED_EMPTY; count++) {
        others[count] = &jobs->slots.items[order->items.items[search->unlisted].value];
        prefetch_bytes(others[count], BYTES_READ);
        search->unlisted = ordered_next(order, search->unlisted, INT64_MIN);
    }
    for (size_t i = 0; i < count; i++)
        prefetch_bytes(others[i]->spans, sizeof(struct sim_span));
    const sim_node_word *partition = nodes_of_partition(&search->controller->nodes, search->job->partition);
    for (size_t i = 0; i < count; i++)
        if (jobs_may_preempt(jobs, jobs_class(jobs, search->job)->preemptor, others[i]) &&
            jobs_nodes_among(others[i], partition) > 0 &&
            !VECTOR_PUSH(search->preemption->candidates, (struct sort_key){.item = jobs_slot(jobs, others[i])}))
            sim_out_of_memory(jobs->sim);
}

/* Whether there are more candidates than `index`. They are listed only as far as they are asked for. */
static inline bool has_candidate(struct preemptee_search *search, size_t index)
{
    while (search->preemption->candidates.count <= index && search->unlisted != ORDERED_EMPTY)
        list_more_candidates(search);
    return index < search->preemption->candidates.count;
}

static struct slurm_job *candidate(const struct preemptee_search *search, size_t index)
{
    return &search->controller->jobs.slots.items[search->preemption->candidates.items[index].item];
}

/* Counts all that the victim holds as freed on the node. That spares a look at the node's other jobs until the last. */
static bool may_have_freed_enough(const struct preemptee_search *search, const struct slurm_job *victim, uint32_t node)
{
    const struct controller *controller = search->controller;
    if (controller->nodes.gang)
        return true;
    struct node_shortfall *shortfall = &search->preemption->shortfalls[node];
    if (shortfall->round != search->preemption->rounds) {
        const struct task_class *class = jobs_class(&controller->jobs, search->job);
        shortfall->round = search->preemption->rounds;
        for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
            shortfall->of[r] = class->each[r] - controller->nodes.all[node].free[r];
        if (class->exclusive)
            shortfall->of[SIM_CPU] +=
                sim_node_capacity(controller->sim, search->job->id, node)[SIM_CPU] - class->each[SIM_CPU];
    }
    bool enough = true;
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++) {
        shortfall->of[r] -= r == SIM_CPU ? victim->occupied_cpus : victim->held.of[r];
        enough &= shortfall->of[r] <= 0;
    }
    return enough;
}

/* Returns whether it leaves any node with room for a task. */
static bool remove_in_trial(const struct preemptee_search *search, struct slurm_job *victim)
{
    struct controller *controller = search->controller;
    bool any_room = false;
    victim->removed_in_trial = true;
    FOR_EACH_NODE_OF(node, victim)
    {
        if (sim_set_has(search->allowed, node) && may_have_freed_enough(search, victim, node) &&
            nodes_vacancy(&controller->nodes, search->job, node, GONE_IN_TRIAL).tasks > 0) {
            sim_set_add(controller->usable, node);
            any_room = true;
        }
    }
    return any_room;
}

/* Removes candidates until the job fits, and chooses its nodes. Returns how many were removed; 0 if it never fits. */
static size_t run_round(struct preemptee_search *search)
{
    struct controller *controller = search->controller;
    avail_fits(&controller->avail_cache, search->avail, search->job, search->allowed,
               controller->nodes.gang ? GONE_SUSPENDABLE : GONE_NONE, controller->usable);
    size_t removed = 0;
    bool fits = false;
    search->preemption->rounds++;
    while (!fits && has_candidate(search, removed))
        fits = remove_in_trial(search, candidate(search, removed++)) &&
               avail_is_enough(&controller->avail_cache, search->avail, search->job, controller->usable, GONE_IN_TRIAL);
    const struct sim_selection *chosen =
        fits ? avail_select(&controller->avail_cache, search->avail, search->job, controller->usable, GONE_IN_TRIAL)
             : NULL;
    search->chosen = chosen ? chosen->nodes : NULL;
    for (size_t i = 0; i < removed; i++)
        candidate(search, i)->removed_in_trial = false;
    return chosen ? removed : 0;
}

/* The last one removed goes first, then the others by how many of the chosen nodes they are on. Most are on none, and
 * need no sorting. */
static void reorder(const struct preemptee_search *search, size_t removed)
{
    struct sort_key *candidates = search->preemption->candidates.items;
    size_t to_sort = removed;
    for (size_t i = removed; i-- > 0;) {
        const int64_t on_chosen = jobs_nodes_among(candidate(search, i), search->chosen);
        const struct sort_key own = {
            .major = i + 1 == removed ? INT64_MIN : -on_chosen, .minor = (int64_t)i, .item = candidates[i].item};
        const size_t place = own.major == 0 ? --to_sort : i;
        candidates[i] = candidates[place];
        candidates[place] = own;
    }
    sort_keys_sort(candidates, to_sort);
}

static void mark_preemptees(const struct preemptee_search *search, size_t removed)
{
    for (size_t i = 0; i < removed; i++) {
        struct slurm_job *victim = candidate(search, i);
        /* One whose grace is over is killed when it is chosen again. */
        if ((victim->preempted && victim->grace_end > search->controller->now) ||
            jobs_nodes_among(victim, search->chosen) == 0)
            continue;
        victim->preempted = true;
        victim->grace_end = SIM_NEVER;
        if (!VECTOR_PUSH(search->preemption->preemptees, (struct preemptee){victim->id, search->job->id}))
            sim_out_of_memory(search->controller->sim);
    }
}

void preempt_for(struct preemption *preemption, struct controller *controller, const struct avail_bitmaps *avail,
                 struct slurm_job *job, const sim_node_word *allowed)
{
    const struct avail_cache *avail_cache = &controller->avail_cache;
    if (jobs_class(&controller->jobs, job)->preemptor == PREEMPTS_NOBODY || controller->now < job->preempts_from ||
        avail_fits(avail_cache, avail, job, allowed, GONE_NONE, controller->usable) ||
        !avail_fits(avail_cache, avail, job, allowed, GONE_PREEMPTABLE, controller->usable))
        return;
    if (!preemption->shortfalls)
        preemption->shortfalls = sim_allocate(controller->sim, controller->nodes.count, sizeof *preemption->shortfalls);
    if (!preemption->shortfalls)
        return;
    const struct preempt_order *order = &controller->preemptable;
    struct preemptee_search search = {
        preemption, controller, avail, job, allowed, ordered_first(&order->pool, order->jobs, INT64_MIN), NULL};
    preemption->candidates.count = 0;
    size_t removed = run_round(&search);
    for (size_t round = 1; round < ROUNDS && has_candidate(&search, round); round++) {
        reorder(&search, removed);
        removed = run_round(&search);
    }
    mark_preemptees(&search, removed);
    FOR_EACH_ENTRY(entry, &controller->jobs, job)
    {
        entry->preempts_from = controller->now + controller->config.preempt_pause;
    }
    controller_set_timer(controller, job->id, job->preempts_from);
}

/* A GraceTime is enforced by the periodic check. The scenario's preemption_grace, which stands in for it, is exact. */
static void signal_preemptee(struct controller *controller, struct slurm_job *victim, sim_job by)
{
    const sim_time now = controller->now, own = jobs_grace_time(&controller->jobs, victim);
    const bool is_over = sim_job_state(controller->sim, victim->id) == SIM_JOB_STOPPING;
    const sim_time grace = is_over ? 0 : own != TIME_NOT_SET ? own : controller->config.grace;
    const bool checked = grace > 0 && own != TIME_NOT_SET;
    sim_preempt_at(controller->sim, victim->id, by, checked ? round_up(now + grace, CHECK_PERIOD) : now + grace,
                   jobs_preempt_mode(&controller->jobs, victim) == PREEMPT_MODE_CANCEL);
    if (sim_job_state(controller->sim, victim->id) != SIM_JOB_STOPPING)
        return;
    victim->grace_end = checked ? now + grace : SIM_NEVER;
    running_expect_end(controller, victim, earlier_of(victim->end, now + grace));
}

bool preempt_signal_all(struct preemption *preemption, struct controller *controller)
{
    bool released = false;
    for (size_t i = 0; i < preemption->preemptees.count; i++) {
        const struct preemptee preemptee = preemption->preemptees.items[i];
        signal_preemptee(controller, jobs_find(&controller->jobs, preemptee.victim), preemptee.by);
        released |= sim_job_state(controller->sim, preemptee.victim) != SIM_JOB_STOPPING;
        pass_timers_note_change(&controller->pass_timers, controller->now);
    }
    preemption->preemptees.count = 0;
    return released;
}
