#include "policy/slurm/submission.h"

#include "base/error.h"
#include "policy/slurm/acct_policy.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

/* What keeps a job out of one partition. */
enum entry_bar { BAR_NONE, BAR_PARTITION, BAR_LIMIT, BAR_DENIED_LIMIT };

bool submission_is_checked(const struct job_table *jobs)
{
    bool any = jobs->limits->any;
    for (uint32_t i = 0; i < jobs->config->partition_count; i++) {
        const struct slurm_partition *partition = &jobs->config->partitions[i];
        any |= partition->max_time != SIM_NEVER || partition->default_time != SIM_NEVER ||
               partition->max_nodes != UINT32_MAX || partition->bars_team || partition->allowed_qoses ||
               partition->denied_qoses;
    }
    return any;
}

/* Writes the reason, if one is wanted. Returns true. */
PRINTF_LIKE(2) static bool because(struct submission *out, const char *format, ...)
{
    if (out) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(out->why, sizeof out->why, format, arguments);
        va_end(arguments);
    }
    return true;
}

static bool lists_qos(const char *list, const char *qos)
{
    for (struct slice rest = value_unquoted(list), name; slice_next(&rest, ',', &name);)
        if (name.length == strlen(qos) && strncasecmp(name.text, qos, name.length) == 0)
            return true;
    return false;
}

static bool breaks_partition_limit(const struct job_table *jobs, const struct slurm_job *job, struct submission *out)
{
    const struct slurm_partition *partition = &jobs->config->partitions[job->partition];
    const struct slurm_qos *qos = &jobs->config->qoses[job->qos];
    if (job->limit > partition->max_time && !(qos->flags & QOS_PARTITION_TIME_LIMIT))
        return because(out, "its time limit is above its partition's max_time");
    if (job->details->nodes > partition->max_nodes && !(qos->flags & QOS_PARTITION_MAX_NODES))
        return because(out, "it needs more nodes than the MaxNodes %u of partition %s", partition->max_nodes,
                       partition->name);
    if (partition->bars_team && partition->bars_team[jobs->accounts->all.items[job->association].team])
        return because(out, "partition %s does not allow its account", partition->name);
    if (!partition->allowed_qoses && !partition->denied_qoses)
        return false;
    const char *named = sim_job_qos(jobs->sim, job->id), *name = named ? named : qos->name;
    return (partition->allowed_qoses ? !lists_qos(partition->allowed_qoses, name)
                                     : lists_qos(partition->denied_qoses, name)) &&
           because(out, "partition %s does not allow its QOS", partition->name);
}

static bool blame(const struct job_table *jobs, const char *phrase, const struct acct_limit *limit,
                  struct submission *out)
{
    char name[256] = "";
    if (out)
        acct_limit_name(jobs->limits, limit, name, sizeof name);
    return because(out, "%s %s", phrase, name);
}

static bool passes_a_limit_alone(const struct job_table *jobs, const struct slurm_job *job, struct submission *out)
{
    static const char phrase[] = "it alone would pass the limit";
    for (const struct acct_limit *limit = job->limits->begin[LIMIT_RUNNING];
         limit != job->limits->begin[LIMIT_RUN_MINUTES + 1]; limit++)
        if (limit->most != SIM_UNLIMITED && acct_policy_added(limit, job) > (double)limit->most)
            return blame(jobs, phrase, limit, out);
    for (int kind = 0; kind < TRES_JOBS; kind++) {
        const struct acct_limit limit = acct_limit_per_job(jobs->limits, job->limits, kind);
        if (job->details->wanted.of[kind] > limit.most)
            return blame(jobs, phrase, &limit, out);
    }
    const struct acct_limit wall = acct_limit_per_job(jobs->limits, job->limits, TRES_KINDS);
    return job->limit != SIM_NEVER && job->span > round_up(wall.most, SIM_MINUTE) &&
           blame(jobs, "its time limit is above the", &wall, out);
}

