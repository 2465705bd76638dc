/* The plan on any cluster: each reservation names its nodes, and may get others whenever it moves earlier. */
#include "engine/inspect.h"
#include "policy/batch/conservative_calendar.h"

#include <string.h>

enum { PREFERENCES = 2 + SIM_BASIC_RESOURCES };

/* A node with room at the time chosen. Lower preferences go first; then the node's number. */
struct choice {
    int64_t preferences[PREFERENCES];
    uint32_t node, room;
};

struct node_plan {
    struct sim *sim;
    const struct variant *variant;
    const struct sim_node *nodes;
    uint32_t node_count;
    struct calendar *calendars;
    uint64_t frees;     /* how often a booking has left the plan or moved */
    uint64_t *freed_at; /* by node: that count when one last left it */
    struct node_offer *offers;
    uint32_t offer_count;
    struct choice *choices;
};

static void *nodes_create(struct sim *sim)
{
    struct node_plan *plan = sim_allocate(sim, 1, sizeof *plan);
    if (!plan)
        return NULL;
    const uint32_t count = sim_node_count(sim);
    *plan = (struct node_plan){
        .sim = sim,
        .variant = inspect_variant(sim),
        .nodes = sim_nodes(sim),
        .node_count = count,
        .calendars = sim_allocate(sim, count, sizeof *plan->calendars),
        .freed_at = sim_allocate(sim, count, sizeof *plan->freed_at),
        .offers = sim_allocate(sim, count, sizeof *plan->offers),
        .choices = sim_allocate(sim, count, sizeof *plan->choices),
    };
    return sim_has_failed(sim) ? NULL : plan;
}

static void nodes_destroy(void *context)
{
    struct node_plan *plan = context;
    for (uint32_t node = 0; node < plan->node_count; node++)
        VECTOR_FREE(plan->calendars[node].entries);
}

/* ---- Entering and lifting ---- */

static void book_spans(struct node_plan *plan, const struct booking *booking, int32_t sign)
{
    const sim_time now = sim_now(plan->sim);
    for (size_t i = 0; i < booking->spans.count; i++) {
        const struct sim_span span = booking->spans.items[i];
        const int32_t tasks = (int32_t)span.tasks;
        for (uint32_t node = span.first; node < span.first + span.count; node++)
            if (!calendar_book(&plan->calendars[node], booking, sign * tasks, now))
                run_out_of_memory(plan->sim);
    }
}

static void mark_freed(struct node_plan *plan, const struct booking *booking)
{
    plan->frees++;
    for (size_t i = 0; i < booking->spans.count; i++)
        for (uint32_t offset = 0; offset < booking->spans.items[i].count; offset++)
            plan->freed_at[booking->spans.items[i].first + offset] = plan->frees;
}

static void note_partitions(const struct node_plan *plan, struct booking *booking)
{
    const struct sim_amounts *demand = sim_job_demand(plan->sim, booking->job, SIM_NONE);
    for (int profile = 0; demand && profile < SIM_MIG_PROFILES; profile++)
        booking->mig[profile] = (int32_t)(demand->of[SIM_MIG + profile] / booking->tasks.count);
}

static void nodes_hold(void *context, struct booking *booking)
{
    struct node_plan *plan = context;
    uint32_t count = 0;
    const struct sim_span *spans = sim_job_nodes(plan->sim, booking->job, &count);
    booking->spans.count = 0;
    if (!spans || !VECTOR_RESERVE(booking->spans, count)) {
        run_out_of_memory(plan->sim);
        return;
    }
    memcpy(booking->spans.items, spans, count * sizeof *spans);
    booking->spans.count = count;
    note_partitions(plan, booking);
    book_spans(plan, booking, 1);
}

static void nodes_cancel(void *context, struct booking *booking)
{
    book_spans(context, booking, -1);
    mark_freed(context, booking);
    booking->start = SIM_NEVER;
}

/* ---- What the nodes offer ---- */

/* A node that is off counts as the first type of its nodeset that could be had for the job. */
static const struct nodeset_type *kind_of_node(const struct node_plan *plan, const struct sim_node *node, sim_job job)
{
    const struct nodeset *nodeset = &plan->variant->nodesets[node->nodeset];
    for (uint32_t i = 0; i < nodeset->type_count; i++) {
        const uint32_t type = nodeset->types[i].type;
        if (node->type == SIM_NONE ? sim_type_obtainable(plan->sim, type) && sim_job_demand(plan->sim, job, type)
                                   : type == node->type)
            return &nodeset->types[i];
    }
    return nodeset->types;
}

