/* The lives of nodes: requested, booted, idle, released, interrupted, failed and restored. */
#ifndef ENGINE_FLEET_FLEET_H
#define ENGINE_FLEET_FLEET_H

#include "engine/state.h"

/* Readies the static nodes that can be had, and sets the cluster's limits and sim.tracks_nodes. */
void fleet_create(struct sim *sim);
void fleet_free(struct sim *sim);

/* Tells the ledger of the nodes that are ready at time 0, and starts the clocks of supply and faults. */
void fleet_begin(struct sim *sim);

/* Cuts the nodes' lives at the records' end. */
void fleet_close(struct sim *sim);

/* The time of the last supply step or event. After it, only chance changes what can be had. */
sim_time fleet_last_planned_change(const struct sim *sim);

/* The number of events up to the last one that takes nodes out or brings them back. */
uint32_t fleet_outage_events(const struct sim *sim);

/* Drains, sets down or resumes the event's nodes, or books the quotas that follow a delivery. The run must be
 * deferring. */
void fleet_apply_event(struct sim *sim, const struct change *change);

/* The rest is for runs that track nodes. These three must be called while the run is deferring. */
void fleet_on_timer(struct sim *sim, struct timer timer);
void fleet_before_decisions(struct sim *sim);
void fleet_after_decisions(struct sim *sim);

/* The job has begun to wait (sign 1), or no longer does (-1). */
void fleet_count_waiting(struct sim *sim, sim_job job, int sign);

/* When all of these nodes will be ready, if the placer's fresh nodes are requested now. */
sim_time fleet_ready_time(const struct sim *sim, const allocation_list *held);

/* Requests the machines that are attached to the placer's fresh nodes. */
void fleet_request_fresh(struct sim *sim);

/* Puts a machine of the group in a node that is off, and has it ready at once. */
void fleet_power_on(struct sim *sim, uint32_t node, uint32_t group);

/* The attempt has taken the placer's choice; its fresh nodes are requested. Returns how many of its nodes boot. */
uint32_t fleet_occupy(struct sim *sim, const struct attempt *attempt);

/* It has given its nodes back. */
void fleet_vacate(struct sim *sim, const struct attempt *attempt);

/* An admitted job counts on these nodes, so they are not released while idle. */
void fleet_pin(struct sim *sim, const allocation_list *held);
void fleet_unpin_all(struct sim *sim);

/* See sim_power_down(). */
bool fleet_power_down(struct sim *sim, uint32_t node);

#endif
