/* A site's configuration before and after a change, as one scenario with the variants `before` and `after`. */
#ifndef STUDY_SITE_DIFF_H
#define STUDY_SITE_DIFF_H

#include "input/scenario/scenario.h"

#define BEFORE_VARIANT "before"
#define AFTER_VARIANT "after"

struct site_diff_request {
    const char *old_path, *new_path;
    const char *const *shared; /* files that serve both; those that end in .ini are scenarios */
    size_t shared_count;
    const struct scenario_source *options; /* its overrides and plug-ins apply */
};

/* Starts zeroed; free it after a failure too. */
struct site_diff {
    struct text scenario;
    struct text changes;   /* a table, indented; empty if no setting changed */
    struct text notes;     /* of the imports, each once */
    struct text new_notes; /* those that only the new files give: they tell of changes that are not simulated */
};

bool site_diff_make(const struct site_diff_request *request, struct site_diff *out, struct error *error);
void site_diff_free(struct site_diff *diff);

#endif
