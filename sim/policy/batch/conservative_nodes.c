/* The plan on any cluster: each reservation names its nodes, and may get others whenever it moves earlier. */
#include "policy/batch/conservative_gaps.h"
#include "policy/batch/conservative_profile.h"

#include <string.h>

/* Windows that repeat would go on for ever for a job that lacks nodes for some other reason too. */
enum { MOST_OPENINGS = 1000 };

struct node_plan {
    struct sim *sim;
    const struct sim_node *nodes;
    uint32_t node_count;
    struct node_profile *profiles;
    struct plan_gaps gaps;

    struct room_search search;
    struct node_offer *offers;
    uint32_t offer_count;
    uint32_t *offer_of;    /* by node */
    sim_node_word *usable; /* the nodes whose offers have room at `start` */
    sim_time start;
};

/* A job that is due but still there counts as ending in the next instant. */
static int64_t end_key(void *context, sim_job job, sim_time expected_end)
{
    (void)job;
    const sim_time now = sim_now(context);
    return expected_end > now ? expected_end : now + 1;
}

static void *nodes_create(struct sim *sim)
{
    struct node_plan *plan = sim_allocate(sim, 1, sizeof *plan);
    if (!plan)
        return NULL;
    const uint32_t count = sim_node_count(sim);
    *plan = (struct node_plan){
        .sim = sim,
        .nodes = sim_nodes(sim),
        .node_count = count,
        .profiles = sim_allocate(sim, count, sizeof *plan->profiles),
        .search = {.sim = sim, .occupancy = sim_track_occupancy(sim, end_key, sim)},
        .offers = sim_allocate(sim, count, sizeof *plan->offers),
        .offer_of = sim_allocate(sim, count, sizeof *plan->offer_of),
        .usable = sim_allocate(sim, sim_set_words(count), sizeof *plan->usable),
    };
    gaps_create(&plan->gaps, sim, plan->profiles);
    return sim_has_failed(sim) ? NULL : plan;
}

static void nodes_destroy(void *context)
{
    struct node_plan *plan = context;
    for (uint32_t node = 0; node < plan->node_count; node++) {
        VECTOR_FREE(plan->profiles[node].steps);
        VECTOR_FREE(plan->profiles[node].counted);
    }
}

/* ---- Entering and lifting ---- */

static void book_spans(struct node_plan *plan, const struct booking *booking, int32_t sign)
{
    const sim_time now = sim_now(plan->sim);
    for (size_t i = 0; !booking->running && i < booking->spans.count; i++) {
        const struct sim_span span = booking->spans.items[i];
        const int32_t tasks = (int32_t)span.tasks;
        for (uint32_t node = span.first; node < span.first + span.count; node++)
            if (!profile_reserve(&plan->profiles[node], booking, sign * tasks, now))
                sim_out_of_memory(plan->sim);
    }
}

static void note_partitions(const struct node_plan *plan, struct booking *booking)
{
    const struct sim_amounts *demand = sim_job_demand(plan->sim, booking->job, SIM_NONE);
    booking->resources = SIM_BASIC_RESOURCES;
    for (int profile = 0; demand && profile < SIM_MIG_PROFILES; profile++) {
        booking->mig[profile] = (int32_t)(demand->of[SIM_MIG + profile] / booking->tasks.count);
        booking->resources = booking->mig[profile] ? SIM_RESOURCES : booking->resources;
    }
}

static void keep_spans(const struct node_plan *plan, struct booking *booking, const struct sim_span *spans,
                       uint32_t count)
{
    booking->spans.count = 0;
    if (!spans || !VECTOR_RESERVE(booking->spans, count)) {
        sim_out_of_memory(plan->sim);
        return;
    }
    memcpy(booking->spans.items, spans, count * sizeof *spans);
    booking->spans.count = count;
}

static void nodes_hold(void *context, struct booking *booking)
{
    const struct node_plan *plan = context;
    uint32_t count = 0;
    const struct sim_span *spans = sim_job_nodes(plan->sim, booking->job, &count);
    keep_spans(plan, booking, spans, count);
    booking->running = true;
}

