#include "policy/quota/cycle.h"

#include "policy/quota/admission.h"
#include "policy/quota/handle.h"
#include "policy/quota/order.h"
#include "policy/quota/plan.h"
#include "policy/quota/prospects.h"
#include "policy/quota/wake.h"

enum progress {
    PROGRESS_NONE,
    PROGRESS_CURSORS, /* some scan began, or will begin, past the first flavor */
    PROGRESS_MADE,    /* a job was admitted, evicted or parked */
    PROGRESS_RELEASE, /* an evicted job has stopped */
};

/* A head that fails can still bear on the others: by its reservation, or by standing for its cohort. */
static bool bears_on_others(const struct quota_run *run, const struct team_state *team, sim_job job)
{
    return team->rules->reclaim != PREEMPT_ANY || is_starving(run, job) || heads_compete(run, team);
}

/* Whether a plan for the head is sure to end in nothing but its parking. */
static bool is_bound_to_park(struct quota_run *run, const struct team_state *team, struct queue_head first)
{
    return prospects_are_known(run, first.class) && plan_tries_all_before_evicting(team) && !team->rules->strict_fifo &&
           !team->awaited.count && !bears_on_others(run, team, first.job) &&
           !prospects_exist_anywhere(run, first.class);
}

/* Returns how many heads need a plan. The teams of those that are parked without one stay in run.active too. */
static uint32_t take_heads(struct quota_run *run)
{
    uint32_t count = 0;
    size_t kept = 0;
    for (size_t i = 0; i < run->active.count; i++) {
        struct team_state *team = run->active.items[i];
        const struct queue_head first = queue_head(&team->queue, team->tree->wake);
        if (!first.class) {
            wake_note_idle(run, team);
            continue;
        }
        const bool parks = is_bound_to_park(run, team, first);
        if (parks && wake_doze_off(run, team))
            continue;
        run->active.items[kept++] = team;
        if (parks) {
            if (team->queue.cursors.count)
                queue_set_cursor(&team->queue, first.job, 0, run->cycle);
            first.class->parked_in = team->tree->wake;
            continue;
        }
        run->heads[count++] = (struct head){
            .team = team,
            .class = first.class,
            .job = first.job,
            .scan_from = team->queue.cursors.count ? queue_cursor(&team->queue, first.job, run->cycle + 1) : 0,
            .starving = is_starving(run, first.job),
        };
    }
    run->active.count = kept;
    return count;
}

/* A job whose victims are in their grace period evicts no one else. */
static void plan_to_await(struct quota_run *run, struct head *head)
{
    const struct team_state *team = head->team;
    const size_t first = run->victims.count;
    for (size_t i = 0; i < team->awaited.count; i++)
        if (team->awaited.items[i]->evicted_for == head->job)
            allocated(run, VECTOR_PUSH(run->victims, team->awaited.items[i]));
    if (run->victims.count == first)
        return;
    head->awaiting = true;
    head->mode = PLAN_PREEMPT;
    head->cursor = 0;
    head->first_victim = (uint32_t)first;
    head->victim_count = (uint32_t)(run->victims.count - first);
    head->flavor = run->victims.items[first]->flavor;
    head->level = books_level(&run->books, team->member, head->flavor, head->class->demand[head->flavor]);
}

/* Returns how many heads may start or evict. */
static uint32_t plan_heads(struct quota_run *run, uint32_t count)
{
    uint32_t hopeful = 0;
    run->victims.count = 0;
    for (struct head *head = run->heads; head < run->heads + count; head++) {
        quota_plan_make(run, head, true);
        if (head->mode != PLAN_FIT && head->team->awaited.count)
            plan_to_await(run, head);
        hopeful += !plan_fails(head);
    }
    return hopeful;
}

/* Deals with the failing heads whose turn does not matter, and returns how many others are left. */
static uint32_t drop_bystanders(struct quota_run *run, uint32_t count, uint32_t hopeful, enum progress *progress)
{
    uint32_t kept = 0;
    for (struct head *head = run->heads; head < run->heads + count; head++) {
        if (*progress == PROGRESS_NONE && (head->scan_from || head->cursor))
            *progress = PROGRESS_CURSORS;
        if (plan_fails(head) && (!hopeful || !bears_on_others(run, head->team, head->job))) {
            if (handle_failure(run, head))
                *progress = PROGRESS_MADE;
            continue;
        }
        if (head->mode == PLAN_HOPELESS)
            quota_plan_make(run, head, false);
        if (&run->heads[kept++] != head)
            run->heads[kept - 1] = *head;
    }
    return kept;
}

