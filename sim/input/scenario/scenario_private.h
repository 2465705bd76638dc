/* What a loaded scenario holds. */
#ifndef INPUT_SCENARIO_SCENARIO_PRIVATE_H
#define INPUT_SCENARIO_SCENARIO_PRIVATE_H

#include "input/scenario/override.h"

/* A [variant], [sweep], [goals] or [tune] section. */
struct study_section {
    const char *name; /* a variant's own, else the kind's */
    const struct override *lines;
    size_t line_count;
};

struct scenario {
    struct key_table table;
    struct draft draft; /* with the overrides of its source applied */
    VECTOR(struct study_section) variants;
    VECTOR(struct study_section) studies;
    bool machines_optional;
    struct arena arena;
};

#endif
