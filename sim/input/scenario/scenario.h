/* A scenario file in, variants out. */
#ifndef INPUT_SCENARIO_SCENARIO_H
#define INPUT_SCENARIO_SCENARIO_H

#include "base/text.h"
#include "model/trace.h"
#include "model/variant.h"

struct override {
    const char *path; /* "team.*.borrow_limit" */
    const char *value;
    struct where where; /* a file name such as "--set" will do */
};

struct scenario_source {
    const char *path;                 /* other paths are relative to it */
    const char *text;                 /* if not NULL, stands in for the file's content */
    const struct override *overrides; /* applied to every variant, before the variant's own */
    size_t override_count;
    const struct sim_policy *const *plugins; /* more policies, ended by NULL; may be NULL; must outlive the variants */
    bool machines_optional; /* for a model of jobs alone: a variant may have no nodeset, and then cannot run */
};

/* Reads and checks the file, its includes and every override in it. NULL with *error set on failure. */
struct scenario *scenario_load(const struct scenario_source *source, struct error *error);
void scenario_destroy(struct scenario *scenario); /* accepts NULL */

/* The named variants, "base" first. */
size_t scenario_variant_count(const struct scenario *scenario);
const char *scenario_variant_name(const struct scenario *scenario, size_t index);

/* The lines of [sweep], [goals] or [tune], in order, with values as written. */
const struct override *scenario_lines(const struct scenario *scenario, const char *section, size_t *count);

/* Resolves a named variant with further overrides, such as a point of a sweep; `name` may be NULL to keep its own.
 * Safe from several threads. The variant borrows from the scenario. NULL with *error set on failure. */
struct variant *scenario_resolve(const struct scenario *scenario, size_t index, const char *name,
                                 const struct override *overrides, size_t override_count, struct warnings *warnings,
                                 struct error *error);

/* Adds the teams that only the trace names, with the defaults, to the hierarchy and to each change's, and turns the
 * dates of reservations and events into times of the run. */
bool variant_adopt_teams(struct variant *variant, const struct trace *trace, struct error *error);

void variant_destroy(struct variant *variant); /* accepts NULL */

/* The whole scenario as one file that gives the same results from any folder: every key as it was used. */
bool scenario_write_resolved(const struct scenario *scenario, struct text *out, struct error *error);

/* One variant as a scenario of its own, with only the keys that were written or overridden. */
bool variant_write(const struct variant *variant, struct text *out, struct error *error);

/* One key as a line that means the same from any folder. */
void setting_write(struct text *out, const struct setting *setting);

#endif
