/* What the writers of all targets share while one export runs.
 *
 * A writer takes each setting that it expresses; those left over are reported, so a new key cannot be lost unnoticed.
 * Running out of memory sets `failed`, and every function here stays safe to call. */
#ifndef EXPORT_EXPORTER_H
#define EXPORT_EXPORTER_H

#include "base/names.h"
#include "export/export.h"

#include <jansson.h>

/* A line of the scenario that travels with the export for a later import; see input/import/marks.h. */
struct carried_line {
    const char *kind, *name; /* `name` may be NULL */
    const char *key, *value;
};

struct exporter {
    const struct variant *variant;
    struct exported *out;
    struct names taken;                 /* addresses of settings */
    struct names own_names, used_names; /* each with its kind in front */
    VECTOR(const char *) new_names;     /* by own name */
    VECTOR(struct carried_line) carried;
    bool failed;
};

/* Frees all but the result. */
void exporter_free(struct exporter *exporter);

/* Says that there is no such target, and returns false. */
bool export_refuse_target(const char *target, struct error *error);

/* What a target allows in a name, beside lower-case letters and digits. */
struct name_rule {
    const char *inner; /* characters that may stand between those; holds '-' */
    size_t longest;
    bool capitals;
    const char *reserved; /* a name with another meaning, or NULL */
};

/* Texts that last as long as the result; "" when out of memory. The second frees `text`. */
const char *export_printf(struct exporter *exporter, const char *format, ...) PRINTF_LIKE(2);
const char *export_keep(struct exporter *exporter, struct text *text);

/* Adds a file, which takes over `content`. */
void export_file(struct exporter *exporter, const char *name, struct text *content);

/* `heading` is one of these. */
#define NOT_EXPRESSED "not expressed"
#define OUT_OF_RANGE "out of range"
#define TO_DO "to do"
void export_note(struct exporter *exporter, const char *heading, struct where where, const char *format, ...)
    PRINTF_LIKE(4);

/* The nearest whole number in the range, with a note if that is another. */
int64_t export_whole(struct exporter *exporter, const char *what, struct where where, double value, int64_t low,
                     int64_t high);

/* The name, or else one like it that the rule allows and no other of its kind has. A change is noted and carried. */
const char *export_name(struct exporter *exporter, const char *kind, const char *name, const struct name_rule *rule);

const struct section *export_section(const struct exporter *exporter, const char *kind, const char *name);

/* Marks a setting as expressed and returns it; NULL if it is absent. Accepts a NULL section. */
const struct setting *export_take(struct exporter *exporter, const struct section *section, const char *key);

/* The same for every setting of these rows of the key table: "quota.*, strategy". */
void export_take_all(struct exporter *exporter, const struct section *section, const char *keys);

/* Whether it is written, and not yet taken. */
bool export_is_left(const struct exporter *exporter, const struct setting *setting);

/* Whether the key is a fact about the machines or the jobs, which no scheduler's configuration decides. */
bool export_is_fact(const char *kind, const char *key);

void export_carry(struct exporter *exporter, struct carried_line line);

/* Takes and carries a setting, also one that has its default. */
void export_carry_setting(struct exporter *exporter, const struct section *section, const char *key);

/* Carries the types that the nodeset came to have, however it chose them. */
void export_carry_types(struct exporter *exporter, const struct nodeset *nodeset);

/* Ends a writer's work: carries the facts about machines that were not taken, and reports all other settings left. */
void export_account_for_rest(struct exporter *exporter);

/* Appends the carried lines as `#` comments. */
void export_write_carried(struct exporter *exporter, struct text *out);

/* Notes a warning unless the variant's policy is the one that the target follows. */
void export_expect_policy(struct exporter *exporter, const char *policy);

/* Each takes over the value, and fails the export if it or the container is NULL. */
void export_put(struct exporter *exporter, json_t *object, const char *key, json_t *value);
void export_push(struct exporter *exporter, json_t *array, json_t *value);

#endif