static void add_offer(struct node_plan *plan, const struct booking *booking, uint32_t number)
{
    const struct sim_node *node = &plan->nodes[number];
    if (node->state == SIM_NODE_DOWN)
        return;
    const uint32_t wanted = booking->tasks.distinct ? 1 : booking->tasks.count;
    const uint32_t now = sim_node_room(plan->sim, booking->job, number);
    const uint32_t most =
        !node->jobs || now >= wanted ? now : sim_node_room_when_empty(plan->sim, booking->job, number);
    if (!most)
        return;
    struct node_offer *offer = &plan->offers[plan->offer_count++];
    offer->calendar = &plan->calendars[number];
    offer->node = number;
    offer->most = most < wanted ? most : wanted;
    offer->most_now = now < wanted ? now : wanted;
    const struct nodeset_type *kind = kind_of_node(plan, node, booking->job);
    const int32_t *allocatable = plan->variant->types[kind->type].allocatable;
    memcpy(offer->capacity, allocatable, SIM_BASIC_RESOURCES * sizeof *allocatable);
    for (int profile = 0; profile < SIM_MIG_PROFILES; profile++)
        offer->capacity[SIM_MIG + profile] = (int32_t)kind->mig[profile] * (allocatable[SIM_GPU] / SIM_WHOLE);
}

/* Returns the longest time that any of the offered nodes may take to boot. */
static sim_time gather_all_offers(struct node_plan *plan, const struct booking *booking)
{
    sim_time boot_time = 0;
    uint32_t off = 0;
    plan->offer_count = 0;
    for (uint32_t number = 0; number < plan->node_count; number++) {
        const struct sim_node *node = &plan->nodes[number];
        const uint32_t before = plan->offer_count;
        if (node->state != SIM_NODE_OFF || off < booking->most_off)
            add_offer(plan, booking, number);
        if (plan->offer_count == before || node->state == SIM_NODE_READY)
            continue;
        off += node->state == SIM_NODE_OFF;
        if (plan->variant->nodesets[node->nodeset].boot_time > boot_time)
            boot_time = plan->variant->nodesets[node->nodeset].boot_time;
    }
    return boot_time;
}

/* A reservation can move earlier only if it takes a node on which something was freed since it last looked. */
static void gather_freed_offers(struct node_plan *plan, const struct booking *booking)
{
    plan->offer_count = 0;
    for (uint32_t number = 0; number < plan->node_count; number++)
        if (plan->freed_at[number] > booking->searched_at &&
            (plan->nodes[number].state != SIM_NODE_OFF || booking->most_off == SIM_NONE))
            add_offer(plan, booking, number);
}

/* ---- The earliest time ---- */

/* The first time before `before` at which the offers have room for `tasks` throughout `length`, else `before`. */
static sim_time earliest_start(struct node_plan *plan, const struct booking *booking, uint32_t tasks, sim_time length,
                               sim_time before)
{
    const sim_time now = sim_now(plan->sim);
    sim_time start = now;
    /* An offer's last answer bounds its room until `better`, so all are asked again only when the bounds suffice. */
    for (bool ask_all = true; start < before;) {
        uint64_t room = 0;
        sim_time next = SIM_NEVER;
        for (struct node_offer *offer = plan->offers; offer < plan->offers + plan->offer_count; offer++) {
            if (start == now || offer->better <= start || (ask_all && offer->room))
                offer_evaluate(offer, booking, now, start, length);
            room += offer->room;
            next = offer->better < next ? offer->better : next;
        }
        if (room >= tasks && ask_all)
            return start;
        ask_all = room >= tasks;
        start = ask_all ? start : next;
    }
    return before;
}

/* ---- The nodes to take ---- */

static int by_preference(const void *left, const void *right)
{
    const struct choice *a = left, *b = right;
    for (int i = 0; i < PREFERENCES; i++)
        if (a->preferences[i] != b->preferences[i])
            return a->preferences[i] < b->preferences[i] ? -1 : 1;
    return (a->node > b->node) - (a->node < b->node);
}

