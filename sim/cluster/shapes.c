#include "cluster/shapes.h"

#include "cluster/cut.h"
#include "cluster/provider.h"

#include <string.h>

/* Marks a type that was tried, and on which the shape has no layout. */
static const struct layout impossible;

static void *allocate(struct shapes *shapes, size_t count, size_t size)
{
    void *memory = arena_array(&shapes->cluster->arena, count, size);
    shapes->cluster->out_of_memory |= !memory;
    return memory;
}

static int by_weight(const void *left, const void *right, void *context)
{
    const struct group *groups = context;
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    if (groups[a].weight != groups[b].weight)
        return groups[a].weight < groups[b].weight ? -1 : 1;
    return (a > b) - (a < b);
}

static uint32_t *list_groups(struct shapes *shapes, const struct partition *partition)
{
    const struct cluster *cluster = shapes->cluster;
    size_t count = 0;
    for (uint32_t i = 0; i < partition->nodeset_count; i++)
        count += cluster->racks[partition->nodesets[i]].group_count;
    uint32_t *groups = allocate(shapes, count + 1, sizeof *groups);
    if (!groups)
        return NULL;
    count = 0;
    for (uint32_t i = 0; i < partition->nodeset_count; i++) {
        const struct rack *rack = &cluster->racks[partition->nodesets[i]];
        for (uint32_t position = 0; position < rack->group_count; position++)
            groups[count++] = rack->first_group + position;
    }
    qsort_r(groups, count, sizeof *groups, by_weight, cluster->groups);
    groups[count] = SIM_NONE;
    return groups;
}

void shapes_create(struct shapes *shapes, struct cluster *cluster, const struct trace *trace)
{
    const struct variant *variant = cluster->variant;
    *shapes = (struct shapes){.cluster = cluster, .trace = trace};
    shapes->scratch = allocate(shapes, cluster->group_count, sizeof *shapes->scratch);
    shapes->groups_of = allocate(shapes, variant->partition_count, sizeof *shapes->groups_of);
    for (uint32_t i = 0; shapes->groups_of && i < variant->partition_count; i++)
        shapes->groups_of[i] = list_groups(shapes, &variant->partitions[i]);
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
        cluster->least_need[r] = INT32_MAX;
}

void shapes_free(struct shapes *shapes)
{
    VECTOR_FREE(shapes->all);
    names_free(&shapes->keys);
}

static void reach_hurdle(struct shape *shape, enum hurdle hurdle)
{
    shape->hurdle = hurdle > shape->hurdle ? hurdle : shape->hurdle;
}

/* Drafts the layout of `count` tasks, with its sites in the scratch space. False if the cluster cannot hold it. */
static bool draft(struct shapes *shapes, struct shape *shape, uint32_t type, uint32_t count, struct layout *layout)
{
    struct cluster *cluster = shapes->cluster;
    *layout = (struct layout){.type = type, .sites = shapes->scratch};
    const bool cut = count && cut_into_tasks(shape->request, count, layout);
    for (const uint32_t *group = shapes->groups_of[shape->partition]; *group != SIM_NONE; group++) {
        const struct group *own = &cluster->groups[*group];
        if (type != SIM_NONE && own->type != type)
            continue;
        struct site site;
        const enum hurdle hurdle = site_consider(cluster, shapes->trace, shape->request, *group, &site);
        reach_hurdle(shape, hurdle);
        if (hurdle != HURDLE_SIZE || !cut)
            continue;
        site.room = site_room(cluster, layout, &site);
        if (site.room)
            reach_hurdle(shape, HURDLE_COUNT);
        if (!site.room || !own->most)
            continue;
        site.second_choice = layout->site_count &&
                             cluster->groups[shapes->scratch[layout->site_count - 1].group].nodeset == own->nodeset;
        shapes->scratch[layout->site_count++] = site;
    }
    return layout->site_count && provider_room(cluster, layout, OFFER_EVER) >= layout->tasks;
}

/* A request with totals and no count takes the fewest nodes on which the cluster can hold it. */
static uint32_t fewest_nodes(struct shapes *shapes, struct shape *shape, uint32_t type)
{
    uint32_t fewest = 0;
    for (const uint32_t *group = shapes->groups_of[shape->partition]; *group != SIM_NONE; group++) {
        const struct group *own = &shapes->cluster->groups[*group];
        if (type != SIM_NONE && own->type != type)
            continue;
        struct layout layout;
        const uint32_t nodes = cut_fewest_nodes(shape->request, own->size);
        if ((!fewest || nodes < fewest) && draft(shapes, shape, type, nodes, &layout))
            fewest = nodes;
    }
    return fewest;
}

static void add_up_demand(const struct cluster *cluster, struct layout *layout)
{
    const struct site *roomiest = layout->sites;
    for (uint32_t i = 1; i < layout->site_count; i++)
        roomiest = layout->sites[i].room > roomiest->room ? &layout->sites[i] : roomiest;
    layout->nodes = (layout->tasks + roomiest->room - 1) / roomiest->room;

    const struct site *site = layout->sites;
    const struct instance_type *type = &cluster->variant->types[cluster->groups[site->group].type];
    const int64_t nodes = (layout->tasks + site->room - 1) / site->room;
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++) {
        for (uint32_t part = 0; part < layout->part_count; part++)
            layout->demand.of[r] += (int64_t)layout->parts[part].need[r] * layout->parts[part].count;
        if (layout->exclusive)
            layout->demand.of[r] = nodes * type->size[r];
        layout->counted[r] = layout->demand.of[r];
    }
    if (site->mig_resource && !layout->exclusive)
        layout->demand.of[site->mig_resource] = (int64_t)layout->mig_count * layout->tasks;
    layout->counted[SIM_GPU] = gpu_equivalent(type, &layout->demand);
}

