#include "cluster/shapes.h"

#include "cluster/constraints.h"
#include "cluster/countables.h"
#include "cluster/cut.h"
#include "cluster/provider.h"
#include "cluster/room.h"

#include <assert.h>
#include <string.h>

/* Marks a type that was tried, and on which the shape has no layout. */
static const struct job_layout impossible;

static void *allocate(struct shapes *shapes, size_t count, size_t size)
{
    void *memory = arena_array(&shapes->cluster->arena, count, size);
    shapes->cluster->out_of_memory |= !memory;
    return memory;
}

static int by_weight(const void *left, const void *right, void *context)
{
    const struct node_group *groups = context;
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
        count += cluster->nodesets[partition->nodesets[i]].group_count;
    uint32_t *groups = allocate(shapes, count + 1, sizeof *groups);
    if (!groups)
        return NULL;
    count = 0;
    for (uint32_t i = 0; i < partition->nodeset_count; i++) {
        const struct nodeset_state *set_state = &cluster->nodesets[partition->nodesets[i]];
        for (uint32_t position = 0; position < set_state->group_count; position++)
            groups[count++] = set_state->first_group + position;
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
    VECTOR_FREE(shapes->families);
    names_free(&shapes->keys);
    names_free(&shapes->masks);
    names_free(&shapes->restrictions);
    VECTOR_FREE(shapes->restricted);
}

static void reach_filter(struct shape *shape, enum node_filter filter)
{
    shape->filter = filter > shape->filter ? filter : shape->filter;
}

/* Drafts the layout of `count` tasks, with its eligible groups in the scratch space. False if the cluster cannot hold
 * it. */
static bool draft(struct shapes *shapes, struct shape *shape, uint32_t type, uint32_t count, struct job_layout *layout)
{
    struct cluster *cluster = shapes->cluster;
    *layout = (struct job_layout){.type = type,
                                  .eligible = shapes->scratch,
                                  .topology = constraints_of(cluster->variant, shapes->trace, shape->request)};
    const bool cut = count && cut_into_tasks(shape->request, count, layout);
    if (cut && cluster->variant->countables.count)
        countables_lay_out(cluster, trace_word(shapes->trace, shape->request->resources), layout);
    for (const uint32_t *group = shapes->groups_of[shape->partition]; *group != SIM_NONE; group++) {
        const struct node_group *own = &cluster->groups[*group];
        if (type != SIM_NONE && !group_is_of(shapes->cluster, *group, type))
            continue;
        struct eligible_group eligible;
        enum node_filter filter = eligibility_filter(cluster, shapes->trace, shape->request, *group, type, &eligible);
        if (filter == FILTER_SIZE)
            filter = constraints_filter(&layout->topology, &cluster->variant->nodesets[own->nodeset]);
        reach_filter(shape, filter);
        if (filter != FILTER_SIZE || !cut)
            continue;
        eligible.room = eligibility_room(cluster, layout, &eligible);
        if (eligible.room)
            reach_filter(shape, FILTER_COUNT);
        if (!eligible.room || !own->most)
            continue;
        eligible.second_choice =
            layout->eligible_count &&
            cluster->groups[shapes->scratch[layout->eligible_count - 1].group].nodeset == own->nodeset;
        shapes->scratch[layout->eligible_count++] = eligible;
    }
    if (!layout->eligible_count || provider_room(cluster, layout, OFFER_EVER) < layout->tasks)
        return false;
    const enum node_filter failed =
        countables_lacking(cluster, layout, NULL) != SIM_NONE ? FILTER_COUNTABLES : constraints_settle(cluster, layout);
    reach_filter(shape, failed);
    return failed == FILTER_COUNT;
}

/* A request with totals and no count takes the fewest nodes on which the cluster can hold it. */
static uint32_t fewest_nodes(struct shapes *shapes, struct shape *shape, uint32_t type)
{
    uint32_t fewest = 0;
    for (const uint32_t *group = shapes->groups_of[shape->partition]; *group != SIM_NONE; group++) {
        const struct node_group *own = &shapes->cluster->groups[*group];
        if (type != SIM_NONE && !group_is_of(shapes->cluster, *group, type))
            continue;
        struct job_layout layout;
        const uint32_t nodes = cut_fewest_nodes(shape->request, own->size);
        if ((!fewest || nodes < fewest) && draft(shapes, shape, type, nodes, &layout))
            fewest = nodes;
    }
    return fewest;
}

static void add_up_demand(const struct cluster *cluster, struct job_layout *layout)
{
    const struct eligible_group *roomiest = layout->eligible;
    for (uint32_t i = 1; i < layout->eligible_count; i++)
        roomiest = layout->eligible[i].room > roomiest->room ? &layout->eligible[i] : roomiest;
    layout->nodes = (layout->tasks + roomiest->room - 1) / roomiest->room;

    const struct eligible_group *eligible = layout->eligible;
    const struct instance_type *type = &cluster->variant->types[cluster->groups[eligible->group].type];
    const int64_t nodes = (layout->tasks + eligible->room - 1) / eligible->room;
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++) {
        for (uint32_t task_group = 0; task_group < layout->task_group_count; task_group++)
            layout->demand.of[r] +=
                (int64_t)layout->task_groups[task_group].need[r] * layout->task_groups[task_group].count;
        if (layout->exclusive)
            layout->demand.of[r] = nodes * type->size[r];
        layout->counted[r] = layout->demand.of[r];
    }
    if (eligible->mig_resource && !layout->exclusive)
        layout->demand.of[eligible->mig_resource] = (int64_t)layout->mig_count * layout->tasks;
    layout->counted[SIM_GPU] = gpu_equivalent(type, &layout->demand);
}

