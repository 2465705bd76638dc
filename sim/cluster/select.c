#include "cluster/select.h"

#include "base/processor.h"
#include "cluster/domain_choice.h"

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

/* ---- Views ---- */

/* The view's nodes, less those that the layout's mask forbids. */
static const sim_node_word *usable_nodes(struct selector *selector, const struct job_layout *layout,
                                         const struct sim_availability *view)
{
    if (!layout->allowed)
        return view->nodes;
    sim_set_both(selector->narrowed, view->nodes, layout->allowed, selector->words);
    return selector->narrowed;
}

/* The first node from `from` on that is in both sets, or SIM_NONE. */
static inline uint32_t next_in_both(const sim_node_word *a, const sim_node_word *b, size_t words, uint32_t from)
{
    sim_node_word mask = ~(sim_node_word)0 << from % SIM_WORD_NODES;
    for (size_t word = from / SIM_WORD_NODES; word < words; word++, mask = ~(sim_node_word)0)
        if (a[word] & b[word] & mask)
            return (uint32_t)word * SIM_WORD_NODES + (uint32_t)__builtin_ctzll(a[word] & b[word] & mask);
    return SIM_NONE;
}

/* Of the nodes from `first` to `end`, of which there is at least one. It may stop once there are `enough`. */
ALWAYS_INLINED uint32_t count_in_both(const sim_node_word *a, const sim_node_word *b, uint32_t first, uint32_t end,
                                      uint32_t enough)
{
    const size_t low = first / SIM_WORD_NODES, high = (end - 1) / SIM_WORD_NODES;
    const sim_node_word lowest = a[low] & b[low] & ~(sim_node_word)0 << first % SIM_WORD_NODES;
    const sim_node_word below_end = ~(sim_node_word)0 >> (SIM_WORD_NODES - 1 - (end - 1) % SIM_WORD_NODES);
    if (low == high)
        return (uint32_t)__builtin_popcountll(lowest & below_end);
    return (uint32_t)(__builtin_popcountll(lowest) + __builtin_popcountll(a[high] & b[high] & below_end)) +
           sim_set_count_both(a + low + 1, b + low + 1, high - low - 1, enough);
}

/* It may stop counting once there is `enough`. */
ALWAYS_INLINED uint64_t room_on_alike_nodes(const struct selection *selection, const sim_node_word *nodes,
                                            uint32_t enough)
{
    const sim_node_word *alike = selection->view->alike;
    struct alike_vacancy known = {0};
    uint64_t room = 0;
    while (alike && room < enough) {
        const uint32_t node = next_in_both(nodes, alike, selection->selector->words, known.nodeset_end);
        if (node == SIM_NONE)
            break;
        selection_visit_alike(selection, &known, node);
        room += (uint64_t)known.vacancy.tasks * count_in_both(nodes, alike, node, known.nodeset_end, enough);
    }
    return room;
}

WITH_BIT_INSTRUCTIONS static bool has_room_in_total(const struct selection *selection, const sim_node_word *nodes)
{
    const uint32_t tasks = selection->layout->tasks;
    const uint32_t most = selection->layout->distinct ? 1 : selection->view->most_tasks;
    uint64_t room = most == 1 ? 0 : room_on_alike_nodes(selection, nodes, tasks);
    if (room >= tasks)
        return true;
    const uint32_t count = sim_set_count_both(nodes, nodes, selection->selector->words, tasks);
    if (count >= tasks || !count || (most && (uint64_t)count * most < tasks))
        return count >= tasks;
    const sim_node_word *alike = selection->view->alike;
    for (size_t word = 0; word < selection->selector->words && room < tasks; word++)
        for (sim_node_word left = nodes[word] & ~(alike ? alike[word] : 0); left && room < tasks; left &= left - 1)
            room +=
                selection_vacancy(selection, (uint32_t)word * SIM_WORD_NODES + (uint32_t)__builtin_ctzll(left)).tasks;
    return room >= tasks;
}

static struct selection selection_of(struct selector *selector, const struct job_layout *layout,
                                     const struct sim_availability *view, struct node_choice *choice)
{
    const struct selection_rule *rule = rule_of_view(selector->cluster->rule, view->rule);
    assert(rule);
    if (rule->has_own_domains && layout->constrained)
        rule = rule_of_view(rule, SIM_SELECT_CONS_TRES);
    if (rule->may_refuse)
        domain_state_create(selector->cluster);
    return (struct selection){selector, layout, view, rule, choice, NULL};
}

/* The room on those of the nodes whose state is at most `last`. */
static void tabulate(const struct selection *selection, const sim_node_word *nodes, enum sim_node_state last,
                     int64_t *room)
{
    const struct cluster *cluster = selection->selector->cluster;
    assert(room);
    memset(room, 0, cluster->node_count * sizeof *room);
    SIM_FOR_EACH_NODE(node, nodes, cluster->node_count)
    {
        if (cluster->resources.nodes[node].state <= last)
            room[node] = selection_room(selection, node);
    }
    room_sum_up(cluster->domains->tree, room);
}

/* ---- The choice ---- */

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

