/* Timelines and the plan keep nodes by words. Here they are held to plain arrays, on clusters of many words. */
#include "policy/slurm/node_space.h"
#include "policy/slurm/node_timeline.h"

#include <criterion/criterion.h>
#include <stdlib.h>

TestSuite(slurm_node_sets, .timeout = 600);

enum { SEEDS = 12, WORDS = 70, NODES = WORDS * SIM_WORD_NODES - 9, TIMES = 60 };

static uint32_t below(unsigned *state, uint32_t end)
{
    return (uint32_t)rand_r(state) % end;
}

/* Mostly narrow, as jobs are. */
static struct sim_span draw_span(unsigned *state)
{
    const uint32_t first = below(state, NODES), most = below(state, 4) ? 5 : 700;
    return (struct sim_span){first, 1 + below(state, NODES - first < most ? NODES - first : most), 1};
}

static void draw_set(unsigned *state, sim_node_word *set)
{
    sim_set_clear(set, WORDS);
    for (uint32_t left = below(state, 80); left > 0; left--) {
        const struct sim_span span = draw_span(state);
        sim_set_put_range(set, span.first, span.count, true);
    }
}

static void change_some_nodes(unsigned *state, struct timeline_update *update, end_key keys[NODES])
{
    for (uint32_t jobs = 1 + below(state, below(state, 8) ? 10 : 400); jobs > 0; jobs--) {
        const struct sim_span span = draw_span(state);
        const end_key key = below(state, 10) ? (end_key)below(state, 500) : NO_END_KEY;
        for (uint32_t node = span.first; node < span.first + span.count; node++) {
            if (sim_set_has(update->nodes, node))
                continue;
            sim_set_add(update->nodes, node);
            keys[node] = key;
            if (key != NO_END_KEY && !timeline_add(update, key, node))
                cr_assert_fail("out of memory");
        }
    }
}

static uint32_t plain_nodes_by(const end_key keys[NODES], end_key when, const sim_node_word *among, sim_node_word *out)
{
    uint32_t count = 0;
    sim_set_clear(out, WORDS);
    for (uint32_t node = 0; node < NODES; node++) {
        sim_set_put(out, node, sim_set_has(among, node) && keys[node] <= when);
        count += sim_set_has(out, node);
    }
    return count;
}

static void expect_timeline_as_keys(unsigned *state, const struct node_timeline *timeline, const end_key keys[NODES])
{
    sim_node_word among[WORDS], fast[WORDS], plain[WORDS];
    draw_set(state, among);
    const end_key when = below(state, 520);
    timeline_nodes_by(timeline, when, among, fast);
    plain_nodes_by(keys, when, among, plain);
    cr_assert_arr_eq(fast, plain, sizeof fast);

    const uint32_t count = 1 + below(state, below(state, 2) ? 3 : 1500);
    const end_key first = timeline_first_with(timeline, among, count);
    cr_assert_lt(plain_nodes_by(keys, first - 1, among, plain), count);
    cr_assert(first == NO_END_KEY || plain_nodes_by(keys, first, among, plain) >= count);
}

Test(slurm_node_sets, a_timeline_answers_as_an_array_of_keys)
{
    for (unsigned seed = 1; seed <= SEEDS; seed++) {
        unsigned state = seed;
        static end_key keys[NODES];
        for (uint32_t node = 0; node < NODES; node++)
            keys[node] = NO_END_KEY;
        sim_node_word changed[WORDS] = {0};
        struct node_timeline timeline = {0};
        struct timeline_update update = {.nodes = changed};
        for (int round = 0; round < 60; round++) {
            change_some_nodes(&state, &update, keys);
            cr_assert(timeline_update(&timeline, &update, WORDS) && timeline_sum_up(&timeline, WORDS));
            expect_timeline_as_keys(&state, &timeline, keys);
        }
        timeline_free(&timeline);
        VECTOR_FREE(update.list);
        VECTOR_FREE(update.merged);
    }
}

/* What is reserved at each moment. Nothing is at the last. */
struct plain_plan {
    sim_node_word reserved[TIMES + 1][WORDS];
};

