#include "policy/slurm/preempt.h"

#include "policy/slurm/running.h"

enum { ROUNDS = 3 };

/* One job's search for victims. */
struct preemptee_search {
    struct controller *controller;
    const struct avail_bitmaps *avail;
    const struct slurm_job *job;
    const sim_node_word *allowed;
    struct sort_key *candidates;
    size_t count;
    const sim_node_word *chosen; /* in the latest round */
};

void preemption_free(struct preemption *preemption)
{
    VECTOR_FREE(preemption->candidates);

    VECTOR_FREE(preemption->preemptees);
}

/* The youngest, or else the lowest tier or QOS priority and then the fewest nodes; then by submission. */
static struct sort_key candidate_key(const struct job_table *jobs, const struct slurm_job *job)
{
    const struct slurm_config *config = jobs->config;
    struct sort_key key = {.major = -job->start, .id = job->id, .item = jobs_slot(jobs, job)};
    if (config->parameters.of[PREEMPT_YOUNGEST_FIRST])
        return key;
    key.major = rank_priority(config, jobs_rank(jobs, job));
    key.minor = job->held.of[TRES_NODE];
    return key;
}

static bool list_candidates(struct preemption *preemption, const struct controller *controller,
                            const struct slurm_job *job)
{
    const struct job_table *jobs = &controller->jobs;
    const sim_node_word *partition = nodes_of_partition(&controller->nodes, job->partition);
    preemption->candidates.count = 0;
    for (const struct slurm_job *other = jobs->slots.items; other < jobs->slots.items + jobs->slots.count; other++)
        if (other->placed && jobs_may_preempt(jobs, jobs_class(jobs, job)->preemptor, other) &&
            jobs_nodes_among(other, partition) > 0 && !VECTOR_PUSH(preemption->candidates, candidate_key(jobs, other)))
            return false;

    sort_keys_sort(preemption->candidates.items, preemption->candidates.count);
    return true;
}

static struct slurm_job *candidate(const struct preemptee_search *search, size_t index)
{
    return &search->controller->jobs.slots.items[search->candidates[index].item];
}

/* Returns whether it leaves any node with room for a task. */
static bool remove_in_trial(const struct preemptee_search *search, struct slurm_job *victim)
{
    struct controller *controller = search->controller;
    bool any_room = false;
    victim->removed_in_trial = true;
    FOR_EACH_NODE_OF(node, victim)
    {
        if (sim_set_has(search->allowed, node) &&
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
    while (!fits && removed < search->count)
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

/* The last one removed goes first, then the others by how many of the chosen nodes they are on. */
static void reorder(const struct preemptee_search *search, size_t removed)
{
    for (size_t i = 0; i < removed; i++) {
        const int64_t on_chosen = jobs_nodes_among(candidate(search, i), search->chosen);
        search->candidates[i].major = i + 1 == removed ? INT64_MIN : -on_chosen;
        search->candidates[i].minor = (int64_t)i;
    }
    sort_keys_sort(search->candidates, removed);
}

static void mark_preemptees(struct preemption *preemption, const struct preemptee_search *search, size_t removed)
{
    for (size_t i = 0; i < removed; i++) {
        struct slurm_job *victim = candidate(search, i);
        /* One whose grace is over is killed when it is chosen again. */
        if ((victim->preempted && victim->grace_end > search->controller->now) ||
            jobs_nodes_among(victim, search->chosen) == 0)
            continue;
        victim->preempted = true;
        victim->grace_end = SIM_NEVER;
        if (!VECTOR_PUSH(preemption->preemptees, (struct preemptee){victim->id, search->job->id}))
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
    if (!list_candidates(preemption, controller, job)) {
        sim_out_of_memory(controller->sim);
        return;
    }
    struct preemptee_search search = {
        controller, avail, job, allowed, preemption->candidates.items, preemption->candidates.count, NULL};
    size_t removed = run_round(&search);
    for (size_t round = 1; round < ROUNDS && round < search.count; round++) {
        reorder(&search, removed);
        removed = run_round(&search);
    }
    mark_preemptees(preemption, &search, removed);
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
