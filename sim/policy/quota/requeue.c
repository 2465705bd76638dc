#include "policy/quota/requeue.h"

#include "policy/quota/skip.h"

/* Kueue gathers the requeues of one tree for this long. */
#define REQUEUE_BATCH_PERIOD SIM_SECOND

static void list_as_active(struct quota_run *run, struct cluster_queue *team)
{
    if (!team->active)
        team->active = allocated(run, VECTOR_PUSH(run->active, team));
}

static team_list *list_of(const struct cluster_queue *team)
{
    return team->watched ? &team->tree->watched : &team->tree->retried;
}

void team_unlist(struct cluster_queue *team)
{
    if (team->listed_at == SIM_NONE)
        return;
    team_list *list = list_of(team);
    struct cluster_queue *last = list->items[--list->count];
    list->items[team->listed_at] = last;
    last->listed_at = team->listed_at;
    team->listed_at = SIM_NONE;
}

static void move_to_list(struct quota_run *run, struct cluster_queue *team, bool watched)
{
    if (team->listed_at != SIM_NONE && team->watched == watched)
        return;
    team_unlist(team);
    team->watched = watched;
    team_list *list = list_of(team);
    if (allocated(run, VECTOR_PUSH(*list, team)))
        team->listed_at = (uint32_t)list->count - 1;
}

static void note_unsettled(struct quota_run *run, struct cohort_tree *tree)
{
    if (!tree->unsettled)
        tree->unsettled = allocated(run, VECTOR_PUSH(run->unsettled_trees, tree));
}

void team_activate(struct quota_run *run, struct cluster_queue *team)
{
    run->unsettled = true;
    move_to_list(run, team, false);
    list_as_active(run, team);
}

void team_watch(struct quota_run *run, struct cluster_queue *team)
{
    move_to_list(run, team, true);
    if (team->skip.active)
        note_unsettled(run, team->tree);
}

void note_settled(struct quota_run *run)
{
    run->unsettled = false;
    run->settlements++;
    while (run->unsettled_trees.count)
        run->unsettled_trees.items[--run->unsettled_trees.count]->unsettled = false;
}

void requeue_inadmissible(struct quota_run *run, struct cohort_tree *tree)
{
    run->unsettled = true;
    if (tree->requeued_at.cycle == run->cycle && tree->requeued_at.settlements == run->settlements)
        return;
    note_unsettled(run, tree);
    tree->requeue++;
    tree->requeued_at = cycle_stamp_now(run);
    tree->watched_in = 0;
    for (size_t i = 0; i < tree->retried.count; i++)
        list_as_active(run, tree->retried.items[i]);
}

void requeue_all_inadmissible(struct quota_run *run)
{
    for (uint32_t i = 0; i < run->tree_count; i++)
        requeue_inadmissible(run, &run->trees[i]);
}

static void requeue_in_time(struct quota_run *run, struct cohort_tree *tree)
{
    if (!run->options.real_timing) {
        requeue_inadmissible(run, tree);
    } else if (!tree->requeue_is_due) {
        tree->requeue_is_due = true;
        quota_timer_set(run, sim_now(run->sim) + REQUEUE_BATCH_PERIOD, TIMER_REQUEUE, (uint32_t)(tree - run->trees));
    }
}

void requeue_after_release(struct quota_run *run, struct cluster_queue *team)
{
    run->unsettled = true;
    requeue_in_time(run, team->tree);
    /* Trees share no quota, but they share the nodes. */
    for (uint32_t i = 0; run->options.by_placement && i < run->tree_count; i++)
        requeue_in_time(run, &run->trees[i]);
    skip_end(run, team);
}

void enqueue_job(struct quota_run *run, struct queued_job job)
{
    struct equivalence_class *class = class_of(run, job.job);
    struct cluster_queue *team = &run->teams[class->team];
    skip_end(run, team);
    if (!allocated(run, queue_add(&team->queue, class, job)))
        return;
    team->best_cases_in = team->known.epoch = 0;
    team_activate(run, team);
}

void dequeue_job(struct quota_run *run, sim_job job)
{
    struct cluster_queue *team = team_of(run, job);
    skip_end(run, team);
    if (queue_remove(&team->queue, class_of(run, job), job)) {
        allocated(run, queue_set_next_flavor(&team->queue, job, 0, run->cycle));
        team_activate(run, team);
    }
}
