/* The sections of a scenario with the keys that were written, while includes and overrides still change them. */
#ifndef INPUT_SCENARIO_DRAFT_H
#define INPUT_SCENARIO_DRAFT_H

#include "base/names.h"
#include "input/scenario/key_table.h"

struct draft_section {
    const struct section_kind *kind;
    const char *name; /* or NULL */
    struct where where;
    VECTOR(struct setting) settings;
    bool changed; /* set by every override; whoever wants to know clears it */
};

/* `where.file` is a copy that no other override has, so it tells which settings this one wrote. */
struct applied_override {
    const char *path;
    struct where where;
    bool changes, removes;
};

struct draft {
    const struct key_table *table;
    const char *path;    /* of the scenario */
    struct arena *arena; /* borrowed; takes all new texts */
    VECTOR(struct draft_section) sections;
    struct names titles;                     /* "kind name", with the indices of `sections` */
    VECTOR(struct applied_override) applied; /* in order; a copy starts with none */
};

/* The copy borrows the original's texts. Free a draft after a failure too. */
bool draft_copy(struct draft *copy, const struct draft *original, struct arena *arena, struct error *error);
void draft_free(struct draft *draft);

/* A section's index, or SIM_NONE. `name` is empty for a kind that takes none. draft_open adds one that is absent. */
uint32_t draft_find(const struct draft *draft, const struct section_kind *kind, struct slice name);
uint32_t draft_open(struct draft *draft, const struct section_kind *kind, struct slice name, struct where where,
                    struct error *error);

/* Later sections move up. */
bool draft_remove(struct draft *draft, uint32_t section, struct error *error);

/* Checks a value for a named setting. A path to a file becomes one that can be opened as it is. */
bool draft_take_value(const struct draft *draft, struct setting *setting, const char *text, struct error *error);

bool key_names_a_file(const struct sim_key *key);

/* A path that was written at `where`, as it can be opened. NULL when out of memory. */
const char *draft_locate(const struct draft *draft, struct slice path, struct where where);

/* One section, or all that are not a study's, with their defaults, in the draft's arena. False when out of memory. */
bool draft_finish_section(const struct draft *draft, const struct draft_section *section, struct section *out);
bool draft_finish(const struct draft *draft, struct settings *out);

#endif
