#include "policy/quota/admission.h"

#include "policy/quota/wake.h"

static void note_use(struct quota_run *run, const struct holding *holding, int sign)
{
    struct team_state *team = &run->teams[holding->team];
    team->queue.changed_in = run->cycle;
    note_change(run, holding->team);
    if (run->history.half_life)
        history_add(&run->history, &run->books, sim_now(run->sim), team->member, holding->flavor, holding->amounts,
                    sign);
}

static struct shelf *shelf_of(const struct quota_run *run, const struct holding *holding)
{
    return shelf_at(run, holding->team, holding->flavor);
}

void admission_grant(struct quota_run *run, struct job_class *class, sim_job job, uint32_t flavor)
{
    struct holding *holding = run->spare_holdings;
    if (holding)
        run->spare_holdings = holding->next;
    else if (!(holding = sim_allocate(run->sim, 1, sizeof *holding)))
        return;
    const struct records *records = inspect_records(run->sim);
    const bool safe = records->eviction_storm && records->jobs[job].preemptions;
    *holding = (struct holding){
        .amounts = class->demand[flavor],
        .tier = safe ? SAFE_TIER : class->priority,
        /* Kueue's timestamps have whole seconds. */
        .loss = run->options.least_lost_work ? 0 : -(run->now / SIM_SECOND),
        .job = job,
        .evicted_for = SIM_NONE,
        .priority = class->priority,
        .team = class->team,
        .flavor = flavor,
        .resources = books_asked(&run->books, class->demand[flavor]),
        .starved = is_starving(run, job),
        .shielded = loops_shield(&run->loops, job),
    };
    if (!allocated(run, shelf_add(shelf_of(run, holding), holding, run->books.resource_count)))
        return;
    run->holdings[job] = holding;
    run->waiting--;
    queue_remove(&run->teams[class->team].queue, class, job);
    note_use(run, holding, 1);
    sim_admit(run->sim, job, run->books.flavor_types[flavor]);
}

bool admission_revoke(struct quota_run *run, struct holding *victim, const struct head *by)
{
    sim_preempt(run->sim, victim->job, by->job);
    allocated(run, loops_note_eviction(&run->loops, run->sim, victim->job, by->job));
    if (sim_job_state(run->sim, victim->job) != SIM_JOB_STOPPING)
        return true;
    struct shelf *shelf = shelf_of(run, victim);
    shelf_remove(shelf, victim, run->books.resource_count);
    victim->tier = STOPPING_TIER;
    victim->evicted_for = by->job;
    shelf->sorted_at = 0;
    note_change(run, victim->team);
    allocated(run, shelf_add(shelf, victim, run->books.resource_count) && VECTOR_PUSH(by->team->awaited, victim));
    return false;
}

static void stop_awaiting(struct quota_run *run, const struct holding *victim)
{
    struct team_state *team = &run->teams[run->classes[run->jobs[victim->evicted_for].request]->team];
    size_t kept = 0;
    for (size_t i = 0; i < team->awaited.count; i++)
        if (team->awaited.items[i] != victim)
            team->awaited.items[kept++] = team->awaited.items[i];
    team->awaited.count = kept;
}

void admission_release(struct quota_run *run, sim_job job)
{
    struct holding *holding = run->holdings[job];
    struct team_state *team = &run->teams[holding->team];
    shelf_remove(shelf_of(run, holding), holding, run->books.resource_count);
    book(run, team->member, holding->flavor, holding->amounts, -1);
    note_use(run, holding, -1);
    if (holding->evicted_for != SIM_NONE)
        stop_awaiting(run, holding);
    run->holdings[job] = NULL;
    holding->next = run->spare_holdings;
    run->spare_holdings = holding;

    /* Trees share no quota, but they share the nodes. */
    if (run->options.by_placement)
        wake_all_trees(run);
    else
        wake_tree(run, team->tree);
    wake_team(run, team);
}
