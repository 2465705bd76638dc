/* How variants differ: the settings that one changes, and the loads that they run under. */
#ifndef STUDY_VARIANT_DIFF_H
#define STUDY_VARIANT_DIFF_H

#include "analysis/comparison.h"

/* Sets out->changes, in the arena, to what differs from `baseline`. A value that all the sections of a kind come to
 * have is one change, such as `team.*.strategy`. False when out of memory. */
bool list_changes(const struct settings *baseline, const struct settings *settings, struct arena *arena,
                  struct compared_variant *out);

/* A load is the settings that decide which jobs arrive when, and over which time they are measured. Returns the index
 * of these settings' load in `loads`, which starts zeroed; NO_NAME when out of memory. */
uint32_t intern_load(struct names *loads, const struct settings *settings);

/* What tells each load from the others, such as "trace.load = 1.2", in the arena. NULL when out of memory. */
const char *const *describe_loads(const struct names *loads, struct arena *arena);

#endif