/* A copy with an id and a memory of its own. NULL when out of memory. */
static struct job_layout *copy_layout(struct shapes *shapes, const struct job_layout *layout)
{
    struct job_layout *copy = allocate(shapes, 1, sizeof *copy);
    uint64_t *refused_at = allocate(shapes, REACHES, sizeof *refused_at);
    if (!copy || !refused_at)
        return NULL;
    *copy = *layout;
    copy->id = shapes->layout_count++;
    copy->refused_at = refused_at;
    return copy;
}

static const char *span_speeds_of(const struct shapes *shapes, const struct request *request)
{
    const char *own = trace_word(shapes->trace, request->span_speeds);
    return own || !shapes->team_speeds ? own : shapes->team_speeds[request->team];
}

static void add_topology(struct shapes *shapes, const struct shape *shape, struct job_layout *layout)
{
    struct cluster *cluster = shapes->cluster;
    layout->span_speeds =
        layout->tasks > 1 ? span_speeds_create(cluster, span_speeds_of(shapes, shape->request)) : NULL;
    if (cluster->domains)
        layout->room_class = room_class_of(cluster, layout);
    struct job_layout strict = *layout;
    strict.topology.mode = TOPOLOGY_REQUIRED;
    struct job_layout *kept = layout->topology.patience && constraints_settle(cluster, &strict) == FILTER_COUNT
                                  ? copy_layout(shapes, &strict)
                                  : NULL;
    if (kept)
        layout->strict = kept->unrestricted = kept;
}

static const struct job_layout *build(struct shapes *shapes, struct shape *shape, uint32_t type)
{
    const uint32_t count = shape->request->count ? shape->request->count : fewest_nodes(shapes, shape, type);
    struct job_layout drafted;
    if (!draft(shapes, shape, type, count, &drafted))
        return NULL;
    struct job_layout *layout = copy_layout(shapes, &drafted);
    struct eligible_group *eligible = allocate(shapes, drafted.eligible_count, sizeof *eligible);
    const struct eligible_group **eligible_of =
        allocate(shapes, shapes->cluster->group_count, sizeof(const struct eligible_group *));

    if (!layout || !eligible || !eligible_of)
        return NULL;
    for (uint32_t i = 0; i < drafted.eligible_count; i++) {
        eligible[i] = drafted.eligible[i];
        eligible_of[eligible[i].group] = &eligible[i];
    }

    layout->eligible = eligible;
    layout->eligible_of = eligible_of;

    layout->unrestricted = layout;
    add_up_demand(shapes->cluster, layout);
    add_topology(shapes, shape, layout);
    return layout;
}

const struct job_layout *shapes_layout(struct shapes *shapes, uint32_t shape, uint32_t type)
{
    struct shape *own = &shapes->all.items[shape];
    const uint32_t type_count = shapes->cluster->variant->type_count;
    if (type == SIM_NONE || !own->any)
        return own->any;
    if (!own->by_type)
        own->by_type = allocate(shapes, type_count, sizeof(const struct job_layout *));
    if (!own->by_type || type >= type_count)
        return NULL;
    if (!own->by_type[type]) {
        const struct job_layout *layout = build(shapes, own, type);
        own->by_type[type] = layout ? layout : &impossible;
    }
    return own->by_type[type] == &impossible ? NULL : own->by_type[type];
}

