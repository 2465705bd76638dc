/* `simcluster tune`: search, then confirm the winner on replications that the search did not see. */
#ifndef STUDY_TUNE_TUNE_H
#define STUDY_TUNE_TUNE_H

#include "study/tune/trial.h"

enum { MOST_CONFIRMATIONS = 5, MOST_TRIALS = 100000 };

struct tune_request {
    const struct scenario_source *source;
    const char *variant; /* NULL for "base" */
    size_t budget;       /* settings to try; 0 chooses by the size of the space */
    int threads;
};

struct tuning {
    struct scenario *scenario;
    const char *folder; /* where the findings go; the caller sets it before they are published */
    struct evaluator evaluator;
    struct trial *trials; /* of the search, in the order tried */
    size_t trial_count, budget;
    /* The Pareto front: trials that no other beats in both objective and slack in the goals, best objective first. */
    const struct trial **front;
    size_t front_count;
    const struct trial *best; /* of the search */

    /* On fresh replications: the scenario as written, then ever safer points of the front until one holds. */
    struct replications fresh;
    struct trial as_written, confirmations[MOST_CONFIRMATIONS];
    size_t confirmation_count;
    /* With a division and a winner: for each portion one step more and one step less, and last the winner itself. */
    const struct trial *margins;
    const struct trial *winner; /* the last confirmation, if it met the goals; else NULL */
};

/* Free the tuning even on failure. */
bool tune_prepare(struct tuning *tuning, struct tune_request request, struct error *error);

/* Finding no winner is not a failure. */
bool tune_run(struct tuning *tuning, struct progress_listener listener, struct error *error);

void tune_free(struct tuning *tuning);

#endif
