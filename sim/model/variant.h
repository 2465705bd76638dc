/* One fully resolved version of a scenario: all that a run needs except its jobs. Read-only once built. */
#ifndef MODEL_VARIANT_H
#define MODEL_VARIANT_H

#include "base/arena.h"
#include "model/machines.h"
#include "model/settings.h"
#include "model/teams.h"

enum placement { PLACEMENT_PACK, PLACEMENT_SPREAD, PLACEMENT_FIRST_FIT, PLACEMENT_LEAST_FRAGMENTATION };

struct priority_class {
    const char *name;
    int32_t weight;
};

/* A section as an event left it. */
struct changed_section {
    uint32_t index; /* in the variant's settings */
    struct section section;
};

/* The state of everything that an [event] can change, from that event on. Indices are as in the variant. */
struct change {
    const char *name;
    sim_time at;
    struct hierarchy hierarchy;
    const uint32_t *drained;                /* by nodeset */
    const struct changed_section *sections; /* only those that this event changes */
    uint32_t section_count;
};

struct variant {
    const char *name;
    const char *scenario_name;
    struct settings settings;
    uint64_t seed;
    sim_time warmup;
    sim_time until; /* SIM_NEVER if none */
    uint32_t replications;

    uint32_t type_count, compute_count, nodeset_count, partition_count;
    const struct instance_type *types; /* only those that a nodeset, compute resource or quota names */
    const struct compute *computes;
    const struct nodeset *nodesets;     /* in order of name; at least one */
    const struct partition *partitions; /* in file order; at least one */
    uint32_t default_partition;
    bool partitions_declared; /* false: the one partition holds every node, whatever the trace calls it */

    const struct sim_policy *policy;
    const struct sim_policy *order; /* the queue order of a plug-in, if the policy takes it; else NULL */
    enum placement placement;
    uint32_t priority_class_count;
    const struct priority_class *priority_classes;
    sim_time preemption_grace, restart_overhead;
    bool uses_quotas; /* the policy decides by quotas */
    bool idle_resource_sharing;

    struct hierarchy hierarchy;
    const struct change *changes; /* by time */
    uint32_t change_count;

    struct arena arena; /* owns all of the above */
};

#endif
