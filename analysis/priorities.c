#include "analysis/priorities.h"

#include <inttypes.h>
#include <stdio.h>

/* Highest first. */
static int compare_priorities(const void *left, const void *right)
{
    const struct priority *a = left, *b = right;
    if (a->value != b->value)
        return a->value > b->value ? -1 : 1;
    return (a->name > b->name) - (a->name < b->name);
}

static struct priority priority_of(const struct finished_run *run, uint32_t request)
{
    return (struct priority){run->records->requests[request].priority,
                             trace_request(run->trace, request)->priority_class};
}

/* Both arrays have room for every request. Returns how many priorities there are. */
static uint32_t group_by_priority(const struct finished_run *run, struct priority *priorities, uint32_t *groups)
{
    const uint32_t requests = (uint32_t)run->trace->requests.texts.count;
    for (uint32_t i = 0; i < requests; i++)
        priorities[i] = priority_of(run, i);
    qsort(priorities, requests, sizeof *priorities, compare_priorities);
    uint32_t count = 0;
    for (uint32_t i = 0; i < requests; i++)
        if (!count || compare_priorities(&priorities[count - 1], &priorities[i]))
            priorities[count++] = priorities[i];
    for (uint32_t i = 0; i < requests; i++) {
        const struct priority key = priority_of(run, i);
        const struct priority *found = bsearch(&key, priorities, count, sizeof key, compare_priorities);
        groups[i] = (uint32_t)(found - priorities);
    }
    return count;
}

bool priority_groups_find(const struct finished_run *run, struct priority_groups *groups)
{
    const size_t requests = run->trace->requests.texts.count;
    groups->priorities = calloc(requests + 1, sizeof *groups->priorities);
    groups->of_request = calloc(requests + 1, sizeof *groups->of_request);
    if (!groups->priorities || !groups->of_request) {
        priority_groups_free(groups);
        return false;
    }
    groups->count = group_by_priority(run, groups->priorities, groups->of_request);
    return true;
}

void priority_groups_free(struct priority_groups *groups)
{
    free(groups->priorities);
    free(groups->of_request);
}

struct job_stats *job_stats_by_priority(const struct finished_run *run, const struct priority_groups *groups)
{
    return job_stats_by(run, (struct job_grouping){.of_request = groups->of_request, .count = groups->count});
}

const char *priority_name(const struct finished_run *run, struct priority priority, struct short_text *room)
{
    const char *name = trace_word(run->trace, priority.name);
    if (name)
        return name;
    snprintf(room->text, sizeof room->text, "priority %" PRId32, priority.value);
    return room->text;
}
