/* Infers, from a history's recorded starts, what the scenario lacks: outages, announced maintenance, lost capacity,
 * limits for each user and the order of the queue. No job is ever held because of its own recorded start. */
#ifndef STUDY_CALIBRATE_CALIBRATE_H
#define STUDY_CALIBRATE_CALIBRATE_H

#include "input/scenario/scenario.h"

/* Starts zeroed. */
struct calibrated {
    struct text scenario; /* includes the given one, and adds the findings, each with its evidence */
    struct text account;  /* for reading: what was found, how well it fits, and what stays unexplained */
};

/* Works on the base variant. Free the result after a failure too. */
bool calibrate(const struct scenario_source *source, struct calibrated *out, struct warnings *warnings,
               struct error *error);
void calibrated_free(struct calibrated *calibrated);

#endif