static void nodes_cancel(void *context, struct booking *booking)
{
    book_spans(context, booking, -1);
    gaps_note_freed(&((struct node_plan *)context)->gaps, booking);
    booking->start = SIM_NEVER;
}

/* ---- What the nodes offer ---- */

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
    plan->offer_of[number] = plan->offer_count;
    plan->offers[plan->offer_count++] =
        (struct node_offer){.profile = &plan->profiles[number],
                            .capacity = sim_node_capacity(plan->sim, booking->job, number),
                            .most = most < wanted ? most : wanted,
                            .most_now = now < wanted ? now : wanted,
                            .node = number};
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
        const sim_time own = sim_nodeset_info(plan->sim, node->nodeset).boot_time;
        boot_time = own > boot_time ? own : boot_time;
    }
    return boot_time;
}

/* A reservation can move earlier only if it takes a node on which something was freed since it last looked. */
static void gather_freed_offers(struct node_plan *plan, const struct booking *booking)
{
    plan->offer_count = 0;
    for (uint32_t node = SIM_NONE; (node = gaps_next_freed(&plan->gaps, node, booking->searched_at)) != SIM_NONE;)
        if ((plan->nodes[node].state != SIM_NODE_OFF || booking->most_off == SIM_NONE) &&
            gaps_earliest_chance(&plan->gaps, &plan->search, node) < booking->start)
            add_offer(plan, booking, node);
}

/* ---- The offers as the selector's view ---- */

/* Offers count no more room than the job can use, which saves searching; but a placement may go by all the room. */
static struct sim_vacancy vacancy_of(void *context, uint32_t node)
{
    const struct node_plan *plan = context;
    const struct booking *booking = plan->search.booking;
    struct node_offer offer = plan->offers[plan->offer_of[node]];
    if (!booking->tasks.distinct && offer.room == booking->tasks.count) {
        offer.most = sim_node_room_when_empty(plan->sim, booking->job, node);
        offer.most_now = sim_node_room(plan->sim, booking->job, node);
        offer_evaluate(&offer, &plan->search, plan->start);
    }
    struct sim_vacancy vacancy = {.tasks = offer.room};
    offer_free_at(&offer, &plan->search, plan->start, vacancy.free);
    return vacancy;
}

static struct sim_availability view_of(struct node_plan *plan)
{
    return (struct sim_availability){.nodes = plan->usable, .vacancy = vacancy_of, .context = plan, .at = plan->start};
}

/* Windows are tested against the engine's idea of the job's length too, since it has the last word. */
static sim_time length_among_windows(const struct node_plan *plan)
{
    const sim_time own = sim_job_length(plan->sim, plan->search.booking->job);
    return own > plan->search.length ? own : plan->search.length;
}

/* Every offer must have been evaluated for `start`. The job's partitions are tried in order. */
static bool fits_at(struct node_plan *plan, sim_time start)
{
    const sim_job job = plan->search.booking->job;
    const size_t words = sim_set_words(plan->node_count);
    uint32_t partitions;
    sim_job_partitions(plan->sim, job, &partitions);
    plan->start = start;
    for (uint32_t position = 0; position < partitions; position++) {
        const sim_node_word *allowed =
            sim_job_allowed_nodes(plan->sim, job, position, start, length_among_windows(plan));
        sim_set_clear(plan->usable, words);
        for (const struct node_offer *offer = plan->offers; offer < plan->offers + plan->offer_count; offer++)
            if (offer->room)
                sim_set_add(plan->usable, offer->node);
        if (allowed)
            sim_set_both(plan->usable, plan->usable, allowed, words);
        const struct sim_availability view = view_of(plan);
        if (sim_select_fits(plan->sim, job, &view))
            return true;
    }
    return false;
}

/* ---- The earliest time ---- */

static void begin_search(struct node_plan *plan, const struct booking *booking, sim_time length)
{
    gaps_begin_search(&plan->gaps, booking);
    plan->search.booking = booking;
    plan->search.now = sim_now(plan->sim);
    plan->search.length = length;
    const uint32_t named = sim_job_window(plan->sim, booking->job);
    const struct sim_window *window = named == SIM_NONE ? NULL : sim_window(plan->sim, named);
    plan->search.closes = window ? sim_window_start(window, plan->search.now) + window->duration : SIM_NEVER;
}

