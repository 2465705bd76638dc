#include "engine/reduction.h"

#include "engine/misuse.h"

struct reductions {
    struct names keys; /* of a request and a number of tasks */
    VECTOR(const struct resolved_request *) by_key;
};

void reductions_check(struct sim *sim)
{
    for (uint32_t i = 0; !(sim->policy->capabilities & SIM_DECIDES_BY_QUOTAS) && i < sim->trace->requests.texts.count;
         i++)
        if (trace_request(sim->trace, i)->min_count)
            sim_warn(sim, "the jobs' min_count has no effect under policy %s, which starts jobs whole",
                     sim->policy->name);
}

void reductions_free(struct sim *sim)
{
    if (!sim->reductions)
        return;
    names_free(&sim->reductions->keys);
    VECTOR_FREE(sim->reductions->by_key);
}

uint32_t sim_job_min_tasks(const struct sim *sim, sim_job job)
{
    return is_job(sim, __func__, job) ? trace_request(sim->trace, sim->jobs[job].request)->min_count : 0;
}

/* NULL if the cluster cannot hold it, or the run has failed. */
static const struct resolved_request *reduce(struct sim *sim, const struct resolved_request *whole, uint32_t tasks)
{
    const struct shape shape = sim->shapes.all.items[whole->shape];
    struct request *request = sim_allocate(sim, 1, sizeof *request);
    struct resolved_request *reduced = sim_allocate(sim, 1, sizeof *reduced);
    if (!request || !reduced)
        return NULL;
    *request = *shape.request;
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++) {
        request->each[r] = request->total[r] ? whole->layout->task_groups[0].need[r] : request->each[r];
        request->flags |= request->total[r] ? REQUEST_DISTINCT_NODES : 0U;
        request->total[r] = 0;
    }
    request->count = tasks;
    request->min_count = 0;
    *reduced = *whole;
    reduced->part = (double)tasks / whole->layout->tasks;
    reduced->size *= reduced->part;
    reduced->shape = shapes_intern(&sim->shapes, request, shape.partition);
    reduced->layout = reduced->shape == SIM_NONE ? NULL : sim->shapes.all.items[reduced->shape].any;
    return reduced->layout ? reduced : NULL;
}

bool sim_reduce_job(struct sim *sim, sim_job job, uint32_t tasks)
{
    const struct resolved_request *whole = is_job(sim, __func__, job) ? whole_request_of(sim, job) : NULL;
    if (!whole || !whole->layout)
        return false;
    if (state_of(sim, job) > SIM_JOB_WAITING ||
        (tasks &&
         (!sim_job_min_tasks(sim, job) || tasks < sim_job_min_tasks(sim, job) || tasks >= whole->layout->tasks)))
        return misuse_of_job(sim, __func__, job, "is past its wait, or cannot have that number of tasks");
    if (!sim->reductions) {
        sim->reduced = sim_allocate(sim, sim->job_count, sizeof(const struct resolved_request *));
        sim->reductions = sim->reduced ? sim_allocate(sim, 1, sizeof *sim->reductions) : NULL;
    }
    struct reductions *known = sim->reductions;
    const uint32_t key[] = {sim->jobs[job].request, tasks};
    const uint32_t index = known ? names_intern(&known->keys, key, sizeof key) : NO_NAME;
    if (!got_memory(sim, index != NO_NAME && (index < known->by_key.count ||
                                              VECTOR_PUSH(known->by_key, tasks ? reduce(sim, whole, tasks) : NULL))))
        return false;
    if (tasks && !known->by_key.items[index])
        return false;
    sim->reduced[job] = known->by_key.items[index];
    sim->forecasting = false;
    return true;
}
