#include "policy/slurm/job_table.h"

#include "policy/slurm/partitions.h"
#include "policy/slurm/qos.h"

#include <string.h>

/* `preemptor` and `victim` are both partitions or both QOSs. */
static bool outranks(const struct slurm_config *config, uint32_t preemptor, uint32_t victim)
{
    if (config->preempt_type == PREEMPT_TYPE_QOS)
        return config->qoses[preemptor].preempts && config->qoses[preemptor].preempts[victim] &&
               config->qoses[victim].preempt_mode != PREEMPT_MODE_OFF;
    return config->partitions[preemptor].tier > config->partitions[victim].tier &&
           config->partitions[victim].preempt_mode != PREEMPT_MODE_OFF;
}

bool jobs_may_preempt(const struct job_table *jobs, uint32_t preemptor, const struct slurm_job *victim)
{
    return preemptor != PREEMPTS_NOBODY && !victim->exempt &&
           outranks(jobs->config, preemptor - 1, jobs_rank(jobs, victim)) &&
           jobs_preempt_mode(jobs, victim) != PREEMPT_MODE_SUSPEND;
}

bool jobs_may_suspend(const struct job_table *jobs, uint32_t preemptor, const struct slurm_job *victim)
{
    return preemptor != PREEMPTS_NOBODY && victim->launched &&
           outranks(jobs->config, preemptor - 1, jobs_rank(jobs, victim)) &&
           jobs_preempt_mode(jobs, victim) == PREEMPT_MODE_SUSPEND;
}

sim_time jobs_grace_time(const struct job_table *jobs, const struct slurm_job *job)
{
    return jobs->config->preempt_type == PREEMPT_TYPE_QOS ? jobs->config->qoses[job->qos].grace
                                                          : jobs->config->partitions[job->partition].grace;
}

sim_time jobs_exempt_time(const struct job_table *jobs, const struct slurm_job *job)
{
    const struct slurm_config *config = jobs->config;
    if (config->preempt_type == PREEMPT_TYPE_NONE)
        return 0;
    uint32_t qoses[2];
    acct_qos_order(config, job->qos, job->partition, qoses);
    for (size_t i = 0; i < 2 && qoses[i] != SIM_NONE; i++)
        if (config->qoses[qoses[i]].exempt_time != TIME_NOT_SET)
            return config->qoses[qoses[i]].exempt_time;
    return later_of(config->exempt_time, 0);
}

enum preempt_mode jobs_preempt_mode(const struct job_table *jobs, const struct slurm_job *job)
{
    return jobs->config->preempt_type == PREEMPT_TYPE_QOS ? jobs->config->qoses[job->qos].preempt_mode
                                                          : jobs->config->partitions[job->partition].preempt_mode;
}

bool jobs_init(struct job_table *jobs, struct sim *sim, const struct slurm_config *config,
               const struct account_tree *accounts, struct acct_limits *limits)
{
    const uint32_t ranks = config->preempt_type == PREEMPT_TYPE_QOS ? config->qos_count : config->partition_count;
    *jobs = (struct job_table){.sim = sim,
                               .config = config,
                               .accounts = accounts,
                               .limits = limits,
                               .details = sim_allocate(sim, sim_request_count(sim), sizeof *jobs->details),
                               .arrays = sim_allocate(sim, sim_array_count(sim), sizeof *jobs->arrays),
                               .slot_of = sim_allocate(sim, sim_job_count(sim), sizeof *jobs->slot_of),
                               .preemptor_count = ranks + 1,
                               .preemptor_of = sim_allocate(sim, ranks, sizeof *jobs->preemptor_of)};
    if (sim_has_failed(sim))
        return false;
    for (uint32_t rank = 0; rank < ranks && config->preempt_type != PREEMPT_TYPE_NONE; rank++)
        for (uint32_t victim = 0; victim < ranks && !jobs->preemptor_of[rank]; victim++)
            if (outranks(config, rank, victim))
                jobs->preemptor_of[rank] = rank + 1;
    return true;
}

