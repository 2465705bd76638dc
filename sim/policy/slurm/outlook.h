/* Where each class of task has room, now and as running jobs reach their limits.
 *
 * A view is brought up to date from the nodes' log when it is asked for. Views are kept within a fixed amount of
 * memory, so one holds only until another is asked for. */
#ifndef POLICY_SLURM_OUTLOOK_H
#define POLICY_SLURM_OUTLOOK_H

#include "policy/slurm/nodes.h"
#include "policy/slurm/timeline.h"

struct view {
    uint32_t task_class;
    uint64_t changes, supply_changes;
    node_word *usable;       /* now */
    node_word *preempting;   /* with GONE_PREEMPTABLE; kept only for a class that may preempt */
    node_word *capable;      /* with GONE_ALL */
    node_word *possible;     /* its partition's available nodes, less those that the provider would not supply */
    uint32_t most_tasks;     /* no node has room for more */
    uint32_t *off_room;      /* by nodeset: the room on a node that is off */
    struct vacancy *emptied; /* by node: with GONE_ALL; its tasks are SIM_NONE until it is asked for */

    struct timeline openings; /* when each node becomes usable */
    node_word *milestones;    /* the nodes of the first 0, stride, 2 * stride, ... openings */
    size_t milestone_count;   /* that are filled in */
};

struct outlook {
    const struct nodes *nodes;
    struct view *views;
    uint32_t view_count, most_views, next_reused;
    VECTOR(uint32_t) view_of; /* by class; may be out of date */
    struct timeline *ends;    /* by preemptor: the expected ends of the jobs that it cannot preempt */
    /* Forecasts in a row mostly cut the ends at the same places. These are the latest, by a window's leading zeros. */
    size_t ends_by_window[64];
    struct revision revision;
    size_t stride;
};

/* Those that return bool or a pointer give false or NULL once the run has failed. */
bool outlook_init(struct outlook *outlook, const struct nodes *nodes);
void outlook_free(struct outlook *outlook);

struct view *outlook_view(struct outlook *outlook, const struct slurm_job *job);

/* As nodes_vacancy(). On a large cluster most nodes that a job could get are empty by then, and those are remembered.
 */
static inline struct vacancy view_vacancy(const struct view *view, const struct nodes *nodes,
                                          const struct slurm_job *job, uint32_t node, departure gone)
{
    if (nodes->last_end[node] > (gone > 0 ? gone : 0))
        return nodes_vacancy(nodes, job, node, gone);
    if (view->emptied[node].tasks == SIM_NONE)
        view->emptied[node] = nodes_vacancy(nodes, job, node, GONE_ALL);
    return view->emptied[node];
}

/* Whether the job fits on these nodes, each of which has room for a task. */
bool outlook_enough(const struct outlook *outlook, const struct view *view, const struct slurm_job *job,
                    const node_word *usable, departure gone);

/* Whether it fits within `allowed` with GONE_NONE, GONE_PREEMPTABLE or GONE_ALL; `usable` receives the nodes there
 * that have room. */
bool outlook_fits(const struct outlook *outlook, const struct view *view, const struct slurm_job *job,
                  const node_word *allowed, departure gone, node_word *usable);

/* Brings the view's openings up to date, which those below need. */
bool outlook_look_ahead(struct outlook *outlook, struct view *view, const struct slurm_job *job);

/* The nodes within `allowed` that are usable with `gone`, from GONE_PREEMPTABLE on. */
void outlook_usable_by(const struct outlook *outlook, struct view *view, departure gone, const node_word *allowed,
                       node_word *usable);

/* The least `gone` with which `count` of the allowed nodes are usable, or NO_DEPARTURE. */
departure outlook_opening(const struct outlook *outlook, struct view *view, const node_word *allowed, uint32_t count);

const struct timeline *outlook_ends(struct outlook *outlook, uint32_t preemptor);

static inline uint32_t view_fewest_nodes(const struct view *view, const struct slurm_job *job)
{
    return view->most_tasks == 1 ? job->tasks : (job->tasks - 1) / view->most_tasks + 1;
}

#endif
