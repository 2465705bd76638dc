/* A variant's keys and values as text, checked, with overrides applied: what policies, writers and exports read. */
#ifndef MODEL_SETTINGS_H
#define MODEL_SETTINGS_H

#include "base/arena.h"
#include "simcluster/policy.h"

struct setting {
    const struct sim_key *key;
    const char *name;     /* spelt as in the key table, with `*` filled in: "quota.ml.p5.48xlarge" */
    const char *argument; /* what the `*` stands for, or NULL */
    const char *text;
    double number; /* NAN for text */
    struct where where;
    bool written; /* false for a default */
};

struct section {
    const char *kind; /* "team" */
    const char *name; /* or NULL */
    struct where where;
    const struct setting *settings; /* those written, in file order, then the defaults of the others */
    uint32_t setting_count;
};

struct settings {
    const struct section *sections; /* in file order; every kind that takes no name is present */
    uint32_t section_count;
    const struct section *const *sorted; /* by kind, then by name */
};

/* Fills in `sorted`, which settings_section needs. False when out of memory. */
bool settings_index(struct settings *settings, struct arena *arena);

/* The sections of one kind, by name. */
const struct section *const *settings_of_kind(const struct settings *settings, const char *kind, uint32_t *count);

/* NULL if absent. `kind` and `key` are spelt as in the key table. */
const struct section *settings_section(const struct settings *settings, const char *kind, const char *name);
const struct setting *section_setting(const struct section *section, const char *key); /* accepts a NULL section */

/* NULL or NAN if absent. */
const char *section_text(const struct section *section, const char *key);
double section_number(const struct section *section, const char *key);

/* Of a duration that is there; SIM_NEVER for `never`. */
sim_time section_duration(const struct section *section, const char *key);

#endif
