/* Goals: bounds on the mean of a measure over a variant's replications. study/goals.h reads them from a scenario. */
#ifndef ANALYSIS_GOALS_H
#define ANALYSIS_GOALS_H

#include "analysis/comparison.h"

/* A measure of the whole run, of one group of jobs, or of whichever group of a kind does worst. */
struct metric {
    const char *path;
    struct where where;
    enum measure measure;
    sim_time within;      /* with MEASURE_STARTED_WITHIN */
    enum group_kind kind; /* with a group */
    const char *group;    /* NULL for the whole run, "*" for every group of the kind */
    bool higher_is_better;
};

struct goal {
    struct metric metric;
    double bound;
};

struct goals {
    const struct goal *items;
    size_t count;
};

struct metric_value {
    struct estimate estimate; /* the mean is NAN if the measure is unknown */
    const char *group;        /* borrowed from the comparison or the metric; NULL for the whole run */
    enum run_failure failure; /* of the variant */
};

static inline struct goals comparison_goals(const struct comparison *comparison)
{
    return (struct goals){comparison_plan(comparison)->goals, comparison_plan(comparison)->goal_count};
}

bool metric_names_group(const struct metric *metric);

/* Whether some goal is about a cost. */
bool goals_bound_money(struct goals goals);

/* Add to the request what runs must measure before the metrics can be read. False if that is more than it can hold. */
bool metric_request(const struct metric *metric, struct summary_request *request, struct error *error);
bool goals_request(struct goals goals, struct summary_request *request, struct error *error);

/* Under "*", a group for which the measure has no meaning, such as the wait of no jobs, is passed over. */
struct metric_value metric_read(const struct metric *metric, const struct comparison *comparison, uint32_t variant);

/* By how much a value misses the goal, relative to the larger of the two: 0 if met, and at most 1 unless unknown. */
double goal_shortfall(const struct goal *goal, double value);

/* A variant that failed meets no goal, whatever its figures. */
bool goal_is_met(const struct goal *goal, const struct metric_value *value);
bool goals_are_met(struct goals goals, const struct comparison *comparison, uint32_t variant);

/* Whether the value's interval holds the bound. */
bool goal_is_within_noise(const struct goal *goal, const struct metric_value *value);

/* "at most" or "at least". */
const char *goal_relation(const struct goal *goal);

/* "team.*.wait_p95 at most 30m", and with a value ": 42m for vision". */
void goal_describe(const struct goal *goal, const struct metric_value *value, struct text *out);

/* Says which variants meet all the goals, and what the others miss. Appends nothing if there are no goals. */
void goals_describe(struct goals goals, const struct comparison_plan *plan, const struct comparison *comparison,
                    struct text *out);

/* goals.csv. False after a write error. */
bool goals_write_csv(struct goals goals, const struct comparison_plan *plan, const struct comparison *comparison,
                     FILE *file);

#endif