static const struct layout *build(struct shapes *shapes, struct shape *shape, uint32_t type)
{
    const uint32_t count = shape->request->count ? shape->request->count : fewest_nodes(shapes, shape, type);
    struct layout drafted;
    if (!draft(shapes, shape, type, count, &drafted))
        return NULL;
    struct layout *layout = allocate(shapes, 1, sizeof *layout);
    struct site *sites = allocate(shapes, drafted.site_count, sizeof *sites);
    const struct site **site_of = allocate(shapes, shapes->cluster->group_count, sizeof(const struct site *));
    drafted.refused_at = allocate(shapes, REACHES, sizeof *drafted.refused_at);
    if (!layout || !sites || !site_of || !drafted.refused_at)
        return NULL;
    for (uint32_t i = 0; i < drafted.site_count; i++) {
        sites[i] = drafted.sites[i];
        site_of[sites[i].group] = &sites[i];
    }
    *layout = drafted;
    layout->sites = sites;
    layout->site_of = site_of;
    layout->id = shapes->layout_count++;
    add_up_demand(shapes->cluster, layout);
    return layout;
}

const struct layout *shapes_layout(struct shapes *shapes, uint32_t shape, uint32_t type)
{
    struct shape *own = &shapes->all.items[shape];
    const uint32_t type_count = shapes->cluster->variant->type_count;
    if (type == SIM_NONE || !own->any)
        return own->any;
    if (!own->by_type)
        own->by_type = allocate(shapes, type_count, sizeof(const struct layout *));
    if (!own->by_type || type >= type_count)
        return NULL;
    if (!own->by_type[type]) {
        const struct layout *layout = build(shapes, own, type);
        own->by_type[type] = layout ? layout : &impossible;
    }
    return own->by_type[type] == &impossible ? NULL : own->by_type[type];
}

/* Tells the cluster how small a task can be, and that it must keep track of shared GPUs. */
static void announce(struct shapes *shapes, const struct layout *layout)
{
    struct cluster *cluster = shapes->cluster;
    if (!layout || layout->exclusive)
        return;
    const int32_t *smallest = layout->parts[layout->part_count - 1].need;
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
        cluster->least_need[r] = smallest[r] < cluster->least_need[r] ? smallest[r] : cluster->least_need[r];
    if (!layout->fractional || cluster->stock.devices)
        return;
    uint32_t devices = 0;
    for (uint32_t group = 0; group < cluster->group_count; group++) {
        const uint32_t gpus = (uint32_t)cluster->groups[group].size[SIM_GPU] / SIM_WHOLE;
        devices = gpus > devices ? gpus : devices;
    }
    cluster->stock.shared = allocate(shapes, (size_t)cluster->node_count * devices, sizeof *cluster->stock.shared);
    cluster->stock.devices = cluster->stock.shared ? devices : 0;
}

uint32_t shapes_intern(struct shapes *shapes, const struct request *request, uint32_t partition)
{
    struct request key = *request;
    key.checkpoint = key.priority = 0;
    key.team = key.priority_class = key.qos = 0;
    key.partition = partition;
    const uint32_t shape = names_intern(&shapes->keys, &key, sizeof key);
    if (shape < shapes->all.count)
        return shape;
    if (shape == NO_NAME || !VECTOR_PUSH(shapes->all, (struct shape){.request = request, .partition = partition})) {
        shapes->cluster->out_of_memory = true;
        return SIM_NONE;
    }
    struct shape *own = &shapes->all.items[shape];
    own->any = build(shapes, own, SIM_NONE);
    announce(shapes, own->any);
    for (uint32_t type = 0; !request->count && type < shapes->cluster->variant->type_count; type++)
        announce(shapes, shapes_layout(shapes, shape, type));
    return shape;
}

static bool tasks_can_share_a_node(const struct cluster *cluster, const struct group *group)
{
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
        if (2 * (int64_t)cluster->least_need[r] > group->size[r])
            return false;
    return true;
}

static bool has_interchangeable_tasks(const struct layout *layout, const struct layout *model)
{
    return !layout->exclusive && (!layout->distinct || layout->tasks == 1) && !layout->mig_count &&
           !memcmp(layout->parts[0].need, model->parts[0].need, sizeof model->parts[0].need);
}

void shapes_count_places(struct shapes *shapes)
{
    struct cluster *cluster = shapes->cluster;
    const struct layout *model = NULL;
    if (cluster->group_count != 1 || cluster->stock.mig)
        return;
    bool one_to_a_node = !tasks_can_share_a_node(cluster, cluster->groups), alike = true;
    for (size_t shape = 0; shape < shapes->all.count; shape++) {
        const struct layout *layout = shapes->all.items[shape].any;
        if (!layout)
            continue;
        model = model ? model : layout;
        one_to_a_node &= layout->sites->room == 1;
        alike &= has_interchangeable_tasks(layout, model);
    }
    if (!model || !(one_to_a_node || alike))
        return;
    struct layout packed = *model;
    packed.distinct = one_to_a_node;
    const uint64_t places =
        (uint64_t)cluster->groups->shelves[SIM_NODE_READY].node_count * site_room(cluster, &packed, model->sites);
    cluster->places = cluster->free_places = places <= INT32_MAX ? (uint32_t)places : 0;
}
