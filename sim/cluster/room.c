#include "cluster/room.h"

#include "cluster/provider.h"

#include <string.h>

enum { TABLE_MEMORY = 64 << 20, FEWEST_TABLES = 4, MOST_TABLES = 1024 };

struct present_table {
    int64_t *room;
    uint32_t key;     /* its place in `table_of` */
    uint64_t changes; /* of the cluster, that it has taken in */
};

static int64_t *new_table(const struct domain_tree *tree, struct arena *arena)
{
    return arena_array(arena, (size_t)tree->root + 1, sizeof(int64_t));
}

static bool create_arrays(struct domain_state *state, struct arena *arena)
{
    const struct domain_tree *tree = state->tree;
    int64_t **const tables[] = {&state->scratch[0], &state->scratch[1], &state->slices,
                                &state->placed,     &state->counts,     &state->distances};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        if (!(*tables[i] = new_table(tree, arena)))
            return false;
    const size_t affordable = FEWEST_TABLES + TABLE_MEMORY / sizeof(int64_t) / (tree->root + 1);
    state->most_tables = affordable < MOST_TABLES ? (uint32_t)affordable : MOST_TABLES;
    state->tables = arena_array(arena, state->most_tables, sizeof *state->tables);
    state->picks = arena_array(arena, tree->node_count, sizeof *state->picks);
    state->within = arena_array(arena, sim_set_words(tree->node_count), sizeof *state->within);
    return state->tables && state->picks && state->within;
}

bool domain_state_create(struct cluster *cluster)
{
    if (cluster->domains)
        return true;
    struct domain_state state = {.tree = domain_tree_create(cluster->variant, cluster->node_count, &cluster->arena)};
    if (state.tree && create_arrays(&state, &cluster->arena))
        cluster->domains = arena_copy(&cluster->arena, &state, 1, sizeof state);
    cluster->out_of_memory |= !cluster->domains;
    return cluster->domains;
}

void domain_state_free(struct domain_state *state)
{
    if (!state)
        return;
    names_free(&state->classes);
    VECTOR_FREE(state->table_of);
    VECTOR_FREE(state->supplied);
    VECTOR_FREE(state->lists[0]);
    VECTOR_FREE(state->lists[1]);
}

/* ---- Tables ---- */

int64_t *room_table_create(struct cluster *cluster)
{
    int64_t *table = new_table(cluster->domains->tree, &cluster->arena);
    cluster->out_of_memory |= !table;
    return table;
}

void room_table_copy(const struct domain_tree *tree, int64_t *to, const int64_t *from)
{
    memcpy(to, from, ((size_t)tree->root + 1) * sizeof *to);
}

void room_sum_up(const struct domain_tree *tree, int64_t *room)
{
    memset(room + tree->node_count, 0, (tree->root + 1 - tree->node_count) * sizeof *room);
    for (uint32_t node = 0; node < tree->node_count; node++)
        room[tree->vertices[node].parent] += room[node];
    for (uint32_t domain = tree->root; domain-- > tree->node_count;)
        room[tree->vertices[domain].parent] += room[domain];
}

const int64_t *room_slices(const struct domain_state *state, const struct job_layout *layout, const int64_t *room)
{
    const struct domain_tree *tree = state->tree;
    const uint32_t size = layout->topology.slice_size;
    if (size <= 1)
        return room;
    const struct vertex_list domains = tree->levels[layout->topology.slice_level];
    memset(state->slices + tree->node_count, 0, (tree->root + 1 - tree->node_count) * sizeof *room);
    for (const uint32_t *domain = domains.items; domain < domains.items + domains.count; domain++) {
        state->slices[*domain] = 0;
        if (room[*domain] >= size)
            room_add(tree, state->slices, *domain, room[*domain] / size);
    }
    return state->slices;
}

bool room_suffices(const struct domain_state *state, const struct job_layout *layout, const int64_t *room)
{
    const struct domain_tree *tree = state->tree;
    if (room[tree->root] < layout->tasks)
        return false;
    const int64_t *slices = room_slices(state, layout, room), need = layout_slices(layout);
    if (layout->topology.mode != TOPOLOGY_REQUIRED)
        return slices[tree->root] >= need;
    const struct vertex_list domains = tree->levels[layout->topology.level];
    for (uint32_t i = 0; i < domains.count; i++)
        if (room[domains.items[i]] >= layout->tasks && slices[domains.items[i]] >= need)
            return true;
    return false;
}

/* ---- The present ---- */

