#include "tests/policy/quota/twin/twin.h"

#include "tests/policy/quota/twin/state.h"

#include <math.h>
#include <string.h>

extern const struct sim_key quota_keys[];
extern const struct sim_section quota_sections[];

static double scheduler_setting(const struct sim *sim, const char *key)
{
    return sim_setting_number(sim, "scheduler", NULL, key);
}

static void *create(struct sim *sim)
{
    const struct hierarchy *hierarchy = sim->hierarchy;
    struct twin *twin = sim_allocate(sim, 1, sizeof *twin);
    if (hierarchy->team_count + hierarchy->cohort_count > TWIN_MEMBERS || sim_job_count(sim) > TWIN_JOBS ||
        sim_type_count(sim) > TWIN_TYPES ||
        (sim->variant->placement == PLACEMENT_TOPOLOGY && sim_node_count(sim) > TWIN_NODES))
        sim_fail(sim, "the scenario is too large for the twin");
    if (sim_has_failed(sim))
        return NULL;
    twin->sim = sim;
    twin->trace = sim->trace;
    twin->team_count = hierarchy->team_count;
    twin->member_count = hierarchy->team_count + hierarchy->cohort_count;
    twin->job_count = sim_job_count(sim);
    twin->fair_share = scheduler_setting(sim, "fair_share") > 0;
    twin->by_topology = sim->variant->placement == PLACEMENT_TOPOLOGY;
    twin->by_placement = !twin->by_topology && scheduler_setting(sim, "admission") > 0;
    twin->least_lost_work = scheduler_setting(sim, "victim_order") > 0;
    twin->real_timing = scheduler_setting(sim, "timing") > 0;
    twin->min_runtime = (sim_time)scheduler_setting(sim, "preemption_min_runtime");
    twin->starvation_limit = (sim_time)scheduler_setting(sim, "starvation_limit");
    twin->storm_limit = (uint64_t)scheduler_setting(sim, "eviction_storm_limit");
    twin->pods_ready_timeout = (sim_time)scheduler_setting(sim, "pods_ready_timeout");
    twin->blocks_admission = twin->pods_ready_timeout && scheduler_setting(sim, "pods_ready_block_admission") > 0;
    twin->half_life = (sim_time)scheduler_setting(sim, "usage_half_life");
    for (uint32_t type = 0; type < sim_type_count(sim); type++) {
        const double weight = sim_setting_number(sim, "instance", sim->variant->types[type].name, "usage_weight");
        twin->usage_weights[type] = isnan(weight) ? 1 : weight;
    }
    for (uint32_t team = 0; team < twin->team_count; team++)
        twin->members[team].sticky = SIM_NONE;
    for (sim_job job = 0; job < twin->job_count; job++) {
        const struct sim_job_info info = sim_job_info(sim, job);
        twin->jobs[job] = (struct twin_job){
            .team = info.team, .priority = info.priority, .timestamp = info.submit, .evicted_for = SIM_NONE};
        while (sim_job_info(sim, twin->jobs[job].class).request != info.request)
            twin->jobs[job].class ++;
    }
    twin_load(twin, hierarchy, (twin_request){0});
    twin->cluster_changed = true;
    return twin;
}

static void lift_shields(struct twin *twin)
{
    for (struct twin_job *job = twin->jobs; job < twin->jobs + twin->job_count; job++) {
        job->evictions_to_shield = 0;
        job->shielded = false;
    }
}

static void end_span(struct twin *twin)
{
    twin->looped = false;
    twin->meter = twin->meter > 10 ? twin->meter - 10 : 0;
    for (sim_job job = 0; job < twin->job_count; job++)
        twin->jobs[job].evictions = 0;
    lift_shields(twin);
}

static void arrive(void *state, sim_job job)
{
    (void)job;
    end_span(state);
}

