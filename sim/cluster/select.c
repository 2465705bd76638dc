#include "cluster/select.h"

#include "cluster/cons_tres.h"

#include <assert.h>

struct selector *selector_create(struct cluster *cluster)
{
    struct arena *arena = &cluster->arena;
    struct selector *selector = arena_array(arena, 1, sizeof *selector);
    if (!selector)
        return NULL;
    const size_t words = sim_set_words(cluster->node_count);
    *selector = (struct selector){.cluster = cluster,
                                  .words = words,
                                  .own.nodes = arena_array(arena, words, sizeof(sim_node_word)),
                                  .for_policy.nodes = arena_array(arena, words, sizeof(sim_node_word)),
                                  .narrowed = arena_array(arena, words, sizeof(sim_node_word)),
                                  .round = arena_array(arena, words, sizeof(sim_node_word))};
    return selector->own.nodes && selector->for_policy.nodes && selector->narrowed && selector->round ? selector : NULL;
}

void selector_free(struct selector *selector)
{
    if (!selector)
        return;
    VECTOR_FREE(selector->own.spans);
    VECTOR_FREE(selector->for_policy.spans);
    VECTOR_FREE(selector->ranked);
}

/* ---- Whether a job fits ---- */

/* The view's nodes, less those that the layout's mask forbids. */
static const sim_node_word *usable_nodes(struct selector *selector, const struct job_layout *layout,
                                         const struct sim_availability *view)
{
    if (!layout->allowed)
        return view->nodes;
    sim_set_both(selector->narrowed, view->nodes, layout->allowed, selector->words);
    return selector->narrowed;
}

static bool has_room_in_total(const struct selection *selection, const sim_node_word *nodes)
{
    const uint32_t tasks = selection->layout->tasks;
    const uint32_t most = selection->layout->distinct ? 1 : selection->view->most_tasks;
    const uint32_t count = sim_set_count_both(nodes, nodes, selection->selector->words, tasks);
    if (count >= tasks || !count || (most && (uint64_t)count * most < tasks))
        return count >= tasks;
    uint64_t room = 0;
    SIM_FOR_EACH_NODE(node, nodes, selection->selector->cluster->node_count)
    {
        room += selection_vacancy(selection, node).tasks;
        if (room >= tasks)
            return true;
    }
    return false;
}

static struct selection selection_of(struct selector *selector, const struct job_layout *layout,
                                     const struct sim_availability *view, struct node_choice *choice)
{
    const struct selection_rule *rule = rule_of_view(selector->cluster->rule, view->rule);
    assert(rule);
    return (struct selection){selector, layout, view, rule, choice};
}

bool select_fits(struct selector *selector, const struct job_layout *layout, const struct sim_availability *view)
{
    const struct selection selection = selection_of(selector, layout, view, &selector->own);
    return has_room_in_total(&selection, usable_nodes(selector, layout, view));
}

/* ---- Its nodes ---- */

static void begin_choice(struct node_choice *choice)
{
    for (const struct sim_span *span = choice->spans.items; span < choice->spans.items + choice->spans.count; span++)
        sim_set_put_range(choice->nodes, span->first, span->count, false);
    choice->spans.count = 0;
}

static bool is_continued_by(const struct sim_span *span, uint32_t first, uint32_t tasks)
{
    return span->first + span->count == first && span->tasks == tasks;
}

void selection_add(const struct selection *selection, uint32_t first, uint32_t count, uint32_t tasks)
{
    struct node_choice *choice = selection->choice;
    if (VECTOR_PUSH(choice->spans, (struct sim_span){first, count, tasks}))
        sim_set_put_range(choice->nodes, first, count, true);
    else
        selection->selector->cluster->out_of_memory = true;
}

static int by_first_node(const void *left, const void *right)
{
    const struct sim_span *a = left, *b = right;
    return (a->first > b->first) - (a->first < b->first);
}

/* Sorts the spans, adds up those of one node, and joins neighbours. */
static void finish_choice(struct node_choice *choice)
{
    struct sim_span *spans = choice->spans.items;
    const size_t count = choice->spans.count;
    size_t sorted = 1, kept = 0;
    while (sorted < count && spans[sorted - 1].first <= spans[sorted].first)
        sorted++;
    if (sorted < count)
        qsort(spans, count, sizeof *spans, by_first_node);
    for (size_t i = 0; i < count;) {
        struct sim_span span = spans[i++];
        while (i < count && spans[i].first == span.first)
            span.tasks += spans[i++].tasks;
        if (kept && is_continued_by(&spans[kept - 1], span.first, span.tasks))
            spans[kept - 1].count += span.count;
        else
            spans[kept++] = span;
    }
    choice->spans.count = kept;
}

bool select_nodes(struct selector *selector, const struct job_layout *layout, const struct sim_availability *view,
                  struct node_choice *choice)
{
    const struct selection selection = selection_of(selector, layout, view, choice);
    const struct node_subset nodes = {usable_nodes(selector, layout, view), 0, selector->cluster->node_count};
    begin_choice(choice);
    if (selection.rule->take(&selection, nodes, layout->tasks) || selector->cluster->out_of_memory)
        return false;
    finish_choice(choice);
    return true;
}
