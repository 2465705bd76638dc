/* The avail bitmaps: the nodes on which a class of task has room, now and as running jobs reach their limits.
 *
 * Slurm works these out anew for each job, in _get_res_avail() of src/plugins/select/cons_common/job_test.c. Here they
 * are cached for each class of task. Invariant: what avail_for_job() returns equals a fresh scan of the nodes, since it
 * first takes in the nodes' log. The cache has a fixed size, so an entry holds only until another is asked for. */
#ifndef POLICY_SLURM_AVAIL_H
#define POLICY_SLURM_AVAIL_H

#include "policy/slurm/node_table.h"
#include "policy/slurm/node_timeline.h"

/* The vacancy that was last worked out for a node, and the values of `gone` for which it holds. */
struct known_vacancy {
    end_key from, until;
    struct sim_vacancy vacancy;
};

struct avail_bitmaps {
    uint32_t task_class;
    uint64_t changes, supply_changes;
    sim_node_word *usable;       /* now */
    sim_node_word *preempting;   /* with GONE_PREEMPTABLE; kept only for a class that may preempt */
    sim_node_word *capable;      /* with GONE_ALL */
    sim_node_word *possible;     /* its partition's available nodes, less those that the provider would not supply */
    uint32_t most_tasks;         /* no node has room for more */
    uint32_t *off_room;          /* by nodeset: the room on a node that is off */
    sim_node_word *empty;        /* the nodes that are alike now; see sim_availability */
    struct known_vacancy *known; /* by node */
    sim_node_word *has_known;    /* the nodes that have not changed since theirs was worked out */

    struct node_timeline openings; /* when each node becomes usable */
};

struct avail_cache {
    const struct node_table *nodes;
    struct avail_bitmaps *entries;
    uint32_t entry_count, most_entries, next_reused;
    VECTOR(uint32_t) entry_of;  /* by class; may be out of date */
    struct node_timeline *ends; /* by preemptor: the expected ends of the jobs that it cannot preempt */

    struct node_timeline emptyings; /* when each node of `uniform` has no job left */
    struct timeline_update update;
    sim_node_word *uniform; /* the nodes that are like the rest of their nodeset whenever they are empty */
    sim_node_word *alike;   /* working space */
};

/* Those that return bool or a pointer give false or NULL once the run has failed. */
bool avail_init(struct avail_cache *avail_cache, const struct node_table *nodes, uint32_t most_entries);
void avail_free(struct avail_cache *avail_cache);

struct avail_bitmaps *avail_for_job(struct avail_cache *avail_cache, const struct slurm_job *job);

/* Whether the job fits on these nodes, each of which has room for a task. */
bool avail_is_enough(const struct avail_cache *avail_cache, const struct avail_bitmaps *avail,
                     const struct slurm_job *job, const sim_node_word *usable, end_key gone);

/* The nodes that it gets of those, or NULL if it does not fit. Valid until the next call. */
const struct sim_selection *avail_select(const struct avail_cache *avail_cache, const struct avail_bitmaps *avail,
                                         const struct slurm_job *job, const sim_node_word *usable, end_key gone);

/* Whether it fits within `allowed` with GONE_NONE, GONE_SUSPENDABLE, GONE_PREEMPTABLE or GONE_ALL; `usable` receives
 * the nodes there that have room. */
bool avail_fits(const struct avail_cache *avail_cache, const struct avail_bitmaps *avail, const struct slurm_job *job,
                const sim_node_word *allowed, end_key gone, sim_node_word *usable);

/* Brings the entry's openings up to date. They hold for each `gone` from GONE_PREEMPTABLE on. */
bool avail_update_openings(struct avail_cache *avail_cache, struct avail_bitmaps *avail, const struct slurm_job *job);

const struct node_timeline *avail_ends(struct avail_cache *avail_cache, uint32_t preemptor);

static inline uint32_t avail_fewest_nodes(const struct avail_bitmaps *avail, const struct slurm_job *job)
{
    return avail->most_tasks == 1 ? job->tasks : (job->tasks - 1) / avail->most_tasks + 1;
}

#endif
