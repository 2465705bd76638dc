#include "policy/quota/admission.h"

#include "policy/quota/requeue.h"
#include "policy/quota/tas.h"

static void note_usage(struct quota_run *run, const struct admitted_workload *workload, int sign)
{
    struct cluster_queue *team = &run->teams[workload->team];
    team->queue.changed_in = run->cycle;
    note_change(run, workload->team);
    if (run->history.half_life)
        history_add(&run->history, &run->cache, sim_now(run->sim), team->node, workload->flavor, workload->amounts,
                    sign);
}

static struct candidate_list *candidates_of(const struct quota_run *run, const struct admitted_workload *workload)
{
    return candidates_at(run, workload->team, workload->flavor);
}

/* False once the run has failed. */
static bool add_workload(struct quota_run *run, const struct cycle_entry *entry)
{
    struct admitted_workload *workload = run->spare_workloads;
    if (workload)
        run->spare_workloads = workload->next;
    else if (!(workload = sim_allocate(run->sim, 1, sizeof *workload)))
        return false;
    *workload = (struct admitted_workload){
        .amounts = entry->demand[entry->flavor],
        .tier = entry->class->priority,
        /* Kueue's timestamps have whole seconds. */
        .loss = run->options.least_lost_work ? 0 : -(run->now / SIM_SECOND),
        .job = entry->job,
        .evicted_for = SIM_NONE,
        .priority = entry->class->priority,
        .team = entry->class->team,
        .flavor = entry->flavor,
        .resources = cache_requested(&run->cache, entry->demand[entry->flavor]),
        .starved = entry->starving,
        .shielded = loops_shield(&run->loops, entry->job),
    };
    if (!allocated(run, candidates_add(candidates_of(run, workload), workload, run->cache.resource_count)))
        return false;
    run->workloads[entry->job] = workload;
    note_usage(run, workload, 1);
    return true;
}

void admission_restore(struct quota_run *run, sim_job job)
{

    struct equivalence_class *class = class_of(run, job);
    struct cycle_entry entry = {.team = &run->teams[class->team], .class = class, .job = job, .demand = class->demand};
    for (uint32_t i = 0; i < entry.team->flavor_count && !run->workloads[job]; i++) {
        entry.flavor = entry.team->flavors[i];
        if (!sim_job_runs_on(run->sim, job, run->cache.flavor_types[entry.flavor]) || !entry.demand[entry.flavor])
            continue;
        add_usage(run, entry.team->node, entry.flavor, entry.demand[entry.flavor], 1);
        add_workload(run, &entry);
    }
}

void admission_grant(struct quota_run *run, const struct cycle_entry *entry)
{
    if (!add_workload(run, entry))
        return;
    queue_remove(&entry->team->queue, entry->class, entry->job);
    if (entry->demand != entry->class->demand)
        sim_explain(run->sim, entry->job, "It is admitted in part, with %u of its tasks.",
                    sim_job_tasks(run->sim, entry->job).count);
    const uint32_t type = run->cache.flavor_types[entry->flavor];
    if (entry->span_count)
        sim_admit_on(run->sim, entry->job, type, tas_spans(run, entry), entry->span_count);
    else
        sim_admit(run->sim, entry->job, type);
}

bool admission_revoke(struct quota_run *run, struct admitted_workload *target, const struct cycle_entry *by)
{
    sim_preempt(run->sim, target->job, by->job);
    loops_note_eviction(run, target->job, by->job);
    if (sim_job_state(run->sim, target->job) != SIM_JOB_STOPPING)
        return true;
    struct candidate_list *list = candidates_of(run, target);
    candidates_remove(list, target, run->cache.resource_count);
    target->tier = STOPPING_TIER;
    target->evicted_for = by->job;
    list->sorted_at = 0;
    note_change(run, target->team);
    allocated(run, candidates_add(list, target, run->cache.resource_count) && VECTOR_PUSH(by->team->awaited, target));
    return false;
}

static void stop_awaiting(struct quota_run *run, const struct admitted_workload *target)
{
    struct cluster_queue *team = team_of(run, target->evicted_for);
    size_t kept = 0;
    for (size_t i = 0; i < team->awaited.count; i++)
        if (team->awaited.items[i] != target)
            team->awaited.items[kept++] = team->awaited.items[i];
    team->awaited.count = kept;
}

void admission_release(struct quota_run *run, sim_job job)
{
    struct admitted_workload *workload = run->workloads[job];
    if (!workload)
        return;
    struct cluster_queue *team = &run->teams[workload->team];
    candidates_remove(candidates_of(run, workload), workload, run->cache.resource_count);
    add_usage(run, team->node, workload->flavor, workload->amounts, -1);
    note_usage(run, workload, -1);
    if (workload->evicted_for != SIM_NONE)
        stop_awaiting(run, workload);
    run->workloads[job] = NULL;
    workload->next = run->spare_workloads;
    run->spare_workloads = workload;
    requeue_after_release(run, team);
}

void admit_those_already_running(struct quota_run *run)
{
    for (sim_job job = 0; job < sim_job_count(run->sim) && sim_job_was_running(run->sim, job); job++) {
        struct equivalence_class *class = class_of(run, job);
        struct cycle_entry entry = {
            .team = &run->teams[class->team], .class = class, .job = job, .demand = class->demand};
        for (uint32_t i = 0; i < entry.team->flavor_count && sim_job_state(run->sim, job) == SIM_JOB_WAITING; i++) {
            entry.flavor = entry.team->flavors[i];
            const int64_t *amounts = usable_demand(run, entry.demand, entry.flavor);
            if (amounts && cache_fits(&run->cache, entry.team->node, entry.flavor, amounts) &&
                sim_fits(run->sim, job, run->cache.flavor_types[entry.flavor])) {
                add_usage(run, entry.team->node, entry.flavor, amounts, 1);
                admission_grant(run, &entry);
                sim_place_admitted(run->sim);
            }
        }
    }
}
