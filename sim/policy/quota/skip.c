#include "policy/quota/skip.h"

#include "policy/quota/entry_order.h"
#include "policy/quota/failures.h"
#include "policy/quota/feasibility.h"
#include "policy/quota/flavor_assigner.h"
#include "policy/quota/requeue.h"

static bool was_requeued_since(const struct cluster_queue *team)
{
    return team->tree->requeue != team->skip.requeue;
}

/* Since the team began to skip, or since the last requeue. */
static uint64_t cycles_skipped(const struct quota_run *run, const struct cluster_queue *team)
{
    const struct cycle_stamp since = was_requeued_since(team) ? team->tree->requeued_at : team->skip.since;
    return since.settlements == run->settlements ? run->cycle - since.cycle : UINT64_MAX;
}

static uint32_t classes_to_skip(const struct cluster_queue *team)
{
    return was_requeued_since(team) ? class_tree_count(&team->queue.classes) : team->skip.active;
}

static void catch_up(const struct quota_run *run, struct cluster_queue *team)
{
    struct pending_queue *queue = &team->queue;
    uint64_t cycles = cycles_skipped(run, team);
    if (cycles && queue->sticky.class && class_tree_is_active(&queue->classes, queue->sticky.class)) {
        class_tree_set_inadmissible(&queue->classes, queue->sticky.class);
        cycles--;
    }
    class_tree_set_first_inadmissible(&queue->classes, cycles);
    team->skip.requeue = 0;
}

void skip_end(struct quota_run *run, struct cluster_queue *team)
{
    if (team->skip.requeue) {
        catch_up(run, team);
        team_activate(run, team);
    }
}

void skip_review_watched(struct quota_run *run)
{
    for (size_t t = 0; t < run->unsettled_trees.count; t++) {
        struct cohort_tree *tree = run->unsettled_trees.items[t];
        for (size_t i = tree->watched_in == run->epoch ? 0 : tree->watched.count; i-- > 0;) {
            struct cluster_queue *team = tree->watched.items[i];
            if (team_is_feasible(run, team) && cycles_skipped(run, team) < classes_to_skip(team))
                team_activate(run, team);
        }
        tree->watched_in = run->epoch;
    }
}

bool failure_affects_others(const struct quota_run *run, const struct cluster_queue *team)
{
    return ((team->node->parent || run->options.by_topology) && team->rules.reclaim != PREEMPT_ANY) ||
           needs_tournament(run, team);
}

/* Whether a head that cannot succeed always becomes inadmissible, and leaves nothing else behind. */
static bool may_skip(const struct quota_run *run, const struct cluster_queue *team)
{
    return !team->rules.strict_fifo && tries_all_flavors_before_preempting(team) &&
           !team->queue.last_assignments.count && !team->awaited.count && run->options.starvation_limit == SIM_NEVER;
}

static void begin_skip(const struct quota_run *run, struct cluster_queue *team, uint32_t failing)
{
    team->skip = (struct skip_state){.requeue = team->tree->requeue,
                                     .since = cycle_stamp_now(run),
                                     .active = class_tree_active(&team->queue.classes),
                                     .failing = failing,
                                     .failing_in = run->epoch};
}

static void leave_the_cycles(struct quota_run *run, struct cluster_queue *team)
{
    team->active = false;
    if (team_is_within_its_limits(run, team))
        team_watch(run, team);
    else
        team_unlist(team);
}

static void note_no_head(struct quota_run *run, struct cluster_queue *team)
{
    team->active = false;
    if (!team->queue.classes.root)
        team_unlist(team);
    else if (may_skip(run, team) && !failure_affects_others(run, team)) {
        begin_skip(run, team, 0);
        leave_the_cycles(run, team);
    }
}

/* Returns whether a team that skips may go on, as far as that can be told without bringing its queue up to date. */
static bool prolong_skip(struct quota_run *run, struct cluster_queue *team, uint64_t horizon)
{
    const uint32_t count = class_tree_count(&team->queue.classes);
    const uint64_t skipped = cycles_skipped(run, team);
    if (was_requeued_since(team))
        team->skip =
            (struct skip_state){.requeue = team->tree->requeue, .since = team->tree->requeued_at, .active = count};
    if (skipped >= team->skip.active || team->queue.sticky.class || !may_skip(run, team))
        return false;
    const uint32_t inadmissible = count - team->skip.active;
    const uint64_t passed = inadmissible + skipped;
    const uint32_t failing = team_infeasible_prefix(run, team, passed, passed + (horizon < count ? horizon : count));
    if (!failing)
        return false;
    team->skip.failing = failing - inadmissible;
    team->skip.failing_in = run->epoch;
    if (failing == count && !failure_affects_others(run, team))
        leave_the_cycles(run, team);
    return true;
}

/* Returns whether the team skips. */
static bool try_to_skip(struct quota_run *run, struct cluster_queue *team, uint64_t horizon)
{
    const struct pending_queue *queue = &team->queue;
    if (queue->sticky.class && class_tree_is_active(&queue->classes, queue->sticky.class))
        return false;
    /* It costs less to try a lone class than to rule it out. */
    if (class_tree_active(&queue->classes) == 1 && !class_is_measured(run, class_tree_first_active(&queue->classes)))
        return false;
    const uint32_t failing = count_failing_classes(run, team, horizon);
    if (!failing)
        return false;
    begin_skip(run, team, failing);
    if (!failure_affects_others(run, team) && !team_is_feasible(run, team))
        leave_the_cycles(run, team);
    return true;
}

struct queue_head skip_or_take_head(struct quota_run *run, struct cluster_queue *team, uint64_t horizon)
{
    const struct queue_head none = {0};
    if (team->skip.requeue) {
        if ((team->skip.failing_in == run->epoch && !was_requeued_since(team) &&
             cycles_skipped(run, team) < team->skip.failing) ||
            prolong_skip(run, team, horizon))
            return none;
        catch_up(run, team);
    }
    if (!class_tree_active(&team->queue.classes)) {
        note_no_head(run, team);
        return none;
    }
    return may_skip(run, team) && try_to_skip(run, team, horizon) ? none : queue_head(&team->queue);
}

uint64_t skip_cycles_left(const struct quota_run *run, const struct cluster_queue *team)
{
    const struct skip_state *skip = &team->skip;
    return skip->requeue && skip->failing < skip->active ? skip->failing - cycles_skipped(run, team) : NO_TURN;
}

bool skip_made_progress(const struct quota_run *run)
{
    for (const struct cluster_queue *team = run->teams; team < run->teams + run->cache.team_count; team++)
        if (team->skip.requeue && classes_to_skip(team) && cycles_skipped(run, team) <= classes_to_skip(team))
            return true;
    return false;
}
