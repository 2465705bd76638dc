#include "cluster/weighing_cache.h"

#include <string.h>

enum { SLOTS_OF_A_NODE = 64, MOST_BYTES = 16 << 20, WORDS_BEFORE_DEVICES = 2, DEVICES_OF_A_WORD = 4 };

#define SCATTER UINT64_C(0x9e3779b97f4a7c15)

bool weighing_cache_create(struct weighing_cache *cache, struct cluster *cluster)
{
    cache->node_words = WORDS_BEFORE_DEVICES + (cluster->resources.devices + DEVICES_OF_A_WORD - 1) / DEVICES_OF_A_WORD;
    cache->slot_bytes = sizeof(struct weighing) + cache->node_words * sizeof(uint64_t);
    cache->slot_bits = 1;
    while (cache->slot_bytes << cache->slot_bits <= MOST_BYTES / 2 &&
           (size_t)1 << cache->slot_bits < (size_t)SLOTS_OF_A_NODE * cluster->node_count)
        cache->slot_bits++;
    cache->slots = arena_array(&cluster->arena, (size_t)1 << cache->slot_bits, cache->slot_bytes);
    cache->node = arena_array(&cluster->arena, cache->node_words, sizeof *cache->node);
    return cache->slots && cache->node;
}

void weighing_cache_set_node(struct weighing_cache *cache, const struct node_resources *resources, uint32_t node,
                             uint32_t group)
{
    const struct sim_node *own = &resources->nodes[node];
    cache->node[0] = (uint64_t)((group + 1) * 2 + (own->jobs > 0)) << 32 | (uint32_t)own->free[SIM_GPU];
    cache->node[1] = (uint64_t)(uint32_t)own->free[SIM_CPU] << 32 | (uint32_t)own->free[SIM_MEMORY];
    if (resources->devices)
        memcpy(cache->node + WORDS_BEFORE_DEVICES, resources_devices(resources, node),
               resources->devices * sizeof *resources->shared);
    cache->hash = 0;
    for (size_t i = 0; i < cache->node_words; i++) {
        cache->hash = (cache->hash ^ cache->node[i]) * SCATTER;
        cache->hash ^= cache->hash >> 32;
    }
}

static struct weighing *slot_of(const struct weighing_cache *cache, uint32_t task)
{
    return (void *)(cache->slots + ((cache->hash + task) * SCATTER >> (64 - cache->slot_bits)) * cache->slot_bytes);
}

const struct weighing *weighing_cache_find(const struct weighing_cache *cache, uint32_t task)
{
    const struct weighing *slot = slot_of(cache, task);
    uint64_t difference = slot->task ^ task;
    for (size_t i = 0; i < cache->node_words; i++)
        difference |= slot->node[i] ^ cache->node[i];
    return difference ? NULL : slot;
}

void weighing_cache_keep(struct weighing_cache *cache, uint32_t task, int64_t value, uint16_t device)
{
    struct weighing *slot = slot_of(cache, task);
    slot->value = value;
    slot->task = task;
    slot->device = device;
    memcpy(slot->node, cache->node, cache->node_words * sizeof *cache->node);
}
