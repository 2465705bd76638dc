#include "engine/dependencies.h"

#define BROKEN UINT32_MAX

struct dependencies {
    uint32_t *open;          /* by job: how many it still waits for, or BROKEN */
    size_t *first_dependent; /* by job, and then the end */
    sim_job *dependents;
    VECTOR(sim_job) decided;
    size_t taken;
    struct arena arena;
};

static void index_dependents(struct dependencies *own, const struct trace *trace)
{
    const struct dependency *const links = trace->dependencies.items;
    for (size_t i = 0; i < trace->dependencies.count; i++) {
        uint32_t *open = &own->open[links[i].job];
        *open = links[i].after == SIM_NONE || *open == BROKEN ? BROKEN : *open + 1;
        if (links[i].after != SIM_NONE)
            own->first_dependent[links[i].after]++;
    }
    for (size_t job = 0; job < trace->jobs.count; job++)
        own->first_dependent[job + 1] += own->first_dependent[job];
    for (size_t i = trace->dependencies.count; i-- > 0;)
        if (links[i].after != SIM_NONE)
            own->dependents[--own->first_dependent[links[i].after]] = links[i].job;
}

struct dependencies *dependencies_create(const struct trace *trace)
{
    struct dependencies *own = calloc(1, sizeof *own);
    if (!own)
        return NULL;
    own->open = arena_array(&own->arena, trace->jobs.count, sizeof *own->open);
    own->first_dependent = arena_array(&own->arena, trace->jobs.count + 1, sizeof *own->first_dependent);
    own->dependents = arena_array(&own->arena, trace->dependencies.count, sizeof *own->dependents);
    if (!own->open || !own->first_dependent || !own->dependents) {
        dependencies_destroy(own);
        return NULL;
    }
    index_dependents(own, trace);
    return own;
}

void dependencies_destroy(struct dependencies *dependencies)
{
    if (!dependencies)
        return;
    VECTOR_FREE(dependencies->decided);
    arena_free(&dependencies->arena);
    free(dependencies);
}

enum readiness dependencies_of(const struct dependencies *dependencies, sim_job job)
{
    const uint32_t open = dependencies->open[job];
    return open == BROKEN ? DEPENDENCIES_BROKEN : open ? DEPENDENCIES_OPEN : DEPENDENCIES_MET;
}

bool dependencies_settle(struct dependencies *dependencies, sim_job job, bool completed)
{
    for (size_t i = dependencies->first_dependent[job]; i < dependencies->first_dependent[job + 1]; i++) {
        const sim_job dependent = dependencies->dependents[i];
        uint32_t *open = &dependencies->open[dependent];
        if (*open == BROKEN)
            continue;
        *open = completed ? *open - 1 : BROKEN;
        if ((!*open || !completed) && !VECTOR_PUSH(dependencies->decided, dependent))
            return false;
    }
    return true;
}

sim_job dependencies_next_decided(struct dependencies *dependencies)
{
    if (dependencies->taken < dependencies->decided.count)
        return dependencies->decided.items[dependencies->taken++];
    dependencies->taken = dependencies->decided.count = 0;
    return SIM_NONE;
}
