/* The values that one line of [sweep] or [tune] gives a path. */
#ifndef STUDY_AXIS_H
#define STUDY_AXIS_H

#include "input/scenario/scenario.h"

struct axis {
    const char *path;
    struct where where;
    const char *const *values;
    uint32_t count; /* at least 1 */
    bool ordered;   /* it is one range, so that neighbouring values are alike */
};

/* Reads values and ranges separated by `|`: `0 | 50`, `4..12 step 4`, `5m..1h step 5m`, `8..32 gpus step 8`. With no
 * step, a range counts in the last decimal place written, or in the largest unit of time that divides both its ends.
 * A value in brackets, `(1..4)`, is taken as it is. The axis borrows from the line and the arena. */
bool axis_parse(const struct override *line, struct arena *arena, struct axis *out, struct error *error);

static inline struct override axis_override(const struct axis *axis, uint32_t value)
{
    return (struct override){.path = axis->path, .value = axis->values[value], .where = axis->where};
}

#endif