uint32_t room_class_of(struct cluster *cluster, const struct job_layout *layout)
{
    const int32_t *need = layout->task_groups[0].need;
    const uint64_t head[] = {
        (uint32_t)need[SIM_GPU], (uint32_t)need[SIM_CPU],    (uint32_t)need[SIM_MEMORY],        layout->mig_count,
        layout->exclusive,       (uintptr_t)layout->allowed, (uintptr_t)layout->task_countables};
    const size_t count = COUNT_OF(head) + 2 * (size_t)layout->eligible_count;
    uint64_t *key = malloc(count * sizeof *key);
    uint32_t class = NO_NAME;
    if (key) {
        uint64_t *next = mempcpy(key, head, sizeof head);
        for (const struct eligible_group *own = layout->eligible; own < layout->eligible + layout->eligible_count;
             own++) {
            *next++ = own->group;
            *next++ = (uint64_t)own->room << 32 | own->mig_resource;
        }
        class = names_intern(&cluster->domains->classes, key, count * sizeof *key);
    }
    free(key);
    while (class != NO_NAME && cluster->domains->table_of.count < ((size_t) class + 1) * UP_STATES)
        class = VECTOR_PUSH(cluster->domains->table_of, 0) ? class : NO_NAME;
    cluster->out_of_memory |= class == NO_NAME || !cluster_keep_log(cluster);
    return class;
}

static uint32_t room_on(const struct cluster *cluster, const struct job_layout *layout, uint32_t last_state,
                        uint32_t node)
{
    if (cluster->resources.nodes[node].state > last_state || !layout_allows(layout, node))
        return 0;
    const struct eligible_group *eligible = layout->eligible_of[cluster->group_of[node]];
    return eligible ? resources_room(&cluster->resources, node, layout, eligible, 0) : 0;
}

/* Not the other table of the same class, which the caller may be using. */
static uint32_t next_to_reuse(struct domain_state *state, uint32_t key)
{
    if (state->tables[state->next_reused % state->most_tables].key / UP_STATES == key / UP_STATES)
        state->next_reused++;
    return state->next_reused++ % state->most_tables;
}

/* Gives the key a table that has taken in nothing yet. NULL when out of memory. */
static struct present_table *assign_table(struct cluster *cluster, uint32_t key)
{
    struct domain_state *state = cluster->domains;
    const uint32_t index = state->table_count < state->most_tables ? state->table_count++ : next_to_reuse(state, key);
    struct present_table *table = &state->tables[index];
    *table = (struct present_table){table->room ? table->room : room_table_create(cluster), key, 0};
    state->table_of.items[key] = index;
    return table->room ? table : NULL;
}

const int64_t *room_at_present(struct cluster *cluster, const struct job_layout *layout, enum node_reach reach)
{
    struct domain_state *state = cluster->domains;
    const uint32_t last_state = reach != REACH_READY && cluster->booting ? SIM_NODE_BOOTING : SIM_NODE_READY;
    if (cluster->out_of_memory)
        return state->scratch[1];
    const uint32_t key = layout->room_class * UP_STATES + last_state;
    struct present_table *table = &state->tables[state->table_of.items[key]];
    if ((!table->room || table->key != key) && !(table = assign_table(cluster, key)))
        return state->scratch[1];
    if (!table->changes || cluster->changes - table->changes > cluster->log_mask) {
        for (uint32_t node = 0; node < cluster->node_count; node++)
            table->room[node] = room_on(cluster, layout, last_state, node);
        room_sum_up(state->tree, table->room);
        table->changes = cluster->changes;
    }
    for (; table->changes < cluster->changes; table->changes++) {
        const uint32_t node = cluster->log[table->changes & cluster->log_mask];
        room_add(state->tree, table->room, node, room_on(cluster, layout, last_state, node) - table->room[node]);
    }
    return table->room;
}

const int64_t *room_without_jobs(struct cluster *cluster, const struct job_layout *layout)
{
    int64_t *room = cluster->domains->scratch[1];
    for (uint32_t node = 0; node < cluster->node_count; node++) {
        const bool counts = cluster->resources.nodes[node].state <= SIM_NODE_BOOTING && layout_allows(layout, node);
        const struct eligible_group *eligible = counts ? layout->eligible_of[cluster->group_of[node]] : NULL;
        room[node] = eligible ? eligible->room : 0;
    }
    room_sum_up(cluster->domains->tree, room);
    return room;
}

/* ---- Nodes that are not there ---- */

/* A choice may use fewer nodes than were counted, and these may then be of an earlier type. So a node counts with the
 * least room of its own type and the earlier ones that can be had. */