/* The first time before `before` at which the offers have room for `tasks` throughout the search's length, else
 * `before`. If that is the whole job, the selector must agree, and the view is then left at that time. */
static sim_time earliest_start(struct node_plan *plan, uint32_t tasks, sim_time before)
{
    const struct room_search *search = &plan->search;
    sim_time start = search->now;
    uint32_t openings = 0;
    for (struct node_offer *offer = plan->offers; offer < plan->offers + plan->offer_count; offer++) {
        offer->room = 0;
        offer->better = gaps_earliest_chance(&plan->gaps, &plan->search, offer->node);
    }
    /* An offer's last answer bounds its room until `better`, so all are asked again only when the bounds suffice. */
    for (bool ask_all = true; start < before && start < search->closes;) {
        uint64_t room = 0;
        sim_time next = SIM_NEVER;
        for (struct node_offer *offer = plan->offers; offer < plan->offers + plan->offer_count; offer++) {
            if (offer->better <= start || (ask_all && offer->room))
                offer_evaluate(offer, search, start);
            room += offer->room;
            next = offer->better < next ? offer->better : next;
        }
        if (room >= tasks && ask_all && (tasks < search->booking->tasks.count || fits_at(plan, start)))
            return start;
        if (room >= tasks && ask_all && (next < SIM_NEVER || openings++ < MOST_OPENINGS)) {
            const sim_time opening =
                sim_job_next_opening(plan->sim, search->booking->job, start, length_among_windows(plan));
            next = opening < next ? opening : next;
        }
        ask_all = room >= tasks && !ask_all;
        start = ask_all ? start : next;
    }
    return before;
}

/* At the time that earliest_start() has just found. */
static void reserve(struct node_plan *plan, struct booking *booking)
{
    const struct sim_availability view = view_of(plan);
    const struct sim_selection *selection = sim_select_nodes(plan->sim, booking->job, &view);
    keep_spans(plan, booking, selection ? selection->spans : NULL, selection ? selection->span_count : 0);
    gaps_note_reserved(&plan->gaps, booking);
    booking->start = plan->start;
    booking->end = search_end(&plan->search, plan->start);
    booking->length = plan->search.length;
}

static void reserve_first_time(struct node_plan *plan, struct booking *booking)
{
    note_partitions(plan, booking);
    begin_search(plan, booking, gather_all_offers(plan, booking) + booking->estimate);
    if (earliest_start(plan, booking->tasks.count, SIM_NEVER) == SIM_NEVER)
        return;
    reserve(plan, booking);
    book_spans(plan, booking, 1);
}

static void reserve_earlier(struct node_plan *plan, struct booking *booking)
{
    begin_search(plan, booking, booking->length);
    gather_freed_offers(plan, booking);
    if (!plan->offer_count)
        return;
    book_spans(plan, booking, -1);
    sim_time start = earliest_start(plan, 1, booking->start);
    if (start < booking->start && booking->tasks.count > 1) {
        gather_all_offers(plan, booking);
        start = earliest_start(plan, booking->tasks.count, booking->start);
    }
    if (start < booking->start) {
        gaps_note_freed(&plan->gaps, booking);
        reserve(plan, booking);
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
    booking->searched_at = plan->gaps.frees;
}

static bool nodes_start(void *context, struct booking *booking)
{
    struct node_plan *plan = context;
    uint32_t off = 0;
    for (size_t i = 0; i < booking->spans.count; i++) {
        const struct sim_span span = booking->spans.items[i];
        for (uint32_t node = span.first; node < span.first + span.count; node++) {
            if (sim_node_room(plan->sim, booking->job, node) < span.tasks)
                return false;
            off += plan->nodes[node].state == SIM_NODE_OFF;
        }
    }
    if (sim_start_on(plan->sim, booking->job, booking->spans.items, (uint32_t)booking->spans.count)) {
        book_spans(plan, booking, -1);
        booking->running = true;
        return true;
    }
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
