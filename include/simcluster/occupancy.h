/* Who is on each node, and what a node would offer once some of them are gone. Part of policy.h.
 *
 * The engine keeps this table only for a policy that asks for it, and keeps it current as jobs start and stop. */
#ifndef SIMCLUSTER_OCCUPANCY_H
#define SIMCLUSTER_OCCUPANCY_H

#include "select.h"

/* One job on one node. */
struct sim_occupant {
    int64_t end;                        /* the job's end key: see sim_track_occupancy() */
    int32_t holds[SIM_BASIC_RESOURCES]; /* on this node */
    sim_job job;
    uint32_t next;  /* the occupant of this node that ends next, or 0 */
    bool plain;     /* see sim_job_is_plain() */
    bool suspended; /* it is on the node, but holds nothing for now; `holds` is what it needs to resume */
};

struct sim_occupancy {
    const uint32_t *first;                /* by node: its occupant that ends first, or 0 */
    const int64_t *last_end;              /* by node: the end key of its last occupant, or 0 */
    const struct sim_occupant *occupants; /* from 1; the array moves when a job starts */
};

/* A number above 0 that says when the policy expects a job to end. It must not call the engine's decisions. */
typedef int64_t sim_end_key_of(void *context, sim_job job, sim_time expected_end);

/* From create(): has the table kept from now on. It lasts as long as the run; NULL if the run has failed. Without a
 * function, an end key is the expected end of the job's attempt, and at least 1. */
const struct sim_occupancy *sim_track_occupancy(struct sim *sim, sim_end_key_of *end_key, void *context);

/* An end key is worked out when the job gets its nodes, and again at this call. */
void sim_renew_end_key(struct sim *sim, sim_job job);

/* The jobs to think of as gone: those whose end key is at most `ended_by`, and those for which `also` is true. */
struct sim_removal {
    int64_t ended_by;
    bool (*also)(const void *context, sim_job job); /* may be NULL */
    const void *context;
};

/* What the node would offer the job with those gone, or as it is now if `removal` is NULL. The room is at most 1 for a
 * job with one task to a node. This and the next call may end a forecast that is under way. */
struct sim_vacancy sim_node_vacancy(struct sim *sim, sim_job job, uint32_t node, const struct sim_removal *removal);

/* The least `ended_by`, from that of `removal` on, with which the node has room for a task; INT64_MAX if it never has.
 */
int64_t sim_node_usable_from(struct sim *sim, sim_job job, uint32_t node, const struct sim_removal *removal);

/* Whether the job's tasks are all alike and take only CPUs, memory and whole GPUs, so that amounts simply add up. */
bool sim_job_is_plain(const struct sim *sim, sim_job job);

/* Jobs with the same number, counted from 0, get the same vacancy on every node, however many tasks each of them has.
 * SIM_NONE if the job can never run, or the run has failed. */
uint32_t sim_job_task_shape(struct sim *sim, sim_job job);

#endif
