/* The [goals] of a scenario: bounds on the mean of a measure over a variant's replications. */
#ifndef STUDY_GOALS_H
#define STUDY_GOALS_H

#include "analysis/comparison.h"
#include "input/scenario/scenario.h"

/* A measure of the whole run, of one team, or of whichever team does worst. */
struct metric {
    const char *path;
    struct where where;
    enum measure measure;
    const char *team; /* NULL for the whole run, "*" for every team */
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
    const char *team;         /* borrowed from the comparison or the metric; NULL for the whole run */
};

/* Both borrow from their input and the arena. The first leaves `higher_is_better` to the caller. */
bool metric_parse(const char *path, struct where where, struct arena *arena, struct metric *out, struct error *error);
bool goals_parse(const struct scenario *scenario, struct arena *arena, struct goals *out, struct error *error);

bool metric_names_team(const struct metric *metric);

/* Refuses a team that the hierarchy lacks. */
bool metric_check_team(const struct metric *metric, const struct hierarchy *hierarchy, struct error *error);

/* Under "*", a team for which the measure has no meaning, such as the wait of no jobs, is passed over. */
struct metric_value metric_read(const struct metric *metric, const struct comparison *comparison, uint32_t variant);

/* By how much a value misses the goal, relative to the larger of the two: 0 if met, and at most 1 unless unknown. */
double goal_shortfall(const struct goal *goal, double value);

/* "team.*.wait_p95 at most 30m", and with a reading ": 42m for vision". */
void goal_describe(const struct goal *goal, const struct metric_value *reading, struct text *out);

bool goals_are_met(struct goals goals, const struct comparison *comparison, uint32_t variant);

/* Says which variants meet all the goals, and what the others miss. Appends nothing if there are no goals. */
void goals_describe(struct goals goals, const struct comparison_plan *plan, const struct comparison *comparison,
                    struct text *out);

/* goals.csv. False after a write error. */
bool goals_write_csv(struct goals goals, const struct comparison_plan *plan, const struct comparison *comparison,
                     FILE *file);

#endif