uint32_t shapes_node_mask(struct shapes *shapes, const sim_node_word *allowed)
{
    const uint32_t mask =
        names_intern(&shapes->masks, allowed, sim_set_words(shapes->cluster->node_count) * sizeof *allowed);
    shapes->cluster->out_of_memory |= mask == NO_NAME;
    return mask == NO_NAME ? SIM_NONE : mask;
}

const struct job_layout *shapes_restrict(struct shapes *shapes, const struct job_layout *layout, uint32_t mask)
{
    if (mask == SIM_NONE)
        return layout->unrestricted;
    assert(mask < shapes->masks.texts.count && !shapes->cluster->places);
    const uint32_t key[] = {layout->unrestricted->id, mask};
    const uint32_t index = names_intern(&shapes->restrictions, key, sizeof key);
    if (index < shapes->restricted.count)
        return shapes->restricted.items[index];
    struct job_layout *copy = copy_layout(shapes, layout->unrestricted);
    if (index != shapes->restricted.count || !copy || !VECTOR_PUSH(shapes->restricted, copy)) {
        shapes->cluster->out_of_memory = true;
        return layout;
    }
    copy->allowed = (const void *)shapes->masks.texts.items[mask];
    if (shapes->cluster->domains)
        copy->room_class = room_class_of(shapes->cluster, copy);
    return copy;
}

/* Tells the cluster how small a task can be, and that it must keep track of shared GPUs. */
static void note_task_size(struct shapes *shapes, const struct job_layout *layout)
{
    struct cluster *cluster = shapes->cluster;
    if (!layout || layout->exclusive)
        return;
    const int32_t *smallest = layout->task_groups[layout->task_group_count - 1].need;
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
        cluster->least_need[r] = smallest[r] < cluster->least_need[r] ? smallest[r] : cluster->least_need[r];
    if (!layout->fractional || cluster->resources.devices)
        return;
    uint32_t devices = 0;
    for (uint32_t group = 0; group < cluster->group_count; group++) {
        const uint32_t gpus = (uint32_t)cluster->groups[group].size[SIM_GPU] / SIM_WHOLE;
        devices = gpus > devices ? gpus : devices;
    }
    cluster->resources.shared =
        allocate(shapes, (size_t)cluster->node_count * devices, sizeof *cluster->resources.shared);
    cluster->resources.devices = cluster->resources.shared ? devices : 0;
}

uint32_t shapes_intern(struct shapes *shapes, const struct request *request, uint32_t partition)
{
    struct request key = *request;
    key.checkpoint = key.priority = 0;
    key.priority_class = key.qos = 0;
    key.team = request->span_speeds == NO_NAME && span_speeds_of(shapes, request) ? request->team + 1 : 0;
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
    note_task_size(shapes, own->any);
    for (uint32_t type = 0; !request->count && type < shapes->cluster->variant->type_count; type++)
        note_task_size(shapes, shapes_layout(shapes, shape, type));
    return shape;
}

static bool tasks_can_share_a_node(const struct cluster *cluster, const struct node_group *group)
{
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
        if (2 * (int64_t)cluster->least_need[r] > group->size[r])
            return false;
    return true;
}

static bool has_interchangeable_tasks(const struct job_layout *layout, const struct job_layout *model)
{
    return !layout->exclusive && (!layout->distinct || layout->tasks == 1) && !layout->mig_count &&
           !memcmp(layout->task_groups[0].need, model->task_groups[0].need, sizeof model->task_groups[0].need);
}

uint32_t shapes_count_places(const struct shapes *shapes)
{
    const struct cluster *cluster = shapes->cluster;
    const struct job_layout *model = NULL;
    if (cluster->group_count != 1 || cluster->domains || cluster->resources.mig || cluster->variant->countables.count ||
        cluster->groups->rules.cpu_step || cluster->groups->rules.shares_memory)
        return 0;
    bool one_to_a_node = !tasks_can_share_a_node(cluster, cluster->groups), alike = true;
    for (size_t shape = 0; shape < shapes->all.count; shape++) {
        const struct job_layout *layout = shapes->all.items[shape].any;
        if (!layout)
            continue;
        model = model ? model : layout;
        one_to_a_node &= layout->eligible->room == 1;
        alike &= has_interchangeable_tasks(layout, model);
    }
    if (!model || !(one_to_a_node || alike))
        return 0;
    struct job_layout packed = *model;
    packed.distinct = one_to_a_node;
    const uint64_t places = (uint64_t)cluster->node_count * eligibility_room(cluster, &packed, model->eligible);
    return places <= INT32_MAX ? (uint32_t)places : 0;
}
