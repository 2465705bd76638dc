/* Suspension, on nodes of at most eight cores of one CPU. */
#include "tests/policy/slurm/twin/twin.h"

#include <criterion/criterion.h>

static struct sim_tasks tasks_of(const struct twin *twin, sim_job id)
{
    return sim_job_tasks(twin->sim, id);
}

job_mask twin_suspendable(const struct twin *twin, const struct slurm_job *job)
{
    job_mask victims = 0;
    EACH_BIT(other, twin->placed)
    {
        if (jobs_may_suspend(&twin->reader, jobs_class(&twin->reader, job)->preemptor, &twin->jobs[other]))
            victims |= BIT(other);
    }
    return victims;
}

static uint8_t cores_taken(const struct twin *twin, uint32_t node, job_mask jobs)
{
    uint8_t cores = 0;
    EACH_BIT(other, jobs)
    {
        cores |= twin->placements[other].tasks[node] ? twin->cores[other][node] : 0;
    }
    return cores;
}

uint32_t twin_gang_room(const struct twin *twin, const struct slurm_job *job, uint32_t node, job_mask gone,
                        int64_t *cpus)
{
    const struct sim_tasks own = tasks_of(twin, job->id);
    const int32_t *size = sim_node_capacity(twin->sim, job->id, twin->first_node + node);
    int64_t free[] = {size[SIM_GPU], size[SIM_CPU], size[SIM_MEMORY]};
    int64_t room = sim_node_room_when_empty(twin->sim, job->id, twin->first_node + node);
    EACH_BIT(other, twin->placed & ~gone)
    {
        const struct sim_tasks theirs = tasks_of(twin, other);
        const int64_t tasks = twin->placements[other].tasks[node];
        if (!tasks)
            continue;
        free[SIM_MEMORY] -= tasks * theirs.each[SIM_MEMORY];
        free[SIM_GPU] -= theirs.exclusive ? size[SIM_GPU] : tasks * theirs.each[SIM_GPU];
        if (((own.exclusive || theirs.exclusive) && !(twin->yielding & BIT(other))) ||
            (own.exclusive && free[SIM_GPU] < size[SIM_GPU]) || twin->config.partitions[job->partition].exclusive ||
            twin->config.partitions[twin->jobs[other].partition].exclusive)
            room = 0;
    }
    free[SIM_CPU] -=
        (int64_t)__builtin_popcount(cores_taken(twin, node, twin->placed & ~gone & ~twin->yielding)) * SIM_WHOLE;
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
        if (own.each[r] > 0)
            room = earlier_of(room, later_of(free[r], 0) / own.each[r]);
    *cpus = free[SIM_CPU];
    return (uint32_t)room;
}

static uint32_t priority_of_rank(const struct twin *twin, sim_job id)
{
    return rank_priority(&twin->config, jobs_rank(&twin->reader, &twin->jobs[id]));
}

static bool is_higher(const struct twin *twin, const struct slurm_job *a, const struct slurm_job *b)
{
    const uint32_t of_a = priority_of_rank(twin, a->id), of_b = priority_of_rank(twin, b->id);
    return of_a > of_b;
}

void twin_choose_yielding(struct twin *twin, const struct slurm_job *job, node_mask allowed)
{
    sim_job order[TWIN_JOBS];
    twin->yielding = twin_suspendable(twin, job);
    const size_t count = twin_sorted(twin, twin->yielding, is_higher, order);
    for (size_t i = 0; i < count;) {
        const job_mask before = twin->yielding;
        for (const uint32_t priority = priority_of_rank(twin, order[i]);
             i < count && priority_of_rank(twin, order[i]) == priority; i++)
            twin->yielding &= ~BIT(order[i]);
        if (!twin_place(twin, job, allowed, 0).nodes) {
            twin->yielding = before;
            return;
        }
    }
}

/* The running jobs that cannot run beside this one. */
static job_mask clashes(const struct twin *twin, sim_job id)
{
    job_mask jobs = 0;
    EACH_BIT(other, twin->placed & ~twin->suspended & ~BIT(id))
    {
        EACH_BIT(node, twin->placements[id].nodes & twin->placements[other].nodes)
        {
            if (twin->cores[id][node] & twin->cores[other][node] || tasks_of(twin, id).exclusive ||
                tasks_of(twin, other).exclusive)
                jobs |= BIT(other);
        }
    }
    return jobs;
}

static void suspend_all(struct twin *twin, job_mask jobs, sim_job by)
{
    EACH_BIT(victim, jobs)
    {
        sim_suspend(twin->sim, victim, by);
        twin->jobs[victim].suspended_at = twin->now;
    }
    twin->suspended |= jobs;
}

void twin_take_cores(struct twin *twin, const struct slurm_job *job)
{
    EACH_BIT(node, twin->placements[job->id].nodes)
    {
        uint32_t missing =
            twin->placements[job->id].tasks[node] * (uint32_t)tasks_of(twin, job->id).each[SIM_CPU] / SIM_WHOLE;
        twin->cores[job->id][node] = 0;
        EACH_BIT(core, (uint8_t)~cores_taken(twin, node, twin->placed & ~twin->yielding))
        {
            twin->cores[job->id][node] |= (uint8_t)(missing ? BIT(core) : 0);
            missing -= missing > 0;
        }
    }
    suspend_all(twin, clashes(twin, job->id), job->id);
}

void twin_resume(struct twin *twin)
{
    sim_job order[TWIN_JOBS];
    const size_t count = twin_sorted(twin, twin->suspended, is_higher, order);
    for (size_t i = 0; i < count; i++) {
        struct slurm_job *job = &twin->jobs[order[i]];
        if (clashes(twin, job->id) & ~twin_suspendable(twin, job))
            continue;
        suspend_all(twin, clashes(twin, job->id), job->id);
        cr_assert(sim_resume(twin->sim, job->id));
        twin->suspended &= ~BIT(job->id);
        job->end += twin->now - job->suspended_at;
        job->limit_end += twin->now - job->suspended_at;
        twin->changed = true;
    }
}
