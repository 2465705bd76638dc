#include "engine/notices.h"

static void deliver_release(struct sim *sim, struct attempt *attempt)
{
    if (sim->order && sim->order->release)
        sim->order->release(sim->order_state, attempt->job);
    if (sim->policy->release)
        sim->policy->release(sim->policy_state, attempt->job);
    if (sim->attempt_of[attempt->job] == attempt->index)
        sim->attempt_of[attempt->job] = 0;
    attempt->next_spare = sim->spare_attempts;
    sim->spare_attempts = attempt;
}

static void deliver_withdrawal(struct sim *sim, sim_job job)
{
    if (sim->order && sim->order->withdraw)
        sim->order->withdraw(sim->order_state, job);
    if (sim->policy->withdraw)
        sim->policy->withdraw(sim->policy_state, job);
}

static void deliver_stale_release(struct sim *sim, sim_job job)
{
    if (sim->stale[job] && sim->policy->release)
        sim->policy->release(sim->policy_state, job);
    sim->stale[job] = false;
}

static inline void deliver(struct sim *sim, enum notice_kind kind, uint32_t subject)
{
    const struct sim_policy *policy = sim->policy;
    sim->needs_schedule = true;
    switch (kind) {
    case NOTICE_SUBMIT:
        if (state_of(sim, subject) != SIM_JOB_WAITING)
            break;
        if (sim->order && sim->order->submit)
            sim->order->submit(sim->order_state, subject);
        if (sim->stale && sim->stale[subject])
            sim->stale[subject] = false;
        else
            policy->submit(sim->policy_state, subject);
        break;
    case NOTICE_WITHDRAW:
        deliver_withdrawal(sim, subject);
        break;
    case NOTICE_STALE_RELEASE:
        deliver_stale_release(sim, subject);
        break;
    case NOTICE_RELEASE:
        deliver_release(sim, sim->attempts.items[subject]);
        break;
    case NOTICE_LAUNCH:
        if (policy->launch && (state_of(sim, subject) == SIM_JOB_RUNNING || state_of(sim, subject) == SIM_JOB_STOPPING))
            policy->launch(sim->policy_state, subject);
        break;
    case NOTICE_CHANGE:
        if (policy->change)
            policy->change(sim->policy_state, subject);
        break;
    }
}

inline void notify(struct sim *sim, enum notice_kind kind, uint32_t subject)
{
    if (sim->deferring)
        got_memory(sim, VECTOR_PUSH(sim->notices, (struct notice){kind, subject}));
    else if (!has_failed(sim))
        deliver(sim, kind, subject);
}

void notices_deliver(struct sim *sim)
{
    sim->deferring = false;
    for (size_t i = 0; i < sim->notices.count && !has_failed(sim); i++)
        deliver(sim, sim->notices.items[i].kind, sim->notices.items[i].subject);
    sim->notices.count = 0;
}
