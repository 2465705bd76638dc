/* A scenario being put together from several files. Each key remembers where it came from.
 *
 * A failure is kept in *error, the first one only, and the outline stays safe to use. */
#ifndef INPUT_IMPORT_OUTLINE_H
#define INPUT_IMPORT_OUTLINE_H

#include "base/names.h"
#include "base/text.h"

struct outline_key {
    const char *name, *value;
    struct where where;
    struct outline_key *next;
};

struct outline_section {
    const char *kind;
    const char *name;    /* "" if it takes none */
    const char *comment; /* a line above it, or NULL */
    struct where where;
    struct outline_key *first, *last;
    bool is_optional; /* not written unless it has a key */
};

/* Starts zeroed, but for `arena` and `error`. */
struct outline {
    struct arena *arena;
    struct error *error;
    struct names section_names, key_names;
    VECTOR(struct outline_section *) sections;
    VECTOR(struct outline_key *) keys;
    VECTOR(struct where) line_sources; /* for each line of the text last written */
    struct outline_section discarded;  /* stands in for a section that could not be made */
};

/* Finds or adds the section; never NULL. `kind` is static text. */
struct outline_section *outline_section(struct outline *outline, const char *kind, const char *name,
                                        struct where where);

/* NULL if absent. */
struct outline_section *outline_find(const struct outline *outline, const char *kind, const char *name);
const char *outline_value(const struct outline *outline, const struct outline_section *section, const char *key);
struct outline_key *outline_key(const struct outline *outline, const struct outline_section *section, const char *key);

/* The next section of a kind, in the order added: start with *position at 0. NULL after the last. */
struct outline_section *outline_next(const struct outline *outline, const char *kind, size_t *position);
size_t outline_count(const struct outline *outline, const char *kind);

/* Setting a key a second time, to another value, is an error that names both places. */
void outline_set(struct outline *outline, struct outline_section *section, const char *key, struct where where,
                 const char *format, ...) PRINTF_LIKE(5);

/* Sets a key whatever it was. */
void outline_replace(struct outline *outline, struct outline_section *section, const char *key, struct where where,
                     const char *value);

/* Sets a key unless it is set; adds an item to the list that a key holds. */
void outline_default(struct outline *outline, struct outline_section *section, const char *key, struct where where,
                     const char *value);
void outline_append(struct outline *outline, struct outline_section *section, const char *key, struct where where,
                    const char *item);

/* The first takes a key out, if it is there, and the second a whole section. */
void outline_unset(struct outline *outline, struct outline_section *section, const char *key);
void outline_drop(struct outline_section *section);

/* Appends the sections, those of one kind together and in the order added. */
void outline_write(struct outline *outline, struct text *out);

/* Appends `; ` lines that hold the text, wrapped. Later lines are indented by `hang`. */
void outline_write_comment(const char *text, int hang, struct text *out);

void outline_free(struct outline *outline);

#endif
