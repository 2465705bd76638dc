#include "policy/quota/cycle.h"

#include "policy/quota/admission.h"
#include "policy/quota/entry_order.h"
#include "policy/quota/nominate.h"
#include "policy/quota/partial_admission.h"
#include "policy/quota/process_entry.h"
#include "policy/quota/readiness.h"
#include "policy/quota/requeue.h"
#include "policy/quota/skip.h"

/* The most that a cycle did; each includes those before it. */
enum cycle_progress {
    PROGRESS_NONE,
    PROGRESS_SCANS,   /* some scan began, or will begin, past the first flavor */
    PROGRESS_MADE,    /* a job was admitted, evicted or found inadmissible */
    PROGRESS_RELEASE, /* an evicted job has stopped */
};

struct scheduling_cycle {
    struct quota_run *run;
    uint32_t count;   /* of run.entries */
    uint32_t hopeful; /* entries that may be admitted or preempt */
    enum cycle_progress progress;
};

static void note_progress(struct scheduling_cycle *cycle, bool happened, enum cycle_progress progress)
{
    if (happened && progress > cycle->progress)
        cycle->progress = progress;
}

static void requeue_early_failures(struct scheduling_cycle *cycle)
{
    struct quota_run *run = cycle->run;
    uint32_t kept = 0;
    for (const struct cycle_entry *entry = run->entries; entry < run->entries + cycle->count; entry++) {
        note_progress(cycle, entry->scan_from || entry->next_flavor, PROGRESS_SCANS);
        if (fails_out_of_turn(run, entry, cycle->hopeful))
            note_progress(cycle, requeue_failed_entry(run, entry), PROGRESS_MADE);
        else if (&run->entries[kept++] != entry)
            run->entries[kept - 1] = *entry;
    }
    cycle->count = kept;
}

static void process_entries(struct scheduling_cycle *cycle)
{
    struct quota_run *run = cycle->run;
    run->processing = true;
    for (uint32_t first = 0, end = 0; first < cycle->count; first = end) {
        while (end < cycle->count && run->entries[end].turn == run->entries[first].turn)
            end++;
        note_progress(cycle, process_entries_of_tree(run, run->entries + first, end - first), PROGRESS_MADE);
    }
    for (uint32_t i = 0; cycle->progress == PROGRESS_NONE && i < cycle->count; i++)
        note_progress(cycle, run->entries[i].next_flavor, PROGRESS_SCANS);
    while (run->assumed.count) {
        const struct assumed_usage *assumed = &run->assumed.items[--run->assumed.count];
        add_usage(run, assumed->team, assumed->flavor,
                  run->assumed_amounts.items + run->assumed.count * run->cache.resource_count, -1);
    }
    run->bookings.count = 0;
    run->processing = false;
}

static void evict_targets(struct scheduling_cycle *cycle)
{
    struct quota_run *run = cycle->run;
    /* A target that an earlier cycle of this instant admitted has started, as in Kueue. */
    if (run->preemptions.count)
        sim_place_admitted(run->sim);
    for (size_t i = 0; i < run->preemptions.count; i++) {
        const struct issued_preemption *preemption = &run->preemptions.items[i];
        preemption->target->chosen = false;
        if (preemption->target->tier != STOPPING_TIER)
            note_progress(cycle, true,
                          admission_revoke(run, preemption->target, preemption->by) ? PROGRESS_RELEASE : PROGRESS_MADE);
    }
    run->preemptions.count = 0;
}

/* Returns false if the entry's provisioning request fails, so that it gives its quota back. */
static bool grant(struct quota_run *run, const struct cycle_entry *entry)
{
    const bool fails = run->readiness && readiness_request_fails(run, entry);
    admission_grant(run, entry);
    if (run->readiness && !sim_has_failed(run->sim))
        readiness_note_admission(run, entry, fails);
    return !fails || sim_job_state(run->sim, entry->job) == SIM_JOB_RUNNING;
}

static void admit_workloads(struct scheduling_cycle *cycle)
{
    struct quota_run *run = cycle->run;
    for (size_t i = 0; i < run->admissions.count; i++) {
        const struct cycle_entry *entry = run->admissions.items[i];
        if (!run->options.by_placement)
            note_progress(cycle, !grant(run, entry), PROGRESS_RELEASE);
        if (entry->starving)
            requeue_inadmissible(run, entry->team->tree);
    }
    /* Only a job that runs is protected. */
    if (run->admissions.count && run->options.min_runtime)
        sim_place_admitted(run->sim);
    note_progress(cycle, run->admissions.count, PROGRESS_MADE);
    run->admissions.count = 0;
}

/* One cycle, on the heads that were taken. */
static enum cycle_progress run_cycle(struct quota_run *run, uint32_t heads)
{
    struct scheduling_cycle cycle = {.run = run};
    cycle.count = nominate(run, heads, &cycle.hopeful);
    run->cycle++;
    requeue_early_failures(&cycle);
    entries_sort(run, run->entries, cycle.count);
    process_entries(&cycle);
    evict_targets(&cycle);
    admit_workloads(&cycle);
    partial_undo(run, run->entries, cycle.count);
    return cycle.progress;
}

/* ---- Coming to rest ---- */

/* Heads that never become inadmissible would go round their flavors for ever. Returns whether their next scans are a
 * set that was seen before. */
static bool scans_repeat(struct quota_run *run)
{
    VECTOR(uint32_t) positions = {0};
    if (!allocated(run, VECTOR_RESERVE(positions, run->active.count)))
        return true;
    for (size_t i = 0; i < run->active.count; i++) {
        const struct pending_queue *queue = &run->active.items[i]->queue;
        positions.items[i] = queue_next_flavor(queue, queue_head(queue).queued.job, run->cycle);
    }
    const size_t seen = run->scans_seen.texts.count;
    const uint32_t index = names_intern(&run->scans_seen, positions.items, run->active.count * sizeof(uint32_t));
    VECTOR_FREE(positions);
    return !allocated(run, index != NO_NAME) || index < seen;
}

static void forget_scans(struct quota_run *run)
{
    if (run->scans_seen.texts.count) {
        names_free(&run->scans_seen);
        run->scans_seen = (struct names){0};
    }
}

void cycles_run(struct quota_run *run)
{
    forget_scans(run);
    run->epoch++;
    if (run->history.half_life)
        note_change_for_all(run);
    for (enum cycle_progress progress = PROGRESS_MADE; !sim_has_failed(run->sim);) {
        if (run->readiness && readiness_blocks_admission(run))
            return;
        uint64_t skippable;
        const uint32_t heads = take_heads(run, progress == PROGRESS_NONE, &skippable);
        const uint64_t first = run->cycle;
        progress = heads ? run_cycle(run, heads) : PROGRESS_NONE;
        if (progress == PROGRESS_RELEASE)
            return;
        if (progress == PROGRESS_NONE && skippable == NO_TURN)
            break;
        /* A cycle that did nothing would repeat itself until a team that skips has its turn. */
        if (progress == PROGRESS_NONE)
            run->cycle = first + skippable;
        if (progress != PROGRESS_SCANS || skip_made_progress(run))
            forget_scans(run);
        else if (scans_repeat(run))
            break;
    }
    note_settled(run);
}
