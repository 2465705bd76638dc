#include "input/import/proposal.h"

#include "model/limits.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define TARGET_LOAD 0.7

/* The jobs of a trace that one proposed nodeset is for. */
struct proposed_nodeset {
    const char *name, *gpu_model, *mig_profile;
    int64_t size[SIM_BASIC_RESOURCES];
    double node_time, widest;
};

struct proposed_nodesets {
    struct names names;
    VECTOR(struct proposed_nodeset) all;
    uint32_t *of_request;
};

static int64_t divided_up(int64_t amount, int64_t by)
{
    return by ? (amount + by - 1) / by : 0;
}

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* Sites write a huge quota where they want no limit. It says nothing of their nodes. */
enum { MOST_PROPOSED_NODES = 20000, MOST_EXCESS = 10, PLACEHOLDER_NODES = 8 };

static int64_t size_within_reason(int64_t quota, int64_t nodes, int64_t unit, int64_t usual)
{
    const int64_t each = divided_up(quota, nodes * unit);
    return (nodes > MOST_PROPOSED_NODES || each > usual * USUAL_GPUS * MOST_EXCESS ? usual * USUAL_GPUS : each) * unit;
}

void propose_size(struct importer *importer, struct imported_type *type, const struct sim_amounts *held)
{
    const int64_t gpus = divided_up(gpu_equivalent(&type->type, held), SIM_WHOLE);
    const int64_t nodes =
        larger(1, gpus ? divided_up(gpus, USUAL_GPUS) : divided_up(held->of[SIM_CPU], (int64_t)USUAL_CPUS * SIM_WHOLE));
    const int64_t size[SIM_BASIC_RESOURCES] = {
        [SIM_GPU] = (gpus < USUAL_GPUS ? gpus : USUAL_GPUS) * SIM_WHOLE,
        [SIM_CPU] = larger(SIM_WHOLE, size_within_reason(held->of[SIM_CPU], nodes, SIM_WHOLE, USUAL_CPUS / 2)),
        [SIM_MEMORY] = size_within_reason(held->of[SIM_MEMORY], nodes, MIB_IN_GIB, USUAL_GIB)};
    import_size_type(importer, type, size, "", type->where);
    import_section(importer, "instance", type->type.name, type->where)->comment =
        "Proposed: no file gives the size of these nodes.";
}

static struct outline_section *add_nodes(struct importer *importer, struct imported_type *type, int64_t count,
                                         const char *mig_profile, const char *comment)
{
    const char *id = import_unused_nodeset_id(importer, type->type.name);
    struct outline_section *nodeset = import_nodeset(importer, id, type, count, type->where);
    const uint32_t resource = mig_profile ? import_mig_resource(importer, type, mig_profile, type->where) : SIM_NONE;
    nodeset->comment = comment;
    if (resource != SIM_NONE)
        outline_set(&importer->outline, nodeset, "mig", type->where, "%s: %u",
                    type->type.mig_profiles[resource - SIM_MIG].name, mig_partitions_per_gpu(&type->type, resource));
    return nodeset;
}

/* The first resource that has a limit decides, and the others add to it within reason. -1 if none has a limit. */
static int64_t nodes_for_quotas(const struct sim_amounts *quotas, const int32_t size[], int64_t cut)
{
    int64_t first = 0, all = 0;
    bool any_endless = false;
    for (int resource = 0; resource < SIM_BASIC_RESOURCES; resource++) {
        const int64_t nodes = divided_up(quotas->of[resource], size[resource]) + (resource == SIM_GPU ? cut : 0);
        const bool is_endless = nodes > (first ? larger(first, PLACEHOLDER_NODES) * MOST_EXCESS : MOST_PROPOSED_NODES);
        any_endless |= is_endless;
        first = first || is_endless ? first : nodes;
        all = is_endless ? all : larger(all, nodes);
    }
    return !all && any_endless ? -1 : all;
}

static void add_nodes_for(struct importer *importer, struct imported_type *type, int64_t count, const char *mig_profile)
{
    const bool is_endless = count < 0 || count > MOST_PROPOSED_NODES;
    const char *comment = is_endless ? "Proposed: a placeholder, as the quotas are too large to be meant as limits."
                                     : "Proposed: the fewest nodes that hold the quotas.";
    struct outline_section *nodeset = add_nodes(importer, type->is_flavor ? type->machine : type,
                                                is_endless ? PLACEHOLDER_NODES : count, mig_profile, comment);
    if (type->features && type->features[0])
        outline_set(&importer->outline, nodeset, "features", type->where, "%s", type->features);
    if (type->is_spot)
        outline_set(&importer->outline, nodeset, "market", type->where, "spot");
}

