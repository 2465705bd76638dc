#include "engine/holdings.h"

#include "base/text.h"
#include "engine/topology.h"

#include <math.h>
#include <string.h>

static inline void add_use(struct sim *sim, struct attempt *attempt, const struct eligible_group *eligible,
                           const int64_t amounts[])
{
    const struct node_group *group = &sim->cluster.groups[eligible->group];
    const int32_t *size = sim->variant->types[group->type].allocatable;
    const int measure = size[SIM_GPU] ? SIM_GPU : SIM_CPU;
    const int32_t whole = attempt->layout->exclusive ? sim->variant->types[group->type].size[measure]
                          : measure == SIM_CPU       ? group->size[SIM_CPU]
                                                     : size[measure];
    const struct ledger_use use = {.amounts = {amounts[SIM_GPU], amounts[SIM_CPU], amounts[SIM_MEMORY]},
                                   .nodes = whole ? (double)amounts[measure] / whole : 0,
                                   .price = group->price,
                                   .nodeset = group->nodeset,
                                   .type = group->type,
                                   .quota_type =
                                       attempt->layout->type != SIM_NONE ? attempt->layout->type : group->type,
                                   .fallback = group->fallback};
    attempt->speed = !attempt->uses.count || eligible->speed < attempt->speed ? eligible->speed : attempt->speed;
    got_memory(sim, VECTOR_PUSH(attempt->uses, use));
}

static void measure_group(struct sim *sim, struct attempt *attempt, const struct eligible_group *eligible)
{
    const struct job_layout *layout = attempt->layout;
    const struct instance_type *type = &sim->variant->types[sim->cluster.groups[eligible->group].type];
    struct sim_amounts sum = {{0}};
    bool used = false;
    for (const struct allocation *allocation = attempt->held.items;
         allocation < attempt->held.items + attempt->held.count; allocation++) {
        if (allocation->eligible != eligible)
            continue;
        used = true;
        const int64_t tasks = (int64_t)allocation->count * allocation->tasks;
        for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
            sum.of[r] += layout->exclusive ? (int64_t)allocation->count * type->size[r]
                                           : tasks * layout->task_groups[allocation->task_group].need[r];
        if (eligible->rules.cpu_step && !layout->exclusive)
            sum.of[SIM_CPU] += (int64_t)allocation->count * allocation_cpus(layout, allocation) -
                               tasks * layout->task_groups[allocation->task_group].need[SIM_CPU];
        if (eligible->mig_resource && !layout->exclusive)
            sum.of[eligible->mig_resource] += tasks * layout->mig_count;
    }
    if (!used)
        return;
    sum.of[SIM_GPU] = gpu_equivalent(type, &sum);
    add_use(sim, attempt, eligible, sum.of);
}

inline void holdings_measure(struct sim *sim, struct attempt *attempt)
{
    const struct job_layout *layout = attempt->layout;
    attempt->uses.count = attempt->spans.count = 0;
    if (layout->eligible_count == 1 && !layout->eligible->rules.cpu_step &&
        (!layout->exclusive || sim->cluster.anonymous)) {
        add_use(sim, attempt, layout->eligible, layout->counted);
        return;
    }
    for (uint32_t i = 0; i < layout->eligible_count; i++)
        measure_group(sim, attempt, &layout->eligible[i]);
}

static int by_first_node(const void *left, const void *right)
{
    const struct sim_span *a = left, *b = right;
    return (a->first > b->first) - (a->first < b->first);
}

void holdings_list_spans(struct sim *sim, struct attempt *attempt)
{
    const size_t count = attempt->held.count;
    if (attempt->spans.count || !count || !got_memory(sim, VECTOR_RESERVE(attempt->spans, count)))
        return;
    struct sim_span *spans = attempt->spans.items;
    bool sorted = true;
    for (size_t i = 0; i < count; i++) {
        const struct allocation *allocation = &attempt->held.items[i];
        spans[i] = (struct sim_span){allocation->first, allocation->count, allocation->tasks};
        sorted &= !i || spans[i - 1].first <= spans[i].first;
    }
    if (!sorted)
        qsort(spans, count, sizeof *spans, by_first_node);
    size_t last = 0;
    for (size_t i = 1; i < count; i++) {
        if (spans[i].first == spans[last].first)
            spans[last].tasks += spans[i].tasks;
        else
            spans[++last] = spans[i];
    }
    attempt->spans.count = last + 1;
}

static uint32_t name_types(struct sim *sim, const struct attempt *attempt)
{
    const struct ledger_use *uses = attempt->uses.items;
    struct text list = {0};
    for (size_t i = 0; i < attempt->uses.count; i++) {
        size_t first = 0;
        while (uses[first].type != uses[i].type)
            first++;
        if (first == i)
            text_printf(&list, "%s%s", i ? "|" : "", sim->variant->types[uses[i].type].name);
    }
    const uint32_t entry = names_intern(&sim->records->type_lists, text_string(&list), strlen(text_string(&list)));
    got_memory(sim, !list.failed && entry != NO_NAME);
    text_free(&list);
    return entry;
}

static uint32_t type_list_of(struct sim *sim, const struct attempt *attempt)
{
    if (attempt->uses.count != 1)
        return name_types(sim, attempt);
    uint32_t *known = &sim->type_lists[attempt->uses.items[0].type];
    if (!*known)
        *known = name_types(sim, attempt) + 1;
    return *known - 1;
}

void holdings_record(struct sim *sim, struct attempt *attempt)
{
    struct records *records = sim->records;
    holdings_list_spans(sim, attempt);
    if (!got_memory(sim, records->ranges.count + attempt->spans.count < UINT32_MAX &&
                             VECTOR_RESERVE(records->ranges, records->ranges.count + attempt->spans.count)))
        return;
    const struct sim_node *nodes = sim->cluster.resources.nodes;
    struct node_range *ranges = records->ranges.items + records->ranges.count;
    uint32_t count = 0;
    for (size_t i = 0; i < attempt->spans.count; i++) {
        const struct sim_span span = attempt->spans.items[i];
        if (count && ranges[count - 1].first + ranges[count - 1].count == span.first &&
            nodes[span.first - 1].nodeset == nodes[span.first].nodeset)
            ranges[count - 1].count += span.count;
        else
            ranges[count++] = (struct node_range){span.first, span.count};
    }
    const struct attempt_record record = {.start = sim->now,
                                          .job = attempt->job,
                                          .types = type_list_of(sim, attempt),
                                          .first_range = (uint32_t)records->ranges.count,
                                          .range_count = count};
    records->ranges.count += count;
    if (got_memory(sim, records->attempts.count < SIM_NONE && VECTOR_PUSH(records->attempts, record)))
        attempt->record = (uint32_t)records->attempts.count - 1;
    if (sim->variant->topology.domain_count && !has_failed(sim))
        topology_record(sim, attempt);
}

inline sim_time holdings_slowdown(const struct sim *sim, const struct attempt *attempt, sim_time elapsed)
{
    if (sim->cluster.group_count == sim->variant->nodeset_count)
        return 0;
    const struct job_layout *any = request_of(sim, attempt->job)->layout;
    double preferred = INFINITY;
    for (size_t i = 0; i < attempt->held.count; i++) {
        const struct eligible_group *eligible = attempt->held.items[i].eligible;
        const uint32_t nodeset = sim->cluster.groups[eligible->group].nodeset;
        const struct eligible_group *first = any->eligible_of[sim->cluster.nodesets[nodeset].first_group];
        preferred = fmin(preferred, (first ? first : eligible)->speed);
    }
    return llround((double)elapsed * (1 - attempt->speed / attempt->span_speed / preferred));
}
