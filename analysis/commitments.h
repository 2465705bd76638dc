/* Nodes that are paid for whether or not they are used: reserved compute resources, capacity blocks and terms. */
#ifndef ANALYSIS_COMMITMENTS_H
#define ANALYSIS_COMMITMENTS_H

#include "engine/records.h"
#include "model/variant.h"

struct commitment {
    uint32_t nodeset; /* SIM_NONE if it is a compute resource's */
    uint32_t compute, type;
    double nodes, price; /* it is no commitment if there are no nodes */
    sim_time from, to;   /* `to` may lie past `open_end` */
};

/* One for each compute resource, and then one for each nodeset. */
static inline uint32_t commitment_count(const struct variant *variant)
{
    return variant->compute_count + variant->nodeset_count;
}

/* Reserved capacity with no end is paid for until `open_end`. */
struct commitment commitment_at(const struct variant *variant, uint32_t index, sim_time open_end);

/* The index of the commitment that pays for the node, as far as their times overlap; or SIM_NONE. */
uint32_t commitment_of_life(const struct variant *variant, const struct node_life *life);

#endif