static int by_first_node(const void *left, const void *right)
{
    const struct sim_span *a = left, *b = right;
    return (a->first > b->first) - (a->first < b->first);
}

/* Ready nodes before booting ones before those that are off; then by weight; then as `placement` says. */
static struct choice choice_of(const struct node_plan *plan, const struct node_offer *offer, sim_time start)
{
    const struct sim_node *node = &plan->nodes[offer->node];
    const enum placement placement = plan->variant->placement;
    const int64_t direction = placement == PLACEMENT_FIRST_FIT ? 0 : placement == PLACEMENT_SPREAD ? -1 : 1;
    return (struct choice){
        .preferences = {node->state, plan->variant->nodesets[node->nodeset].weight,
                        direction * offer_left(offer, SIM_GPU, start), direction * offer_left(offer, SIM_CPU, start),
                        direction * offer_left(offer, SIM_MEMORY, start)},
        .node = offer->node,
        .room = offer->room,
    };
}

static void take_nodes(struct node_plan *plan, struct booking *booking)
{
    size_t count = 0;
    for (uint32_t i = 0; i < plan->offer_count; i++)
        if (plan->offers[i].room)
            plan->choices[count++] = choice_of(plan, &plan->offers[i], booking->start);
    qsort(plan->choices, count, sizeof *plan->choices, by_preference);
    booking->spans.count = 0;
    const struct choice *choice = plan->choices;
    for (uint32_t left = booking->tasks.count; left; choice++) {
        const uint32_t tasks = choice->room < left ? choice->room : left;
        if (!VECTOR_PUSH(booking->spans, (struct sim_span){.first = choice->node, .count = 1, .tasks = tasks})) {
            run_out_of_memory(plan->sim);
            return;
        }
        left -= tasks;
    }
    qsort(booking->spans.items, booking->spans.count, sizeof *booking->spans.items, by_first_node);
}

static void reserve(struct node_plan *plan, struct booking *booking, sim_time start, sim_time length)
{
    booking->start = start;
    booking->end = start + length;
    take_nodes(plan, booking);
}

static void reserve_first_time(struct node_plan *plan, struct booking *booking)
{
    note_partitions(plan, booking);
    const sim_time length = gather_all_offers(plan, booking) + booking->estimate;
    const sim_time start = earliest_start(plan, booking, booking->tasks.count, length, SIM_NEVER);
    if (start == SIM_NEVER)
        return;
    reserve(plan, booking, start, length);
    book_spans(plan, booking, 1);
}

static void reserve_earlier(struct node_plan *plan, struct booking *booking)
{
    gather_freed_offers(plan, booking);
    if (!plan->offer_count)
        return;
    book_spans(plan, booking, -1);
    const sim_time length = booking->end - booking->start;
    sim_time start = earliest_start(plan, booking, 1, length, booking->start);
    if (start < booking->start && booking->tasks.count > 1) {
        gather_all_offers(plan, booking);
        start = earliest_start(plan, booking, booking->tasks.count, length, booking->start);
    }
    if (start < booking->start) {
        mark_freed(plan, booking);
        reserve(plan, booking, start, length);
    }
    book_spans(plan, booking, 1);
}

static void nodes_advance(void *context, struct booking *booking)
{
    struct node_plan *plan = context;
    if (booking->start == SIM_NEVER)
        reserve_first_time(plan, booking);
    else
        reserve_earlier(plan, booking);
    booking->searched_at = plan->frees;
}

static bool nodes_start(void *context, struct booking *booking)
{
    struct node_plan *plan = context;
    uint32_t off = 0;
    for (size_t i = 0; i < booking->spans.count; i++) {
        const struct sim_span span = booking->spans.items[i];
        if (sim_node_room(plan->sim, booking->job, span.first) < span.tasks)
            return false;
        off += plan->nodes[span.first].state == SIM_NODE_OFF;
    }
    if (sim_start_on(plan->sim, booking->job, booking->spans.items, (uint32_t)booking->spans.count))
        return true;
    booking->most_off = off ? off - 1 : 0;
    return false;
}

const struct planner planner_by_nodes = {
    .create = nodes_create,
    .destroy = nodes_destroy,
    .advance = nodes_advance,
    .cancel = nodes_cancel,
    .start = nodes_start,
    .hold = nodes_hold,
};