static void plain_allowed(const struct plain_plan *plain, const sim_node_word *among, sim_time from, sim_time to,
                          sim_node_word *allowed)
{
    sim_set_copy(allowed, among, WORDS);
    for (sim_time time = from; time <= to; time++)
        sim_set_without(allowed, allowed, plain->reserved[time], WORDS);
}

static sim_time plain_next_release(const struct plain_plan *plain, const sim_node_word *among, sim_time from,
                                   sim_time to)
{
    for (sim_time time = from + 1; time <= TIMES; time++) {
        sim_node_word released[WORDS];
        sim_set_without(released, plain->reserved[time - 1], plain->reserved[time], WORDS);
        if (sim_sets_meet(released, among, WORDS))
            return time;
        if (time > to && memcmp(plain->reserved[time - 1], plain->reserved[time], sizeof released) != 0)
            break;
    }
    return SIM_NEVER;
}

static void expect_plan_as_plain(unsigned *state, const struct node_space *plan, const struct plain_plan *plain)
{
    sim_node_word among[WORDS], fast[WORDS], allowed[WORDS];
    draw_set(state, among);
    const sim_time from = below(state, TIMES), to = from + below(state, TIMES - (uint32_t)from);
    const size_t step = node_space_step_at(plan, 0, from);
    node_space_allowed(plan, step, among, to, fast);
    plain_allowed(plain, among, from, to, allowed);
    cr_assert_arr_eq(fast, allowed, sizeof fast);
    cr_assert_eq(node_space_next_release(plan, step, among, to), plain_next_release(plain, among, from, to));

    const uint32_t needed = 1 + below(state, 2000), count = sim_set_count_both(allowed, allowed, WORDS, UINT32_MAX);
    sim_set_copy(fast, among, WORDS);
    const struct unreserved_nodes left = node_space_count(plan, step, fast, to, needed);
    cr_assert(count < needed ? left.count < needed : left.count == count);
    plain_allowed(plain, among, from, left.to > from ? left.to : from, allowed);
    cr_assert(left.to <= to && left.count == sim_set_count_both(allowed, allowed, WORDS, UINT32_MAX));
}

/* Returns whether it could. */
static bool try_to_reserve(unsigned *state, struct node_space *plan, struct plain_plan *plain)
{
    sim_node_word nodes[WORDS] = {0}, allowed[WORDS];
    struct sim_span spans[] = {draw_span(state), draw_span(state)};
    const uint32_t span_count = spans[0].first + spans[0].count < spans[1].first ? 2 : 1;
    for (uint32_t i = 0; i < span_count; i++)
        sim_set_put_range(nodes, spans[i].first, spans[i].count, true);
    const struct sim_selection chosen = {spans, span_count, nodes};
    const sim_time from = below(state, TIMES), to = from + 1 + below(state, TIMES - (uint32_t)from);
    plain_allowed(plain, nodes, from, to - 1, allowed);
    const bool overlaps = memcmp(allowed, nodes, sizeof nodes) != 0;
    cr_assert_eq(node_space_overlaps(plan, &chosen, from, to), overlaps);
    if (overlaps)
        return false;
    cr_assert(node_space_reserve(plan, &chosen, from, to));
    for (sim_time time = from; time < to; time++)
        sim_set_either(plain->reserved[time], plain->reserved[time], nodes, WORDS);
    return true;
}

Test(slurm_node_sets, the_plan_answers_as_a_set_for_each_moment)
{
    enum { TRIES = 150 };
    struct node_space plan = {.words = WORDS};
    for (unsigned seed = 1; seed <= SEEDS; seed++) {
        unsigned state = seed, reserved = 0;
        struct plain_plan plain = {0};
        cr_assert(node_space_begin(&plan, 0));
        for (int round = 0; round < TRIES; round++) {
            reserved += try_to_reserve(&state, &plan, &plain);
            expect_plan_as_plain(&state, &plan, &plain);
        }
        cr_expect(reserved > TRIES / 5 && reserved < TRIES);
    }
    node_space_free(&plan);
}
