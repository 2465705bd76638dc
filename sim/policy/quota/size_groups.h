/* Classes of one team that differ only in priority and in their lesser resources, such as all that ask for 8 GPUs with
 * any amount of memory. They let one failure answer for many classes. Kueue does that only within a class
 * (pkg/workload/workload.go).
 *
 * Invariant: on every cell, each class of a group asks for something between the group's least and its most. A team
 * has at most 64 groups, so that a set of them is one word. */
#ifndef POLICY_QUOTA_SIZE_GROUPS_H
#define POLICY_QUOTA_SIZE_GROUPS_H

#include "policy/quota/state.h"

struct size_group {
    int64_t *least, *most; /* by cell, as in a class */
    bool exact;            /* the two are equal */
    bool mixed; /* the team's last group, which takes all sizes that got none of their own, and those that vary */
};

/* Gives each measured class its group. Memory is the run's. Returns false when out of it. */
bool size_groups_form(struct quota_run *run);

#endif
