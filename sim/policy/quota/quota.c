/* Team quotas with lending, fair share and eviction, decided as Kueue decides: the policy's hooks. */
#include "policy/quota/admission.h"
#include "policy/quota/cycle.h"
#include "policy/quota/explain.h"
#include "policy/quota/readiness.h"
#include "policy/quota/requeue.h"
#include "policy/quota/setup.h"
#include "policy/quota/starvation.h"

static void *create(struct sim *sim)
{
    return quota_run_create(sim);
}

static void destroy(void *state)
{
    quota_run_destroy(state);
}

static void arrive(void *state, sim_job job)
{
    (void)job;
    loops_end_span(state);
}

static const char *reject(void *state, sim_job job)
{
    struct quota_run *run = state;
    if (sim_job_info(run->sim, job).submit < class_of(run, job)->viable_until)
        return NULL;
    if (run->cluster_changed)
        quota_run_refresh(run);
    return explain_rejection(run, class_of(run, job));
}

static void submit(void *state, sim_job job)
{
    struct quota_run *run = state;
    if (run->readiness)
        readiness_submit(run, job);
    else
        enqueue_job(run, (struct queued_job){sim_job_info(run->sim, job).submit, job});
}

static void restore(void *state, sim_job job)
{
    struct quota_run *run = state;
    if (run->cluster_changed)
        quota_run_refresh(run);
    admission_restore(run, job);
}

static void release(void *state, sim_job job)
{
    struct quota_run *run = state;
    admission_release(run, job);
    if (sim_job_state(run->sim, job) >= SIM_JOB_COMPLETED)
        loops_end_span(run);
}

static void withdraw(void *state, sim_job job)
{
    dequeue_job(state, job);
    loops_end_span(state);
}

static void launch(void *state, sim_job job)
{
    struct quota_run *run = state;
    if (run->options.min_runtime)
        quota_timer_set(run, sim_now(run->sim) + run->options.min_runtime, TIMER_MIN_RUNTIME, job);
}

static void change(void *state, uint32_t node)
{
    (void)node;
    ((struct quota_run *)state)->cluster_changed = true;
}

static void schedule(void *state)
{
    struct quota_run *run = state;
    if (run->options.real_timing && run->now != sim_now(run->sim))
        loops_end_instant(run);
    run->now = sim_now(run->sim);
    if (run->cluster_changed)
        quota_run_refresh(run);
    if (!run->begun) {
        run->begun = true;
        admit_those_already_running(run);
    }
    if (run->timers.heap.count && quota_timers_fire(run))
        return;
    if (run->options.starvation_limit != SIM_NEVER)
        starvation_requeue(run);
    if (run->unsettled)
        cycles_run(run);
    if (run->timers.heap.room)
        quota_timers_arm(run);
}

static void diagnose(void *state, sim_job job, struct sim_hold *hold)
{
    explain_hold(state, job, NULL, hold);
}

static bool diagnose_resized(void *state, sim_job job, int64_t cpus, int64_t memory, struct sim_hold *hold)
{
    return explain_hold(state, job, &(struct other_size){cpus, memory}, hold);
}

static void describe(void *state, sim_job job, char *text, size_t size)
{
    explain_in_words(state, job, text, size);
}

const struct sim_policy policy_quota = {
    .version = SIM_POLICY_VERSION,
    .name = "quota",
    .keys = quota_keys,
    .sections = quota_sections,
    .capabilities = SIM_DECIDES_BY_QUOTAS,
    .single_type = true,
    .create = create,
    .destroy = destroy,
    .arrive = arrive,
    .reject = reject,
    .submit = submit,
    .restore = restore,
    .release = release,
    .withdraw = withdraw,
    .launch = launch,
    .change = change,
    .schedule = schedule,
    .diagnose = diagnose,
    .diagnose_resized = diagnose_resized,
    .describe = describe,
};
