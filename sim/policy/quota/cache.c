#include "policy/quota/cache.h"

#include <stdlib.h>
#include <string.h>

static void note_flavors(struct quota_cache *cache, const struct sim *sim, uint32_t events)
{
    for (uint32_t holder = 0; holder < sim_team_count(sim) + sim_cohort_count(sim); holder++) {
        for (uint32_t q = 0, count = sim_quota_holder(sim, events, holder).quota_count; q < count; q++) {
            const uint32_t type = sim_quota(sim, events, holder, q).type;
            if (cache->type_flavors[type] == SIM_NONE) {
                cache->type_flavors[type] = cache->flavor_count;
                cache->flavor_types[cache->flavor_count++] = type;
            }
        }
    }
}

bool cache_list_flavors(struct quota_cache *cache, struct sim *sim)
{
    cache->flavor_types = sim_allocate(sim, sim_type_count(sim), sizeof(uint32_t));
    cache->type_flavors = sim_allocate(sim, sim_type_count(sim), sizeof(uint32_t));
    if (!cache->flavor_types || !cache->type_flavors)
        return false;
    for (uint32_t type = 0; type < sim_type_count(sim); type++)
        cache->type_flavors[type] = SIM_NONE;
    for (uint32_t events = 0; events <= sim_event_count(sim); events++)
        note_flavors(cache, sim, events);
    return true;
}

static void measure_trees(struct quota_cache *cache)
{
    for (uint32_t i = 0; i < cache->node_count; i++) {
        struct quota_node *top = &cache->nodes[i];
        for (uint32_t height = 1; top->parent; height++) {
            top = top->parent;
            if (top->height < height)
                top->height = height;
        }
        cache->nodes[i].root = top;
    }
}

/* Unallocated capacity can be lent only once, so several trees get a common root that holds nothing else. */
static void choose_pool_holder(struct quota_cache *cache)
{
    struct quota_node *common = &cache->nodes[cache->node_count];
    for (uint32_t i = 0; i < cache->team_count; i++) {
        const struct quota_node *team = &cache->nodes[i];
        if (team->parent && cache->pool_holder != team->root)
            cache->pool_holder = cache->pool_holder ? common : team->root;
    }
    if (cache->pool_holder != common)
        return;
    for (uint32_t i = cache->team_count; i < cache->node_count; i++)
        if (!cache->nodes[i].parent)
            cache->nodes[i].parent = common;
    cache->node_count++;
    measure_trees(cache);
}