/* With every node that the cluster can have. */
static bool could_admit(const struct twin *twin, const struct hierarchy *hierarchy, sim_job job)
{
    const struct variant *variant = twin->sim->variant;
    twin_request capacity = {0}, request;
    for (const struct nodeset *set = variant->nodesets; set < variant->nodesets + variant->nodeset_count; set++)
        for (const struct nodeset_type *listed = set->types; listed < set->types + set->type_count; listed++)
            for (uint32_t kind = 0; kind < KINDS; kind++)
                capacity[listed->type * KINDS + kind] +=
                    (int64_t)variant->types[listed->type].size[kind] * (set->static_count + set->dynamic_count);
    struct twin empty = *twin;
    twin_load(&empty, hierarchy, capacity);
    const uint32_t team = twin->jobs[job].team;
    const struct quota_holder *holder = &hierarchy->teams[team].holder;
    for (uint32_t i = 0; i < holder->quota_count; i++) {
        bool within = twin_request_on(twin, job, holder->quotas[i].type, request);
        for (int cell = 0; cell < CELLS; cell++)
            within &= request[cell] <= twin_most(&empty, team, cell);
        if (within)
            return true;
    }
    return false;
}

static const char *reject(void *state, sim_job job)
{
    struct twin *twin = state;
    const struct variant *variant = twin->sim->variant;
    sim_reduce_job(twin->sim, job, sim_job_min_tasks(twin->sim, job));
    bool viable = could_admit(twin, twin->sim->hierarchy, job);
    for (const struct change *change = variant->changes; change < variant->changes + variant->change_count; change++)
        viable |= change->at > sim_now(twin->sim) && could_admit(twin, &change->hierarchy, job);
    sim_reduce_job(twin->sim, job, 0);
    return viable ? NULL : "beyond its team's reach";
}

static void submit(void *state, sim_job index)
{
    struct twin *twin = state;
    struct twin_job *job = &twin->jobs[index];
    if (job->requeue_at > sim_now(twin->sim))
        return;
    job->requeue_at = 0;
    job->waits = twin->unsettled = true;
    job->parked = twin->jobs[job->class].class_parked;
}

static void release(void *state, sim_job index)
{
    struct twin *twin = state;
    struct twin_job *job = &twin->jobs[index];
    twin_update_averages(twin, job->team);
    twin_add(twin, job->team, job->held, -1);
    job->holds = false;
    job->evicted_for = SIM_NONE;
    job->ripe_at = job->deadline = 0;
    twin->members[job->team].changed_in = twin->cycle;
    twin->unsettled = true;
    for (uint32_t team = 0; team < twin->team_count; team++) {
        struct twin_member *root = &twin->members[twin_root(twin, team)];
        if (team != job->team && !twin->by_placement)
            continue;
        if (!twin->real_timing)
            twin_wake(twin, team);
        else if (!root->wake_at)
            root->wake_at = sim_now(twin->sim) + SIM_SECOND;
    }
    if (sim_job_state(twin->sim, index) >= SIM_JOB_COMPLETED)
        end_span(twin);
}

static void launch(void *state, sim_job job)
{
    struct twin *twin = state;
    if (twin->min_runtime)
        twin->jobs[job].ripe_at = sim_now(twin->sim) + twin->min_runtime;
}

static void change(void *state, uint32_t node)
{
    (void)node;
    ((struct twin *)state)->cluster_changed = true;
}

static struct twin_rules rules_of(const struct sim *sim, const char *team)
{
    static const enum twin_rule RECLAIMS[] = {PREEMPT_NEVER, PREEMPT_LOWER_PRIORITY, PREEMPT_ANY};
    return (struct twin_rules){
        .preempt_own = (enum twin_rule)sim_setting_number(sim, "team", team, "preempt_team_tasks"),
        .reclaim = RECLAIMS[(int)sim_setting_number(sim, "team", team, "reclaim")],
        .borrow_within_cohort = (enum twin_rule)sim_setting_number(sim, "team", team, "borrow_within_cohort"),
        .strict_fifo = sim_setting_number(sim, "team", team, "queueing") > 0,
        .borrow_tries_next_type = sim_setting_number(sim, "team", team, "when_can_borrow") > 0,
        .preempt_tries_next_type = sim_setting_number(sim, "team", team, "when_can_preempt") > 0,
    };
}

