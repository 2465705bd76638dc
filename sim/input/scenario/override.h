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

static inline bool override_wrote(const struct applied_override *override, const struct setting *setting)
{
    return setting->where.file == override->where.file;
}

/* Warns if it set what was set already, or if it does not survive, for which `replaced` is the reason. */
void override_warn_if_unused(const struct applied_override *override, bool survives, const char *replaced,
                             struct warnings *warnings);

/* The same for each override that was applied to this draft. */
void overrides_warn_of_unused(const struct draft *draft, struct warnings *warnings);

/* A line of [variant], [sweep], [goals], [tune] or [event]. */
static inline struct override override_of(const struct setting *line)
{
    return (struct override){.path = line->name, .value = line->text, .where = line->where};
}

/* Whether it is `KIND.NAME = add`, which makes an empty section in place of any that has the name, or `= remove`. */
bool override_is_of_section(const struct draft *draft, const struct override *override);

#endif
