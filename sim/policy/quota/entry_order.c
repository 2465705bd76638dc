#include "policy/quota/entry_order.h"

/* The entry that a cohort puts forward, as its children compare. */
struct tournament_entry {
    struct cycle_entry *entry; /* NULL between picks */
    bool borrows;
    uint64_t rank;
};

enum { FEW_ENTRIES = 16 };

bool entries_open(struct quota_run *run)
{
    run->entries = sim_allocate(run->sim, run->cache.team_count, sizeof(struct cycle_entry));
    run->contenders = sim_allocate(run->sim, run->cache.node_count, sizeof(struct tournament_entry));
    return run->entries && run->contenders;
}

/* How a node at or above the entry's team would stand with the entry's request. */
static struct tournament_entry contender_at(struct quota_run *run, struct cycle_entry *entry,
                                            const struct quota_node *node)
{
    if (entry->mode == MODE_NO_FIT)
        return (struct tournament_entry){entry, false, share_of(&run->shares, node)};
    const struct quota_cache *cache = &run->cache;
    const int64_t *amounts = entry->demand[entry->flavor];
    cache_add_usage(cache, entry->team->node, entry->flavor, amounts, 1);
    const struct tournament_entry contender = {
        entry, cache_borrows_in(cache, node, entry->flavor, cache_requested(cache, amounts)),
        share_of(&run->shares, node)};
    cache_add_usage(cache, entry->team->node, entry->flavor, amounts, -1);
    return contender;
}

static bool more_urgent(const struct cycle_entry *a, const struct cycle_entry *b)
{
    if (a->class->priority != b->class->priority)
        return a->class->priority > b->class->priority;
    return queued_before((struct queued_job){a->timestamp, a->job}, (struct queued_job){b->timestamp, b->job});
}

static bool entry_before(const struct cycle_entry *a, const struct cycle_entry *b)
{
    if (a->turn != b->turn)
        return a->turn < b->turn;
    return a->borrows != b->borrows ? b->borrows : a->rank != b->rank ? a->rank < b->rank : more_urgent(a, b);
}

static int compare_entries(const void *left, const void *right)
{
    return entry_before(left, right) ? -1 : 1;
}

/* Under topology-aware scheduling trees compete for nodes. Without fair sharing they are then in one order. With it,
 * Kueue picks trees at random; here cohorts go before teams that stand alone. */
static uint32_t turn_of(const struct quota_run *run, const struct cluster_queue *team)
{
    const uint32_t tree = (uint32_t)(team->tree - run->trees);
    if (!run->options.by_topology)
        return tree;
    return !run->options.fair_share ? 0 : team->node->parent ? tree : run->tree_count + tree;
}

void entries_sort(struct quota_run *run, struct cycle_entry *entries, uint32_t count)
{
    if (count < 2)
        return;
    history_apply(&run->history, &run->shares, run->now);
    for (struct cycle_entry *entry = entries; entry < entries + count; entry++) {
        const struct tournament_entry contender = run->options.fair_share
                                                      ? contender_at(run, entry, entry->team->node)
                                                      : (struct tournament_entry){.rank = entry->level};
        entry->turn = turn_of(run, entry->team);
        entry->borrows = contender.borrows;
        entry->rank = contender.rank;
    }
    if (count > FEW_ENTRIES) {
        qsort(entries, count, sizeof *entries, compare_entries);
        return;
    }
    for (uint32_t i = 1; i < count; i++) {
        const struct cycle_entry entry = entries[i];
        uint32_t at = i;
        for (; at > 0 && entry_before(&entry, &entries[at - 1]); at--)
            entries[at] = entries[at - 1];
        entries[at] = entry;
    }
}

static void offer_to_parent(struct quota_run *run, const struct quota_node *child, struct tournament_entry contender)
{
    struct tournament_entry *best = &run->contenders[child->parent->index];
    if (!best->entry || (contender.borrows != best->borrows ? best->borrows
                         : contender.rank != best->rank     ? contender.rank < best->rank
                                                            : more_urgent(contender.entry, best->entry)))
        *best = contender;
}

void entries_pick(struct quota_run *run, struct cycle_entry *entries, uint32_t count)
{
    if (count < 2)
        return;
    for (struct cycle_entry *entry = entries; entry < entries + count; entry++)
        offer_to_parent(run, entry->team->node, (struct tournament_entry){entry, entry->borrows, entry->rank});
    for (uint32_t i = 0; i < run->cache.cohort_count; i++) {
        const struct quota_node *cohort = run->cache.cohorts[i];
        struct cycle_entry *pick = run->contenders[cohort->index].entry;
        run->contenders[cohort->index].entry = NULL;
        if (pick && cohort->parent) {
            offer_to_parent(run, cohort, contender_at(run, pick, cohort));
        } else if (pick) {
            const struct cycle_entry first = *pick;
            *pick = entries[0];
            entries[0] = first;
        }
    }
}
