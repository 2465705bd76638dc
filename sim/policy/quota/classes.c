#include "policy/quota/classes.h"

#include "policy/quota/resources.h"

/* The request without what has no bearing on admission. */
static struct request class_key(const struct request *request, struct sim_job_info info)
{
    struct request key = *request;
    key.checkpoint = 0;
    key.priority_class = key.qos = key.speeds = NO_NAME;
    key.priority = info.priority;
    key.partition = info.partition;
    return key;
}

static struct job_class *class_for(struct quota_run *run, struct names *keys, sim_job job)
{
    const struct sim_job_info info = sim_job_info(run->sim, job);
    const struct request key = class_key(trace_request(inspect_trace(run->sim), info.request), info);
    const uint32_t index = names_intern(keys, &key, sizeof key);
    if (!allocated(run, index != NO_NAME))
        return NULL;
    if (index < run->distinct_classes.count)
        return run->distinct_classes.items[index];
    struct job_class *class = sim_allocate(run->sim, 1, sizeof *class + run->books.flavor_count * sizeof(int64_t *));
    if (!class || !allocated(run, VECTOR_PUSH(run->distinct_classes, class)))
        return NULL;
    class->team = info.team;
    class->example = job;
    class->priority = info.priority;
    return class;
}

bool classes_form(struct quota_run *run)
{
    uint32_t left = sim_request_count(run->sim);
    run->classes = sim_allocate(run->sim, left, sizeof(struct job_class *));
    struct names keys = {0};
    bool formed = run->classes;
    for (sim_job job = 0, count = sim_job_count(run->sim); formed && left && job < count; job++) {
        struct job_class **class = &run->classes[run->jobs[job].request];
        if (!*class) {
            *class = class_for(run, &keys, job);
            formed = *class;
            left--;
        }
    }
    names_free(&keys);
    return formed;
}

static bool copy_demands(struct quota_run *run, struct job_class *class)
{
    const struct books *books = &run->books;
    for (uint32_t flavor = 0; flavor < books->flavor_count; flavor++) {
        const struct sim_amounts *demand = sim_job_demand(run->sim, class->example, books->flavor_types[flavor]);
        if (!demand)
            continue;
        int64_t *amounts = sim_allocate(run->sim, books->resource_count, sizeof *amounts);
        if (!amounts)
            return false;
        for (uint32_t r = 0; r < books->resource_count; r++)
            amounts[r] = demand->of[books->counted[r]];
        class->demand[flavor] = amounts;
    }
    return true;
}

static bool is_within_reach(const struct books *books, const struct hierarchy *hierarchy, const struct job_class *class)
{
    const struct quota_holder *holder = &hierarchy->teams[class->team].holder;
    for (uint32_t q = 0; q < holder->quota_count; q++) {
        const uint32_t flavor = books->type_flavors[holder->quotas[q].type];
        const int64_t *amounts = class->demand[flavor];
        bool within = amounts;
        for (uint32_t r = 0; within && r < books->resource_count; r++)
            within = amounts[r] <= books_most(&books->members[class->team], first_cell(books, flavor) + r);
        if (within)
            return true;
    }
    return false;
}

/* Marks the classes that a hierarchy, which holds until then, could admit. Returns whether any is still unmarked. */
static bool mark_viable(struct quota_run *run, const struct hierarchy *hierarchy, sim_time until)
{
    struct books *books = &run->books;
    books_load(books, hierarchy);
    for (uint32_t flavor = 0; books->pool_holder && flavor < books->flavor_count; flavor++) {
        const struct sim_amounts most = resources_at_most(inspect_variant(run->sim), books->flavor_types[flavor]);
        books_set_capacity(books, flavor, &most);
    }
    bool any_left = false;
    for (size_t i = 0; i < run->distinct_classes.count; i++) {
        struct job_class *class = run->distinct_classes.items[i];
        if (!class->viable_until && is_within_reach(books, hierarchy, class))
            class->viable_until = until;
        any_left |= !class->viable_until;
    }
    return any_left;
}

bool classes_measure(struct quota_run *run)
{
    for (size_t i = 0; i < run->distinct_classes.count; i++)
        if (!copy_demands(run, run->distinct_classes.items[i]))
            return false;
    const struct variant *variant = inspect_variant(run->sim);
    sim_time until = SIM_NEVER;
    for (uint32_t i = variant->change_count; i-- > 0; until = variant->changes[i].at)
        if (variant->changes[i].at < until && !mark_viable(run, &variant->changes[i].hierarchy, until))
            return true;
    mark_viable(run, &variant->hierarchy, until);
    return true;
}