static enum progress evict(struct quota_run *run, enum progress progress)
{
    /* A victim that an earlier cycle of this instant admitted has started, as in Kueue. */
    if (run->evictions.count)
        sim_place_admitted(run->sim);
    for (size_t i = 0; i < run->evictions.count; i++) {
        const struct eviction *eviction = &run->evictions.items[i];
        eviction->victim->chosen = false;
        if (eviction->victim->tier == STOPPING_TIER)
            continue;
        const bool stopped = admission_revoke(run, eviction->victim, eviction->by);
        progress = stopped || progress == PROGRESS_RELEASE ? PROGRESS_RELEASE : PROGRESS_MADE;
    }
    run->evictions.count = 0;
    return progress;
}

static enum progress admit(struct quota_run *run, enum progress progress)
{
    if (!run->admissions.count)
        return progress;
    for (size_t i = 0; i < run->admissions.count; i++) {
        const struct head *head = run->admissions.items[i];
        if (!run->options.by_placement)
            admission_grant(run, head->class, head->job, head->flavor);
        if (head->starving)
            wake_tree(run, head->team->tree);
    }
    run->admissions.count = 0;
    /* Only a job that runs is protected. */
    if (run->options.min_runtime)
        sim_place_admitted(run->sim);
    return progress == PROGRESS_RELEASE ? progress : PROGRESS_MADE;
}

static enum progress run_cycle(struct quota_run *run, uint32_t count)
{
    enum progress progress = count < run->active.count ? PROGRESS_MADE : PROGRESS_NONE;
    run->cycle++;
    if (!count)
        return progress;
    count = drop_bystanders(run, count, plan_heads(run, count), &progress);
    heads_sort(run, run->heads, count);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && run->heads[end].team->tree == run->heads[first].team->tree)
            end++;
        if (handle_tree(run, run->heads + first, end - first))
            progress = PROGRESS_MADE;
    }
    for (uint32_t i = 0; progress == PROGRESS_NONE && i < count; i++)
        if (run->heads[i].cursor)
            progress = PROGRESS_CURSORS;
    while (run->bookings.count) {
        const struct booking *booking = &run->bookings.items[--run->bookings.count];
        book(run, booking->team, booking->flavor, booking->amounts, -1);
    }
    return admit(run, evict(run, progress));
}

/* Heads that never park would go round their flavors for ever. Returns whether this set of cursors was seen before. */
static bool cursors_repeat(struct quota_run *run)
{
    VECTOR(uint32_t) cursors = {0};
    if (!allocated(run, VECTOR_RESERVE(cursors, run->active.count)))
        return true;
    for (size_t i = 0; i < run->active.count; i++) {
        struct team_state *team = run->active.items[i];
        cursors.items[i] = queue_cursor(&team->queue, queue_head(&team->queue, team->tree->wake).job, run->cycle);
    }
    const size_t seen = run->spun.texts.count;
    const uint32_t index = names_intern(&run->spun, cursors.items, run->active.count * sizeof(uint32_t));
    VECTOR_FREE(cursors);
    return !allocated(run, index != NO_NAME) || index < seen;
}

static void forget_cursors(struct quota_run *run)
{
    if (run->spun.texts.count) {
        names_free(&run->spun);
        run->spun = (struct names){0};
    }
}

void cycles_run(struct quota_run *run)
{
    forget_cursors(run);
    if (run->history.half_life)
        note_change_for_all(run);
    while (!sim_has_failed(run->sim)) {
        wake_hopeful_teams(run);
        const uint32_t count = take_heads(run);
        if (!run->active.count)
            break;
        const enum progress progress = run_cycle(run, count);
        if (progress == PROGRESS_RELEASE)
            return;
        if (progress == PROGRESS_MADE || (progress == PROGRESS_CURSORS && wake_sleeper_parks(run)))
            forget_cursors(run);
        else if (progress == PROGRESS_NONE || cursors_repeat(run))
            break;
    }
    wake_note_settled(run);
}
