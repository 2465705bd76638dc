/* A hash table of the indices of keys that the caller stores. Open addressing with linear probing. Starts zeroed. */
#ifndef BASE_HASH_TABLE_H
#define BASE_HASH_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct hash_slot {
    uint32_t hash;
    uint32_t number; /* the index plus 1, or 0 if the slot is empty */
};

struct hash_table {
    struct hash_slot *slots;
    size_t size; /* 0, or a power of two */
};

uint32_t hash_bytes(const void *key, size_t length);

/* Makes room for that many keys in all, which may move the slots. False when out of memory. */
bool hash_table_reserve(struct hash_table *table, size_t keys);

/* The slot of the index that `is_key` accepts, or else the empty slot that the caller may fill for that key. The table
 * must have room for one key at least. */
static inline struct hash_slot *hash_table_slot(const struct hash_table *table, uint32_t hash,
                                                bool (*is_key)(const void *key, uint32_t index), const void *key)
{
    for (size_t at = hash;; at++) {
        struct hash_slot *slot = &table->slots[at & (table->size - 1)];
        if (!slot->number || (slot->hash == hash && is_key(key, slot->number - 1)))
            return slot;
    }
}

void hash_table_free(struct hash_table *table);

#endif
