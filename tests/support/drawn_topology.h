/* Seeded random scenarios with blocks and racks of uneven sizes, and jobs that ask for them. */
#ifndef TESTS_SUPPORT_DRAWN_TOPOLOGY_H
#define TESTS_SUPPORT_DRAWN_TOPOLOGY_H

#include "tests/support/drawn.h"

enum { DRAWN_MOST_NODES = 64, DRAWN_MOST_JOBS = 64 };
enum drawn_level { DRAWN_NODE, DRAWN_RACK, DRAWN_BLOCK, DRAWN_LEVELS };

/* What was drawn, as a test can check it without the product's parser. */
struct drawn_topology {
    struct drawn drawn;
    uint32_t node_count;
    uint32_t domain_of[DRAWN_LEVELS][DRAWN_MOST_NODES]; /* numbered from 0 within each level */
    struct drawn_constraint {
        bool required, preferred;
        enum drawn_level level, slice_level;
        uint32_t slice_size; /* or 0 */
    } jobs[DRAWN_MOST_JOBS];
};

/* Adds to a scenario of drawn_create(). With `by_topology` its placement becomes `topology`. */
struct drawn_topology drawn_topology_create(uint32_t seed, unsigned features, bool by_topology);

#endif
