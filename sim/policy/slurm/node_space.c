#include "policy/slurm/node_space.h"
#include "base/processor.h"

void node_space_free(struct node_space *plan)
{
    VECTOR_FREE(plan->steps);
    VECTOR_FREE(plan->pool);
}

bool node_space_begin(struct node_space *plan, sim_time now)
{
    plan->steps.count = 0;
    plan->splits = 1;
    if (!VECTOR_RESERVE(plan->pool, plan->words) || !VECTOR_PUSH(plan->steps, (struct node_space_record){.begin = now}))
        return false;
    plan->pool.count = plan->words;
    sim_set_clear(plan->pool.items, plan->words);
    return true;
}

static sim_node_word *reserved_in(const struct node_space *plan, size_t step)
{
    return plan->pool.items + plan->steps.items[step].number * plan->words;
}

static size_t step_at(const struct node_space *plan, sim_time time)
{
    size_t low = 0;
    for (size_t count = plan->steps.count; count > 1; count -= count / 2)
        low += plan->steps.items[low + count / 2].begin <= time ? count / 2 : 0;
    return low;
}

sim_time node_space_next_release(const struct node_space *plan, size_t step, const sim_node_word *among, sim_time to)
{
    while (++step < plan->steps.count) {
        const struct node_space_record *record = &plan->steps.items[step];
        const sim_node_word *before = reserved_in(plan, step - 1), *after = reserved_in(plan, step);
        for (size_t i = record->freed.first; i < record->freed.end; i++)
            if (among[i] & before[i] & ~after[i])
                return record->begin;
        if (record->begin > to)
            break;
    }
    return SIM_NEVER;
}

WITH_BIT_INSTRUCTIONS void node_space_allowed(const struct node_space *plan, size_t step, const sim_node_word *among,
                                              sim_time to, sim_node_word *allowed)
{
    sim_set_without(allowed, among, reserved_in(plan, step), plan->words);
    while (++step < plan->steps.count && plan->steps.items[step].begin <= to) {
        const struct word_range taken = plan->steps.items[step].taken;
        if (taken.end - taken.first == 1)
            allowed[taken.first] &= ~reserved_in(plan, step)[taken.first];
        else if (taken.end > 0)
            sim_set_without(allowed + taken.first, allowed + taken.first, reserved_in(plan, step) + taken.first,
                            taken.end - taken.first);
    }
}

/* Narrow changes are counted as they come. After wide ones, it is quicker to count anew once in a while. */
WITH_BIT_INSTRUCTIONS struct unreserved_nodes node_space_count(const struct node_space *plan, size_t step,
                                                               sim_node_word *nodes, sim_time to, uint32_t needed)
{
    enum { WIDE = 8, WIDE_STEPS_TO_A_COUNT = 6 };
    struct unreserved_nodes left = {plan->steps.items[step].begin, UINT32_MAX};
    size_t uncounted = 1;
    sim_set_without(nodes, nodes, reserved_in(plan, step), plan->words);
    for (;;) {
        const bool is_last = ++step == plan->steps.count || plan->steps.items[step].begin > to;
        if (uncounted > 0 && (is_last || uncounted == WIDE_STEPS_TO_A_COUNT || plan->words <= WIDE)) {
            left.count = sim_set_count_both(nodes, nodes, plan->words, UINT32_MAX);
            uncounted = 0;
        }
        if (is_last || (uncounted == 0 && left.count < needed))
            return left;
        const struct word_range taken = plan->steps.items[step].taken;
        const sim_node_word *reserved = reserved_in(plan, step);
        left.to = plan->steps.items[step].begin;
        if (uncounted > 0 || taken.end - taken.first > WIDE) {
            sim_set_without(nodes + taken.first, nodes + taken.first, reserved + taken.first, taken.end - taken.first);
            uncounted++;
            continue;
        }
        for (size_t i = taken.first; i < taken.end; i++) {
            left.count -= (uint32_t)__builtin_popcountll(nodes[i] & reserved[i]);
            nodes[i] &= ~reserved[i];
        }
    }
}

static struct word_range words_of(const struct sim_selection *nodes)
{
    const struct sim_span *last = &nodes->spans[nodes->span_count - 1];
    return (struct word_range){nodes->spans->first / SIM_WORD_NODES,
                               (uint32_t)sim_set_words(last->first + last->count)};
}

static void include_words(struct word_range *range, struct word_range more)
{
    range->first = range->end && range->first < more.first ? range->first : more.first;
    range->end = range->end > more.end ? range->end : more.end;
}

WITH_BIT_INSTRUCTIONS bool node_space_overlaps(const struct node_space *plan, const struct sim_selection *nodes,
                                               sim_time from, sim_time to)
{
    const struct word_range own = words_of(nodes);
    const size_t first = step_at(plan, from);
    for (size_t step = first; step < plan->steps.count && plan->steps.items[step].begin < to; step++) {
        struct word_range range = step == first ? own : plan->steps.items[step].taken;
        range.first = range.first > own.first ? range.first : own.first;
        range.end = range.end < own.end ? range.end : own.end;
        if (range.first < range.end &&
            sim_sets_meet(nodes->nodes + range.first, reserved_in(plan, step) + range.first, range.end - range.first))
            return true;
    }
    return false;
}

/* Returns the step that begins at `time`. There must be room for one more. */
static size_t split_at(struct node_space *plan, sim_time time)
{
    const size_t step = step_at(plan, time);
    struct node_space_record *steps = plan->steps.items;
    if (steps[step].begin >= time)
        return step;
    memmove(steps + step + 2, steps + step + 1, (plan->steps.count++ - step - 1) * sizeof *steps);
    steps[step + 1] = (struct node_space_record){.begin = time, .number = plan->splits};
    plan->pool.count += plan->words;
    plan->splits++;
    sim_set_copy(reserved_in(plan, step + 1), reserved_in(plan, step), plan->words);
    return step + 1;
}

static void join_to_previous(struct node_space *plan, size_t step)
{
    if (step == 0 ||
        memcmp(reserved_in(plan, step - 1), reserved_in(plan, step), plan->words * sizeof(sim_node_word)) != 0)
        return;
    struct node_space_record *steps = plan->steps.items;
    memmove(steps + step, steps + step + 1, (--plan->steps.count - step) * sizeof *steps);
}

WITH_BIT_INSTRUCTIONS bool node_space_reserve(struct node_space *plan, const struct sim_selection *nodes, sim_time from,
                                              sim_time to)
{
    if (!VECTOR_RESERVE(plan->steps, plan->steps.count + 2) ||
        !VECTOR_RESERVE(plan->pool, plan->pool.count + 2 * plan->words))
        return false;
    const size_t first = split_at(plan, from), end = split_at(plan, to);
    const struct word_range own = words_of(nodes);
    for (size_t step = first; step < end; step++) {
        sim_node_word *reserved = reserved_in(plan, step) + own.first;
        sim_set_either(reserved, reserved, nodes->nodes + own.first, own.end - own.first);
    }
    include_words(&plan->steps.items[first].taken, own);
    include_words(&plan->steps.items[end].freed, own);
    join_to_previous(plan, end);
    join_to_previous(plan, first);
    return true;
}
