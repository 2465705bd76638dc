/* One fully resolved version of a scenario: all that a run needs except its jobs. Read-only once built. */
#ifndef MODEL_VARIANT_H
#define MODEL_VARIANT_H

#include "base/arena.h"
#include "model/calendar.h"
#include "model/machines.h"
#include "model/settings.h"
#include "model/teams.h"

enum placement {
    PLACEMENT_PACK,
    PLACEMENT_SPREAD,
    PLACEMENT_FIRST_FIT,
    PLACEMENT_LEAST_FRAGMENTATION,
    PLACEMENT_TOPOLOGY
};

struct priority_class {
    const char *name;
    int32_t weight;
};

/* A section as an event left it. */
struct changed_section {
    uint32_t index; /* in the variant's settings */
    struct section section;
};

/* An [event], or a start or end of nodes that quotas in percent follow. Indices are as in the variant. */
struct change {
    const char *name;
    struct written_time written_at;
    sim_time at;                            /* a date is right only after variant_adopt_teams() */
    uint32_t position;                      /* in the file */
    struct hierarchy hierarchy;             /* from this event on */
    const struct changed_section *sections; /* those that it changes, apart from what it does to nodes */
    uint32_t section_count;
    const struct node_change *nodes;
    uint32_t node_count;
    bool resizes_fleet; /* it is such a start or end, and is named after its nodeset or compute resource */
};

enum chargeback_rule { CHARGE_BY_USE, CHARGE_BY_QUOTA, CHARGE_BY_QUOTA_AND_LOANS };

struct named_host {
    const char *name;
    uint32_t node; /* SIM_NONE if its nodeset has fewer nodes than names */
};

struct variant {
    const char *name;
    const char *scenario_name;
    struct settings settings;
    uint64_t seed;
    sim_time warmup;
    sim_time until; /* SIM_NEVER if none */
    uint32_t replications;
    enum chargeback_rule chargeback;

    uint32_t type_count, compute_count, nodeset_count, partition_count;
    const struct instance_type *types; /* only those that a nodeset, compute resource or quota names */
    const struct compute *computes;
    const struct nodeset *nodesets;     /* in order of name; at least one */
    const struct partition *partitions; /* in file order; at least one */
    const uint32_t *first_node;         /* by nodeset, and then the number of nodes */
    const struct named_host *hosts;     /* those that nodesets list, in order of name */
    uint32_t host_count;
    struct topology topology;
    struct countables countables;
    uint32_t flavor_count; /* how many of the types are flavors */
    uint32_t default_partition;
    bool features_declared;   /* false: no nodeset has features, and those that jobs ask for are ignored */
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
    const struct reservation *reservations; /* in order of name */
    uint32_t reservation_count;

    struct arena arena; /* owns all of the above */
};

#endif
