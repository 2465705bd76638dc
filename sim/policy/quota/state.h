/* The state of one run of the quota policy, which its files share. */
#ifndef POLICY_QUOTA_STATE_H
#define POLICY_QUOTA_STATE_H

#include "engine/inspect.h"
#include "policy/quota/history.h"
#include "policy/quota/holdings.h"
#include "policy/quota/loops.h"
#include "policy/quota/queue.h"

struct quota_options {
    bool fair_share;
    bool by_placement;    /* admits only what can be placed now */
    bool least_lost_work; /* orders victims */
    sim_time min_runtime;
    sim_time starvation_limit; /* SIM_NEVER if none */
};

typedef VECTOR(struct team_state *) team_list;

/* A root cohort with all below it, or a team that stands alone. */
struct tree {
    uint64_t wake;      /* its latest wake-up */
    uint64_t woken_in;  /* the cycle in or after which that came */
    team_list awake;    /* its teams that have waiting jobs and do not sleep */
    team_list dozing;   /* those that sleep, but depend on other teams */
    uint64_t roused_in; /* the epoch for which those were looked at since the wake-up; 0 if none */
};

/* Where a team stood when it fell asleep. */
struct sleep {
    uint64_t wake; /* 0 if it does not sleep */
    uint64_t cycle;
    size_t unparked; /* classes */
};

struct team_state {
    struct member *member;
    const struct team *rules;
    struct tree *tree;
    uint32_t *flavors; /* in the order in which it tries them */
    uint32_t flavor_count;
    uint32_t listed_at; /* in tree.awake or tree.dozing, or SIM_NONE */
    bool active;        /* listed in quota_run.active */
    struct sleep sleep;
    uint64_t hopeful_in; /* the last epoch in which it was found to have prospects */
    struct queue queue;
    uint64_t changed_in;              /* the epoch that began with the last change of what it holds */
    struct outlook *outlooks;         /* by flavor: the best of its waiting classes, */
    uint64_t looked_in;               /* and the epoch; 0 once another job has come */
    VECTOR(struct holding *) awaited; /* victims of its jobs that are in their grace period */
};

enum plan_mode {
    PLAN_NONE,
    PLAN_FIT,
    PLAN_PREEMPT,
    PLAN_HOPELESS, /* either PLAN_NONE or PLAN_PREEMPT without victims; which, and the flavor, were not worked out */
};

/* A team's first job in one cycle, and its plan. */
struct head {
    struct team_state *team;
    struct job_class *class;
    sim_job job;
    enum plan_mode mode;
    uint32_t flavor, level;
    uint32_t scan_from, cursor;          /* positions among the team's flavors, for this scan and the next */
    uint32_t first_victim, victim_count; /* in quota_run.victims */
    bool awaiting;                       /* its victims are those that it evicted earlier */
    bool starving;
    bool borrows;  /* these two are its place in the order of heads */
    uint64_t rank; /* a share or a level */
};

struct booking {
    struct member *team;
    uint32_t flavor;
    int64_t amounts[SIM_RESOURCES];
};

struct eviction {
    struct holding *victim;
    const struct head *by;
};

/* The end of a job's minimum runtime. */
struct ripening {
    sim_time at;
    sim_job job;
};

struct quota_run {
    struct sim *sim;
    const struct job *jobs;
    const struct hierarchy *hierarchy;
    struct quota_options options;
    sim_time now;

    struct books books;
    struct shares shares;
    struct history history;
    struct team_state *teams;
    struct tree *trees;
    struct shelf *shelves; /* by team, then flavor */
    uint32_t root_count;
    bool *obtainable;           /* by flavor */
    struct job_class **classes; /* by request */
    VECTOR(struct job_class *) distinct_classes;

    struct holding **holdings; /* by job; NULL unless it is admitted */
    struct holding *spare_holdings;
    struct loops loops;
    VECTOR(struct ripening) ripenings; /* by time, from first_ripening on */
    size_t first_ripening;
    sim_job next_to_starve;
    uint32_t waiting;

    uint64_t cycle;
    uint64_t epoch;                   /* grows with every change of the books, the shelves or the rules */
    uint64_t all_changed_in;          /* the last epoch that began with a change for all teams */
    uint64_t last_wake, settled_wake; /* wake-ups are numbered across trees; those up to the second are worked off */
    VECTOR(struct tree *) woken;      /* since then */
    team_list active;
    bool unsettled, cluster_changed, begun;

    /* Of the current cycle. */
    struct head *heads; /* room for one of each team */
    VECTOR(struct holding *) victims;
    VECTOR(struct booking) bookings;
    VECTOR(struct eviction) evictions;
    VECTOR(const struct head *) admissions;
    struct names spun; /* the sets of cursors that cycles without effect have left behind */

    struct front *fronts; /* by flavor */

    /* Working space, by member. */
    struct offer *offers;
    struct suspect *suspects;
    struct source *sources;
    uint64_t search_count;

    char reason[1024];
};

/* Passes on the outcome of an allocation; a failure ends the run. */
static inline bool allocated(const struct quota_run *run, bool succeeded)
{
    if (!succeeded)
        run_out_of_memory(run->sim);
    return succeeded;
}

static inline void note_change(struct quota_run *run, uint32_t team)
{
    run->teams[team].changed_in = ++run->epoch;
}

static inline void note_change_for_all(struct quota_run *run)
{
    run->all_changed_in = ++run->epoch;
}

/* Changes a team's use for longer than one search for victims. */
static inline void book(struct quota_run *run, struct member *team, uint32_t flavor, const int64_t *amounts, int sign)
{
    books_add(&run->books, team, flavor, amounts, sign);
    shares_touch(&run->shares, team);
    note_change(run, team->index);
}

static inline void rank_shares(struct quota_run *run)
{
    if (run->history.half_life)
        history_apply(&run->history, &run->shares, run->now);
    if (run->shares.outdated_count || run->shares.all_outdated)
        shares_rank(&run->shares);
}

static inline struct shelf *shelf_at(const struct quota_run *run, uint32_t team, uint32_t flavor)
{
    return &run->shelves[(size_t)team * run->books.flavor_count + flavor];
}

/* The first tier that the rule keeps safe from a job of that priority. */
static inline int64_t safe_tier(enum preemption_rule rule, int32_t priority)
{
    if (rule == PREEMPT_NEVER || rule == PREEMPT_ANY)
        return rule == PREEMPT_ANY ? SAFE_TIER : STOPPING_TIER;
    return (int64_t)priority + (rule == PREEMPT_LOWER_OR_NEWER_EQUAL);
}

static inline bool is_starving(const struct quota_run *run, sim_job job)
{
    return run->options.starvation_limit != SIM_NEVER &&
           run->jobs[job].submit + run->options.starvation_limit <= run->now;
}

/* What a job of the class asks of the flavor, or NULL if the flavor is passed over. */
static inline const int64_t *usable_demand(const struct quota_run *run, const struct job_class *class, uint32_t flavor)
{
    return run->obtainable[flavor] ? class->demand[flavor] : NULL;
}

static inline bool has_nested_cohorts(const struct team_state *team)
{
    return team->member->root->height > 1;
}

#endif
