#include "policy/slurm/gang.h"

#include "policy/slurm/allocation.h"

#include <string.h>

enum { WORD_CORES = 64 };

static int64_t cores_for(int64_t cpus, int32_t core_size)
{
    return (cpus + core_size - 1) / core_size;
}

struct gang *gang_create(const struct job_table *jobs, const struct sim_occupancy *occupancy)
{
    struct sim *sim = jobs->sim;
    const uint32_t ranks = jobs->preemptor_count - 1;
    struct gang *gang = sim_allocate(sim, 1, sizeof *gang);
    if (!gang)
        return NULL;
    *gang = (struct gang){.jobs = jobs,
                          .occupancy = occupancy,
                          .core_sizes = sim_allocate(sim, sim_type_count(sim), sizeof *gang->core_sizes),
                          .spared = sim_allocate(sim, ranks, sizeof *gang->spared),
                          .ranks = sim_allocate(sim, ranks, sizeof *gang->ranks),
                          .rank_count = ranks};
    if (sim_has_failed(sim))
        return NULL;
    int64_t most = 0;
    for (uint32_t type = 0; type < sim_type_count(sim); type++) {
        gang->core_sizes[type] = core_size_of_type(sim, type);
        most = later_of(most, cores_for(sim_type_allocatable(sim, type)[SIM_CPU], gang->core_sizes[type]));
    }
    for (uint32_t rank = 0; rank < ranks; rank++)
        gang->ranks[rank] = (struct sort_key){.major = -(int64_t)rank_priority(jobs->config, rank), .id = rank};
    sort_keys_sort(gang->ranks, ranks);
    gang->words = (size_t)most / WORD_CORES + 1;
    gang->taken = sim_allocate(sim, gang->words, sizeof *gang->taken);
    return gang->taken ? gang : NULL;
}

/* `*index` receives the node's place among the job's nodes. */
static const struct sim_span *span_with(const struct slurm_job *job, uint32_t node, size_t *index)
{
    const struct sim_span *span = job->spans;
    for (*index = 0; node < span->first || node >= span->first + span->count; span++)
        *index += span->count;
    *index += node - span->first;
    return span;
}

static const uint64_t *cores_on(const struct gang *gang, const struct slurm_job *job, uint32_t node)
{
    size_t index = 0;
    span_with(job, node, &index);
    return job->cores + index * gang->words;
}

static int32_t core_size_on(const struct gang *gang, uint32_t node)
{
    const struct sim_node *own = &sim_nodes(gang->jobs->sim)[node];
    return gang->core_sizes[own->type != SIM_NONE ? own->type : sim_nodeset_type(gang->jobs->sim, own->nodeset, 0)];
}

/* An exclusive job has all of a node's GPUs, but only the memory that it asked for. */
static void subtract_kept(const struct gang *gang, const struct sim_occupant *occupant, const struct slurm_job *other,
                          uint32_t node, int32_t free[])
{
    const struct task_class *class = jobs_class(gang->jobs, other);
    free[SIM_GPU] -= (int32_t)round_up(occupant->holds[SIM_GPU], SIM_WHOLE);
    if (!class->exclusive)
        free[SIM_MEMORY] -= occupant->holds[SIM_MEMORY];
    else if (gang->jobs->config->select_type.memory)
        free[SIM_MEMORY] -= class->each[SIM_MEMORY] * (int32_t)span_with(other, node, &(size_t){0})->tasks;
}

/* Leaves the cores that are not free for the job in gang->taken, and takes the memory and GPUs that are not off `free`.
 * Returns false if the node is closed to it. */
