#include "policy/quota/process_entry.h"

#include "policy/quota/admission.h"
#include "policy/quota/entry_order.h"
#include "policy/quota/flavor_assigner.h"
#include "policy/quota/readiness.h"
#include "policy/quota/starvation.h"
#include "policy/quota/tas.h"

#include <string.h>

static void keep_next_flavor(struct quota_run *run, const struct cycle_entry *entry, uint32_t position)
{
    struct pending_queue *queue = &entry->team->queue;
    if (position || queue->last_assignments.count)
        allocated(run, queue_set_next_flavor(queue, entry->job, position, run->cycle));
}

bool requeue_failed_entry(struct quota_run *run, const struct cycle_entry *entry)
{
    keep_next_flavor(run, entry, entry->next_flavor);
    if (entry->next_flavor || entry->team->rules.strict_fifo || entry->starving)
        return false;
    class_tree_set_inadmissible(&entry->team->queue.classes, entry->class);
    return true;
}

/* ---- The cache within a cycle ---- */

static void assume_usage(struct quota_run *run, const struct cycle_entry *entry, const int64_t *amounts)
{
    const struct assumed_usage assumed = {entry->team->node, entry->flavor};
    const size_t count = run->cache.resource_count, first = run->assumed.count * count;
    if (allocated(run, VECTOR_RESERVE(run->assumed_amounts, first + count) && VECTOR_PUSH(run->assumed, assumed))) {
        memcpy(run->assumed_amounts.items + first, amounts, count * sizeof *amounts);
        add_usage(run, assumed.team, assumed.flavor, amounts, 1);
    }
    if (run->options.by_topology)
        tas_book(run, entry);
}

/* An entry with no targets, which could not take its quota back later, keeps the entries behind it from borrowing it.
 */
static void reserve_capacity(struct quota_run *run, const struct cycle_entry *entry)
{
    const struct quota_cache *cache = &run->cache;
    const struct quota_cell *cells = &entry->team->node->cells[first_cell(cache, entry->flavor)];
    int64_t amounts[QUOTA_RESOURCES] = {0};
    for (uint32_t r = 0; r < cache->resource_count; r++) {
        const int64_t left = (entry->level ? cells[r].limit : cells[r].nominal) - cells[r].usage;
        amounts[r] = larger(0, smaller(entry->demand[entry->flavor][r], left));
    }
    assume_usage(run, entry, amounts);
}

static void set_cycle_targets_removed(struct quota_run *run, bool removed)
{
    for (size_t i = 0; i < run->preemptions.count; i++) {
        struct admitted_workload *target = run->preemptions.items[i].target;
        add_usage(run, &run->cache.nodes[target->team], target->flavor, target->amounts, removed ? -1 : 1);
        target->removed = removed;
    }
}

static struct admitted_workload *target_at(const struct quota_run *run, const struct cycle_entry *entry, uint32_t index)
{
    return run->targets.items[entry->first_target + index];
}

/* The usage is put back at once, so shares need not hear of it. */
static void move_usage(const struct quota_run *run, const struct admitted_workload *target, int sign)
{
    cache_add_usage(&run->cache, &run->cache.nodes[target->team], target->flavor, target->amounts, sign);
}

static void move_targets(const struct quota_run *run, const struct cycle_entry *entry, int sign)
{
    for (size_t i = 0; i < run->preemptions.count; i++)
        move_usage(run, run->preemptions.items[i].target, sign);
    for (uint32_t i = 0; i < entry->target_count; i++)
        if (!target_at(run, entry, i)->chosen)
            move_usage(run, target_at(run, entry, i), sign);
}

static bool fits_without_targets(const struct quota_run *run, const struct cycle_entry *entry)
{
    move_targets(run, entry, -1);
    const bool fits = cache_fits(&run->cache, entry->team->node, entry->flavor, entry->demand[entry->flavor]);
    move_targets(run, entry, 1);
    return fits;
}

/* Earlier entries of the cycle may have taken the nodes that the assignment counted on. */
static bool finds_room(const struct quota_run *run, const struct cycle_entry *entry)
{
    const uint32_t type = run->cache.flavor_types[entry->flavor];
    if (!entry->target_count)
        return sim_fits(run->sim, entry->job, type);
    bool fits = sim_forecast_begin(run->sim, entry->job, type);
    for (uint32_t i = 0; i < entry->target_count; i++)
        if (sim_job_state(run->sim, target_at(run, entry, i)->job) != SIM_JOB_ADMITTED)
            fits = sim_forecast_without(run->sim, target_at(run, entry, i)->job);
    return fits;
}

