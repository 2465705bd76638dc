/* Whether one job would fit if some others were gone, worked out on a snapshot of the nodes that differ. */
#ifndef CLUSTER_FORECAST_H
#define CLUSTER_FORECAST_H

#include "cluster/place.h"
#include "cluster/select.h"

/* A job that must stay on one type has a layout for each, and fits if one of them does. */
struct forecast_target {
    const struct job_layout *layout;
    int64_t room[MOST_TASK_GROUPS];   /* on the nodes as they were at the beginning */
    int64_t gained[MOST_TASK_GROUPS]; /* in the snapshot */
    bool counted;                     /* `room` is exact, not just known to be enough */
    int64_t *table;                   /* its room by domain in the snapshot; NULL until that is needed */
};

/* Starts zeroed but for `cluster`. Running out of memory sets the cluster's flag. */
struct forecast {
    struct cluster *cluster;
    VECTOR(struct forecast_target) targets;
    int64_t free_places;
    int64_t countables_held[SIM_MOST_COUNTABLES]; /* as in the cluster */
    struct node_resources snapshot;
    uint64_t *copied_in; /* by node: the forecast in which it is in the snapshot */
    uint64_t serial;

    /* Only where the cluster has domains. */
    VECTOR(uint32_t) copied;  /* the nodes in the snapshot */
    VECTOR(int64_t *) tables; /* by target, kept for the next forecast */
    sim_node_word *withheld;  /* booked nodes that are off */
    bool any_withheld;
};

void forecast_free(struct forecast *forecast);

/* Begins with no layout; then add each. */
void forecast_begin(struct forecast *forecast);
void forecast_add(struct forecast *forecast, const struct job_layout *layout);

/* Puts a job in the snapshot (sign 1) or takes it off (-1). */
void forecast_charge(struct forecast *forecast, const struct job_layout *layout, const allocation_list *held, int sign);

/* Puts a job that holds no nodes in the snapshot, on these, even where they lack the room. A node that is off counts as
 * taken whole. The cluster must have domains. */
void forecast_book(struct forecast *forecast, const struct job_layout *layout, const struct sim_span *spans,
                   uint32_t span_count);

/* The nodes that the placement would give the first layout that goes by domains and fits. */
bool forecast_select(struct forecast *forecast, struct node_choice *choice);

static inline bool forecast_withholds(const struct forecast *forecast, uint32_t node)
{
    return forecast->any_withheld && sim_set_has(forecast->withheld, node);
}

bool forecast_fits(struct forecast *forecast);

/* Room in the snapshot for the largest task, on a node that is ready or booting. */
uint32_t forecast_room(const struct forecast *forecast, uint32_t node);

/* A start during a forecast goes: forecast_prepare, attach the fresh nodes, forecast_cover, take the choice. Then the
 * snapshot is as if the job had already ended. If the start is undone, forecast_uncover comes before detaching. */
void forecast_prepare(struct forecast *forecast);
void forecast_cover(struct forecast *forecast, const struct placer *placer);
void forecast_uncover(struct forecast *forecast, const struct placer *placer);

#endif
