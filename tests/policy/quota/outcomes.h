/* Reading a run as the quota tests need it. */
#ifndef TESTS_POLICY_QUOTA_OUTCOMES_H
#define TESTS_POLICY_QUOTA_OUTCOMES_H

#include "tests/support/simulate.h"

/* That many nodes of the type `box`, which has 4 GPUs. The scenario goes on within its [scheduler] section. */
#define BOXES(count)                                                                                                   \
    "[instance box]\ngpus = 4\ncpus = 16\nmemory_gib = 64\n"                                                           \
    "[nodeset n]\ninstance_types = box\nstatic_node_count = " #count "\n[scheduler]\npolicy = quota\n"

/* By start, then in trace order. */
void sort_attempts(struct records *records);

/* Compares every attempt, in that order, with text such as "a 0-10 by b, b 10-30, a 30-130": its
 * job, its seconds and who evicted it. Where there are several instance types, "on TYPE" follows the seconds. */
void expect_runs(const char *ini, const char *csv, const char *expected);

/* In whole seconds. */
int64_t wait_for(const struct simulated *run, const char *id, enum sim_cause cause);

#endif