static bool targets_overlap(const struct quota_run *run, const struct cycle_entry *entry)
{
    for (uint32_t i = 0; i < entry->target_count; i++)
        if (target_at(run, entry, i)->chosen)
            return true;
    return false;
}

/* An assignment can go stale only once another entry has booked nodes. */
static bool has_lost_its_nodes(struct quota_run *run, const struct cycle_entry *entry)
{
    return run->bookings.count && !tas_placement_stands(run, entry);
}

/* Under topology-aware scheduling, an entry whose quota fits but whose nodes are taken is assigned again. */
static void reassign_if_displaced(struct quota_run *run, struct cycle_entry *entry)
{
    if (run->bookings.count && !entry->awaiting && (entry->mode == MODE_FIT || entry->mode == MODE_PREEMPT) &&
        fits_without_targets(run, entry) && (!entry_fails(entry) || tas_place_on_empty_nodes(run, entry)) &&
        has_lost_its_nodes(run, entry))
        reassign_flavor(run, entry);
}

static bool is_outdated(struct quota_run *run, const struct cycle_entry *entry, bool overlaps)
{
    if (!fits_without_targets(run, entry))
        return true;
    if (run->options.by_topology)
        return (!entry->awaiting && targets_overlap(run, entry)) || has_lost_its_nodes(run, entry);
    return run->options.by_placement && (overlaps || !finds_room(run, entry));
}

/* ---- Outcomes ---- */

static void issue_preemptions(struct quota_run *run, const struct cycle_entry *entry)
{
    assume_usage(run, entry, entry->demand[entry->flavor]);
    for (uint32_t i = 0; i < entry->target_count; i++) {
        struct admitted_workload *target = target_at(run, entry, i);
        if (!target->chosen)
            target->chosen = allocated(run, VECTOR_PUSH(run->preemptions, (struct issued_preemption){target, entry}));
    }
    if (!entry->team->rules.strict_fifo)
        entry->team->queue.sticky = (struct queue_head){entry->class, {entry->timestamp, entry->job}};
    keep_next_flavor(run, entry, 0);
}

static void admit(struct quota_run *run, const struct cycle_entry *entry)
{
    add_usage(run, entry->team->node, entry->flavor, entry->demand[entry->flavor], 1);
    keep_next_flavor(run, entry, 0);
    allocated(run, VECTOR_PUSH(run->admissions, entry));
    if (run->options.by_topology)
        tas_book(run, entry);
    if (run->options.by_placement) {
        admission_grant(run, entry);
        if (run->readiness)
            readiness_note_admission(run, entry, false);
        sim_place_admitted(run->sim);
    }
}

/* Returns whether its class became inadmissible. */
static bool process_entry(struct quota_run *run, struct cycle_entry *entry)
{
    const bool overlaps = !entry->awaiting && targets_overlap(run, entry);
    if (overlaps && !run->options.by_placement) {
        set_cycle_targets_removed(run, true);
        reassign_flavor(run, entry);
        set_cycle_targets_removed(run, false);
        if (entry->mode == MODE_FIT) {
            issue_preemptions(run, entry);
            return false;
        }
    }
    if (!overlaps)
        reassign_if_displaced(run, entry);
    if (entry_fails(entry)) {
        if (entry->mode == MODE_PREEMPT && entry->team->rules.reclaim != PREEMPT_ANY &&
            (!run->options.by_topology || tas_place_on_empty_nodes(run, entry)))
            reserve_capacity(run, entry);
        return requeue_failed_entry(run, entry);
    }
    if (is_outdated(run, entry, overlaps) ||
        (entry->mode == MODE_FIT && run->options.blocks_admission && run->admissions.count))
        keep_next_flavor(run, entry, entry->next_flavor);
    else if (entry->mode == MODE_FIT)
        admit(run, entry);
    else
        issue_preemptions(run, entry);
    return false;
}

bool process_entries_of_tree(struct quota_run *run, struct cycle_entry *entries, uint32_t count)
{
    const struct starvation_guard guard = starvation_find_guard(run, entries, count);
    const bool by_tournament = needs_tournament(run, entries->team);
    bool any_inadmissible = false;
    for (uint32_t i = 0; i < count; i++) {
        struct cycle_entry *entry = &entries[i];
        if (by_tournament)
            entries_pick(run, entry, count - i);
        any_inadmissible |=
            must_give_way_to(entry, guard) ? requeue_failed_entry(run, entry) : process_entry(run, entry);
    }
    return any_inadmissible;
}
