#include "engine/prefetch.h"

#include "engine/fleet/slots.h"

enum { FEW_TIMERS = 16, MANY_TIMERS = 64, MOST_TIMERS = 512 };

/* The timers that are due before `until` are the top of the heap. Returns how many it saw. */
static size_t find_ending_jobs(const struct timers *timers, sim_time until, sim_job jobs[], size_t *job_count)
{
    size_t places[MOST_TIMERS], count = 0;
    if (timers_next(timers) < until)
        places[count++] = 0;
    for (size_t i = 0; i < count; i++) {
        if (timer_kind(timers->all.items[places[i]]) == TIMER_JOB_END)
            jobs[(*job_count)++] = timer_subject(timers->all.items[places[i]]);
        for (size_t child = 2 * places[i] + 1; child <= 2 * places[i] + 2; child++)
            if (child < timers->soon && count < MOST_TIMERS && timers->all.items[child].at < until)
                places[count++] = child;
    }
    return count;
}

/* Each loop follows one more pointer, whose target the loop before has asked for. */
static size_t fetch_attempts(const struct sim *sim, const sim_job jobs[], size_t job_count,
                             const struct attempt *attempts[])
{
    for (size_t i = 0; i < job_count; i++) {
        __builtin_prefetch(&sim->attempt_of[jobs[i]]);
        __builtin_prefetch(&sim->job_records[jobs[i]]);
        __builtin_prefetch(&sim->jobs[jobs[i]]);
    }
    for (size_t i = 0; i < job_count; i++) {
        __builtin_prefetch(&sim->attempts.items[sim->attempt_of[jobs[i]]]);
        __builtin_prefetch(request_of(sim, jobs[i]));
    }
    size_t count = 0;
    for (size_t i = 0; i < job_count; i++) {
        const struct attempt *attempt = attempt_of(sim, jobs[i]);
        if (attempt) {
            prefetch_bytes(attempt, sizeof *attempt);
            attempts[count++] = attempt;
        }
    }
    size_t placed = 0;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(attempts[i]->held.items);
        __builtin_prefetch(attempts[i]->uses.items);
        if (attempts[i]->held.count)
            attempts[placed++] = attempts[i];
    }
    return placed;
}

void prefetch_next_batch(struct prefetcher *prefetcher, const struct sim *sim)
{
    sim_job jobs[MOST_TIMERS];
    size_t job_count = 0;
    prefetcher->until = sim->now + prefetcher->window + 1;
    const size_t timers = find_ending_jobs(&sim->timers, prefetcher->until, jobs, &job_count);
    if (timers > MANY_TIMERS)
        prefetcher->window /= 2;
    else if (timers < FEW_TIMERS)
        prefetcher->window = 2 * prefetcher->window + 1;

    const struct attempt *attempts[MOST_TIMERS];
    const size_t count = fetch_attempts(sim, jobs, job_count, attempts);
    const struct cluster *cluster = &sim->cluster;
    for (size_t i = 0; i < count; i++) {
        const uint32_t node = attempts[i]->held.items[0].first;
        __builtin_prefetch(&cluster->resources.nodes[node]);
        __builtin_prefetch(&cluster->item_of[node]);
        if (sim->tracks_nodes)
            __builtin_prefetch(&sim->fleet->slots[node].jobs);
    }
    for (size_t i = 0; sim->tracks_nodes && i < count; i++)
        __builtin_prefetch(sim->fleet->slots[attempts[i]->held.items[0].first].jobs.items);
}
