/* Reading the [goals] of a scenario, and the names of metrics. */
#ifndef STUDY_GOALS_H
#define STUDY_GOALS_H

#include "analysis/goals.h"
#include "input/scenario/scenario.h"

/* Both borrow from their input and the arena. The first leaves `higher_is_better` to the caller. */
bool metric_parse(const char *path, struct where where, struct arena *arena, struct metric *out, struct error *error);
bool goals_parse(const struct scenario *scenario, struct arena *arena, struct goals *out, struct error *error);

/* Refuses a team that the hierarchy lacks. */
bool metric_check_team(const struct metric *metric, const struct hierarchy *hierarchy, struct error *error);

/* Refuses a group of any kind that neither the variant nor its jobs name. */
bool metric_check_group(const struct metric *metric, const struct variant *variant, const struct trace *trace,
                        struct error *error);

#endif