/* By height, then index. */
static int compare_cohorts(const void *left, const void *right)
{
    const struct quota_node *a = *(struct quota_node *const *)left, *b = *(struct quota_node *const *)right;
    if (a->height != b->height)
        return a->height < b->height ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

bool cache_open(struct quota_cache *cache, struct sim *sim, resource_set counted)
{
    for (uint32_t resource = 0; resource < QUOTA_RESOURCES; resource++)
        if (counted >> resource & 1)
            cache->counted[cache->resource_count++] = resource;
    cache->cell_count = cache->flavor_count * cache->resource_count;
    cache->team_count = sim_team_count(sim);
    cache->node_count = cache->team_count + sim_cohort_count(sim);
    const size_t room = (size_t)cache->node_count + 1;
    cache->nodes = sim_allocate(sim, room, sizeof(struct quota_node));
    cache->cohorts = sim_allocate(sim, room - cache->team_count, sizeof(struct quota_node *));
    cache->allocated = sim_allocate(sim, cache->cell_count, sizeof(int64_t));
    cache->pool = sim_allocate(sim, cache->cell_count, sizeof(int64_t));
    cache->loaded = sim_allocate(sim, cache->flavor_count, sizeof(bool));
    struct quota_cell *cells = sim_allocate(sim, room * cache->cell_count, sizeof(struct quota_cell));
    if (sim_has_failed(sim))
        return false;

    for (uint32_t i = 0; i < room; i++) {
        const uint32_t parent = i < cache->node_count ? sim_quota_holder(sim, 0, i).parent : SIM_NONE;
        cache->nodes[i] = (struct quota_node){.cells = cells + (size_t)i * cache->cell_count, .index = i};
        if (parent != SIM_NONE)
            cache->nodes[i].parent = &cache->nodes[parent];
    }
    measure_trees(cache);
    if (sim_setting_number(sim, "scheduler", NULL, "idle_resource_sharing") > 0)
        choose_pool_holder(cache);
    for (uint32_t i = cache->team_count; i < cache->node_count; i++)
        cache->cohorts[cache->cohort_count++] = &cache->nodes[i];
    qsort(cache->cohorts, cache->cohort_count, sizeof(struct quota_node *), compare_cohorts);
    return true;
}

/* Where one of a holder's quotas is read from. */
struct quota_source {
    const struct sim *sim;
    uint32_t events, index; /* `index` is SIM_NONE on a flavor that the holder does not list */
    bool has_limits;
};

static struct sim_countable_quota terms_of(struct quota_source source, uint32_t holder, uint32_t resource)
{
    if (source.index == SIM_NONE)
        return (struct sim_countable_quota){.borrow_limit = SIM_UNLIMITED, .lending_limit = SIM_UNLIMITED};
    if (resource >= SIM_RESOURCES)
        return sim_countable_quota(source.sim, source.events, holder, source.index, resource - SIM_RESOURCES);
    const struct sim_quota quota = sim_quota(source.sim, source.events, holder, source.index);
    return (struct sim_countable_quota){quota.nominal.of[resource], quota.borrow_limit.of[resource],
                                        quota.lending_limit.of[resource], true};
}

/* The node's cells hold what its children lend and use; this adds its own part and passes the rest up. */
static void load_quota(struct quota_cache *cache, struct quota_node *node, uint32_t flavor, struct quota_source source)
{
    for (uint32_t r = 0, at = first_cell(cache, flavor); r < cache->resource_count; r++, at++) {
        const struct sim_countable_quota terms = terms_of(source, node->index, cache->counted[r]);
        const int64_t borrow_limit = source.has_limits ? terms.borrow_limit : SIM_UNLIMITED;
        const int64_t lending_limit = source.has_limits ? terms.lending_limit : 0;
        struct quota_cell *cell = &node->cells[at];
        cell->nominal = terms.nominal;
        cell->subtree_quota += cell->nominal;
        cell->local_quota = node->parent ? larger(0, cell->subtree_quota - lending_limit) : 0;
        cell->limit = node->parent ? smaller(SIM_UNLIMITED, cell->subtree_quota + borrow_limit) : cell->subtree_quota;
        cache->allocated[at] += cell->nominal;
        node->borrowed[r] += larger(0, cell->usage - cell->subtree_quota);
        if (node->parent) {
            node->parent->cells[at].subtree_quota += cell->subtree_quota - cell->local_quota;
            node->parent->cells[at].usage += larger(0, cell->usage - cell->local_quota);
        }
    }
}

static void load_node(struct quota_cache *cache, struct quota_node *node, const struct sim *sim, uint32_t events)
{
    const bool is_common_root = node->index == sim_team_count(sim) + sim_cohort_count(sim);
    const struct sim_quota_holder holder = is_common_root ? (struct sim_quota_holder){.weight = 1, .parent = SIM_NONE}
                                                          : sim_quota_holder(sim, events, node->index);
    node->weight = holder.weight;
    memset(node->borrowed, 0, sizeof node->borrowed);
    memset(cache->loaded, 0, cache->flavor_count * sizeof *cache->loaded);
    for (uint32_t q = 0; q < holder.quota_count; q++) {
        const uint32_t flavor = cache->type_flavors[sim_quota(sim, events, node->index, q).type];
        load_quota(cache, node, flavor, (struct quota_source){sim, events, q, holder.parent != SIM_NONE});
        cache->loaded[flavor] = true;
    }
    for (uint32_t flavor = 0; flavor < cache->flavor_count; flavor++)
        if (!cache->loaded[flavor])
            load_quota(cache, node, flavor, (struct quota_source){sim, events, SIM_NONE, holder.parent != SIM_NONE});
}

static void sum_lendable(struct quota_cache *cache)
{
    for (uint32_t i = 0; i < cache->cohort_count; i++) {
        struct quota_node *cohort = cache->cohorts[i];
        memset(cohort->lendable, 0, sizeof cohort->lendable);
        for (uint32_t at = 0; at < cache->cell_count; at++)
            cohort->lendable[at % cache->resource_count] += (double)cache_potential(cohort, at);
    }
}

void cache_load(struct quota_cache *cache, const struct sim *sim, uint32_t events)
{
    for (uint32_t at = 0; at < cache->cell_count; at++) {
        cache->allocated[at] = cache->pool[at] = 0;
        for (uint32_t i = 0; i < cache->node_count; i++) {
            struct quota_cell *cell = &cache->nodes[i].cells[at];
            *cell = (struct quota_cell){.usage = i < cache->team_count ? cell->usage : 0};
        }
    }
    for (uint32_t i = 0; i < cache->team_count; i++)
        load_node(cache, &cache->nodes[i], sim, events);
    for (uint32_t i = 0; i < cache->cohort_count; i++)
        load_node(cache, cache->cohorts[i], sim, events);
    sum_lendable(cache);
}

bool cache_set_capacity(struct quota_cache *cache, uint32_t flavor, const struct sim_amounts *capacity)
{
    struct quota_node *root = cache->pool_holder;
    bool changed = false;
    for (uint32_t r = 0; root && r < cache->resource_count && cache->counted[r] < SIM_RESOURCES; r++) {
        const uint32_t at = first_cell(cache, flavor) + r;
        const int64_t growth = larger(0, capacity->of[cache->counted[r]] - cache->allocated[at]) - cache->pool[at];
        struct quota_cell *cell = &root->cells[at];
        root->borrowed[r] +=
            larger(0, cell->usage - cell->subtree_quota - growth) - larger(0, cell->usage - cell->subtree_quota);
        cache->pool[at] += growth;
        cell->nominal += growth;
        cell->subtree_quota += growth;
        cell->limit += growth;
        changed |= growth != 0;
    }
    if (changed)
        sum_lendable(cache);
    return changed;
}

const struct quota_node *cache_lender(const struct quota_node *team, uint32_t at, int64_t amount)
{
    const struct quota_node *node = team;
    while (node->parent && node->cells[at].usage + amount > node->cells[at].subtree_quota) {
        amount -= local_available(&node->cells[at]);
        node = node->parent;
    }
    return node;
}

uint32_t cache_borrowing_level(const struct quota_cache *cache, const struct quota_node *team, uint32_t flavor,
                               const int64_t *amounts)
{
    int64_t level = 0;
    for (uint32_t r = 0; r < cache->resource_count; r++)
        if (amounts[r])
            level = larger(level, cache_lender(team, first_cell(cache, flavor) + r, amounts[r])->height);
    return (uint32_t)level;
}

const struct quota_node *cache_limiter(const struct quota_node *team, uint32_t at, int64_t amount)
{
    for (const struct quota_node *node = team; node == team || (node && node->parent); node = node->parent) {
        if (node->cells[at].usage + amount > node->cells[at].limit)
            return node;
        amount -= local_available(&node->cells[at]);
    }
    return NULL;
}
