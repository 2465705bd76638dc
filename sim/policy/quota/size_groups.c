#include "policy/quota/size_groups.h"

#include <string.h>

enum { MIXED_GROUP = 63 };

struct numbered_group {
    struct size_group *group;
    uint32_t number; /* within its team */
};

struct group_maker {
    struct quota_run *run;
    struct names keys;
    VECTOR(struct numbered_group) groups; /* by key */
    int64_t *key;                         /* the team, then by cell */
    uint32_t *group_counts;               /* by team */
    struct size_group **mixed;            /* by team */
    bool *needs_least;                    /* by team */
};

/* On each flavor, the amount of the first resource that is asked for, and only whether the others are. */
static void write_key(const struct group_maker *maker, const struct equivalence_class *class)
{
    const struct quota_cache *cache = &maker->run->cache;
    maker->key[0] = class->min_tasks ? -1 - (int64_t) class->team : class->team;
    bool has_leading = false;
    for (uint32_t at = 0; at < cache->cell_count; at++) {
        has_leading &= at % cache->resource_count != 0;
        maker->key[1 + at] = has_leading ? class->least[at] > 0 : class->least[at];
        has_leading |= class->least[at] > 0;
    }
}

static struct size_group *new_group(const struct quota_run *run, const struct equivalence_class *class)
{
    const size_t cells = run->cache.cell_count;
    struct size_group *group = sim_allocate(run->sim, 1, sizeof *group);
    int64_t *bounds = sim_allocate(run->sim, 2 * cells, sizeof *bounds);
    if (!group || !bounds)
        return NULL;
    *group = (struct size_group){.least = bounds, .most = bounds + cells, .exact = true};
    memcpy(group->least, class->least, cells * sizeof *bounds);
    memcpy(group->most, class->least, cells * sizeof *bounds);
    return group;
}

static struct numbered_group open_group(struct group_maker *maker, const struct equivalence_class *class)
{
    if (!class->min_tasks && maker->group_counts[class->team] < MIXED_GROUP)
        return (struct numbered_group){new_group(maker->run, class), maker->group_counts[class->team]++};
    struct size_group **mixed = &maker->mixed[class->team];
    if (!*mixed && (*mixed = new_group(maker->run, class)))
        (*mixed)->mixed = true;
    return (struct numbered_group){*mixed, MIXED_GROUP};
}

static bool join_group(struct group_maker *maker, struct equivalence_class *class)
{
    const uint32_t cells = maker->run->cache.cell_count;
    write_key(maker, class);
    const uint32_t index = names_intern(&maker->keys, maker->key, (1 + (size_t)cells) * sizeof *maker->key);
    if (index == NO_NAME || (index == maker->groups.count && !VECTOR_PUSH(maker->groups, open_group(maker, class))))
        return false;
    struct size_group *group = maker->groups.items[index].group;
    if (!group)
        return false;
    class->group = group;
    class->group_bit = UINT64_C(1) << maker->groups.items[index].number;
    for (uint32_t at = 0; at < cells; at++) {
        group->least[at] = smaller(group->least[at], class->least[at]);
        group->most[at] = larger(group->most[at], class->least[at]);
        group->exact &= group->least[at] == group->most[at];
    }
    maker->needs_least[class->team] |= !group->exact;
    return true;
}

bool size_groups_form(struct quota_run *run)
{
    const uint32_t teams = run->cache.team_count, cells = run->cache.cell_count;
    struct group_maker maker = {.run = run,
                                .key = sim_allocate(run->sim, 1 + (size_t)cells, sizeof(int64_t)),
                                .group_counts = sim_allocate(run->sim, teams, sizeof(uint32_t)),
                                .mixed = sim_allocate(run->sim, teams, sizeof(struct size_group *)),
                                .needs_least = sim_allocate(run->sim, teams, sizeof(bool))};
    bool formed = !sim_has_failed(run->sim);
    for (uint32_t i = 0; formed && i < run->class_count; i++)
        formed = allocated(run, join_group(&maker, &run->classes[i]));
    for (uint32_t i = 0; formed && i < run->class_count; i++)
        if (maker.needs_least[run->classes[i].team])
            formed = (run->classes[i].subtree.least = sim_allocate(run->sim, cells, sizeof(int64_t)));
    names_free(&maker.keys);
    VECTOR_FREE(maker.groups);
    return formed;
}
