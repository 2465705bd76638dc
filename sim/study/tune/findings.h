/* What a tuning found, in words and in files. */
#ifndef STUDY_TUNE_FINDINGS_H
#define STUDY_TUNE_FINDINGS_H

#include "base/table.h"
#include "study/folder.h"
#include "study/tune/tune.h"

#define TUNED_SCENARIO_FILE "tuned.ini"
#define TRIALS_FILE "trials.csv"
#define PLAN_PAGE_FILE "report.html"

void findings_describe(const struct tuning *tuning, struct text *out);

/* Parts of that, in findings_plan.c. Each appends nothing where it does not apply. */
struct table findings_division_table(const struct tuning *tuning); /* there must be a winner with a division */
void findings_describe_margins(const struct tuning *tuning, struct text *out);
void findings_describe_cases(const struct tuning *tuning, struct text *out);
void findings_describe_winning_variant(const struct tuning *tuning, struct text *out);

/* The trial's settings, objective and goals, a line for each. */
void findings_describe_trial(const struct problem *problem, const struct trial *trial, struct text *out);

/* False after a write error. */
bool findings_write_page(const struct tuning *tuning, FILE *file);

/* Makes the trials, the page, and the winning scenario if there is one, the folder's results. */
bool findings_publish(const struct tuning *tuning, struct folder *folder, struct error *error);

#endif
