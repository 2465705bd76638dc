/* The settings in which two variants differ. Every key of every section is compared, so a new key needs nothing here.
 * Spellings of one value are equal, and so are quotas and limits that resolve to the same amounts. The sections that
 * say what to simulate, and not what the cluster is like, are left out. */
#ifndef EXPORT_CHANGES_H
#define EXPORT_CHANGES_H

#include "base/vector.h"
#include "model/variant.h"

/* What one of the two variants has. Each member is NULL if it lacks that. */
struct change_side {
    const struct section *section;
    const struct setting *setting;
    const struct quota_holder *holder;
    const char *text;
};

struct setting_change {
    const char *path; /* "team.vision.borrow_limit", or "team.vision" for a whole section */
    const char *kind, *name;
    const char *key; /* NULL if the whole section comes or goes */
    bool is_amount;  /* one of the keys from which a team's or cohort's quotas and limits are resolved */
    struct change_side before, after;
};

/* Starts zeroed, and borrows from both variants. */
struct setting_changes {
    bool spares_countables; /* the caller may set it: one that a later quota does not name is no change */
    VECTOR(struct setting_change) all;
    struct arena arena;
};

/* False when out of memory. Free the result then too. */
bool changes_find(const struct variant *before, const struct variant *after, struct setting_changes *out);
void changes_free(struct setting_changes *changes);

/* The holder's quota on the type of that name, or NULL. */
const struct quota *holder_quota_on(const struct variant *variant, const struct quota_holder *holder, const char *type);

/* The quota's terms for the countable of that name; not `named` if it has none. */
struct sim_countable_quota quota_of_countable(const struct variant *variant, const struct quota *quota,
                                              const char *name);

/* Whether any team or cohort has quota of this resource. A limit on any other limits nothing. */
bool quota_is_held(const struct variant *variant, const char *type, uint32_t resource);

#endif
