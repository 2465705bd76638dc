/* Instance types, nodesets and partitions: plain data, read-only once built. */
#ifndef MODEL_MACHINES_H
#define MODEL_MACHINES_H

#include "base/error.h"
#include "model/calendar.h"
#include "model/features.h"
#include "model/topology.h"
#include "simcluster/types.h"

#include <math.h>

struct mig_profile {
    const char *name;        /* "1g.10gb" */
    uint32_t compute_slices; /* of MIG_SLICES_PER_GPU */
};
enum { MIG_SLICES_PER_GPU = 7 };

struct supply_step {
    sim_time from;
    uint32_t count; /* SIM_NONE: unlimited */
};

/* How many of a type the cluster may hold at once. Unlimited before the first step. */
struct supply {
    const struct supply_step *steps; /* by time */
    uint32_t step_count;
    /* With a mean gap above 0, shortages come at random; during one, no more than shortage_count can be held. */
    sim_time mean_gap, mean_shortage;
    uint32_t shortage_count;
};

/* A view of the nodes, as Kueue's ResourceFlavor is. Flavors may share nodes, and span instance types. */
struct flavor {
    const bool *covers;               /* by nodeset's first_group, plus the position of the type in the nodeset */
    const char *taints, *tolerations; /* checked lists, or NULL; see model/taints.h */
    uint32_t main_type;               /* the instance type that gives it its size; SIM_NONE if it covers no node */
};

/* A kind of machine, or a flavor. Quotas name either, and a job under `quota` is admitted on one. */
struct instance_type {
    const char *name;
    const struct flavor *flavor;              /* NULL for a kind of machine */
    const char *gpu_model;                    /* "" if none; compare with same_word */
    int32_t size[SIM_BASIC_RESOURCES];        /* what quota counts */
    int32_t allocatable[SIM_BASIC_RESOURCES]; /* what jobs can get */
    double price, spot_price;                 /* an hour; NAN if unknown */
    double speed;
    struct supply supply;
    struct mig_profile mig_profiles[SIM_MIG_PROFILES]; /* those of its GPU model */
    uint32_t mig_profile_count;
};

enum market { MARKET_ON_DEMAND, MARKET_SPOT, MARKET_RESERVED, MARKET_FLEX_START };

/* When nodes are there, and for how long they are paid. */
struct service {
    struct written_time written_start, written_end;
    sim_time start, end; /* a date is right only after variant_adopt_teams(); `end` is SIM_NEVER if there is none */
    sim_time term;       /* paid for from `start`, used or not; 0 if there is none */
};

/* Its types, market, price, service and maximum duration are copied into the nodesets that use it. */
struct compute {
    const char *name;
    enum market market;
    uint32_t
        capacity; /* nodes, over all its nodesets; SIM_NONE: unlimited. Reserved capacity is paid for when unused */
    uint32_t first_type;
    double price; /* NAN: that of the type */
    struct service service;
};

struct nodeset_type {
    uint32_t type;
    uint32_t mig[SIM_MIG_PROFILES]; /* partitions of each profile on one GPU; all 0 if GPUs are whole */
    const int32_t *countables;      /* of one node, by countable of nodes; NULL if the variant has none */
};

struct nodeset {
    const char *name;
    struct where where;
    const struct nodeset_type *types; /* those that qualify, the preferred one first; at least one */
    uint32_t type_count;
    uint32_t first_group; /* the sum of the earlier nodesets' type counts */
    uint32_t compute;     /* or SIM_NONE */
    enum market market;
    double price;           /* NAN: that of each type */
    struct service service; /* within that of its compute resource */
    uint32_t static_count, dynamic_count;
    uint32_t standby_count; /* idle nodes kept ready, within the limit */
    uint32_t launch_rate;   /* requests a minute; 0: any */
    uint32_t weight;
    uint32_t drained; /* that many of its highest-numbered static nodes, then dynamic ones, take no new job */
    uint32_t down;    /* the same, and they run none either */
    struct node_features features;
    const char *taints; /* a checked list, or NULL */
    uint32_t withheld_cpus_percent;
    sim_time boot_time, idle_timeout;
    sim_time max_duration;  /* of a node; SIM_NEVER if none */
    sim_time fallback_wait; /* for the preferred type, before another is taken */
    bool move_back;         /* idle fallback nodes are replaced once a better type can be had */
    sim_time spot_notice;
    sim_time spot_lifetime; /* mean time until a spot node is interrupted; SIM_NEVER if only shortages do it */
    sim_time mtbf;          /* of one node; SIM_NEVER if none fails */
    sim_time repair_time;
    const char *const *storage; /* the IDs that are mounted */
    uint32_t storage_count;
    struct level_list levels;
};

struct partition {
    const char *name;
    const uint32_t *nodesets;
    uint32_t nodeset_count;
    sim_time max_time; /* SIM_NEVER if none */
};

/* Whether the nodeset's nodes of the type at that position in its list are of a type or flavor. */
static inline bool type_covers(const struct instance_type *types, uint32_t type, const struct nodeset *nodeset,
                               uint32_t position)
{
    const struct flavor *flavor = types[type].flavor;
    return flavor ? flavor->covers[nodeset->first_group + position] : nodeset->types[position].type == type;
}

/* The first of the nodeset's types that is of a type or flavor, or NULL. */
static inline const struct nodeset_type *nodeset_find_type(const struct instance_type *types,
                                                           const struct nodeset *nodeset, uint32_t type)
{
    for (uint32_t position = 0; position < nodeset->type_count; position++)
        if (type_covers(types, type, nodeset, position))
            return &nodeset->types[position];
    return NULL;
}

/* What jobs can get of one of its nodes. */
static inline int32_t nodeset_allocatable(const struct nodeset *nodeset, const struct instance_type *type, int resource)
{
    const int64_t whole = type->allocatable[resource];
    return (int32_t)(resource == SIM_CPU ? whole - whole * nodeset->withheld_cpus_percent / 100 : whole);
}

/* Of one of its nodes, for an hour; NAN if unknown. */
static inline double nodeset_price(const struct nodeset *nodeset, const struct instance_type *type)
{
    return !isnan(nodeset->price) ? nodeset->price : nodeset->market == MARKET_SPOT ? type->spot_price : type->price;
}

static inline bool service_covers(const struct service *service, sim_time at)
{
    return at >= service->start && at < service->end;
}

static inline bool service_is_permanent(const struct service *service)
{
    return service->start <= 0 && service->end == SIM_NEVER;
}

/* Thousandths of a GPU in `amounts` of that type, a partition counting by its compute slices. */
static inline int64_t gpu_equivalent(const struct instance_type *type, const struct sim_amounts *amounts)
{
    int64_t slices = 0;
    for (uint32_t i = 0; i < type->mig_profile_count; i++)
        slices += amounts->of[SIM_MIG + i] * type->mig_profiles[i].compute_slices;
    return amounts->of[SIM_GPU] + slices * SIM_WHOLE / MIG_SLICES_PER_GPU;
}

#endif
