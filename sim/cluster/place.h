/* Choosing a job's nodes by the scenario's `placement`: ready ones first, then booting ones, then new ones. */
#ifndef CLUSTER_PLACE_H
#define CLUSTER_PLACE_H

#include "cluster/fragmentation.h"

typedef VECTOR(struct allocation) allocation_list;

/* A node that is off, and the machine to put in it. */
struct fresh_node {
    uint32_t node, group;
};

struct placer {
    struct cluster *cluster;
    allocation_list chosen;    /* the latest choice */
    allocation_list set_aside; /* an earlier choice, to compare with */
    VECTOR(struct fresh_node) fresh;

    struct sweep_cursor {
        uint32_t partial;         /* the next partly used node's entry */
        uint32_t idle[UP_STATES]; /* no idle node below this one is left */
    } * cursors;                  /* by eligible group */
    uint64_t *used_in;            /* by node: the latest choice that has a task there */
    uint64_t choices;
};

/* All shapes must be known. Running out of memory, here and below, sets the cluster's flag. */
void placer_create(struct placer *placer, struct cluster *cluster, const struct shapes *shapes);
void placer_free(struct placer *placer);

/* Chooses nodes for a job that fits within the reach. The cluster is left as it was. Returns false only where nodesets
 * with fallback types share a short supply, and the new nodes of the chosen domains would be of other types. */
bool place_choose(struct placer *placer, const struct job_layout *layout, enum node_reach reach);

/* Makes the policy's own nodes the choice. */
enum place_result { PLACE_CHOSEN, PLACE_NOT_SUPPLIED, PLACE_NO_ROOM, PLACE_MISCOUNTED, PLACE_SPANS_DOMAINS };
enum place_result place_on_spans(struct placer *placer, const struct job_layout *layout, const struct sim_span *spans,
                                 uint32_t span_count);

/* The same for the nodes on which a job is known to run, one to a span, whether or not they take new jobs. Tasks that
 * the spans do not count are spread as evenly as the room allows. False if they do not fit. */
bool place_on_recorded(struct placer *placer, const struct job_layout *layout, const struct sim_span *spans,
                       uint32_t span_count);

/* Puts booting machines in the choice's fresh nodes, or takes them out again. */
void place_attach_fresh(struct placer *placer);
void place_detach_fresh(struct placer *placer);

/* Charges the choice to its nodes, which must have machines, and lists what the job then holds. */
void place_take(struct placer *placer, const struct job_layout *layout, allocation_list *held);
void place_give_back(struct cluster *cluster, const struct job_layout *layout, const allocation_list *held);

#endif
