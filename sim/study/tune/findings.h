/* What a tuning found, in words and in files. */
#ifndef STUDY_TUNE_FINDINGS_H
#define STUDY_TUNE_FINDINGS_H

#include "study/folder.h"
#include "study/tune/tune.h"

#define TUNED_SCENARIO_FILE "tuned.ini"
#define TRIALS_FILE "trials.csv"

void findings_describe(const struct tuning *tuning, struct text *out);

/* Makes the trials, and the winning scenario if there is one, the folder's results. */
bool findings_publish(const struct tuning *tuning, struct folder *folder, struct error *error);

#endif