void jobs_free(struct job_table *jobs)
{

    for (size_t i = 0; i < jobs->slots.count; i++)
        free(jobs->slots.items[i].cores);
    VECTOR_FREE(jobs->slots);
    VECTOR_FREE(jobs->unused);
    VECTOR_FREE(jobs->classes);
    names_free(&jobs->class_keys);
}

/* SIM_NONE when out of memory. */
static uint32_t class_of(struct job_table *jobs, const struct slurm_job *job, uint32_t preemptor)
{
    const struct sim_tasks tasks = sim_job_tasks(jobs->sim, job->id);
    const struct sim_amounts *demand = sim_job_demand(jobs->sim, job->id, SIM_NONE);
    struct task_class class = {.preemptor = preemptor,
                               .distinct = tasks.distinct || tasks.count == 1,
                               .exclusive = tasks.exclusive,
                               .plain = sim_job_is_plain(jobs->sim, job->id),
                               .gpu_parts = tasks.each[SIM_GPU] % SIM_WHOLE != 0};
    memcpy(class.each, tasks.each, sizeof class.each);
    for (int resource = SIM_MIG; demand && resource < SIM_RESOURCES; resource++)
        class.gpu_parts |= demand->of[resource] > 0;
    const uint32_t key[] = {sim_job_task_shape(jobs->sim, job->id), job->partition, preemptor};
    const uint32_t index = names_intern(&jobs->class_keys, key, sizeof key);
    if (index == NO_NAME || (index == jobs->classes.count && !VECTOR_PUSH(jobs->classes, class)))
        return SIM_NONE;
    return index;
}

static double share_of(int64_t part, int64_t whole)
{
    return part >= whole ? part > 0 : (double)part / (double)whole;
}

static void weigh_size(struct job_details *details, const struct slurm_config *config, uint32_t partition,
                       const struct tres *asked)
{
    const double size = (share_of(asked->of[TRES_NODE], config->size.of[TRES_NODE]) +
                         share_of(asked->of[SIM_CPU], config->size.of[SIM_CPU])) /
                        2;
    details->size_factor = config->favor_small ? 1 - size : size;
    for (int kind = 0; kind <= TRES_NODE; kind++)
        details->tres_term +=
            config->tres_weights.of[kind] *
            (config->raw_tres ? tres_shown(kind, asked->of[kind])
                              : share_of(asked->of[kind], config->partitions[partition].size.of[kind]));
}

/* Under CR_Core a job is given whole cores on each node. How tasks will share nodes is not known yet. */
static int64_t cpus_given(const struct job_table *jobs, sim_job id, uint32_t partition, int64_t asked)
{
    const struct sim_tasks tasks = sim_job_tasks(jobs->sim, id);
    const int32_t core = jobs->config->partitions[partition].core_size;
    if (core == SIM_WHOLE || !jobs->config->select_type.whole_cores || tasks.exclusive)
        return asked;
    return tasks.distinct && sim_job_is_plain(jobs->sim, id) ? round_up(tasks.each[SIM_CPU], core) * tasks.count
                                                             : round_up(asked, core);
}

static uint32_t qos_of_trace(const struct job_table *jobs, sim_job id)
{
    const struct slurm_config *config = jobs->config;
    const char *name = sim_job_qos(jobs->sim, id);
    const uint32_t qos = name ? qos_named(config, slice_of(name)) : SIM_NONE;
    if (!name || qos != SIM_NONE)
        return qos;
    if (config->qos_count > 2)
        sim_warn(jobs->sim, "the trace's QOS \"%s\" has no [qos] section, so it has priority 0 and no limits", name);
    return config->qos_count - 1;
}

