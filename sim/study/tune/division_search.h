/* The search for a division. A team's wait depends mostly on its own quota, so two runs in which half of the teams get
 * more and half get less show the slope for every team at once. The search moves many steps down those slopes, keeps
 * a move only if the true objective gains, and ends with transfers between two teams. */
#ifndef STUDY_TUNE_DIVISION_SEARCH_H
#define STUDY_TUNE_DIVISION_SEARCH_H

#include "study/tune/tune.h"

/* The division in the proportions of `weights` at a point, in the evaluator's arena. NULL with *error set. */
const int64_t *division_at(struct evaluator *evaluator, const struct point *point, const double *weights,
                           struct error *error);

/* Appends trials at the point of `start`, which is one of the tuning's, and tries at most `budget` settings. */
bool division_search(struct tuning *tuning, const struct trial *start, size_t budget, struct error *error);

/* Sets the tuning's `margins`: the winner with one step more, and with one step less, for each portion in turn. */
bool division_measure_margins(struct tuning *tuning, struct error *error);

#endif