static uint32_t sure_room(const struct cluster *cluster, const struct job_layout *layout,
                          const struct eligible_group *supplied)
{
    uint32_t room = supplied->room;
    const uint32_t first = cluster->nodesets[cluster->groups[supplied->group].nodeset].first_group;
    for (uint32_t group = first; group < supplied->group; group++) {
        const struct eligible_group *earlier = layout->eligible_of[group];
        if (earlier && earlier->room < room && cluster->offer_scratch[group])
            room = earlier->room;
    }
    return room;
}

static void release_last(struct cluster *cluster)
{
    struct domain_state *state = cluster->domains;
    cluster_count_machine(cluster, state->supplied.items[--state->supplied.count], -1);
}

/* Counts the domain's nodes that are off while the supply lasts, but none beyond its last whole slice. */
static void supply_domain(struct cluster *cluster, const struct job_layout *layout, uint32_t domain, int64_t *room)
{
    struct domain_state *state = cluster->domains;
    const struct vertex_list nodes = domain_nodes(state->tree, domain);
    for (const uint32_t *node = nodes.items; node < nodes.items + nodes.count; node++) {
        const struct eligible_group *supplied =
            sim_set_has(cluster->off, *node) && layout_allows(layout, *node)
                ? provider_first_eligible(cluster, layout, cluster->resources.nodes[*node].nodeset)
                : NULL;
        if (!supplied)
            continue;
        if (!VECTOR_PUSH(state->supplied, supplied->group)) {
            cluster->out_of_memory = true;
            return;
        }
        cluster_count_machine(cluster, supplied->group, 1);
        room_add(state->tree, room, *node, sure_room(cluster, layout, supplied));
    }
    for (uint32_t i = nodes.count; layout->topology.slice_size > 1 && i-- > 0;) {
        const uint32_t node = nodes.items[i];
        if (!room[node] || !sim_set_has(cluster->off, node))
            continue;
        if (room[node] > room[domain] % layout->topology.slice_size)
            break;
        room_add(state->tree, room, node, -room[node]);
        release_last(cluster);
    }
}

const int64_t *room_with_new_nodes(struct cluster *cluster, const struct job_layout *layout, const int64_t *room,
                                   const sim_node_word *withheld)
{
    struct domain_state *state = cluster->domains;
    const struct domain_tree *tree = state->tree;
    const struct topology_need *need = &layout->topology;
    const uint32_t scope_level = need->mode == TOPOLOGY_REQUIRED ? need->level : LEVEL_ROOT;
    const uint32_t level = need->slice_size > 1 ? need->slice_level : scope_level;
    const struct vertex_list domains = level == LEVEL_ROOT ? (struct vertex_list){&tree->root, 1} : tree->levels[level];
    room_table_copy(tree, state->scratch[0], room);
    for (uint32_t group = 0; group < cluster->group_count; group++)
        cluster->offer_scratch[group] = provider_left(cluster, group);
    for (uint32_t i = 0, scope = SIM_NONE; i < domains.count; i++) {
        const uint32_t own_scope = domain_at(tree, domains.items[i], scope_level);
        while (own_scope != scope && state->supplied.count)
            release_last(cluster);
        scope = own_scope;
        supply_domain(cluster, layout, domains.items[i], state->scratch[0]);
    }
    while (state->supplied.count)
        release_last(cluster);
    for (uint32_t node = 0;
         withheld && (node = sim_set_next(withheld, node, tree->node_count, true)) < tree->node_count; node++)
        room_add(tree, state->scratch[0], node, -state->scratch[0][node]);
    return state->scratch[0];
}

/* Drains begin with the highest-numbered static nodes, and go on with the highest dynamic ones. */
static bool is_drained_for_good(const struct cluster *cluster, uint32_t set, uint32_t offset)
{
    const struct nodeset *nodeset = &cluster->variant->nodesets[set];
    const uint32_t count = cluster->nodesets[set].node_count, unusable = count - cluster->nodesets[set].usable;
    const uint32_t turn =
        offset < nodeset->static_count ? nodeset->static_count - offset : nodeset->static_count + count - offset;
    return turn <= unusable && turn <= nodeset->drained;
}

const int64_t *room_when_empty(struct cluster *cluster, const struct job_layout *layout)
{
    int64_t *room = cluster->domains->scratch[0];
    memset(room, 0, cluster->node_count * sizeof *room);
    for (const struct eligible_group *own = layout->eligible; own < layout->eligible + layout->eligible_count; own++) {
        const uint32_t set = cluster->groups[own->group].nodeset, first = cluster->nodesets[set].first_node;
        for (uint32_t offset = 0; offset < cluster->nodesets[set].node_count; offset++)
            if (own->room > room[first + offset] && !is_drained_for_good(cluster, set, offset))
                room[first + offset] = own->room;
    }
    room_sum_up(cluster->domains->tree, room);
    return room;
}
