#include "policy/quota/wake.h"

#include "policy/quota/order.h"
#include "policy/quota/plan.h"
#include "policy/quota/prospects.h"

static void activate(struct quota_run *run, struct team_state *team)
{
    if (!team->active)
        team->active = allocated(run, VECTOR_PUSH(run->active, team));
}

static void enlist(struct quota_run *run, team_list *list, struct team_state *team)
{
    if (allocated(run, VECTOR_PUSH(*list, team)))
        team->listed_at = (uint32_t)list->count - 1;
}

static void delist(team_list *list, struct team_state *team)
{
    if (team->listed_at == SIM_NONE)
        return;
    struct team_state *last = list->items[--list->count];
    list->items[team->listed_at] = last;
    last->listed_at = team->listed_at;
    team->listed_at = SIM_NONE;
}

void wake_tree(struct quota_run *run, struct tree *tree)
{
    run->unsettled = true;
    if (tree->woken_in == run->cycle && tree->wake > run->settled_wake)
        return;
    if (tree->wake <= run->settled_wake)
        allocated(run, VECTOR_PUSH(run->woken, tree));
    tree->wake = ++run->last_wake;
    tree->roused_in = 0;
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
    if (team->listed_at == SIM_NONE)
        enlist(run, &team->tree->awake, team);
    activate(run, team);
}

/* How many classes a sleeping team would have parked by now: one in each cycle since the wake-up or its last turn. */
static uint64_t classes_slept_through(const struct quota_run *run, const struct team_state *team)
{
    const struct tree *tree = team->tree;
    if (tree->wake <= run->settled_wake)
        return UINT64_MAX;
    return run->cycle - (tree->wake == team->sleep.wake ? team->sleep.cycle : tree->woken_in);
}

static size_t classes_to_sleep_through(const struct team_state *team)
{
    return team->tree->wake == team->sleep.wake ? team->sleep.unparked : team->queue.classes.count;
}

void wake_team(struct quota_run *run, struct team_state *team)
{
    if (!team->sleep.wake)
        return;
    for (uint64_t left = classes_slept_through(run, team); left > 0; left--) {
        struct job_class *class = queue_head(&team->queue, team->tree->wake).class;
        if (!class)
            break;
        class->parked_in = team->tree->wake;
    }
    team->sleep.wake = 0;
    delist(&team->tree->dozing, team);
    wake_note_job(run, team);
}

void wake_hopeful_teams(struct quota_run *run)
{
    for (size_t t = 0; t < run->woken.count; t++) {
        struct tree *tree = run->woken.items[t];
        for (size_t i = tree->roused_in == run->epoch ? 0 : tree->dozing.count; i-- > 0;) {
            struct team_state *team = tree->dozing.items[i];
            if (classes_slept_through(run, team) < classes_to_sleep_through(team) &&
                prospects_exist_for_team(run, team)) {
                team->hopeful_in = run->epoch;
                wake_team(run, team);
            }
        }
        tree->roused_in = run->epoch;
    }
}

void wake_note_settled(struct quota_run *run)
{
    run->unsettled = false;
    run->settled_wake = run->last_wake;
    run->woken.count = 0;
}

static bool can_sleep(const struct quota_run *run, const struct team_state *team)
{
    const bool reserves = team->member->parent && team->rules->reclaim != PREEMPT_ANY;
    return !reserves && !heads_compete(run, team) && plan_tries_all_before_evicting(team) &&
           !team->queue.cursors.count && !team->awaited.count && run->options.starvation_limit == SIM_NEVER;
}

static void fall_asleep(struct quota_run *run, struct team_state *team, size_t unparked)
{
    team->active = false;
    team->sleep = (struct sleep){team->tree->wake, run->cycle, unparked};
    delist(&team->tree->awake, team);
    if (prospects_sum_up(run, team))
        enlist(run, &team->tree->dozing, team);
}

void wake_note_idle(struct quota_run *run, struct team_state *team)
{
    team->active = false;
    if (!team->queue.classes.count)
        delist(&team->tree->awake, team);
    else if (can_sleep(run, team))
        fall_asleep(run, team, 0);
}

bool wake_doze_off(struct quota_run *run, struct team_state *team)
{
    if (team->hopeful_in == run->epoch || !can_sleep(run, team))
        return false;
    if (prospects_sum_up(run, team) && prospects_exist_for_team(run, team)) {
        team->hopeful_in = run->epoch;
        return false;
    }
    size_t unparked = 0;
    for (size_t i = 0; i < team->queue.classes.count; i++)
        unparked += team->queue.classes.items[i]->parked_in != team->tree->wake;
    fall_asleep(run, team, unparked);
    return true;
}

bool wake_sleeper_parks(const struct quota_run *run)
{
    for (const struct team_state *team = run->teams; team < run->teams + run->books.team_count; team++)
        if (team->sleep.wake && classes_to_sleep_through(team) &&
            classes_slept_through(run, team) <= classes_to_sleep_through(team))
            return true;
    return false;
}
