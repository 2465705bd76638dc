/* JSON and YAML as one read-only tree in which every value knows its line.
 *
 * The functions that take an error keep the first failure and carry on with a harmless result, so that a reader can
 * take many fields and look at error->kind once. Every function accepts a NULL value, which stands for an absent one.
 */
#ifndef INPUT_DOCUMENT_DOCUMENT_H
#define INPUT_DOCUMENT_DOCUMENT_H

#include "base/arena.h"
#include "base/words.h"

enum {
    MOST_DOCUMENT_BYTES = 128 << 20,
    MOST_DOCUMENT_DEPTH = 100,
    MOST_DOCUMENT_VALUES = 5000000, /* in one file, with YAML's aliases written out */
};

enum value_kind { VALUE_NULL, VALUE_SCALAR, VALUE_LIST, VALUE_MAP };

struct value {
    const char *key;  /* in the map that holds it; "" in a list */
    const char *text; /* a scalar as written, numbers too; otherwise "" */
    const struct value *items;
    struct where where;
    uint32_t count;
    enum value_kind kind;
    /* Byte offsets in the parsed text, for whoever edits it. `key_start` is `start` for an item of a list. */
    uint32_t key_start, start, end;
    bool is_flow;   /* a list or map that is written between brackets */
    bool is_shared; /* in a YAML anchor, so that its text may stand for other values too */
};

/* The documents in `text`, as a list that lives in the arena. NULL with *error set on failure. */
const struct value *document_parse(struct arena *arena, const char *file, struct slice text, struct error *error);

/* The same for a piece of a JSON file. */
const struct value *document_parse_from(struct arena *arena, struct where start, struct slice text,
                                        struct error *error);

/* Whether the text opens as JSON does, and so is not given to the YAML parser. */
bool document_is_json(struct slice text);

/* A map's member, or NULL if it is absent or null. Keys ignore case, `_` and `-`. A path is keys joined by dots. */
const struct value *value_member(const struct value *map, const char *key);
const struct value *value_at(const struct value *map, const char *path);

/* The list or map at the path, or NULL. Anything else there is an error. */
const struct value *value_list(const struct value *map, const char *path, struct error *error);
const struct value *value_map(const struct value *map, const char *path, struct error *error);

/* The scalar at the path. An absent one gives the fallback. */
const char *value_text(const struct value *map, const char *path, const char *fallback, struct error *error);
double value_number(const struct value *map, const char *path, double fallback, struct error *error);  /* 0 to 1e12 */
int64_t value_count(const struct value *map, const char *path, int64_t fallback, struct error *error); /* 0 to 2^31-1 */
bool value_flag(const struct value *map, const char *path, bool fallback, struct error *error);

/* A scalar that must be there and not be empty; "" after a failure. */
const char *value_required(const struct value *map, const char *path, struct error *error);

/* The position of the scalar among `choices` ("Enabled, Disabled"), or the fallback if it is absent. */
int value_choice(const struct value *map, const char *path, const char *choices, int fallback, struct error *error);

/* error_at, unless *error already holds a failure. */
bool fail_at(struct error *error, struct where where, const char *format, ...) PRINTF_LIKE(3);

static inline const struct value *value_next(const struct value *container, const struct value *item)
{
    if (!container || !container->count)
        return NULL;
    const struct value *next = item ? item + 1 : container->items;
    return next < container->items + container->count ? next : NULL;
}

/* Declares `item` and runs over a list's or a map's values. `container` is evaluated once. */
#define FOR_EACH_VALUE(item, container)                                                                                \
    for (const struct value *item##_of = (container), *(item) = value_next(item##_of, NULL); (item);                   \
         (item) = value_next(item##_of, (item)))

#endif
