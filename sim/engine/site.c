/* What a policy may read of the site's nodesets, partitions and users. */
#include "cluster/provider.h"
#include "engine/misuse.h"
#include "model/limits.h"

#include <string.h>

_Static_assert((int)SIM_MOST_JOBS == (int)MOST_JOBS && (int)SIM_MOST_NODES == (int)MOST_NODES,
               "the public limits must be the true ones");

static bool exists(const struct sim *sim, const char *call, const char *what, uint32_t index, size_t count)
{
    return index < count || misuse(sim, call, "there is no %s number %u", what, index);
}

uint32_t sim_nodeset_count(const struct sim *sim)
{
    return sim->variant->nodeset_count;
}

struct sim_nodeset_info sim_nodeset_info(const struct sim *sim, uint32_t nodeset)
{
    if (!exists(sim, __func__, "nodeset", nodeset, sim->variant->nodeset_count))
        return (struct sim_nodeset_info){.name = ""};
    const struct nodeset *own = &sim->variant->nodesets[nodeset];
    return (struct sim_nodeset_info){.name = own->name,
                                     .boot_time = own->boot_time,
                                     .first_node = sim->cluster.nodesets[nodeset].first_node,
                                     .static_count = own->static_count,
                                     .dynamic_count = own->dynamic_count,
                                     .weight = own->weight,
                                     .type_count = own->type_count,
                                     .compute = own->compute};
}

uint32_t sim_nodeset_type(const struct sim *sim, uint32_t nodeset, uint32_t rank)
{
    if (!exists(sim, __func__, "nodeset", nodeset, sim->variant->nodeset_count) ||
        !exists(sim, __func__, "rank", rank, sim->variant->nodesets[nodeset].type_count))
        return 0;
    return sim->variant->nodesets[nodeset].types[rank].type;
}

const int32_t *sim_type_allocatable(const struct sim *sim, uint32_t type)
{
    return sim->variant->types[is_type(sim, __func__, type) ? type : 0].allocatable;
}

double sim_type_speed(const struct sim *sim, uint32_t type)
{
    return is_type(sim, __func__, type) ? sim->variant->types[type].speed : 1;
}

const int32_t *sim_node_capacity(const struct sim *sim, sim_job job, uint32_t node)
{
    const struct cluster *cluster = &sim->cluster;
    if (!is_job(sim, __func__, job) || !is_node(sim, __func__, node))
        return cluster->groups->size;
    if (cluster->group_of[node] != SIM_NONE)
        return cluster->groups[cluster->group_of[node]].size;
    const uint32_t nodeset = cluster->resources.nodes[node].nodeset;
    const struct job_layout *layout = request_of(sim, job)->layout;
    const struct eligible_group *supplied = layout ? provider_first_eligible(cluster, layout, nodeset) : NULL;
    return cluster->groups[supplied ? supplied->group : cluster->nodesets[nodeset].first_group].size;
}

uint32_t sim_partition_count(const struct sim *sim)
{
    return sim->variant->partition_count;
}

struct sim_partition_info sim_partition_info(const struct sim *sim, uint32_t partition)
{
    if (!exists(sim, __func__, "partition", partition, sim->variant->partition_count))
        return (struct sim_partition_info){.name = ""};
    const struct partition *own = &sim->variant->partitions[partition];
    return (struct sim_partition_info){own->name, own->max_time, own->nodesets, own->nodeset_count};
}

const char *sim_job_qos(const struct sim *sim, sim_job job)
{
    if (!is_job(sim, __func__, job))
        return NULL;
    return trace_word(sim->trace, trace_request(sim->trace, sim->jobs[job].request)->qos);
}

struct sim_job_total sim_job_total(const struct sim *sim, sim_job job)
{
    struct sim_job_total total = {0};
    if (!is_job(sim, __func__, job))
        return total;
    const struct request_record *record = &sim->records->requests[sim->jobs[job].request];
    memcpy(total.amounts, record->demand, sizeof total.amounts);
    total.nodes = record->nodes;
    return total;
}

bool sim_job_was_running(const struct sim *sim, sim_job job)
{
    return job < sim->trace->running_at_start;
}

int64_t sim_epoch(const struct sim *sim)
{
    return sim->trace->epoch;
}

void sim_report_standing(struct sim *sim, struct sim_standing standing)
{
    if (!exists(sim, __func__, "team", standing.team, sim_team_count(sim)) ||
        (standing.user != SIM_NONE && !exists(sim, __func__, "user", standing.user, sim_user_count(sim))))
        return;
    const struct user_standing record = {standing.team, standing.user, standing.shares, standing.usage,
                                         standing.fair_share};
    got_memory(sim, VECTOR_PUSH(sim->records->standings, record));
}
