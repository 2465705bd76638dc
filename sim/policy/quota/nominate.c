#include "policy/quota/nominate.h"

#include "policy/quota/failures.h"
#include "policy/quota/flavor_assigner.h"
#include "policy/quota/partial_admission.h"
#include "policy/quota/skip.h"
#include "policy/quota/tas.h"

static struct cycle_entry entry_for(const struct quota_run *run, struct cluster_queue *team, struct queue_head head)
{
    const sim_job job = head.queued.job;
    return (struct cycle_entry){
        .team = team,
        .class = head.class,
        .timestamp = head.queued.timestamp,
        .job = job,
        .demand = head.class->demand,
        .scan_from = team->queue.last_assignments.count ? queue_next_flavor(&team->queue, job, run->cycle + 1) : 0,
        .starving = is_starving(run, job),
    };
}

/* Teams that have a head move to the front. They are likely to have the next one too, and once one head is found, the
 * other teams need to judge no more than their own. */
uint32_t take_heads(struct quota_run *run, bool idling, uint64_t *skippable)
{
    uint32_t count = 0;
    size_t kept = 0;
    *skippable = NO_TURN;
    skip_review_watched(run);
    struct cluster_queue **teams = run->active.items;
    for (size_t i = 0; i < run->active.count; i++) {
        struct cluster_queue *team = teams[i];
        const struct queue_head head = skip_or_take_head(run, team, count && !idling ? 1 : *skippable);
        if (!team->active)
            continue;
        teams[kept++] = team;
        if (head.class) {
            teams[kept - 1] = teams[count];
            teams[count] = team;
            run->entries[count++] = entry_for(run, team, head);
        } else if (skip_cycles_left(run, team) < *skippable) {
            *skippable = skip_cycles_left(run, team);
        }
    }
    run->active.count = kept;
    return count;
}

/* Under instant timing, a job whose targets are still stopping preempts no one else. */
static void await_earlier_targets(struct quota_run *run, struct cycle_entry *entry)
{
    const struct cluster_queue *team = entry->team;
    const size_t first = run->targets.count;
    for (size_t i = 0; i < team->awaited.count; i++)
        if (team->awaited.items[i]->evicted_for == entry->job)
            allocated(run, VECTOR_PUSH(run->targets, team->awaited.items[i]));
    if (run->targets.count == first || !entry->demand[run->targets.items[first]->flavor])
        return;
    entry->awaiting = true;
    entry->mode = MODE_PREEMPT;
    entry->next_flavor = 0;
    entry->first_target = (uint32_t)first;
    entry->target_count = (uint32_t)(run->targets.count - first);
    entry->flavor = run->targets.items[first]->flavor;
    entry->level = cache_borrowing_level(&run->cache, team->node, entry->flavor, entry->demand[entry->flavor]);
    if (run->options.by_topology)
        tas_place_without_targets(run, entry);
}

/* A team that skips has a head that fails. If that bears on entries that may succeed, it has to take part after all. */
static uint32_t add_skipped_heads(struct quota_run *run, uint32_t count)
{
    for (size_t i = 0; i < run->active.count; i++) {
        struct cluster_queue *team = run->active.items[i];
        if (!team->skip.requeue || !failure_affects_others(run, team))
            continue;
        skip_end(run, team);
        run->entries[count] = entry_for(run, team, queue_head(&team->queue));
        run->entries[count++].mode = MODE_FAILS;
    }
    return count;
}

/* Under topology-aware scheduling, an entry with no targets may be assigned again in its turn, and then find some. */
static bool is_hopeful(const struct quota_run *run, const struct cycle_entry *entry)
{
    return !entry_fails(entry) || (run->options.by_topology && entry->mode == MODE_PREEMPT);
}

bool fails_out_of_turn(const struct quota_run *run, const struct cycle_entry *entry, uint32_t hopeful)
{
    return !is_hopeful(run, entry) && (!hopeful || (!entry->starving && !failure_affects_others(run, entry->team)));
}

uint32_t nominate(struct quota_run *run, uint32_t count, uint32_t *hopeful)
{
    *hopeful = 0;
    run->targets.count = run->spans.count = 0;
    for (struct cycle_entry *entry = run->entries; entry < run->entries + count; entry++) {
        assign_flavor(run, entry, true);
        if (entry->class->min_tasks && entry_fails(entry))
            partial_assign(run, entry);
        if (entry->mode == MODE_FAILS)
            failure_note(run, entry);
        if (entry->mode != MODE_FIT && entry->team->awaited.count && !run->options.real_timing)
            await_earlier_targets(run, entry);
        *hopeful += is_hopeful(run, entry);
    }
    if (!*hopeful)
        return count;
    count = add_skipped_heads(run, count);
    for (struct cycle_entry *entry = run->entries; entry < run->entries + count; entry++)
        if (entry->mode == MODE_FAILS && !fails_out_of_turn(run, entry, *hopeful))
            assign_flavor(run, entry, false);
    return count;
}
