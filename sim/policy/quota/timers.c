#include "policy/quota/timers.h"

#include "base/heap.h"
#include "policy/quota/readiness.h"
#include "policy/quota/requeue.h"

static inline bool fires_before(struct quota_timer a, struct quota_timer b)
{
    return a.at != b.at ? a.at < b.at : a.kind != b.kind ? a.kind < b.kind : a.subject < b.subject;
}

DEFINE_HEAP(quota_timer_heap, struct quota_timer, fires_before, HEAP_UNTRACKED)

void quota_timer_set(struct quota_run *run, sim_time at, enum quota_timer_kind kind, uint32_t subject)
{
    struct quota_timers *timers = &run->timers;
    if (allocated(run, VECTOR_RESERVE(timers->heap, timers->heap.count + 1)))
        quota_timer_heap_push(timers->heap.items, timers->heap.count++, (struct quota_timer){at, kind, subject}, NULL);
}

static bool still_holds(const struct quota_run *run, struct quota_timer timer)
{
    if (timer.kind == TIMER_MIN_RUNTIME)
        return sim_job_state(run->sim, timer.subject) == SIM_JOB_RUNNING &&
               sim_job_attempt(run->sim, timer.subject).start + run->options.min_runtime == timer.at;
    if (timer.kind == TIMER_REQUEUE)
        return true;
    const struct job_readiness *own = &run->readiness[timer.subject];
    const enum sim_job_state state = sim_job_state(run->sim, timer.subject);
    return timer.kind == TIMER_BACKOFF
               ? own->backs_off && own->requeue_at == timer.at && state == SIM_JOB_WAITING
               : own->deadline == timer.at && (state == SIM_JOB_ADMITTED || state == SIM_JOB_STARTING);
}

static struct quota_timer take_first(struct quota_timers *timers)
{
    return quota_timer_heap_pop(timers->heap.items, timers->heap.count--, NULL);
}

static sim_time next_due(struct quota_run *run)
{
    struct quota_timers *timers = &run->timers;
    while (timers->heap.count && !still_holds(run, timers->heap.items[0]))
        take_first(timers);
    return timers->heap.count ? timers->heap.items[0].at : SIM_NEVER;
}

bool quota_timers_fire(struct quota_run *run)
{
    bool evicted = false;
    while (next_due(run) <= run->now) {
        const struct quota_timer timer = take_first(&run->timers);
        switch (timer.kind) {
        case TIMER_REQUEUE:
            run->trees[timer.subject].requeue_is_due = false;
            requeue_inadmissible(run, &run->trees[timer.subject]);
            break;
        case TIMER_MIN_RUNTIME:
            requeue_inadmissible(run, team_of(run, timer.subject)->tree);
            break;
        case TIMER_PODS_READY:
            evicted |= readiness_check_deadline(run, timer.subject);
            break;
        case TIMER_BACKOFF:
            readiness_end_backoff(run, timer.subject);
            break;
        }
    }
    return evicted;
}

void quota_timers_arm(struct quota_run *run)
{
    sim_wake_at(run->sim, next_due(run));
}
