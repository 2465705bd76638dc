/* Trying settings: simulating each on some replications, and reading the objective and the goals. */
#ifndef STUDY_TUNE_TRIAL_H
#define STUDY_TUNE_TRIAL_H

#include "study/progress.h"
#include "study/trace_cache.h"
#include "study/tune/problem.h"
#include "study/tune/search.h"

struct trial {
    struct point point;
    bool as_written;     /* then the point means nothing */
    const char *refusal; /* why the settings are not a valid scenario; then nothing was read */
    struct metric_value objective;
    struct metric_value *goals; /* as the problem's */
    struct score score;
};

/* What trials are run with. Starts with its two locks set. */
struct evaluator {
    struct problem problem;
    struct trace_cache trace_cache;
    struct study_progress progress;
    int threads;
    size_t runs;
    struct warnings warnings;
    struct arena arena; /* owns what trials point to */
};

struct replications {
    uint32_t first, count;
};

/* Fills in trials whose point or `as_written` is set, side by side. Running the scenario as written also sets the
 * bounds of the goals that follow it, so do that first whenever the replications change. */
bool trials_run(struct evaluator *evaluator, struct trial *trials, size_t count, struct replications replications,
                struct error *error);

#endif
