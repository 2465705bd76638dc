/* Team quotas with lending, fair share and eviction, decided as Kueue decides. */
#include "policy/quota/admission.h"
#include "policy/quota/cycle.h"
#include "policy/quota/explain.h"
#include "policy/quota/prefetch.h"
#include "policy/quota/setup.h"
#include "policy/quota/wake.h"
#include "policy/registry.h"

static struct job_class *class_of(const struct quota_run *run, sim_job job)
{
    return run->classes[run->jobs[job].request];
}

static void *create(struct sim *sim)
{
    return quota_run_create(sim);
}

static void destroy(void *state)
{
    quota_run_destroy(state);
}

static const char *reject(void *state, sim_job job)
{
    struct quota_run *run = state;
    prefetch_coming_jobs(run, job);
    loops_end_span(&run->loops, run->holdings);
    if (run->jobs[job].submit < class_of(run, job)->viable_until)
        return NULL;
    if (run->cluster_changed)
        quota_run_refresh(run);
    return explain_rejection(run, class_of(run, job));
}

static void submit(void *state, sim_job job)
{
    struct quota_run *run = state;
    struct job_class *class = class_of(run, job);
    struct team_state *team = &run->teams[class->team];
    wake_team(run, team);
    if (!allocated(run, queue_add(&team->queue, class, job)))
        return;
    run->waiting++;
    team->looked_in = 0;
    wake_note_job(run, team);
}

static void release(void *state, sim_job job)
{
    struct quota_run *run = state;
    admission_release(run, job);
    if (run->loops.excess && sim_job_state(run->sim, job) >= SIM_JOB_COMPLETED)
        loops_end_span(&run->loops, run->holdings);
}

static void launch(void *state, sim_job job)
{
    struct quota_run *run = state;
    if (run->options.min_runtime)
        allocated(run,
                  VECTOR_PUSH(run->ripenings, (struct ripening){sim_now(run->sim) + run->options.min_runtime, job}));
}

static void change(void *state, uint32_t node)
{
    (void)node;
    ((struct quota_run *)state)->cluster_changed = true;
}

/* Jobs that were running when the trace was taken go first, whatever their priority. */
static void admit_those_already_running(struct quota_run *run)
{
    for (sim_job job = 0; job < inspect_trace(run->sim)->running_at_start; job++) {
        struct job_class *class = class_of(run, job);
        struct team_state *team = &run->teams[class->team];
        for (uint32_t i = 0; i < team->flavor_count && sim_job_state(run->sim, job) == SIM_JOB_WAITING; i++) {
            const uint32_t flavor = team->flavors[i];
            const int64_t *amounts = usable_demand(run, class, flavor);
            if (amounts && books_fit(&run->books, team->member, flavor, amounts) &&
                sim_fits(run->sim, job, run->books.flavor_types[flavor])) {
                book(run, team->member, flavor, amounts, 1);
                admission_grant(run, class, job, flavor);
                sim_place_admitted(run->sim);
            }
        }
    }
}

/* A job that has had its minimum runtime may be the victim that a parked one lacked. */
static void wake_for_ripe_jobs(struct quota_run *run)
{
    for (; run->first_ripening < run->ripenings.count; run->first_ripening++) {
        const struct ripening next = run->ripenings.items[run->first_ripening];
        if (sim_job_state(run->sim, next.job) != SIM_JOB_RUNNING ||
            sim_job_attempt(run->sim, next.job).start + run->options.min_runtime != next.at)
            continue;
        if (next.at > run->now)
            return;
        wake_tree(run, run->teams[class_of(run, next.job)->team].tree);
    }
    run->first_ripening = run->ripenings.count = 0;
}

/* A parked job that has begun to starve has to become its team's head to hold the others back. */
static void wake_for_starving_jobs(struct quota_run *run)
{
    for (const uint32_t count = sim_job_count(run->sim);
         run->next_to_starve < count &&
         run->jobs[run->next_to_starve].submit + run->options.starvation_limit <= run->now;
         run->next_to_starve++)
        if (sim_job_state(run->sim, run->next_to_starve) == SIM_JOB_WAITING)
            wake_tree(run, run->teams[class_of(run, run->next_to_starve)->team].tree);
}

static void schedule(void *state)
{
    struct quota_run *run = state;
    run->now = sim_now(run->sim);
    if (run->cluster_changed)
        quota_run_refresh(run);
    if (!run->begun) {
        run->begun = true;
        admit_those_already_running(run);
    }
    if (run->options.min_runtime)
        wake_for_ripe_jobs(run);
    if (run->options.starvation_limit != SIM_NEVER)
        wake_for_starving_jobs(run);
    if (run->unsettled)
        cycles_run(run);
    if (run->options.min_runtime) {
        const bool watches = run->waiting && run->first_ripening < run->ripenings.count;
        sim_wake_at(run->sim, watches ? run->ripenings.items[run->first_ripening].at : SIM_NEVER);
    }
}

static void diagnose(void *state, sim_job job, struct sim_hold *hold)
{
    explain_hold(state, job, hold);
}

static void describe(void *state, sim_job job, char *text, size_t size)
{
    explain_in_words(state, job, text, size);
}

static void finish(void *state)
{
    loops_sum_up(((struct quota_run *)state)->sim);
}

const struct sim_policy policy_quota = {
    .version = SIM_POLICY_VERSION,
    .name = "quota",
    .capabilities = SIM_DECIDES_BY_QUOTAS,
    .keys = quota_keys,
    .single_type = true,
    .create = create,
    .destroy = destroy,
    .reject = reject,
    .submit = submit,
    .release = release,
    .launch = launch,
    .change = change,
    .schedule = schedule,
    .diagnose = diagnose,
    .describe = describe,
    .finish = finish,
};
