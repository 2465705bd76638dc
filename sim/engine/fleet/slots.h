/* What the fleet's files share. A slot is a node's place, with or without a machine in it. */
#ifndef ENGINE_FLEET_SLOTS_H
#define ENGINE_FLEET_SLOTS_H

#include "engine/fleet/fleet.h"

#include <gsl/gsl_rng.h>

enum outage { OUTAGE_NONE, OUTAGE_DRAINED, OUTAGE_DOWN };

struct slot {
    sim_time ready_at, ends_at;
    sim_time idle_since, release_at;
    sim_time idle_timer; /* the one that is set, or SIM_NEVER */
    uint64_t pinned_in;
    VECTOR(sim_job) jobs;
    gsl_rng *failures, *interruptions;
    uint32_t life; /* in records.lives; SIM_NONE with no machine */
    enum node_end ends_by;
    enum outage outage_by_name;
    bool drained; /* by any outage */
    bool booted, noticed, in_repair;
    bool overdue;         /* idle past its timeout */
    bool release_delayed; /* the policy has had its say on release_at */
    bool counts_as_missing, counts_as_wanted;
};

/* Spreads a nodeset's requests over minutes. */
struct rate_limiter {
    sim_time minute;
    uint32_t requests;
};

/* A nodeset's state. Its bit sets are numbered from its first node. */
struct nodeset_fleet {
    struct bitset wanted; /* static nodes to request as soon as they can be had */
    struct bitset overdue;
    struct rate_limiter limiter;
    sim_time fallback_at;   /* when it stops waiting for its first type, or SIM_NEVER */
    uint32_t drained, down; /* how many nodes are out by count */
    uint32_t out;           /* how many are out for any reason */
    bool listed;            /* in fleet.overdue_sets */
};

struct type_supply {
    uint32_t next_step, step_count; /* the count that the latest step allows */
    uint32_t noticed;               /* machines that are about to be taken back */
    bool short_now;
    gsl_rng *shortages;
};

struct fleet {
    struct slot *slots;
    struct nodeset_fleet *nodesets;
    struct type_supply *supplies;
    VECTOR(uint32_t) managed_sets; /* nodesets with standby nodes, fallback_wait or move_back, or that exchange nodes */
    uint32_t *waiting_of_shape;    /* NULL unless nodes can be exchanged; admitted and starting jobs count too */
    uint32_t whole_shapes;         /* the shapes of reduced jobs come after these */
    VECTOR(uint32_t) overdue_sets;
    VECTOR(uint32_t) scratch;
    uint32_t wanted;  /* over all nodesets */
    bool may_restore; /* something has changed that may let a wanted node be had */
    uint64_t pin_serial;
};

static inline const struct nodeset *nodeset_at(const struct sim *sim, uint32_t node)
{
    return &sim->variant->nodesets[sim->cluster.resources.nodes[node].nodeset];
}

/* The node's number within its nodeset. */
static inline uint32_t number_of(const struct sim *sim, uint32_t node)
{
    return node - sim->cluster.nodesets[sim->cluster.resources.nodes[node].nodeset].first_node;
}

static inline bool is_dynamic(const struct sim *sim, uint32_t node)
{
    return number_of(sim, node) >= nodeset_at(sim, node)->static_count;
}

/* slots.c */
void slot_update_state(struct sim *sim, uint32_t node); /* after any change of its flags */
void slot_open_life(struct sim *sim, uint32_t node, sim_time requested);
void slot_request(struct sim *sim, uint32_t node); /* its machine is attached */
void slot_become_ready(struct sim *sim, uint32_t node);
void slot_cordon(struct sim *sim, uint32_t node); /* it has been drained or given notice */
void slot_end_at(struct sim *sim, uint32_t node, sim_time at, enum node_end why);
void slot_empty(struct sim *sim, uint32_t node, enum node_end why);
void slot_count_ready(struct sim *sim, uint32_t group, int32_t count);

/* outages.c */
bool outages_hold_at_start(const struct sim *sim, uint32_t node);
uint32_t outages_fewest(const struct sim *sim, uint32_t set); /* that are ever out by count */

/* idle.c */
void idle_begin(struct sim *sim, uint32_t node);
void idle_end(struct sim *sim, uint32_t node);
void idle_on_timer(struct sim *sim, uint32_t node);
void idle_release_overdue(struct sim *sim, sim_time idle_before);
uint32_t idle_count(const struct sim *sim, uint32_t nodeset); /* ready or booting */

/* exchange.c */
bool exchange_concerns(const struct nodeset *nodeset);
void exchange_begin(struct sim *sim);
void exchange_kept_nodes(struct sim *sim, uint32_t set);

/* supply.c */
void supply_set_limits(struct sim *sim);
void supply_begin(struct sim *sim);
void supply_on_timer(struct sim *sim, struct timer timer);
void supply_give_notice(struct sim *sim, uint32_t node);
void supply_changed(struct sim *sim);

/* service.c */
void service_set_limits(struct sim *sim);
void service_begin(struct sim *sim);
void service_on_timer(struct sim *sim, uint32_t set);
sim_time service_last_delivery(const struct variant *variant);

/* faults.c */
void faults_begin(struct sim *sim);
void faults_on_timer(struct sim *sim, struct timer timer);
sim_time random_span(gsl_rng *random, sim_time mean); /* exponential, and at least a millisecond */

#endif