static bool choose_domains(struct selection selection, const int64_t *room, const int64_t *sooner)
{
    begin_choice(selection.choice);
    selection.room = room;
    if (!domain_choose(&selection, room, sooner) || selection.selector->cluster->out_of_memory)
        return false;
    finish_choice(selection.choice);
    return true;
}

/* Ready nodes are tried alone first, then with booting ones, and then with all. */
static bool choose_domains_in_view(const struct selection *selection, const sim_node_word *nodes)
{
    const struct cluster *cluster = selection->selector->cluster;
    const int64_t *sooner = NULL;
    for (enum sim_node_state last = SIM_NODE_READY; last <= SIM_NODE_OFF; last++) {
        if ((last == SIM_NODE_BOOTING && !cluster->booting) || (last == SIM_NODE_OFF && !cluster->elastic))
            continue;
        int64_t *room = cluster->domains->scratch[sooner == cluster->domains->scratch[0]];
        tabulate(selection, nodes, last, room);
        if (choose_domains(*selection, room, sooner))
            return true;
        sooner = room;
    }
    return false;
}

static bool goes_by_domains(const struct selection *selection)
{
    const struct topology_need *need = &selection->layout->topology;
    return selection->rule->by_domains || (!selection->rule->has_own_domains && (need->mode || need->slice_size));
}

static bool choose(const struct selection *selection, const sim_node_word *nodes)
{
    const struct cluster *cluster = selection->selector->cluster;
    if (cluster->out_of_memory)
        return false;
    if (goes_by_domains(selection))
        return choose_domains_in_view(selection, nodes);
    begin_choice(selection->choice);
    if (selection->rule->take(selection, (struct node_subset){nodes, 0, cluster->node_count},
                              selection->layout->tasks) ||
        cluster->out_of_memory)
        return false;
    finish_choice(selection->choice);
    return true;
}

bool select_nodes(struct selector *selector, const struct job_layout *layout, const struct sim_availability *view,
                  struct node_choice *choice)
{
    const struct selection selection = selection_of(selector, layout, view, choice);
    return choose(&selection, usable_nodes(selector, layout, view));
}

bool select_fits(struct selector *selector, const struct job_layout *layout, const struct sim_availability *view)
{
    const struct selection selection = selection_of(selector, layout, view, &selector->own);
    const sim_node_word *nodes = usable_nodes(selector, layout, view);
    if (!has_room_in_total(&selection, nodes) || selector->cluster->out_of_memory)
        return false;
    if (selection.rule->may_refuse && selection.rule->may_refuse(&selection))
        return choose(&selection, nodes);
    if (!layout->constrained)
        return true;
    const struct domain_state *domains = selector->cluster->domains;
    tabulate(&selection, nodes, SIM_NODE_OFF, domains->scratch[0]);
    return room_suffices(domains, layout, domains->scratch[0]);
}

/* ---- Tables of room ---- */

bool select_fits_in(struct selector *selector, const struct job_layout *layout, const struct room_view *view)
{
    struct cluster *cluster = selector->cluster;
    return room_suffices(cluster->domains, layout, view->up) ||
           (view->new_nodes &&
            room_suffices(cluster->domains, layout, room_with_new_nodes(cluster, layout, view->up, view->withheld)));
}

bool select_nodes_in(struct selector *selector, const struct job_layout *layout, const struct room_view *view,
                     struct node_choice *choice)
{
    const struct sim_availability vacancies = {.vacancy = view->vacancy, .context = view->context};
    struct selection selection = selection_of(selector, layout, &vacancies, choice);
    if (choose_domains(selection, view->ready, NULL) ||
        (view->up != view->ready && choose_domains(selection, view->up, view->ready)))
        return true;
    if (!view->new_nodes)
        return false;
    /* A short supply goes to the lowest numbers, unless the job must stay in one domain. So that is tried first. */
    struct job_layout strict = *layout;
    strict.topology.mode = TOPOLOGY_REQUIRED;
    selection.layout = &strict;
    if (layout->topology.mode == TOPOLOGY_PREFERRED &&
        choose_domains(selection, room_with_new_nodes(selector->cluster, &strict, view->up, view->withheld), view->up))
        return true;
    selection.layout = layout;
    return choose_domains(selection, room_with_new_nodes(selector->cluster, layout, view->up, view->withheld),
                          view->up);
}

static struct sim_vacancy present_vacancy(void *context, uint32_t node)
{
    const struct cluster *cluster = context;
    struct sim_vacancy vacancy = {0};
    memcpy(vacancy.free, cluster->resources.nodes[node].free, sizeof vacancy.free);
    return vacancy;
}

struct room_view select_present(struct cluster *cluster, const struct job_layout *layout, enum node_reach reach)
{
    const int64_t *ready = room_at_present(cluster, layout, REACH_READY);
    return (struct room_view){.ready = ready,
                              .up = cluster->booting ? room_at_present(cluster, layout, reach) : ready,
                              .new_nodes = reach == REACH_NEW && cluster->elastic,
                              .vacancy = present_vacancy,
                              .context = cluster};
}