static bool take_stock(const struct gang *gang, const struct slurm_job *job, uint32_t node, end_key gone,
                       const struct sim_removal *removal, int32_t free[])
{
    const struct job_table *jobs = gang->jobs;
    const struct slurm_partition *partitions = jobs->config->partitions;
    const struct sim_occupant *all = gang->occupancy->occupants;
    memset(gang->taken, 0, gang->words * sizeof *gang->taken);
    for (uint32_t i = gang->occupancy->first[node]; i; i = all[i].next) {
        if (removal &&
            (all[i].end <= removal->ended_by || (removal->also && removal->also(removal->context, all[i].job))))
            continue;
        const struct slurm_job *other = jobs_find(jobs, all[i].job);
        /* A restored job is on its nodes before it has cores. */
        if (other == job && !job->placed)
            continue;
        if (partitions[other->partition].exclusive || partitions[job->partition].exclusive)
            return false;
        subtract_kept(gang, &all[i], other, node, free);
        if (gone != GONE_NONE && jobs_may_suspend(jobs, jobs_class(jobs, job)->preemptor, other) &&
            !gang->spared[jobs_rank(jobs, other)])
            continue;
        if (jobs_class(jobs, other)->exclusive || jobs_class(jobs, job)->exclusive)
            return false;
        const uint64_t *cores = cores_on(gang, other, node);
        for (size_t word = 0; word < gang->words; word++)
            gang->taken[word] |= cores[word];
    }
    return true;
}

struct sim_vacancy gang_vacancy(const struct gang *gang, const struct slurm_job *job, uint32_t node, end_key gone,
                                const struct sim_removal *removal)
{
    struct sim *sim = gang->jobs->sim;
    if (!gang->occupancy->first[node])
        return sim_node_vacancy(sim, job->id, node, NULL);
    const struct task_class *class = jobs_class(gang->jobs, job);
    const int32_t *size = sim_node_capacity(sim, job->id, node);
    struct sim_vacancy vacancy = {.free = {size[SIM_GPU], size[SIM_CPU], size[SIM_MEMORY]}};
    if (!take_stock(gang, job, node, gone, removal, vacancy.free) ||
        (class->exclusive && vacancy.free[SIM_GPU] < size[SIM_GPU]))
        return (struct sim_vacancy){0};
    for (size_t word = 0; word < gang->words; word++)
        vacancy.free[SIM_CPU] -= __builtin_popcountll(gang->taken[word]) * core_size_on(gang, node);

    /* Only the engine knows where a part of a GPU has room. So such a job starts only beside the jobs that run. */
    int64_t room = class->gpu_parts ? sim_node_vacancy(sim, job->id, node, removal).tasks
                                    : sim_node_room_when_empty(sim, job->id, node);
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
        if (class->each[r] > 0 && !(r == SIM_GPU && class->gpu_parts))
            room = earlier_of(room, later_of(vacancy.free[r], 0) / class->each[r]);
    vacancy.tasks = (uint32_t)(class->distinct ? earlier_of(room, 1) : room);
    return vacancy;
}

static void take_lowest(const struct gang *gang, uint64_t *cores, int64_t count)
{
    for (size_t word = 0; word < gang->words; word++)
        for (uint64_t free = ~gang->taken[word]; free && count > 0; free &= free - 1, count--)
            cores[word] |= free & -free;
}

bool gang_assign_cores(const struct gang *gang, struct slurm_job *job, end_key gone)
{
    size_t nodes = 0;
    for (uint32_t i = 0; i < job->span_count; i++)
        nodes += job->spans[i].count;
    free(job->cores);
    uint64_t *cores = job->cores = calloc(nodes * gang->words + 1, sizeof *cores);
    if (!cores)
        return false;
    const int64_t cpus = jobs_class(gang->jobs, job)->each[SIM_CPU];
    FOR_EACH_NODE_OF(node, job)
    {
        take_stock(gang, job, node, gone, NULL, (int32_t[SIM_BASIC_RESOURCES]){0});
        take_lowest(gang, cores, cores_for(cpus * span->tasks, core_size_on(gang, node)));
        cores += gang->words;
    }
    return true;
}

bool gang_clash(const struct gang *gang, const struct slurm_job *a, const struct slurm_job *b, uint32_t node)
{
    const uint64_t *of_a = cores_on(gang, a, node), *of_b = cores_on(gang, b, node);
    bool clash = jobs_class(gang->jobs, a)->exclusive || jobs_class(gang->jobs, b)->exclusive;
    for (size_t word = 0; word < gang->words; word++)
        clash |= (of_a[word] & of_b[word]) != 0;
    return clash;
}