static enum entry_bar bar_of(const struct job_table *jobs, const struct slurm_job *job, struct submission *out)
{
    const bool by_limit = job->limits && passes_a_limit_alone(jobs, job, out);
    for (size_t i = 0; by_limit && i < 2 && job->limits->qoses[i] != SIM_NONE; i++)
        if (jobs->config->qoses[job->limits->qoses[i]].flags & QOS_DENY_ON_LIMIT)
            return BAR_DENIED_LIMIT;
    return breaks_partition_limit(jobs, job, out) ? BAR_PARTITION : by_limit ? BAR_LIMIT : BAR_NONE;
}

/* `barred` counts the job's entries by what bars them. */
static enum submission_fate fate_of(const struct slurm_config *config, const uint32_t barred[], uint32_t count)
{
    if (config->enforce_partitions == ENFORCE_ALL && barred[BAR_PARTITION])
        return SUBMISSION_REFUSED;
    if (barred[BAR_NONE])
        return SUBMISSION_ACCEPTED;
    const bool enforced = config->enforce_partitions == ENFORCE_ANY && barred[BAR_PARTITION] == count;
    return enforced || barred[BAR_DENIED_LIMIT] ? SUBMISSION_REFUSED : SUBMISSION_PENDING_FOR_GOOD;
}

void submission_check(struct job_table *jobs, const struct pending_counts *counts, sim_job id, struct submission *out)
{
    uint32_t count = 0, barred[BAR_DENIED_LIMIT + 1] = {0};
    struct slurm_job entry = {0};
    out->fate = SUBMISSION_ACCEPTED;
    out->limits = NULL;
    sim_job_partitions(jobs->sim, id, &count);
    /* Backwards, so that the reason and the limits are those of the first partition that has any. */
    for (uint32_t position = count; position-- > 0;) {
        if (!jobs_read(jobs, id, position, &entry))
            return;
        const enum entry_bar bar = bar_of(jobs, &entry, out);
        barred[bar]++;
        if (bar == BAR_NONE || !barred[BAR_NONE])
            out->limits = entry.limits;
    }
    if (count == 1)
        sim_set_time_limit(jobs->sim, id, entry.limit);
    out->fate = fate_of(jobs->config, barred, count);
    const struct acct_limit *full = out->fate == SUBMISSION_REFUSED ? NULL : pending_counts_full(counts, out->limits);
    if (full && blame(jobs, "it would be one job too many for the limit", full, out))
        out->fate = SUBMISSION_REFUSED;
    if (out->fate == SUBMISSION_ACCEPTED || !(entry.running_at_start || sim_job_must_run(jobs->sim, id)))
        return;
    if (!entry.running_at_start)
        sim_note_waived(jobs->sim, id);
    out->fate = SUBMISSION_ACCEPTED;
}

/* Returns false once the run has failed. */
static bool add_entries(struct job_table *jobs, sim_job id, uint32_t count, bool also_barred)
{
    for (uint32_t position = 0; position < count; position++) {
        struct slurm_job entry;
        if (!jobs_read(jobs, id, position, &entry) ||
            ((also_barred || bar_of(jobs, &entry, NULL) == BAR_NONE) && !jobs_add_entry(jobs, &entry)))
            return false;
    }
    return true;
}

struct slurm_job *submission_admit(struct job_table *jobs, sim_job id)
{
    uint32_t count = 0;
    sim_job_partitions(jobs->sim, id, &count);
    if (count == 1)
        return add_entries(jobs, id, 1, true) ? jobs_find(jobs, id) : NULL;
    if (!add_entries(jobs, id, count, false) || (!jobs_find(jobs, id) && !add_entries(jobs, id, count, true)))
        return NULL;
    if (sim_job_state(jobs->sim, id) == SIM_JOB_WAITING)
        sim_set_time_limit(jobs->sim, id, jobs_find(jobs, id)->limit);
    return jobs_find(jobs, id);
}
