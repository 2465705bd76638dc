/* Turns names, or any other byte strings, into dense indices from 0. Starts zeroed. */
#ifndef BASE_NAMES_H
#define BASE_NAMES_H

#include "base/arena.h"
#include "base/hash_table.h"
#include "base/vector.h"

#define NO_NAME UINT32_MAX

struct names {
    VECTOR(const char *) texts; /* by index; NUL-terminated, aligned for any type, and stable until names_free */
    VECTOR(uint32_t) lengths;
    struct hash_table table;
    struct arena arena;
};

/* The index of the bytes, which are copied if new. NO_NAME when out of memory. */
uint32_t names_intern(struct names *names, const void *bytes, size_t length);

/* NO_NAME if absent. Safe from several threads while nothing is interned. */
uint32_t names_find(const struct names *names, const void *bytes, size_t length);

void names_free(struct names *names);

#endif
