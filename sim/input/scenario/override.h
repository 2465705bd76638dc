/* Override paths: `section.key` and `section.name.key`, where `*` stands for every name. */
#ifndef INPUT_SCENARIO_OVERRIDE_H
#define INPUT_SCENARIO_OVERRIDE_H

#include "input/scenario/draft.h"
#include "input/scenario/scenario.h"

/* What a path leads to. */
struct target {
    const struct section_kind *kind;
    struct slice name;      /* within the path; "*" for all, and empty for a kind that takes none */
    struct setting setting; /* with no value yet */
};

bool override_target(const struct draft *draft, const struct override *override, struct target *out,
                     struct error *error);

/* Sets the value wherever the path leads, and fails if that is nowhere. An empty value removes a key that has no
 * default. The overrides need not outlive the call. */
bool overrides_apply(struct draft *draft, const struct override *overrides, size_t count, struct error *error);

/* A line of [variant], [sweep], [goals], [tune] or [event]. */
static inline struct override override_of(const struct setting *line)
{
    return (struct override){.path = line->name, .value = line->text, .where = line->where};
}

#endif