static void read_details(const struct job_table *jobs, sim_job id, uint32_t partition, struct job_details *details)
{
    const struct slurm_config *config = jobs->config;
    const struct sim_job_total total = sim_job_total(jobs->sim, id);
    const struct sim_tasks tasks = sim_job_tasks(jobs->sim, id);
    *details = (struct job_details){.known = true,
                                    .tasks = tasks.count,
                                    .nodes = total.nodes,
                                    .qos = qos_of_trace(jobs, id),
                                    .task_class = SIM_NONE,
                                    .boost = config->nice_from_priority ? sim_job_info(jobs->sim, id).priority : 0,
                                    .others = details->others};
    const struct sim_job_topology topology = sim_job_topology(jobs->sim, id);
    details->most_switches = topology.most_switches;
    details->switch_wait = earlier_of(topology.switch_wait, parameter_seconds(config, MAX_SWITCH_WAIT));
    if (topology.most_switches && config->partitions[partition].select_rule != SIM_SELECT_TREE)
        sim_warn(jobs->sim, "the jobs' switches have no effect without TopologyPlugin = topology/tree");
    if (topology.segment_size && config->partitions[partition].select_rule != SIM_SELECT_BLOCK)
        sim_warn(jobs->sim, "the jobs' segment_size has no effect without TopologyPlugin = topology/block");
    memcpy(details->wanted.of, total.amounts, sizeof total.amounts);
    details->wanted.of[TRES_NODE] = (int64_t)total.nodes * SIM_WHOLE;
    details->wanted.of[TRES_JOBS] = 1;

    /* A job may be given whole cores or nodes, but its priority goes by what it asked for. */
    struct tres asked = details->wanted;
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
        if (tasks.exclusive && tasks.each[r] > 0)
            asked.of[r] = (int64_t)tasks.each[r] * tasks.count;
    weigh_size(details, config, partition, &asked);
    details->wanted.of[SIM_CPU] = cpus_given(jobs, id, partition, total.amounts[SIM_CPU]);
    details->wanted.of[TRES_BILLING] = billing_of(config, partition, &details->wanted);
}

/* NULL once the run has failed. */
static struct job_details *details_of(struct job_table *jobs, sim_job id, uint32_t request, uint32_t position,
                                      uint32_t *partition)
{
    uint32_t count = 0;
    *partition = sim_job_partitions(jobs->sim, id, &count)[position];
    struct job_details *details = &jobs->details[request];
    if (position > 0 && !details->others)
        details->others = sim_allocate(jobs->sim, count - 1, sizeof *details);
    if (position > 0)
        details = details->others ? &details->others[position - 1] : NULL;
    if (details && !details->known)
        read_details(jobs, id, *partition, details);
    return details;
}

/* DefaultTime, else the MaxWall that applies, else MaxTime. A job that really ran was not cut short by any of them.
 */
static sim_time default_limit(const struct job_table *jobs, const struct slurm_job *job, sim_time estimate)
{
    const struct slurm_partition *partition = &jobs->config->partitions[job->partition];
    if (job->running_at_start || sim_job_must_run(jobs->sim, job->id))
        return estimate > partition->max_time ? SIM_NEVER : partition->max_time;
    const sim_time max_wall = job->limits ? acct_limit_per_job(jobs->limits, job->limits, TRES_KINDS).most : SIM_NEVER;
    const sim_time limit = partition->default_time != SIM_NEVER ? partition->default_time : max_wall;
    const bool lifted = jobs->config->qoses[job->qos].flags & QOS_PARTITION_TIME_LIMIT && limit != SIM_NEVER;
    return lifted ? limit : earlier_of(limit, partition->max_time);
}

void jobs_read_times(const struct job_table *jobs, const struct sim_job_info *info, struct slurm_job *job)
{
    const struct slurm_config *config = jobs->config;
    const unsigned flags = config->qoses[job->qos].flags;
    job->limit = info->limit != SIM_NEVER ? info->limit : default_limit(jobs, job, info->estimate);
    job->span = job->limit == SIM_NEVER ? round_up(info->estimate, SIM_SECOND)
                                        : round_up(job->limit, job->running_at_start ? SIM_SECOND : SIM_MINUTE);
    job->plan_span = job->span;
    if (flags & QOS_PARTITION_TIME_LIMIT)
        job->plan_span = earlier_of(job->span, round_up(config->partitions[job->partition].max_time, SIM_MINUTE));
    if (flags & QOS_NO_RESERVE && config->preempt_mode != PREEMPT_MODE_OFF)
        job->plan_span = SIM_MINUTE;
}

