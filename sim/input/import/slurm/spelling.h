/* How Slurm names and writes the scenario's keys. Import and export both go by this table. */
#ifndef INPUT_IMPORT_SLURM_SPELLING_H
#define INPUT_IMPORT_SLURM_SPELLING_H

#include "base/text.h"
#include "policy/slurm/values.h"

enum form {
    FORM_WORD,
    FORM_COUNT,
    FORM_NUMBER,
    FORM_FLAG,
    FORM_MINUTES,
    FORM_SECONDS,
    FORM_SHARES,
    FORM_TRES,
    FORM_WEIGHTS,
    FORM_OPTIONS,
    FORM_MEMORY,
    FORM_QOS_NAMES,
    FORM_ACCOUNT_NAMES,
    FORM_PREEMPT_MODE,
};

struct spelling {
    const char *kind, *key; /* the scenario's; a team's keys are also those of its users */
    enum form form;
    const char *names; /* Slurm's, with commas between, the usual one first; NULL if it is the key */
};

/* Ended by a row with no kind. */
extern const struct spelling slurm_spellings[];

/* NULL if the scenario has no such key. */
const struct spelling *spelling_named(const char *kind, const char *slurm_name);

struct slice spelling_usual_name(const struct spelling *spelling);

/* The value that the scenario takes when the key is left out; "" if none. */
const char *spelling_default(const struct spelling *spelling);

/* Appends the limits that are set, as both sacctmgr and tres_parse read them. */
void tres_write(const struct tres *tres, struct text *out);

#endif
