#include "policy/quota/handle.h"

#include "policy/quota/admission.h"
#include "policy/quota/order.h"
#include "policy/quota/plan.h"

#include <string.h>

static void keep_cursor(struct quota_run *run, const struct head *head, uint32_t position)
{
    struct queue *queue = &head->team->queue;
    if (position || queue->cursors.count)
        allocated(run, queue_set_cursor(queue, head->job, position, run->cycle));
}

bool handle_failure(struct quota_run *run, const struct head *head)
{
    keep_cursor(run, head, head->cursor);
    if (head->cursor || head->team->rules->strict_fifo || head->starving)
        return false;
    head->class->parked_in = head->team->tree->wake;
    return true;
}

/* ---- The books within a cycle ---- */

static void book_for_cycle(struct quota_run *run, const struct head *head, const int64_t *amounts)
{
    struct booking booking = {.team = head->team->member, .flavor = head->flavor};
    memcpy(booking.amounts, amounts, run->books.resource_count * sizeof *amounts);
    if (allocated(run, VECTOR_PUSH(run->bookings, booking)))
        book(run, booking.team, booking.flavor, amounts, 1);
}

/* A blocked head that could not take its quota back later keeps the heads behind it from borrowing that. */
static void reserve(struct quota_run *run, const struct head *head)
{
    const struct books *books = &run->books;
    const struct cell *cells = &head->team->member->cells[first_cell(books, head->flavor)];
    int64_t amounts[SIM_RESOURCES] = {0};
    for (uint32_t r = 0; r < books->resource_count; r++) {
        const int64_t left = (head->level ? cells[r].ceiling : cells[r].nominal) - cells[r].used;
        amounts[r] = larger(0, smaller(head->class->demand[head->flavor][r], left));
    }
    book_for_cycle(run, head, amounts);
}

static void set_removed(struct quota_run *run, struct holding *holding, bool removed)
{
    if (holding->removed != removed)
        book(run, &run->books.members[holding->team], holding->flavor, holding->amounts, removed ? -1 : 1);
    holding->removed = removed;
}

static void set_cycle_victims_removed(struct quota_run *run, bool removed)
{
    for (size_t i = 0; i < run->evictions.count; i++)
        set_removed(run, run->evictions.items[i].victim, removed);
}

static struct holding *victim_of(const struct quota_run *run, const struct head *head, uint32_t index)
{
    return run->victims.items[head->first_victim + index];
}

static bool fits_without_victims(struct quota_run *run, const struct head *head)
{
    set_cycle_victims_removed(run, true);
    for (uint32_t i = 0; i < head->victim_count; i++)
        set_removed(run, victim_of(run, head, i), true);
    const bool fits = books_fit(&run->books, head->team->member, head->flavor, head->class->demand[head->flavor]);
    for (uint32_t i = 0; i < head->victim_count; i++)
        set_removed(run, victim_of(run, head, i), false);
    set_cycle_victims_removed(run, false);
    return fits;
}

/* Earlier heads of the cycle may have taken the nodes that the plan counted on. */
static bool finds_room(const struct quota_run *run, const struct head *head)
{
    const uint32_t type = run->books.flavor_types[head->flavor];
    if (!head->victim_count)
        return sim_fits(run->sim, head->job, type);
    bool fits = sim_forecast_begin(run->sim, head->job, type);
    for (uint32_t i = 0; i < head->victim_count; i++)
        if (sim_job_state(run->sim, victim_of(run, head, i)->job) != SIM_JOB_ADMITTED)
            fits = sim_forecast_without(run->sim, victim_of(run, head, i)->job);
    return fits;
}

static bool shares_a_victim(const struct quota_run *run, const struct head *head)
{
    for (uint32_t i = 0; i < head->victim_count; i++)
        if (victim_of(run, head, i)->chosen)
            return true;
    return false;
}

/* ---- Outcomes ---- */

