/* The state of one calibration, and the two texts that are written from it. */
#ifndef STUDY_CALIBRATE_CALIBRATION_H
#define STUDY_CALIBRATE_CALIBRATION_H

#include "study/calibrate/downtime.h"
#include "study/calibrate/queue_fit.h"
#include "study/loaded_variant.h"

/* Above this share of the machine's time, the findings probably stand in for something else. */
#define SUSPECT_DOWNTIME 0.2

enum { FIRST_HALF, SECOND_HALF, HALVES };

struct calibration {
    const struct scenario_source *source;
    struct loaded_variant stated;
    struct history_halves halves;
    struct walk walk; /* of the stated scenario with the fitted limits */
    struct downtime downtime;
    struct queue_fit fit;

    struct half_figures recorded[HALVES], before[HALVES], after[HALVES];
    double unexplained_before, unexplained_after;
};

/* The calibrated scenario, with or without the fitted keys of [scheduler]. False with *error set on failure. */
bool calibration_write(const struct calibration *calibration, bool with_queue, struct text *out, struct error *error);

void calibration_describe(const struct calibration *calibration, struct text *out);

/* Whether lost capacity is looked for in the pool: not where nodes come and go, or the scenario says when they do. */
bool calibration_infers_capacity(const struct calibration *calibration, uint32_t pool);

#endif
