/* The state of one run of the quota policy, which its files share. A team is Kueue's ClusterQueue, and a job is a
 * Workload. docs/quota.md has a map of this folder.
 *
 * Kueue takes a snapshot for each cycle and retries every inadmissible workload after each release. This policy works
 * on one cache, and stamps what it remembers with a counter instead of clearing it. The invariant of all counters:
 * each only grows, and a stamp (a member named *_in) is valid only while its counter has not moved past it.
 *
 *   cycle        counts Kueue's scheduling cycles, those that are skipped included. It is the only counter that a rule
 *                of Kueue reads: a last assignment goes out of date by it.
 *   requeue      counts, for one cohort tree, how often its inadmissible workloads were made active again.
 *   settlements  counts how often the cycles came to rest. At rest, no team has a class left to skip.
 *   epoch        counts changes of what is admitted, of the rules and of the time. Within one epoch, each cycle begins
 *                with the same cache, so a request that failed would fail again. Usage that is assumed during a cycle
 *                is taken back before the cycle ends; it starts no epoch, and nothing is remembered under it. */
#ifndef POLICY_QUOTA_STATE_H
#define POLICY_QUOTA_STATE_H

#include "base/names.h"
#include "policy/quota/candidates.h"
#include "policy/quota/keys.h"
#include "policy/quota/loops.h"
#include "policy/quota/queue.h"
#include "policy/quota/timers.h"
#include "policy/quota/usage_history.h"

typedef VECTOR(struct cluster_queue *) team_list;

/* A point between two cycles. */
struct cycle_stamp {
    uint64_t settlements, cycle;
};

/* A root cohort with all below it, or a team that stands alone. */
struct cohort_tree {
    uint64_t requeue;
    struct cycle_stamp requeued_at;
    bool requeue_is_due; /* under real timing: its timer is set */
    bool unsettled;      /* listed in quota_run.unsettled_trees */
    team_list retried;   /* the teams that a requeue makes active */
    team_list watched;   /* the teams that skip all their classes for as long as other teams leave too little */
    uint64_t watched_in; /* the epoch in which those were last looked at; 0 if not since the last requeue */
};

/* A team that lets cycles pass without it; see skip.h. */
struct skip_state {
    uint64_t requeue; /* when it began; 0 if the team does not skip */
    struct cycle_stamp since;
    uint32_t active;     /* classes, at that time */
    uint32_t failing;    /* how many of the first of those are sure to fail, */
    uint64_t failing_in; /* in this epoch */
};

/* The size groups that need not be tried again in one epoch and requeue; see failures.h. */
struct known_failures {
    uint64_t epoch, requeue;
    uint64_t infeasible; /* ruled out from the team's head on */
    uint64_t failed;     /* tried, and sure to fail again at any priority above `failed_above` */
    int64_t failed_above;
};

/* A team's first classes, active or not, up to one that would improve their best case; see feasibility.h. */
struct queue_prefix {
    uint32_t length, cohort;
    struct best_case *best_cases; /* by flavor */
    /* They are infeasible while less than `lacking` is left of the cohort's cell, and no borrower has that share. */
    const struct quota_cell *cell; /* NULL if no one cell tells */
    int64_t lacking;
    fair_share share_at_risk;
};

enum { MOST_PREFIXES = 4 };

struct cluster_queue {
    struct quota_node *node;
    struct cohort_tree *tree;
    struct queue_rules rules;
    uint32_t *flavors; /* in the order in which it tries them */
    uint32_t flavor_count;
    struct pending_queue queue;
    VECTOR(struct admitted_workload *) awaited; /* those that its jobs preempted, and that are still stopping */
    uint64_t changed_in;                        /* the epoch that began with the last change of what it holds */

    /* For the shortcuts. */
    bool active;        /* listed in quota_run.active */
    bool watched;       /* which list of its tree `listed_at` is about */
    uint32_t listed_at; /* or SIM_NONE */
    struct skip_state skip;
    struct known_failures known;
    struct queue_prefix prefixes[MOST_PREFIXES]; /* the last has all its waiting classes */
    uint32_t prefix_count;
    uint64_t best_cases_in; /* an epoch; 0 once another job has come */
};

enum assignment_mode {
    MODE_NO_FIT,
    MODE_FIT,
    MODE_PREEMPT,
    MODE_FAILS, /* MODE_NO_FIT, or MODE_PREEMPT with no targets; which of them, and the flavor, were not worked out */
};

/* A team's head in one cycle, with its flavor assignment. */
struct cycle_entry {
    struct cluster_queue *team;
    struct equivalence_class *class;
    sim_time timestamp;
    sim_job job;
    flavor_demands demand;
    enum assignment_mode mode;
    uint32_t flavor, level;
    uint32_t scan_from, next_flavor;     /* positions among the team's flavors, for this scan and the next */
    uint32_t first_target, target_count; /* in quota_run.targets */
    uint32_t first_span, span_count;     /* its placement, in quota_run.spans; see tas.h */
    bool awaiting;                       /* its targets are those that it preempted earlier */
    bool starving;
    uint32_t turn; /* entries of one turn are ordered together; mostly it is their cohort tree */
    bool borrows;  /* these two are its place in the order of entries */
    uint64_t rank; /* a share or a borrowing level */
};

