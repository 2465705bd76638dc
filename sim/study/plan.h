/* The runs of a study, in the one order in which they are reported: replication by replication, and within each the
 * named variants as written, then each of them at every point of the sweep, with its last line changing fastest. */
#ifndef STUDY_PLAN_H
#define STUDY_PLAN_H

#include "analysis/comparison.h"
#include "study/axis.h"

/* Named variants; none stands for all. */
struct variant_choice {
    const char *const *names;
    size_t count;
};

struct planned_run {
    uint32_t variant; /* in plan.compared.variants */
    uint32_t replication;
};

struct run_plan {
    const struct scenario *scenario; /* borrowed */
    struct comparison_plan compared;
    size_t *named; /* the chosen variants' places in the scenario; they come first in `compared` */
    uint32_t named_count;
    struct axis *axes;
    uint32_t point_count; /* 0 with no sweep */
    struct planned_run *runs;
    size_t run_count;
    struct arena arena;
};

/* Sees each variant once while the plan is made, and may refuse it. */
struct plan_visitor {
    bool (*visit)(void *context, const struct variant *variant, struct error *error);
    void *context;
};

/* Resolves every variant, so that a wrong value is refused before anything runs. Free the plan even on failure. */
bool plan_make(struct run_plan *plan, const struct scenario *scenario, struct variant_choice choice,
               struct plan_visitor visitor, struct warnings *warnings, struct error *error);

/* Safe from several threads. NULL with *error set on failure. */
struct variant *plan_resolve(const struct run_plan *plan, uint32_t variant, struct warnings *warnings,
                             struct error *error);

static inline bool run_is_leading(const struct run_plan *plan, struct planned_run run)
{
    return run.replication == 1 && run.variant < plan->named_count;
}

/* variants.csv: each variant's value on each line of the sweep. False after a write error. */
bool plan_write_csv(const struct run_plan *plan, FILE *file);

void plan_free(struct run_plan *plan);

#endif
