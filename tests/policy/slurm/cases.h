/* What the Slurm tests' scenarios share. */
#ifndef TESTS_POLICY_SLURM_CASES_H
#define TESTS_POLICY_SLURM_CASES_H

#include "tests/support/simulate.h"

#include <criterion/criterion.h>

/* Ends in [nodeset n], so more of its keys may follow. */
#define SLURM_NODES(count)                                                                                             \
    "[scheduler]\npolicy = slurm\n[instance cpu]\ncpus = 8\nmemory_gib = 32\ngpus = 4\n"                               \
    "[nodeset n]\ninstance_types = cpu\nstatic_node_count = " #count "\n"

/* Both passes run in the second of any change. More parameters may follow, and then a new line. */
#define EAGER "[slurm]\nSchedulerParameters = sched_interval=1,batch_sched_delay=0,bf_interval=1,bf_resolution=1"

/* `expected` lists every attempt in order of start, as "id@second". */
void expect_starts(const char *ini, const char *csv, const char *expected);

/* The same as "id:node+node", by the nodes' numbers in the cluster. */
void expect_nodes(const char *ini, const char *csv, const char *expected);

#endif
