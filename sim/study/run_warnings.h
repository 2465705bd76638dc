/* Keeps a thousand runs that have one trouble from reporting it a thousand times. */
#ifndef STUDY_RUN_WARNINGS_H
#define STUDY_RUN_WARNINGS_H

#include "base/names.h"
#include "study/plan.h"

/* Adds a run's warnings, given one a line. `kinds` remembers what sorts there have been: a further one of a sort is
 * only counted, unless the run is leading. False when out of memory. */
bool run_warnings_add(struct warnings *warnings, struct names *kinds, const struct run_plan *plan,
                      struct planned_run run, const char *lines);

#endif