/* Usage that counts until the end of the cycle. */
struct assumed_usage {
    struct quota_node *team;
    uint32_t flavor;
};

struct issued_preemption {
    struct admitted_workload *target;
    const struct cycle_entry *by;
};

struct quota_run {
    struct sim *sim;
    struct quota_options options;
    sim_time now;
    uint32_t events; /* how many the cache and the rules have taken in */

    struct quota_cache cache;
    struct fair_sharing shares;
    struct usage_history history;
    struct cluster_queue *teams;
    struct cohort_tree *trees;
    uint32_t tree_count;
    bool *obtainable;                  /* by flavor */
    struct candidate_list *candidates; /* by team, then flavor */

    struct equivalence_class *classes;
    uint32_t class_count;
    uint32_t *class_of_request;
    struct admitted_workload **workloads; /* by job; NULL unless it is admitted */
    struct admitted_workload *spare_workloads;
    struct eviction_loops loops;
    struct quota_timers timers;
    sim_job next_to_starve;
    struct job_readiness *readiness;       /* by job; NULL unless a rule of readiness.h is on */
    enum provisioning_class *provisioning; /* by team, then flavor */
    sim_job last_admitted;

    uint64_t cycle, settlements, epoch;
    uint64_t all_changed_in; /* the last epoch that began with a change for all teams */
    team_list active;        /* the teams that the next cycle looks at */
    VECTOR(struct cohort_tree *) unsettled_trees;
    bool unsettled, cluster_changed, begun;

    /* Of the current cycle. */
    bool processing;             /* its entries, so that the cache may hold assumed usage */
    struct cycle_entry *entries; /* room for one of each team */
    VECTOR(struct admitted_workload *) targets;
    VECTOR(struct assumed_usage) assumed;
    VECTOR(int64_t) assumed_amounts; /* those of each in turn */
    VECTOR(struct issued_preemption) preemptions;
    VECTOR(const struct cycle_entry *) admissions;
    VECTOR(const struct cycle_entry *) bookings;
    VECTOR(struct sim_span) spans;
    struct names scans_seen; /* the sets of last assignments that cycles without effect have left behind */

    /* Working space. */
    struct first_borrower *first_borrowers; /* by flavor */
    struct tournament_entry *contenders;    /* by node */
    struct target_node *target_nodes;       /* by node */
    struct ranked_target *target_heaps;     /* a place for each node, among its siblings */
    struct candidate_source *sources;       /* by team */
    uint64_t search_count;
    char reason[1024];
};

/* Passes on the outcome of an allocation; a failure ends the run. */
static inline bool allocated(const struct quota_run *run, bool succeeded)
{
    if (!succeeded)
        sim_out_of_memory(run->sim);
    return succeeded;
}

static inline struct equivalence_class *class_of(const struct quota_run *run, sim_job job)
{
    return &run->classes[run->class_of_request[sim_job_info(run->sim, job).request]];
}

static inline struct cluster_queue *team_of(const struct quota_run *run, sim_job job)
{
    return &run->teams[class_of(run, job)->team];
}

static inline void note_change(struct quota_run *run, uint32_t team)
{
    run->teams[team].changed_in = ++run->epoch;
}

static inline void note_change_for_all(struct quota_run *run)
{
    run->all_changed_in = ++run->epoch;
}

/* Changes a team's usage for longer than one search for preemption targets. */
static inline void add_usage(struct quota_run *run, struct quota_node *team, uint32_t flavor, const int64_t *amounts,
                             int sign)
{
    cache_add_usage(&run->cache, team, flavor, amounts, sign);
    shares_touch(&run->shares, team);
}

static inline void rank_shares(struct quota_run *run)
{
    if (run->history.half_life)
        history_apply(&run->history, &run->shares, run->now);
    if (run->shares.outdated_count || run->shares.all_outdated)
        shares_rank(&run->shares);
}

static inline struct candidate_list *candidates_at(const struct quota_run *run, uint32_t team, uint32_t flavor)
{
    return &run->candidates[(size_t)team * run->cache.flavor_count + flavor];
}

/* The first tier that the policy keeps safe from a job of that priority. */
static inline int64_t safe_tier(enum preemption_policy policy, int32_t priority)
{
    if (policy == PREEMPT_NEVER || policy == PREEMPT_ANY)
        return policy == PREEMPT_ANY ? INT64_MAX : STOPPING_TIER;
    return (int64_t)priority + (policy == PREEMPT_LOWER_OR_NEWER_EQUAL);
}

static inline bool is_starving(const struct quota_run *run, sim_job job)
{
    return run->options.starvation_limit != SIM_NEVER &&
           sim_job_info(run->sim, job).submit + run->options.starvation_limit <= run->now;
}

/* What is asked of the flavor, or NULL if the flavor is passed over. */
static inline const int64_t *usable_demand(const struct quota_run *run, flavor_demands demand, uint32_t flavor)
{
    return run->obtainable[flavor] ? demand[flavor] : NULL;
}

static inline bool has_nested_cohorts(const struct cluster_queue *team)
{
    return team->node->root->height > 1;
}

#endif
