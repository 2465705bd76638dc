/* Seeded random scenarios and traces, for property tests. */
#ifndef TESTS_SUPPORT_DRAWN_H
#define TESTS_SUPPORT_DRAWN_H

#include "base/text.h"
#include "tests/support/simulate.h"

enum drawn_feature {
    DRAWN_GPU_PARTS = 1,         /* fractions, MIG, uneven totals and least_fragmentation */
    DRAWN_LINKS = 2,             /* dependencies, checkpoints, grace, restart overhead and `until` */
    DRAWN_ELASTIC = 4,           /* dynamic nodes, fallback, supply, spot, failures and drains */
    DRAWN_UNIFORM = 8,           /* one nodeset, and only jobs that a count of places can decide */
    DRAWN_QUEUE_RULES = 1 << 12, /* users, and the batch policies' weighted order, backfill order and limits */
};

/* `ini` ends inside [scheduler] and names no policy. Every type has a price. */
struct drawn {
    struct text ini, csv;
    uint32_t seed;
};

struct drawn drawn_create(uint32_t seed, unsigned features);
void drawn_free(struct drawn *drawn);

/* `plugin` may be NULL. */
struct simulated drawn_simulate(const struct drawn *drawn, const char *policy, const struct sim_policy *plugin,
                                unsigned details);

/* For a failure's message. */
#define DRAWN_FORMAT "seed %u:\n%s\n%s"
#define DRAWN_ARGUMENTS(drawn) (drawn)->seed, text_string(&(drawn)->ini), text_string(&(drawn)->csv)

#endif
