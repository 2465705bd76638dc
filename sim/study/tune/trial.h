/* Trying settings: simulating each on some replications, and reading the objective and the goals. */
#ifndef STUDY_TUNE_TRIAL_H
#define STUDY_TUNE_TRIAL_H

#include "study/progress.h"
#include "study/trace_cache.h"
#include "study/tune/problem.h"
#include "study/tune/search.h"

/* What became of the team of a portion. */
struct portion_outcome {
    struct estimate wait, borrowed_hours;
    double jobs;
};

struct trial {
    struct point point;
    const int64_t *division; /* NULL if nothing is divided */
    bool as_written;         /* then the point means nothing */
    bool is_ruled_out;       /* before it is run; `refusal` then says why */
    const char *refusal;     /* why the settings are not a valid scenario; then nothing was read */
    struct metric_value objective;
    struct metric_value *goals; /* as the problem's; each in the case where it is worst */
    struct estimate cost, wait; /* in the period, and the mean */
    struct portion_outcome *portions;
    struct score *cases; /* in each case alone */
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
