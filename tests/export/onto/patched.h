/* Changes placed in a site's files, for tests. Suites end with forget_patch. */
#ifndef TESTS_EXPORT_ONTO_PATCHED_H
#define TESTS_EXPORT_ONTO_PATCHED_H

#include "export/onto/onto.h"
#include "tests/input/import/imported.h"

/* Exports the scenario with these changes, each PATH=VALUE, onto the files. Returns whether they were placed. */
bool patch_site(const char *target, const char *scenario, const char *const *paths, const char *const *changes);

/* These look at the last call. */
const struct exported *patch_result(void);
const struct variant *patch_wanted(void);
const char *patched_file(const char *name);

void forget_patch(void);

#endif