static void follow_real_timing(struct twin *twin)
{
    if (twin->decided_at != sim_now(twin->sim))
        lift_shields(twin);
    twin->decided_at = sim_now(twin->sim);
    for (uint32_t root = 0; root < twin->member_count; root++) {
        if (twin->members[root].wake_at && twin->members[root].wake_at == sim_now(twin->sim)) {
            twin->members[root].wake_at = 0;
            twin_wake(twin, root);
        }
    }
}

static void follow_cluster(struct twin *twin)
{
    const struct hierarchy *hierarchy = twin->sim->hierarchy;
    bool changed = hierarchy != twin->hierarchy;
    for (sim_job job = 0; changed && job < twin->job_count; job++)
        twin->jobs[job].cursor = 0;
    for (uint32_t team = 0; team < twin->team_count; team++) {
        twin->members[team].rules = rules_of(twin->sim, sim_team_name(twin->sim, team));
        if (twin->members[team].rules.strict_fifo)
            twin->members[team].sticky = SIM_NONE;
    }
    twin_request capacity = {0}, pool;
    for (uint32_t type = 0; type < sim_type_count(twin->sim); type++) {
        changed |= twin->obtainable[type] != sim_type_obtainable(twin->sim, type);
        twin->obtainable[type] = sim_type_obtainable(twin->sim, type);
        for (uint32_t kind = 0; kind < KINDS; kind++)
            capacity[type * KINDS + kind] = sim_type_ready(twin->sim, type).of[kind];
    }
    memcpy(pool, twin->pool, sizeof pool);
    twin_load(twin, hierarchy, capacity);
    if (changed || twin->by_placement || twin->by_topology || memcmp(pool, twin->pool, sizeof pool) != 0)
        twin_wake(twin, SIM_NONE);
    twin->cluster_changed = false;
}

static void schedule(void *state)
{
    struct twin *twin = state;
    const sim_time now = sim_now(twin->sim);
    if (twin->cluster_changed)
        follow_cluster(twin);
    if (twin->real_timing)
        follow_real_timing(twin);
    const bool evicted = twin_evict_late_jobs(twin);
    for (sim_job index = 0; index < twin->job_count; index++)
        if (twin->jobs[index].requeue_at == now && now)
            submit(twin, index);
    if (evicted)
        return;
    for (sim_job index = 0; index < twin->job_count; index++) {
        struct twin_job *job = &twin->jobs[index];
        const bool ripens = job->ripe_at && job->ripe_at <= now && sim_job_state(twin->sim, index) == SIM_JOB_RUNNING;
        const bool starves = twin->starvation_limit && !job->starved &&
                             twin->trace->jobs.items[index].submit + twin->starvation_limit <= now;
        if (ripens || (starves && job->waits))
            twin_wake(twin, job->team);
        job->ripe_at = ripens ? 0 : job->ripe_at;
        job->starved |= starves;
    }
    if (twin->unsettled)
        twin_run_cycles(twin);
    sim_time next = SIM_NEVER;
    for (sim_job job = 0; job < twin->job_count; job++)
        if (twin->jobs[job].ripe_at > now && sim_job_state(twin->sim, job) == SIM_JOB_RUNNING)
            next = lesser(next, twin->jobs[job].ripe_at);
    for (const struct twin_job *job = twin->jobs; job < twin->jobs + twin->job_count; job++) {
        next = job->deadline > now ? lesser(next, job->deadline) : next;
        next = job->requeue_at > now ? lesser(next, job->requeue_at) : next;
    }
    for (uint32_t root = 0; root < twin->member_count; root++)
        next = twin->members[root].wake_at ? lesser(next, twin->members[root].wake_at) : next;
    sim_wake_at(twin->sim, next);
}

const struct sim_policy quota_twin = {
    .version = SIM_POLICY_VERSION,
    .name = "twin",
    .keys = quota_keys,
    .sections = quota_sections,
    .single_type = true,
    .create = create,
    .arrive = arrive,
    .reject = reject,
    .submit = submit,
    .release = release,
    .launch = launch,
    .change = change,
    .schedule = schedule,
};
