/* What classical and fair preemption have in common (pkg/scheduler/preemption/preemption.go and common/).
 *
 * Invariant: while a search runs, the request counts in its team's usage, and the targets taken so far do not. */
#ifndef POLICY_QUOTA_PREEMPTION_SEARCH_H
#define POLICY_QUOTA_PREEMPTION_SEARCH_H

#include "policy/quota/preemption.h"

/* A team that may lose jobs, without fair share. */
struct candidate_source {
    const struct quota_node *team;
    const struct quota_node *ancestor; /* the lowest that it shares with the preemptor */
    struct admitted_workload *first, *next;
    bool has_advantage;
};

/* A child in its cohort's heap, with the share that it had when it went in. */
struct ranked_target {
    fair_share share;
    struct target_node *target;
};

/* A team or cohort that may lose jobs, with fair share. */
struct target_node {
    uint64_t search; /* the rest is valid only in this one */
    struct quota_node *node;
    fair_share share;
    struct target_node *sibling;
    bool is_team;
    bool ours; /* the preemptor's team or a cohort above it */
    bool pruned;
    struct admitted_workload *next, *retry; /* of a team */
    /* Of a cohort. Only the first of its heap ever changes, since that is the one that a search takes from. */
    struct ranked_target *children; /* those looked at so far that may still lose a job in this pass: a heap */
    struct target_node *spent;      /* the others, linked by `sibling` */
    uint32_t child_count;
    uint32_t drawn; /* how far down its ranked borrowers those are */
};

/* Each leaves the targets removed and returns true, or returns false with some still removed. */
bool classical_preemptions(struct target_search *search);
bool fair_preemptions(struct target_search *search);

/* A team's first job that the request may evict, or the first from `holding` on; NULL if there is none. */
struct admitted_workload *search_first(const struct target_search *search, uint32_t team);
struct admitted_workload *search_next(const struct target_search *search, struct admitted_workload *workload);

/* Makes the job a target. If the request then fits, drops the targets that are not needed and returns true. With
 * `within_quota`, the request must also stay within its team's own quota. */
bool search_take(struct target_search *search, struct admitted_workload *target, bool within_quota);

/* Puts all targets back, and forgets them. */
void search_undo(struct target_search *search);

#endif
