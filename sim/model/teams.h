/* Teams and cohorts with their quotas resolved: ratios filled in, strategies and percentages turned into limits. */
#ifndef MODEL_TEAMS_H
#define MODEL_TEAMS_H

#include "base/error.h"
#include "base/names.h"
#include "model/countables.h"
#include "simcluster/types.h"

struct quota {
    uint32_t type;
    struct sim_amounts nominal;
    struct sim_amounts borrow_limit, lending_limit; /* SIM_UNLIMITED where there is none */
    /* Written in percent: `nominal` follows the fleet, and so does `borrow_limit` unless borrow_percent is below 0. */
    bool is_share;
    double share;                                 /* from 0 to 1 */
    int64_t borrow_percent;                       /* in thousandths */
    const struct sim_countable_quota *countables; /* by countable; NULL if its lines name none */
};

/* What teams and cohorts have in common. */
struct quota_holder {
    const char *name;
    struct where where;
    uint32_t cohort; /* the one above it, or SIM_NONE */
    double weight;
    const struct quota *quotas; /* in the order written; a cohort has one for each type that any of its keys names */
    uint32_t quota_count;
};

enum sharing_strategy { STRATEGY_LEND_AND_BORROW, STRATEGY_LEND, STRATEGY_DONT_LEND };

struct team {
    struct quota_holder holder;
    bool declared;                  /* false if only the trace names it */
    const char *span_speed;         /* as written, and checked; or NULL */
    const char *local_queues;       /* a list with commas, or NULL */
    enum sharing_strategy strategy; /* already applied to the limits */
};

/* Cohorts form trees. The one that teams join by default is an ordinary root, named DEFAULT_COHORT. */
#define DEFAULT_COHORT "(default)"

/* The team of jobs that name none. */
#define DEFAULT_TEAM "default"

struct hierarchy {
    const struct team *teams; /* declared ones first, in file order */
    uint32_t team_count;
    const struct quota_holder *cohorts;
    uint32_t cohort_count;
};

enum { SEVERAL_TEAMS = INT32_MAX };

/* For each of the names, the team that has it as its own name or else among its local_queues, with or without the
 * namespace. SIM_NONE if none has, and SEVERAL_TEAMS if more than one has. */
void hierarchy_match_teams(const struct hierarchy *hierarchy, const struct names *named, uint32_t teams[]);

#endif
