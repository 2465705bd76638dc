/* One more partition for each list of partitions that jobs name, with the nodes of all of them. */
#include "cluster/shapes.h"

static bool comes_before(const struct node_group *groups, uint32_t a, uint32_t b)
{
    return b == SIM_NONE || (groups[a].weight != groups[b].weight ? groups[a].weight < groups[b].weight : a < b);
}

/* Each partition's groups are in order already, so they are merged. `next` holds where each has got to. */
static void merge_groups(const struct node_group *groups, const uint32_t **next, uint32_t count, uint32_t *out)
{
    do {
        *out = SIM_NONE;
        for (uint32_t i = 0; i < count; i++)
            *out = *next[i] != SIM_NONE && comes_before(groups, *next[i], *out) ? *next[i] : *out;
        for (uint32_t i = 0; i < count; i++)
            next[i] += *next[i] == *out;
    } while (*out++ != SIM_NONE);
}

uint32_t shapes_join_partitions(struct shapes *shapes, const uint32_t *partitions, uint32_t count)
{
    struct cluster *cluster = shapes->cluster;
    const uint32_t joined = cluster->variant->partition_count + shapes->joined_count;
    /* The table doubles, so it is full whenever the number of joined partitions is 0 or a power of two. */
    if (!(shapes->joined_count & (shapes->joined_count - 1))) {
        uint32_t **larger = arena_array(&cluster->arena, (size_t)joined + shapes->joined_count + 1, sizeof *larger);
        cluster->out_of_memory |= !larger;
        shapes->groups_of = larger ? memcpy(larger, shapes->groups_of, joined * sizeof *larger) : shapes->groups_of;
    }
    uint32_t *groups = arena_array(&cluster->arena, (size_t)cluster->group_count + 1, sizeof *groups);
    const uint32_t **next = arena_array(&cluster->arena, count, sizeof *next);
    cluster->out_of_memory |= !groups || !next;
    if (cluster->out_of_memory)
        return SIM_NONE;
    for (uint32_t i = 0; i < count; i++)
        next[i] = shapes->groups_of[partitions[i]];
    merge_groups(cluster->groups, next, count, groups);
    shapes->groups_of[joined] = groups;
    shapes->joined_count++;
    return joined;
}
