#include "cluster/place.h"

#include "cluster/choose.h"
#include "cluster/provider.h"

#include <string.h>

void placer_create(struct placer *placer, struct cluster *cluster, const struct shapes *shapes)
{
    *placer = (struct placer){.cluster = cluster,
                              .cursors = arena_array(&cluster->arena, cluster->group_count, sizeof *placer->cursors),
                              .used_in = arena_array(&cluster->arena, cluster->node_count, sizeof *placer->used_in)};
    cluster->out_of_memory |= !placer->cursors || !placer->used_in;
    if (cluster->variant->placement == PLACEMENT_LEAST_FRAGMENTATION)
        cluster->out_of_memory |= !common_tasks_find(&placer->common, shapes);
}

void placer_free(struct placer *placer)
{
    VECTOR_FREE(placer->chosen);
    VECTOR_FREE(placer->fresh);
}

static void begin_choice(struct placer *placer)
{
    placer->chosen.count = placer->fresh.count = 0;
    placer->choices++;
}

static void add_fresh(struct placer *placer, uint32_t node, const struct site *site)
{
    placer->cluster->out_of_memory |= !VECTOR_PUSH(placer->fresh, (struct fresh_node){node, site->group});
}

/* How far a choice has got through the provider's offer. */
struct order_form {
    const uint32_t *offer;
    uint32_t site, taken;
};

/* A nodeset's sites follow one another, so its lowest free number lies past the last fresh node, if that is its own. */
static uint32_t lowest_off(const struct placer *placer, uint32_t nodeset)
{
    const struct cluster *cluster = placer->cluster;
    const struct rack *rack = &cluster->racks[nodeset];
    const struct fresh_node *last = placer->fresh.count ? &placer->fresh.items[placer->fresh.count - 1] : NULL;
    const uint32_t from =
        last && cluster->groups[last->group].nodeset == nodeset ? last->node + 1 - rack->first_node : 0;
    return rack->first_node + bitset_next(&rack->off, from);
}

static void choose_new(struct placer *placer, const struct layout *layout, uint32_t part, uint32_t tasks,
                       struct order_form *form)
{
    if (!form->offer)
        form->offer = provider_offer(placer->cluster, layout, OFFER_NOW);
    while (tasks && form->site < layout->site_count && !placer->cluster->out_of_memory) {
        if (form->taken == form->offer[form->site]) {
            form->site++;
            form->taken = 0;
            continue;
        }
        const struct site *site = &layout->sites[form->site];
        const uint32_t node = lowest_off(placer, placer->cluster->groups[site->group].nodeset);
        const uint32_t here = site->room < tasks ? site->room : tasks;
        add_fresh(placer, node, site);
        choose_piece(placer, (struct piece){node, 1, here, ANY_DEVICE, (uint8_t)part, false, site});
        form->taken++;
        tasks -= here;
    }
}

static bool each_task_changes_the_order(const struct cluster *cluster, const struct layout *layout)
{
    const enum placement placement = cluster->variant->placement;
    return !layout->exclusive && (placement == PLACEMENT_LEAST_FRAGMENTATION ||
                                  (placement == PLACEMENT_SPREAD && !layout->distinct && layout->tasks > 1));
}

static void undo_charges(struct placer *placer, const struct layout *layout)
{
    struct cluster *cluster = placer->cluster;
    const uint64_t gains = cluster->gains;
    for (size_t i = placer->chosen.count; i-- > 0;)
        if (cluster->group_of[placer->chosen.items[i].first] != SIM_NONE)
            cluster_charge(cluster, layout, &placer->chosen.items[i], -1);
    cluster->gains = gains;
}

void place_choose(struct placer *placer, const struct layout *layout, enum reach reach)
{
    begin_choice(placer);
    if (placer->cluster->anonymous)
        return;
    const bool one_by_one = each_task_changes_the_order(placer->cluster, layout);
    const uint32_t shelves = reach == REACH_READY ? 1 : SHELVES;
    struct order_form form = {0};
    memset(placer->cursors, 0, layout->site_count * sizeof *placer->cursors);
    for (uint32_t part = 0; part < layout->part_count; part++) {
        uint32_t tasks = layout->parts[part].count;
        for (uint32_t state = 0; tasks && state < shelves; state++)
            tasks = (one_by_one ? choose_one_by_one : choose_by_sweep)(placer, layout, part, state, tasks);
        if (tasks)
            choose_new(placer, layout, part, tasks, &form);
    }
    if (one_by_one)
        undo_charges(placer, layout);
}

/* ---- The policy's own choice ---- */

static bool continues(const struct piece *last, struct piece next)
{
    return last->first + last->count == next.first && last->site == next.site && last->tasks == next.tasks &&
           last->part == next.part;
}

static void extend_or_add(struct placer *placer, struct piece piece)
{
    const size_t count = placer->chosen.count;
    if (count && continues(&placer->chosen.items[count - 1], piece))
        placer->chosen.items[count - 1].count++;
    else
        choose_piece(placer, piece);
}

