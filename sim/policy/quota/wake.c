#include "policy/quota/wake.h"

#include "policy/quota/order.h"
#include "policy/quota/plan.h"

static void activate(struct quota_run *run, struct team_state *team)
{
    if (!team->active)
        team->active = allocated(run, VECTOR_PUSH(run->active, team));
}

void wake_tree(struct quota_run *run, struct tree *tree)
{
    run->unsettled = true;
    if (tree->woken_in == run->cycle && tree->wake > run->settled_wake)
        return;
    tree->wake = ++run->last_wake;
    tree->woken_in = run->cycle;
    for (size_t i = 0; i < tree->awake.count; i++)
        activate(run, tree->awake.items[i]);
}

void wake_all_trees(struct quota_run *run)
{
    for (uint32_t i = 0; i < run->root_count; i++)
        wake_tree(run, &run->trees[i]);
}

void wake_note_job(struct quota_run *run, struct team_state *team)
{
    run->unsettled = true;
    if (team->awake_at == SIM_NONE && allocated(run, VECTOR_PUSH(team->tree->awake, team)))
        team->awake_at = (uint32_t)team->tree->awake.count - 1;
    activate(run, team);
}

/* How many classes a sleeping team would have parked by now: one in each cycle since the wake-up. */
static uint64_t classes_slept_through(const struct quota_run *run, const struct team_state *team)
{
    const struct tree *tree = team->tree;
    return tree->wake == team->slept_in || tree->wake <= run->settled_wake ? UINT64_MAX : run->cycle - tree->woken_in;
}

void wake_team(struct quota_run *run, struct team_state *team)
{
    if (!team->slept_in)
        return;
    for (uint64_t left = classes_slept_through(run, team); left > 0; left--) {
        struct job_class *class = queue_head(&team->queue, team->tree->wake).class;
        if (!class)
            break;
        class->parked_in = team->tree->wake;
    }
    team->slept_in = 0;
    wake_note_job(run, team);
}

static bool can_sleep(struct quota_run *run, struct team_state *team)
{
    const bool reserves = team->member->parent && team->rules->reclaim != PREEMPT_ANY;
    if (reserves || heads_compete(run, team) || !plan_tries_all_before_evicting(team) || team->queue.cursors.count ||
        team->awaited.count || run->options.starvation_limit != SIM_NEVER)
        return false;
    for (size_t i = team->queue.classes.count; i-- > 0;)
        if (!plan_is_stuck(run, team, team->queue.classes.items[i]))
            return false;
    return true;
}

void wake_note_idle(struct quota_run *run, struct team_state *team)
{
    team->active = false;
    struct tree *tree = team->tree;
    if (team->queue.classes.count) {
        if (!can_sleep(run, team))
            return;
        team->slept_in = tree->wake;
    }
    struct team_state *last = tree->awake.items[--tree->awake.count];
    tree->awake.items[team->awake_at] = last;
    last->awake_at = team->awake_at;
    team->awake_at = SIM_NONE;
}

bool wake_sleeper_parks(const struct quota_run *run)
{
    for (const struct team_state *team = run->teams; team < run->teams + run->books.team_count; team++)
        if (team->slept_in && classes_slept_through(run, team) <= team->queue.classes.count)
            return true;
    return false;
}