static void hold_quotas(struct importer *importer, struct imported_type *type)
{
    int64_t cut = 0;
    for (uint32_t i = 0; i < type->type.mig_profile_count; i++) {
        const int64_t per_node =
            (int64_t)mig_partitions_per_gpu(&type->type, SIM_MIG + i) * (type->type.size[SIM_GPU] / SIM_WHOLE);
        const int64_t nodes = divided_up(type->quotas.of[SIM_MIG + i], per_node);
        if (nodes)
            add_nodes_for(importer, type, nodes, type->type.mig_profiles[i].name);
        cut += nodes;
    }
    const int64_t all = nodes_for_quotas(&type->quotas, type->type.size, cut);
    if (all > cut || (all < 0 && !cut))
        add_nodes_for(importer, type, all - cut, NULL);
}

static const char *first_listed(struct importer *importer, uint32_t word)
{
    const char *list = trace_word(importer->trace, word);
    return list ? import_printf(importer, "%.*s", (int)strcspn(list, "|"), list) : NULL;
}

/* What one node or task must hold; a total that may spread takes nodes of the usual size. */
static int64_t part_of(const struct request *request, int resource)
{
    static const int64_t USUAL[] = {[SIM_GPU] = (int64_t)USUAL_GPUS * SIM_WHOLE,
                                    [SIM_CPU] = (int64_t)USUAL_CPUS * SIM_WHOLE,
                                    [SIM_MEMORY] = (int64_t)USUAL_GIB * MIB_IN_GIB};
    const int64_t total = request->total[resource];
    if (!total)
        return request->each[resource];
    return request->count ? divided_up(total, request->count) : total < USUAL[resource] ? total : USUAL[resource];
}

static uint32_t join_pool(struct importer *importer, struct proposed_nodesets *pools, const struct request *request)
{
    const char *type = first_listed(importer, request->instance_types),
               *model = first_listed(importer, request->gpu_models);
    const char *mig = trace_word(importer->trace, request->mig_profile);
    const char *name = type ? type
                            : import_nodeset_id(importer, model                       ? model
                                                          : mig                       ? "mig"
                                                          : part_of(request, SIM_GPU) ? "gpu"
                                                                                      : "cpu");
    const char *key = import_printf(importer, "%s %s", name, mig ? mig : "");
    const uint32_t index = names_intern(&pools->names, key, strlen(key));
    const struct proposed_nodeset fresh = {.name = name, .gpu_model = model ? model : "", .mig_profile = mig};
    if (!import_allocated(importer, index != NO_NAME && (index < pools->all.count || VECTOR_PUSH(pools->all, fresh))))
        return 0;
    int64_t *size = pools->all.items[index].size;
    for (int resource = 0; resource < SIM_BASIC_RESOURCES; resource++) {
        const int64_t whole = resource == SIM_MEMORY ? MIB_IN_GIB : SIM_WHOLE;
        size[resource] = larger(size[resource], divided_up(part_of(request, resource), whole) * whole);
    }
    size[SIM_CPU] = larger(size[SIM_CPU], SIM_WHOLE);
    size[SIM_GPU] = larger(size[SIM_GPU], mig ? (int64_t)USUAL_GPUS * SIM_WHOLE : 0);
    return index;
}

static struct imported_type *type_of(struct importer *importer, struct proposed_nodeset *pool)
{
    struct imported_type *type = import_type(importer, pool->name, (struct where){0});
    if (!type->sized) {
        /* Room for a task on each GPU. */
        pool->size[SIM_CPU] =
            larger(pool->size[SIM_CPU], pool->size[SIM_GPU] * (pool->mig_profile ? MIG_SLICES_PER_GPU : 1));
        import_size_type(importer, type, pool->size, pool->gpu_model, type->where);
    }
    return type;
}

/* The job's share of a node is that of its scarcest resource. */
static void add_demand(struct proposed_nodeset *pool, const struct instance_type *type, const struct request *request,
                       sim_time runtime)
{
    double share = request->mig_count
                       ? request->mig_count * (double)SIM_WHOLE / MIG_SLICES_PER_GPU / fmax(type->size[SIM_GPU], 1)
                       : 0;
    double parts = request->count;
    for (int resource = 0; resource < SIM_BASIC_RESOURCES; resource++) {
        if (!type->size[resource])
            continue;
        share = fmax(share, (double)part_of(request, resource) / type->size[resource]);
        if (!request->count)
            parts = fmax(parts, ceil((double)request->total[resource] / type->size[resource]));
    }
    const bool distinct = request->flags & REQUEST_DISTINCT_NODES || !request->count;
    if (share == 0)
        share = distinct ? 1 : SIM_WHOLE / fmax(type->size[SIM_CPU], 1);
    if (request->flags & REQUEST_EXCLUSIVE && distinct)
        share = 1;
    pool->node_time += parts * share * (double)runtime;
    pool->widest = fmax(pool->widest, distinct ? parts : ceil(parts / fmax(floor(1 / share), 1)));
}