static uint32_t part_of_task(const struct layout *layout, uint64_t task)
{
    uint32_t part = 0;
    while (part + 1 < layout->part_count && task >= layout->parts[part].count)
        task -= layout->parts[part++].count;
    return part;
}

/* A node that is off gets its machine at once, so that the provider counts it against the next one. */
static enum verdict dictate_node(struct placer *placer, const struct layout *layout, uint32_t node, uint32_t tasks,
                                 uint32_t part)
{
    struct cluster *cluster = placer->cluster;
    if (placer->used_in[node] == placer->choices)
        return PLACE_MISCOUNTED;
    placer->used_in[node] = placer->choices;
    const struct sim_node *own = &cluster->stock.nodes[node];
    if (own->state == SIM_NODE_DOWN)
        return PLACE_NO_ROOM;
    if (own->state == SIM_NODE_OFF) {
        const struct site *supplied = provider_first_site(cluster, layout, own->nodeset);
        if (!supplied || supplied->room < tasks)
            return PLACE_NOT_SUPPLIED;
        add_fresh(placer, node, supplied);
        cluster_attach(cluster, node, supplied->group);
    }
    const struct site *site = layout->site_of[cluster->group_of[node]];
    if (!site || stock_room(&cluster->stock, node, layout, site, part) < tasks)
        return PLACE_NO_ROOM;
    extend_or_add(placer, (struct piece){node, 1, tasks, ANY_DEVICE, (uint8_t)part, false, site});
    return PLACE_CHOSEN;
}

enum verdict place_dictate(struct placer *placer, const struct layout *layout, const struct sim_span *spans,
                           uint32_t span_count)
{
    begin_choice(placer);
    enum verdict verdict = PLACE_CHOSEN;
    uint64_t placed = 0;
    for (const struct sim_span *span = spans; verdict == PLACE_CHOSEN && span < spans + span_count; span++) {
        if (!span->tasks || (uint64_t)span->first + span->count > placer->cluster->node_count)
            verdict = PLACE_MISCOUNTED;
        for (uint32_t i = 0; verdict == PLACE_CHOSEN && i < span->count; i++, placed += span->tasks)
            verdict = dictate_node(placer, layout, span->first + i, span->tasks, part_of_task(layout, placed));
    }
    place_detach_fresh(placer);
    return verdict == PLACE_CHOSEN && placed != layout->tasks ? PLACE_MISCOUNTED : verdict;
}

/* ---- Taking the choice ---- */

void place_attach_fresh(struct placer *placer)
{
    for (size_t i = 0; i < placer->fresh.count; i++) {
        cluster_attach(placer->cluster, placer->fresh.items[i].node, placer->fresh.items[i].group);
        cluster_set_state(placer->cluster, placer->fresh.items[i].node, SIM_NODE_BOOTING);
    }
}

void place_detach_fresh(struct placer *placer)
{
    for (size_t i = 0; i < placer->fresh.count; i++) {
        cluster_detach(placer->cluster, placer->fresh.items[i].node);
        cluster_set_state(placer->cluster, placer->fresh.items[i].node, SIM_NODE_OFF);
    }
}

static void take_piece(struct cluster *cluster, const struct layout *layout, const struct piece *piece,
                       piece_list *held)
{
    if (VECTOR_PUSH(*held, *piece))
        cluster_charge(cluster, layout, piece, 1);
    else
        cluster->out_of_memory = true;
}

/* Tasks that share GPUs are held one by one, each on its GPU. */
static void take_devices(struct cluster *cluster, const struct layout *layout, const struct piece *chosen,
                         piece_list *held)
{
    struct piece piece = {.count = 1, .tasks = 1, .part = chosen->part, .site = chosen->site};
    for (piece.first = chosen->first; piece.first < chosen->first + chosen->count; piece.first++) {
        for (uint32_t task = 0; task < chosen->tasks && !cluster->out_of_memory; task++) {
            piece.device = choose_device(cluster, piece.first, layout->parts[piece.part].need[SIM_GPU]);
            piece.repeat = task > 0;
            take_piece(cluster, layout, &piece, held);
        }
    }
}

void place_take(struct placer *placer, const struct layout *layout, piece_list *held)
{
    struct cluster *cluster = placer->cluster;
    held->count = 0;
    cluster->free_places -= cluster->places ? layout->tasks : 0;
    for (size_t i = 0; i < placer->chosen.count; i++) {
        const struct piece *piece = &placer->chosen.items[i];
        (layout->fractional && piece->device == ANY_DEVICE ? take_devices : take_piece)(cluster, layout, piece, held);
    }
}

void place_give_back(struct cluster *cluster, const struct layout *layout, const piece_list *held)
{
    cluster->free_places += cluster->places ? layout->tasks : 0;
    for (size_t i = held->count; i-- > 0;)
        cluster_charge(cluster, layout, &held->items[i], -1);
}