static void await_evictions(struct quota_run *run, const struct head *head)
{
    book_for_cycle(run, head, head->class->demand[head->flavor]);
    for (uint32_t i = 0; i < head->victim_count; i++) {
        struct holding *victim = victim_of(run, head, i);
        if (!victim->chosen)
            victim->chosen = allocated(run, VECTOR_PUSH(run->evictions, (struct eviction){victim, head}));
    }
    if (!head->team->rules->strict_fifo)
        head->team->queue.sticky = (struct queue_head){head->class, head->job};
    keep_cursor(run, head, 0);
}

static void start(struct quota_run *run, const struct head *head)
{
    book(run, head->team->member, head->flavor, head->class->demand[head->flavor], 1);
    keep_cursor(run, head, 0);
    allocated(run, VECTOR_PUSH(run->admissions, head));
    if (run->options.by_placement) {
        admission_grant(run, head->class, head->job, head->flavor);
        sim_place_admitted(run->sim);
    }
}

/* Returns whether the head was parked. */
static bool handle(struct quota_run *run, struct head *head)
{
    const bool overlaps = !head->awaiting && shares_a_victim(run, head);
    if (overlaps && !run->options.by_placement) {
        set_cycle_victims_removed(run, true);
        plan_again(run, head);
        set_cycle_victims_removed(run, false);
        if (head->mode == PLAN_FIT) {
            await_evictions(run, head);
            return false;
        }
    }
    if (plan_fails(head)) {
        if (head->mode == PLAN_PREEMPT && head->team->rules->reclaim != PREEMPT_ANY)
            reserve(run, head);
        return handle_failure(run, head);
    }
    if (!fits_without_victims(run, head) || (run->options.by_placement && (overlaps || !finds_room(run, head))))
        keep_cursor(run, head, head->cursor);
    else if (head->mode == PLAN_FIT)
        start(run, head);
    else
        await_evictions(run, head);
    return false;
}

/* ---- The guard against starvation ---- */

struct guard {
    sim_job job; /* SIM_NONE if there is none */
    uint32_t flavor;
};

/* Whether the request would fit once other teams gave back what they use. */
static bool waits_only_for_others(const struct books *books, const struct member *team, uint32_t flavor,
                                  const int64_t *amounts)
{
    for (uint32_t r = 0, at = first_cell(books, flavor); r < books->resource_count; r++, at++)
        if (amounts[r] && team->cells[at].used + amounts[r] > books_most(team, at))
            return false;
    return true;
}

/* The flavor of its plan; failing that, the first on which it waits only for others; else SIM_NONE. */
static uint32_t flavor_to_guard(const struct quota_run *run, const struct head *head)
{
    if (!plan_fails(head))
        return head->flavor;
    for (uint32_t i = 0; i < head->team->flavor_count; i++) {
        const uint32_t flavor = head->team->flavors[i];
        const int64_t *amounts = usable_demand(run, head->class, flavor);
        if (amounts && waits_only_for_others(&run->books, head->team->member, flavor, amounts))
            return flavor;
    }
    return SIM_NONE;
}

/* The oldest starving head that it would help if later borrowers gave way. */
static struct guard find_guard(const struct quota_run *run, const struct head *heads, uint32_t count)
{
    struct guard guard = {SIM_NONE, SIM_NONE};
    for (const struct head *head = heads; head < heads + count; head++) {
        const uint32_t flavor = head->starving && head->job < guard.job ? flavor_to_guard(run, head) : SIM_NONE;
        if (flavor != SIM_NONE)
            guard = (struct guard){head->job, flavor};
    }
    return guard;
}

bool handle_tree(struct quota_run *run, struct head *heads, uint32_t count)
{
    const struct guard guard = find_guard(run, heads, count);
    const bool compete = heads_compete(run, heads->team);
    bool parked = false;
    for (uint32_t i = 0; i < count; i++) {
        struct head *head = &heads[i];
        if (compete)
            heads_pick(run, head, count - i);
        const bool gives_way = head->job > guard.job && head->flavor == guard.flavor && head->level && !head->awaiting;
        parked |= gives_way ? handle_failure(run, head) : handle(run, head);
    }
    return parked;
}
