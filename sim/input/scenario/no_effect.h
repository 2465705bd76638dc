/* Keys and overrides that have no effect, and fallback types that can never be used.
 *
 * A key is reported only if it has no effect in any variant that holds it. So a scenario can compare Slurm with quotas,
 * and a variant can switch off what the base sets up. The rules are the table in no_effect_rules.c. */
#ifndef INPUT_SCENARIO_NO_EFFECT_H
#define INPUT_SCENARIO_NO_EFFECT_H

#include "base/names.h"
#include "input/scenario/scenario.h"

struct unused_setting {
    const char *path; /* "team.a.borrow_limit" */
    const char *reason;
    struct where where;
    bool is_type; /* a fallback type, and not a key */
    bool is_cleared;
};

/* Starts zeroed, but for `scenario`. */
struct effect_audit {
    const struct scenario *scenario;
    struct names identities; /* with the indices of `unused` */
    VECTOR(struct unused_setting) unused;
    size_t open_count;      /* of those that are not cleared */
    struct names surviving; /* the --set options that some variant keeps */
    struct arena arena;
    bool failed; /* out of memory */
};

/* Notes what has no effect in a variant that will run. */
void effect_audit_collect(struct effect_audit *audit, const struct variant *variant);

/* Withdraws what does have an effect in this variant. There is no need to go on once open_count is 0. */
void effect_audit_clear(struct effect_audit *audit, const struct variant *variant);

/* Warns of what is left, and frees the audit. False when memory ran out. `warnings` may be NULL. */
bool effect_audit_finish(struct effect_audit *audit, struct warnings *warnings);

/* The whole audit, for a command that looks at one variant of the scenario. False when memory ran out. */
bool effect_audit_one(const struct scenario *scenario, const struct variant *variant, struct warnings *warnings);

/* Each gives the reason and the remedy as static text, or NULL if there may be an effect. */
const char *why_no_effect(const struct scenario *scenario, const struct variant *variant, const struct section *section,
                          const struct setting *setting);
const char *why_never_used(const struct variant *variant, const struct nodeset *nodeset, uint32_t position);

#endif