static void mount_storage(struct importer *importer, struct outline_section *nodeset)
{
    struct names ids = {0};
    for (uint32_t i = 0; i < importer->trace->requests.texts.count; i++) {
        const char *list = trace_word(importer->trace, trace_request(importer->trace, i)->storage);
        for (struct slice rest = slice_of(list ? list : ""), id; slice_next(&rest, '|', &id);)
            import_allocated(importer, names_intern(&ids, id.text, id.length) != NO_NAME);
    }
    for (size_t i = 0; i < ids.texts.count; i++)
        outline_append(&importer->outline, nodeset, "storage", nodeset->where, ids.texts.items[i]);
    names_free(&ids);
}

static void add_pools(struct importer *importer, struct proposed_nodesets *pools)
{
    const struct trace *trace = importer->trace;
    struct imported_type **types = arena_array(&importer->arena, pools->all.count, sizeof(struct imported_type *));
    if (!import_allocated(importer, types))
        return;
    for (size_t i = 0; i < pools->all.count; i++)
        types[i] = type_of(importer, &pools->all.items[i]);
    sim_time span = trace->jobs.items[trace->jobs.count - 1].submit;
    for (size_t i = 0; i < trace->jobs.count; i++) {
        const struct job *job = &trace->jobs.items[i];
        const uint32_t pool = pools->of_request[job->request];
        add_demand(&pools->all.items[pool], &types[pool]->type, trace_request(trace, job->request), job->runtime);
        span = larger(span, job->runtime);
    }
    const bool size_is_stated = importer->trace_processors && pools->all.count == 1;
    for (size_t i = 0; i < pools->all.count; i++) {
        const struct proposed_nodeset *pool = &pools->all.items[i];
        const double needed = fmax(pool->widest, ceil(pool->node_time / (TARGET_LOAD * fmax((double)span, 1))));
        const int64_t count = size_is_stated ? importer->trace_processors : (int64_t)fmin(fmax(needed, 1), MOST_NODES);
        mount_storage(importer, add_nodes(importer, types[i], count, pool->mig_profile,
                                          size_is_stated
                                              ? "Proposed: a node for each processor of the trace's MaxProcs."
                                              : "Proposed: enough for the widest job, and for a load of at most 70%."));
    }
}

static void hold_trace(struct importer *importer)
{
    const size_t requests = importer->trace->requests.texts.count;
    struct proposed_nodesets pools = {.of_request = arena_array(&importer->arena, requests, sizeof(uint32_t))};
    for (uint32_t i = 0; import_allocated(importer, pools.of_request) && i < requests; i++)
        pools.of_request[i] = join_pool(importer, &pools, trace_request(importer->trace, i));
    if (!import_failed(importer) && pools.all.count)
        add_pools(importer, &pools);
    names_free(&pools.names);
    VECTOR_FREE(pools.all);
}

static void add_placeholder(struct importer *importer)
{

    const int64_t size[SIM_BASIC_RESOURCES] = {
        [SIM_CPU] = (int64_t)USUAL_CPUS * SIM_WHOLE, [SIM_MEMORY] = (int64_t)USUAL_GIB * MIB_IN_GIB};
    struct imported_type *type = import_type(importer, "cpu", (struct where){0});
    import_size_type(importer, type, size, "", type->where);
    add_nodes(importer, type, PLACEHOLDER_NODES, NULL,
              "Proposed: a placeholder, as no file tells of machines or jobs.");
}

void propose_cluster(struct importer *importer)
{
    if (outline_count(&importer->outline, "nodeset") || import_failed(importer))
        return;
    for (size_t i = 0; i < importer->types.count; i++)
        if (!importer->types.items[i]->needs_no_nodes)
            hold_quotas(importer, importer->types.items[i]);
    if (!outline_count(&importer->outline, "nodeset") && importer->trace)
        hold_trace(importer);
    if (!outline_count(&importer->outline, "nodeset"))
        add_placeholder(importer);
    import_note(importer, NOTE_ASSUMED, (struct where){0},
                "no file describes the cluster's nodes, so a cluster is proposed; correct the nodesets, or import a "
                "list of nodes too");
}
