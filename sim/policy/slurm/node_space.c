#include "policy/slurm/node_space.h"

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
    return plan->pool.items + plan->steps.items[step].set;
}

static size_t step_at(const struct node_space *plan, sim_time time)
{
    size_t low = 0;
    for (size_t count = plan->steps.count; count > 1; count -= count / 2)
        low += plan->steps.items[low + count / 2].begin <= time ? count / 2 : 0;
    return low;
}

/* Whether a node of `among` that is not in `allowed` is not reserved either. */
static bool frees_any(const sim_node_word *among, const sim_node_word *allowed, const sim_node_word *reserved,
                      size_t words)
{
    for (size_t i = 0; i < words; i++)
        if (among[i] & ~allowed[i] & ~reserved[i])
            return true;
    return false;
}

sim_time node_space_allowed(const struct node_space *plan, const sim_node_word *among, sim_time from, sim_time to,
                            sim_node_word *allowed)
{
    sim_time retry = SIM_NEVER;
    size_t step = step_at(plan, from);
    sim_set_without(allowed, among, reserved_in(plan, step), plan->words);
    while (++step < plan->steps.count) {
        const sim_time boundary = plan->steps.items[step].begin;
        if (retry == SIM_NEVER && frees_any(among, allowed, reserved_in(plan, step), plan->words))
            retry = boundary;
        if (boundary > to)
            break;
        sim_set_without(allowed, allowed, reserved_in(plan, step), plan->words);
    }
    return retry;
}

bool node_space_overlaps(const struct node_space *plan, const sim_node_word *nodes, sim_time from, sim_time to)
{
    for (size_t step = step_at(plan, from); step < plan->steps.count && plan->steps.items[step].begin < to; step++)
        if (sim_sets_meet(nodes, reserved_in(plan, step), plan->words))
            return true;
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
    steps[step + 1] = (struct node_space_record){.begin = time, .set = plan->pool.count};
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

bool node_space_reserve(struct node_space *plan, const sim_node_word *nodes, sim_time from, sim_time to)
{
    if (!VECTOR_RESERVE(plan->steps, plan->steps.count + 2) ||
        !VECTOR_RESERVE(plan->pool, plan->pool.count + 2 * plan->words))
        return false;
    const size_t first = split_at(plan, from), end = split_at(plan, to);
    for (size_t step = first; step < end; step++)
        sim_set_either(reserved_in(plan, step), reserved_in(plan, step), nodes, plan->words);
    join_to_previous(plan, end);
    join_to_previous(plan, first);
    return true;
}