bool jobs_read(struct job_table *jobs, sim_job id, uint32_t position, struct slurm_job *out)
{
    const struct sim_job_info info = sim_job_info(jobs->sim, id);
    const uint32_t association = jobs->accounts->of_job[id];
    uint32_t partition = 0;
    struct job_details *details = details_of(jobs, id, info.request, position, &partition);
    if (!details)
        return false;
    *out = (struct slurm_job){
        .id = id,
        .tasks = details->tasks,
        .partition = partition,
        .qos = details->qos != SIM_NONE ? details->qos : jobs->accounts->all.items[association].default_qos,
        .association = association,
        .position = position,
        .array = sim_job_array(jobs->sim, id),
        .window = sim_job_window(jobs->sim, id),
        .details = details,
        .submit = info.submit - sim_job_waited_at_start(jobs->sim, id),
        .accrues_from = SIM_NEVER,
        .running_at_start = sim_job_was_running(jobs->sim, id) && sim_now(jobs->sim) == 0,
    };
    out->limits = acct_limits_for(jobs->limits, association, out->qos, partition);
    jobs_read_times(jobs, &info, out);
    const uint32_t preemptor = jobs->preemptor_of[jobs_rank(jobs, out)];
    if (details->task_class == SIM_NONE || jobs->classes.items[details->task_class].preemptor != preemptor)
        details->task_class = class_of(jobs, out, preemptor);
    out->task_class = details->task_class;
    if (out->task_class == SIM_NONE)
        sim_out_of_memory(jobs->sim);
    return !sim_has_failed(jobs->sim);
}

bool jobs_add_entry(struct job_table *jobs, const struct slurm_job *entry)
{
    if (jobs->unused.count == 0) {
        /* Room for every slot, so that jobs_forget() cannot fail. */
        if (!VECTOR_RESERVE(jobs->unused, jobs->slots.count + 1) ||
            !VECTOR_PUSH(jobs->slots, (struct slurm_job){.id = SIM_NONE})) {
            sim_out_of_memory(jobs->sim);
            return false;
        }
        jobs->unused.items[jobs->unused.count++] = (uint32_t)jobs->slots.count - 1;
    }
    const uint32_t slot = jobs->unused.items[--jobs->unused.count];
    struct slurm_job *added = &jobs->slots.items[slot], *first = jobs_find(jobs, entry->id);
    *added = *entry;
    struct slurm_job *last = first;
    while (last && jobs_next_entry(jobs, last, first))
        last = jobs_next_entry(jobs, last, first);
    added->next_entry = last ? last->next_entry : slot;
    if (last)
        last->next_entry = slot;
    else
        jobs->slot_of[entry->id] = slot + 1;
    if (entry->array != SIM_NONE && !jobs->arrays[entry->array].first)
        jobs->arrays[entry->array] =
            (struct slurm_array){.first = entry->id + 1, .limit = sim_job_array_limit(jobs->sim, entry->id)};
    return true;
}

void jobs_forget(struct job_table *jobs, struct slurm_job *job)
{
    jobs->slot_of[job->id] = 0;
    FOR_EACH_ENTRY(entry, jobs, job)
    {
        jobs->unused.items[jobs->unused.count++] = jobs_slot(jobs, entry);
        entry->id = SIM_NONE;
    }
}

void jobs_measure_held(const struct job_table *jobs, struct slurm_job *job)
{
    job->held = (struct tres){.of[TRES_JOBS] = 1};
    memcpy(job->held.of, sim_job_attempt(jobs->sim, job->id).holds, SIM_BASIC_RESOURCES * sizeof(int64_t));
    job->occupied_cpus = job->held.of[SIM_CPU];
    /* Under CR_CPU it occupies whole cores too, but is given only what it asked for. */
    if (!jobs->config->select_type.whole_cores && !jobs_class(jobs, job)->exclusive)
        job->held.of[SIM_CPU] = job->details->wanted.of[SIM_CPU];
    for (const struct sim_span *span = job->spans; span < job->spans + job->span_count; span++)
        job->held.of[TRES_NODE] += (int64_t)span->count * SIM_WHOLE;
    job->held.of[TRES_BILLING] = billing_of(jobs->config, job->partition, &job->held);
}
