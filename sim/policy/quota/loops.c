#include "policy/quota/loops.h"

#include "policy/quota/state.h"

/* A healthy run evicts far fewer jobs than this for each one that arrives or completes. */
enum { METER_FALL = 10 };

bool loops_open(struct quota_run *run)
{
    struct eviction_loops *loops = &run->loops;
    loops->shielding = loops->in_span.by_job = sim_allocate(run->sim, sim_job_count(run->sim), sizeof(uint8_t));
    if (run->options.real_timing)
        loops->shielding = loops->in_instant.by_job = sim_allocate(run->sim, sim_job_count(run->sim), sizeof(uint8_t));
    return !sim_has_failed(run->sim);
}

static void count_eviction(struct quota_run *run, struct eviction_counts *counts, sim_job victim)
{
    if (!counts->by_job[victim])
        allocated(run, VECTOR_PUSH(counts->victims, victim));
    if (counts->by_job[victim] < LOOP_EVICTIONS)
        counts->by_job[victim]++;
}

void loops_note_eviction(struct quota_run *run, sim_job victim, sim_job by)
{
    struct eviction_loops *loops = &run->loops;
    count_eviction(run, &loops->in_span, victim);
    if (run->options.real_timing)
        count_eviction(run, &loops->in_instant, victim);
    if (!loops->looped && loops->in_span.by_job[victim] == LOOP_EVICTIONS) {
        loops->looped = true;
        sim_report_eviction_loop(run->sim, victim, by);
    }
    if (loops_shield(loops, victim))
        sim_explain(run->sim, victim,
                    "This is an eviction loop: it was evicted %d times with no job arriving or ending. It is now left "
                    "alone until %s. Kueue may go on evicting it.",
                    LOOP_EVICTIONS, run->options.real_timing ? "the clock moves" : "one does");
    if (++loops->storm_meter == run->options.storm_limit)
        sim_report_eviction_storm(run->sim);
}

static void reset_counts(struct quota_run *run, struct eviction_counts *counts)
{
    while (counts->victims.count) {
        const sim_job victim = counts->victims.items[--counts->victims.count];
        counts->by_job[victim] = 0;
        struct admitted_workload *workload = run->workloads[victim];
        if (workload)
            candidates_lift_shield(candidates_at(run, workload->team, workload->flavor), workload);
    }
}

void loops_end_span(struct quota_run *run)
{
    struct eviction_loops *loops = &run->loops;
    loops->storm_meter -= loops->storm_meter < METER_FALL ? loops->storm_meter : METER_FALL;
    if (!loops->in_span.victims.count)
        return;
    reset_counts(run, &loops->in_span);
    reset_counts(run, &loops->in_instant);
    loops->looped = false;
}

void loops_end_instant(struct quota_run *run)
{
    reset_counts(run, &run->loops.in_instant);
}
