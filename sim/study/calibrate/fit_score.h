/* How near a replay's waits are to the recorded ones. The history is cut in two at its middle instant: settings are
 * fitted on the first half, and judged on the second. */
#ifndef STUDY_CALIBRATE_FIT_SCORE_H
#define STUDY_CALIBRATE_FIT_SCORE_H

#include "study/calibrate/walk.h"

struct scored_job {
    sim_job job;
    uint32_t week, user_week; /* dense, from 0 */
};

struct history_halves {
    const struct trace *trace;
    struct scored_job *jobs; /* those with a recorded wait that can run and came after the warm-up, by submit time */
    size_t first_half, count;
    sim_time middle; /* halfway from the first of their submits to the last */
    uint32_t weeks, user_weeks;
    struct arena arena;
};

/* Fails if there are too few jobs. `replay` tells which can run. Free it after a failure too. */
bool history_halves_create(struct history_halves *halves, const struct variant *variant, const struct trace *trace,
                           const struct records *replay, struct error *error);
void history_halves_free(struct history_halves *halves);

/* The loss on the first half: 0 for a perfect fit. No wait counts past `middle`, so the run may end there. NAN when
 * out of memory. Safe from several threads. */
double first_half_loss(const struct history_halves *halves, const struct records *run);

/* Seconds. `correlation` is Pearson's, of weekly means against the record; NAN with fewer than three weeks. */
struct half_figures {
    double mean, p95, correlation;
};

/* Of the record itself if `run` is NULL. False when out of memory. */
bool half_figures_of(const struct history_halves *halves, const struct records *run, bool second,
                     struct half_figures *out);

/* The share of the recorded wait that came before a job was last startable, where that is 30 minutes or more. */
double unexplained_share(const struct history_halves *halves, const struct walk *walk);

#endif
