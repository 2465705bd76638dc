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

static uint32_t rank_of(const struct slurm_config *config, const struct slurm_job *job)
{
    return config->preempt_type == PREEMPT_TYPE_QOS ? job->qos : job->partition;
}

bool jobs_may_preempt(const struct job_table *jobs, uint32_t preemptor, const struct slurm_job *victim)
{
    return preemptor != PREEMPTS_NOBODY && outranks(jobs->config, preemptor - 1, rank_of(jobs->config, victim));
}

enum preempt_mode jobs_preempt_mode(const struct job_table *jobs, const struct slurm_job *job)
{
    return jobs->config->preempt_type == PREEMPT_TYPE_QOS ? jobs->config->qoses[job->qos].preempt_mode
                                                          : jobs->config->partitions[job->partition].preempt_mode;
}

bool jobs_init(struct job_table *jobs, struct sim *sim, const struct slurm_config *config,
               const struct account_tree *accounts, struct acct_policy *limits)
{
    const uint32_t ranks = config->preempt_type == PREEMPT_TYPE_QOS ? config->qos_count : config->partition_count;
    *jobs = (struct job_table){.sim = sim,
                               .config = config,
                               .accounts = accounts,
                               .limits = limits,
                               .details = sim_allocate(sim, sim_request_count(sim), sizeof *jobs->details),
                               .slot_of = sim_allocate(sim, sim_job_count(sim), sizeof *jobs->slot_of),
                               .preemptor_count = ranks + 1,
                               .preemptor_of = sim_allocate(sim, ranks, sizeof *jobs->preemptor_of)};
    if (!jobs->details || !jobs->slot_of || !jobs->preemptor_of)
        return false;
    for (uint32_t rank = 0; rank < ranks && config->preempt_type != PREEMPT_TYPE_NONE; rank++)
        for (uint32_t victim = 0; victim < ranks && !jobs->preemptor_of[rank]; victim++)
            if (outranks(config, rank, victim))
                jobs->preemptor_of[rank] = rank + 1;
    return true;
}

void jobs_free(struct job_table *jobs)
{

    VECTOR_FREE(jobs->slots);
    VECTOR_FREE(jobs->unused);
    VECTOR_FREE(jobs->classes);
    names_free(&jobs->class_keys);
}

/* SIM_NONE when out of memory. */
static uint32_t class_of(struct job_table *jobs, sim_job id, uint32_t preemptor)
{
    const struct sim_tasks tasks = sim_job_tasks(jobs->sim, id);
    const struct task_class class = {.preemptor = preemptor,
                                     .distinct = tasks.distinct || tasks.count == 1,
                                     .plain = sim_job_is_plain(jobs->sim, id)};
    const uint32_t key[] = {sim_job_task_shape(jobs->sim, id), preemptor};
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

static void read_details(const struct job_table *jobs, const struct sim_job_info *info, sim_job id,
                         struct job_details *details)
{
    const struct slurm_config *config = jobs->config;
    const struct sim_job_total total = sim_job_total(jobs->sim, id);
    const struct sim_tasks tasks = sim_job_tasks(jobs->sim, id);
    *details = (struct job_details){.known = true,
                                    .tasks = tasks.count,
                                    .qos = SIM_NONE,
                                    .task_class = SIM_NONE,
                                    .boost = config->nice_from_priority ? info->priority : 0};
    memcpy(details->wanted.of, total.amounts, sizeof total.amounts);
    details->wanted.of[TRES_NODE] = (int64_t)total.nodes * SIM_WHOLE;
    details->wanted.of[TRES_BILLING] = billing_of(config, info->partition, &details->wanted);
    details->wanted.of[TRES_JOBS] = 1;

    /* An exclusive job is charged whole nodes, but its priority goes by what it asked for. */
    struct tres asked = details->wanted;
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
        if (tasks.exclusive && tasks.each[r] > 0)
            asked.of[r] = (int64_t)tasks.each[r] * tasks.count;
    weigh_size(details, config, info->partition, &asked);

    const char *qos = sim_job_qos(jobs->sim, id);
    if (!qos)
        return;
    details->qos = qos_named(config, slice_of(qos));
    if (details->qos != SIM_NONE)
        return;
    details->qos = config->qos_count - 1;
    if (config->qos_count > 2)
        sim_warn(jobs->sim, "the trace's QOS \"%s\" has no [qos] section, so it has priority 0 and no limits", qos);
}

bool jobs_read(struct job_table *jobs, sim_job id, struct slurm_job *out)
{
    const struct sim_job_info info = sim_job_info(jobs->sim, id);
    struct job_details *details = &jobs->details[info.request];
    if (!details->known)
        read_details(jobs, &info, id, details);
    const uint32_t association = jobs->accounts->of_job[id];
    const bool limited = info.limit != SIM_NEVER, running_at_start = sim_job_was_running(jobs->sim, id);
    *out = (struct slurm_job){
        .id = id,
        .tasks = details->tasks,
        .partition = info.partition,
        .qos = details->qos != SIM_NONE ? details->qos : jobs->accounts->all.items[association].default_qos,
        .association = association,
        .details = details,
        .span = round_up(info.estimate, limited && !running_at_start ? SIM_MINUTE : SIM_SECOND),
        .submit = info.submit,
        .limited = limited,
        .running_at_start = running_at_start,
    };
    const uint32_t preemptor = jobs->preemptor_of[rank_of(jobs->config, out)];
    if (details->task_class == SIM_NONE || jobs->classes.items[details->task_class].preemptor != preemptor)
        details->task_class = class_of(jobs, id, preemptor);
    out->task_class = details->task_class;
    if (out->task_class != SIM_NONE && acct_policy_for(jobs->limits, association, out->qos, &out->caps))
        return true;
    sim_out_of_memory(jobs->sim);
    return false;
}

struct slurm_job *jobs_admit(struct job_table *jobs, sim_job id)
{
    if (jobs->unused.count == 0) {
        /* Room for every slot, so that jobs_forget() cannot fail. */
        if (!VECTOR_RESERVE(jobs->unused, jobs->slots.count + 1) ||
            !VECTOR_PUSH(jobs->slots, (struct slurm_job){.id = SIM_NONE})) {
            sim_out_of_memory(jobs->sim);
            return NULL;
        }
        jobs->unused.items[jobs->unused.count++] = (uint32_t)jobs->slots.count - 1;
    }
    const uint32_t slot = jobs->unused.items[--jobs->unused.count];
    struct slurm_job *job = &jobs->slots.items[slot];

    const bool read = jobs_read(jobs, id, job);

    jobs->slot_of[id] = slot + 1;
    return read ? job : NULL;
}

void jobs_forget(struct job_table *jobs, struct slurm_job *job)
{
    jobs->unused.items[jobs->unused.count++] = jobs_slot(jobs, job);
    jobs->slot_of[job->id] = 0;
    job->id = SIM_NONE;
}
