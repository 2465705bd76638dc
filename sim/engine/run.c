/* Setting a run up and taking it down. */
#include "engine/run.h"

#include "engine/admitted.h"
#include "engine/allowed.h"
#include "engine/attempts.h"
#include "engine/blocking.h"
#include "engine/causes.h"
#include "engine/clock.h"
#include "engine/dependencies.h"
#include "engine/fleet/fleet.h"
#include "engine/jobs.h"
#include "engine/occupancy.h"
#include "engine/order.h"
#include "engine/past.h"
#include "engine/period.h"
#include "engine/quotas.h"
#include "engine/reduction.h"
#include "engine/restore.h"
#include "engine/shortcuts.h"
#include "engine/site_rules.h"
#include "engine/topology.h"
#include "engine/windows.h"

static bool open_records(struct sim *sim)
{
    struct records *records = sim->records = calloc(1, sizeof *records);
    if (!records)
        return false;
    uint32_t *first_node = arena_array(&records->arena, sim->variant->nodeset_count, sizeof *first_node);
    for (uint32_t set = 0; first_node && set < sim->variant->nodeset_count; set++)
        first_node[set] = sim->cluster.nodesets[set].first_node;
    records->first_node = first_node;
    records->end = SIM_NEVER;
    records->period_end = period_end_of(sim->variant, sim->trace);
    records->job_count = sim->job_count;
    sim->job_records = records->jobs = arena_array(&records->arena, sim->job_count, sizeof *records->jobs);
    return first_node && records->jobs && names_intern(&records->reasons, "", 0) == 0;
}

static bool set_up(struct sim *sim, const struct run_request *request, struct error *error)
{
    const struct variant *variant = request->variant;
    *error = (struct error){0};
    *sim = (struct sim){.wake = SIM_NEVER,
                        .variant = variant,
                        .trace = request->trace,
                        .request = request,
                        .policy = variant->policy,
                        .hierarchy = &variant->hierarchy,
                        .settings = variant->settings,
                        .error = error,
                        .jobs = request->trace->jobs.items,
                        .job_count = (uint32_t)request->trace->jobs.count,
                        .watched = request->watched ? *request->watched : SIM_NONE,
                        .shapes_to_extend = &sim->shapes,
                        .forecast.cluster = &sim->cluster};
    if (!got_memory(sim,
                    cluster_create(&sim->cluster, variant) && open_records(sim) && VECTOR_PUSH(sim->attempts, NULL)))
        return false;
    for (size_t i = 0; i < sim->trace->warnings.count; i++)
        sim_warn(sim, "%s", sim->trace->warnings.lines[i]);
    sim->attempt_of = sim_allocate(sim, sim->job_count, sizeof *sim->attempt_of);
    sim->waiting_in = sim_allocate(sim, variant->partition_count, sizeof *sim->waiting_in);
    sim->type_lists = sim_allocate(sim, variant->type_count, sizeof *sim->type_lists);
    past_create(sim);
    fleet_create(sim);
    site_rules_prepare(sim);
    if (!has_failed(sim))
        shapes_create(&sim->shapes, &sim->cluster, sim->trace);
    if (!has_failed(sim))
        windows_create(sim);
    if (has_failed(sim) || !requests_resolve(sim))
        return false;
    restore_prepare(sim);
    reductions_check(sim);
    topology_check_requests(sim);
    allowed_create(sim);
    const unsigned details = request->details | (request->watched ? DETAIL_CAUSES : 0U);
    placer_create(&sim->placer, &sim->cluster, &sim->shapes);
    shortcuts_choose(sim, details);
    sim->dependencies = sim->trace->dependencies.count ? dependencies_create(sim->trace) : NULL;
    blocking_create(sim);
    if (details & DETAIL_CAUSES)
        causes_create(sim);
    sim->ledger = ledger_create(request, sim->records);
    if (!got_memory(sim, sim->ledger && (sim->dependencies || !sim->trace->dependencies.count)) || has_failed(sim))
        return false;
    fleet_begin(sim);
    order_create(sim);
    sim->policy_state = has_failed(sim) ? NULL : sim->policy->create(sim);
    if (!sim->policy_state)
        sim_fail(sim, "create() returned no state");
    return !has_failed(sim);
}

static void close_records(struct sim *sim, bool cut_short)
{
    const sim_time idle_since = sim->running ? SIM_NEVER : sim->last_end;
    if (cut_short) {
        if (sim->causes)
            causes_advance(sim, sim->variant->until);
        sim->now = sim->last_end = sim->records->eviction_storm ? sim->now : sim->variant->until;
        if (sim->causes)
            causes_review(sim);
    }
    if (sim->policy->finish)
        sim->policy->finish(sim->policy_state);
    attempts_close(sim);
    sim->records->end = sim->last_end;
    period_close(sim, cut_short, idle_since);
    jobs_close(sim, cut_short);
    past_warn(sim);
    fleet_close(sim);
    if (got_memory(sim, ledger_close(sim->ledger)))
        warn_of_collapse(sim);
}

static struct records *take_down(struct sim *sim)
{
    const bool failed = has_failed(sim);
    if (failed && sim->error->kind == ERROR_NONE)
        error_no_memory(sim->error);
    if (sim->policy_state && sim->policy->destroy)
        sim->policy->destroy(sim->policy_state);
    order_destroy(sim);
    ledger_destroy(sim->ledger);
    dependencies_destroy(sim->dependencies);
    blocking_free(sim);
    reductions_free(sim);
    allowed_free(sim);
    causes_free(sim);
    admitted_free(sim);
    occupancy_free(sim);
    attempts_free(sim);
    fleet_free(sim);
    forecast_free(&sim->forecast);
    placer_free(&sim->placer);
    shapes_free(&sim->shapes);
    cluster_free(&sim->cluster);
    VECTOR_FREE(sim->timers.all);
    VECTOR_FREE(sim->notices);
    arena_free(&sim->arena);
    if (!failed)
        return sim->records;
    records_destroy(sim->records);
    return NULL;
}

struct records *run_simulate(const struct run_request *request, struct error *error)
{
    struct sim sim;
    if (set_up(&sim, request, error)) {
        const bool cut_short = clock_run(&sim);
        if (!has_failed(&sim))
            close_records(&sim, cut_short);
    }
    return take_down(&sim);
}

struct records *run_screen(const struct run_request *request, struct error *error)
{
    struct sim sim;
    if (set_up(&sim, request, error)) {
        for (sim_job job = 0; job < sim.job_count && !has_failed(&sim); job++) {
            sim.now = sim.windows ? sim.jobs[job].submit : 0;
            const uint16_t reason = job_refusal(&sim, job);
            sim.job_records[job] = (struct job_record){
                .start = -1, .end = -1, .reason = reason, .state = reason ? SIM_JOB_REJECTED : SIM_JOB_UNFINISHED};
        }
        sim.records->end = 0;
    }
    return take_down(&sim);
}

void *run_context(const struct sim *sim)
{
    return sim->request->context;
}
