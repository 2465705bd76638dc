#include "policy/quota/readiness.h"

#include "base/units.h"
#include "policy/quota/requeue.h"

enum { TAG_BACKS_OFF = 1 };

bool readiness_open(struct quota_run *run)
{
    const uint32_t flavors = run->cache.flavor_count;
    bool any = run->options.pods_ready_timeout;
    run->provisioning = sim_allocate(run->sim, (size_t)run->cache.team_count * flavors, sizeof *run->provisioning);
    for (uint32_t team = 0; run->provisioning && team < run->cache.team_count; team++)
        for (uint32_t flavor = 0; flavor < flavors; flavor++) {
            const enum provisioning_class class =
                provisioning_class_read(run->sim, team, run->cache.flavor_types[flavor]);
            run->provisioning[(size_t)team * flavors + flavor] = class;
            any |= class != PROVISIONING_NONE;
        }
    run->last_admitted = SIM_NONE;
    run->readiness = any ? sim_allocate(run->sim, sim_job_count(run->sim), sizeof *run->readiness) : NULL;
    return !sim_has_failed(run->sim);
}

static enum provisioning_class class_for(const struct quota_run *run, const struct cycle_entry *entry)
{
    return run->provisioning[(size_t)entry->class->team * run->cache.flavor_count + entry->flavor];
}

static bool is_not_ready(const struct quota_run *run, sim_job job)
{
    const enum sim_job_state state = sim_job_state(run->sim, job);
    return state == SIM_JOB_ADMITTED || state == SIM_JOB_STARTING;
}

/* `*count` is how often this has happened to the job. */
static void back_off(struct quota_run *run, sim_job job, const struct backoff *rule, uint32_t *count,
                     const char *reason)
{
    if (*count >= rule->limit) {
        sim_give_up(run->sim, job, reason);
        return;
    }
    sim_time delay = rule->base;
    for (uint32_t i = 0; i < *count && delay && delay < rule->most; i++)
        delay *= 2;
    ++*count;
    /* Without some delay, the job would fail again in the same instant, and so for ever. */
    run->readiness[job].requeue_at = run->now + larger(smaller(delay, rule->most), SIM_SECOND);
    sim_preempt(run->sim, job, SIM_NONE);
}

bool readiness_request_fails(struct quota_run *run, const struct cycle_entry *entry)
{
    const enum provisioning_class class = class_for(run, entry);
    if (class != PROVISIONING_CHECK_CAPACITY && class != PROVISIONING_ATOMIC_SCALE_UP)
        return false;
    sim_place_admitted(run->sim);
    const uint32_t type = run->cache.flavor_types[entry->flavor];
    return !(class == PROVISIONING_CHECK_CAPACITY ? sim_fits_on_ready_nodes : sim_fits)(run->sim, entry->job, type);
}

void readiness_note_admission(struct quota_run *run, const struct cycle_entry *entry, bool request_failed)
{
    struct job_readiness *own = &run->readiness[entry->job];
    own->deadline = 0;
    if (request_failed && is_not_ready(run, entry->job)) {
        own->by_timeout = false;
        sim_explain(run->sim, entry->job, "Its provisioning request fails, since the nodes cannot be had now.");
        back_off(run, entry->job, &run->options.provisioning_backoff, &own->failed_requests,
                 "its provisioning request failed more often than provisioning_retry_limit allows");
        return;
    }
    /* With a provisioning request, a workload is admitted only when its nodes are there. */
    if (!run->options.pods_ready_timeout || class_for(run, entry) != PROVISIONING_NONE)
        return;
    own->deadline = run->now + run->options.pods_ready_timeout;
    run->last_admitted = entry->job;
    quota_timer_set(run, own->deadline, TIMER_PODS_READY, entry->job);
    if (run->options.blocks_admission)
        sim_place_admitted(run->sim);
}

bool readiness_check_deadline(struct quota_run *run, sim_job job)
{
    struct job_readiness *own = &run->readiness[job];
    /* Room may have come free in this very instant. */
    sim_place_admitted(run->sim);
    if (!is_not_ready(run, job))
        return false;
    own->by_timeout = true;
    own->evicted_at = run->now;
    sim_explain(run->sim, job, "It does not run within pods_ready_timeout, which is %s.",
                duration_describe(run->options.pods_ready_timeout).text);
    back_off(run, job, &run->options.pods_ready_backoff, &own->timeouts,
             "it missed pods_ready_timeout more often than pods_ready_requeue_limit allows");
    return true;
}

static void enqueue(struct quota_run *run, sim_job job)
{
    const struct job_readiness *own = &run->readiness[job];
    const bool by_eviction =
        own->by_timeout && own->requeue_at == sim_now(run->sim) && run->options.requeues_by_eviction;
    enqueue_job(run, (struct queued_job){by_eviction ? own->evicted_at : sim_job_info(run->sim, job).submit, job});
}

void readiness_submit(struct quota_run *run, sim_job job)
{
    struct job_readiness *own = &run->readiness[job];
    own->backs_off = own->requeue_at > sim_now(run->sim);
    if (!own->backs_off) {
        enqueue(run, job);
        return;
    }
    sim_tag(run->sim, job, TAG_BACKS_OFF);
    quota_timer_set(run, own->requeue_at, TIMER_BACKOFF, job);
}

void readiness_end_backoff(struct quota_run *run, sim_job job)
{
    run->readiness[job].backs_off = false;
    sim_tag(run->sim, job, 0);
    enqueue(run, job);
}

bool readiness_blocks_admission(const struct quota_run *run)
{
    return run->options.blocks_admission && run->last_admitted != SIM_NONE && is_not_ready(run, run->last_admitted);
}

bool readiness_explain(struct quota_run *run, sim_job job, struct text *out)
{
    const struct job_readiness *own = &run->readiness[job];
    if (own->backs_off)
        text_printf(out, "It is queued again in %s, after %s.",
                    duration_describe(own->requeue_at - sim_now(run->sim)).text,
                    own->by_timeout ? "it missed pods_ready_timeout" : "its provisioning request failed");
    else if (readiness_blocks_admission(run))
        text_printf(out, "No job is admitted until job %s runs, because of pods_ready_block_admission.",
                    sim_job_name(run->sim, run->last_admitted));
    return own->backs_off || readiness_blocks_admission(run);
}
