/* What [tune] and [goals] ask for. */
#ifndef STUDY_TUNE_PROBLEM_H
#define STUDY_TUNE_PROBLEM_H

#include "study/goals.h"
#include "study/tune/division.h"
#include "study/tune/surrogate.h"

struct problem {
    const struct scenario *scenario; /* borrowed */
    size_t variant;                  /* the named variant that is tuned */
    const char *scenario_name;
    uint64_t seed;
    uint32_t replications;
    struct space space;
    struct dividing dividing;
    struct axis cases; /* `across.PATH`: the goals must hold at each of its values too; with a count of 0 if absent */
    struct metric objective;
    /* The written goals, then those that keep a setting from winning by not running jobs: it may reject, or leave
     * unfinished, no more than the scenario as written does. Their bounds are set once that has run. */
    struct goal *goals;
    size_t goal_count, written_goal_count;
    struct summary_request measured; /* what the objective and the goals need of every run */
};

/* `variant` has adopted its trace's teams. The problem borrows from the scenario and the arena. */
bool problem_read(struct problem *problem, const struct scenario_source *source, const struct variant *variant,
                  const struct trace *trace, struct arena *arena, struct error *error);

/* Each member that is NULL leaves that part as it is written. */
struct tuned_settings {
    const struct point *point;
    const int64_t *division;
    const char *demand_case; /* one of the values of `cases` */
};

/* NULL with *error set on failure. */
struct variant *problem_resolve(const struct problem *problem, struct tuned_settings settings, struct error *error);

/* "nodeset.gpu.static_node_count = 6, team.*.borrow_limit = 50" */
void problem_describe_point(const struct problem *problem, const struct point *point, const int64_t *division,
                            struct text *out);

#endif
