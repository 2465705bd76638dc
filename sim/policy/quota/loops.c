#include "policy/quota/loops.h"

#include "base/text.h"
#include "engine/inspect.h"

#include <inttypes.h>

enum { REPORTED_LOOPS = 1, NAMED_JOBS = 6 };

struct cast {
    sim_job jobs[NAMED_JOBS];
    uint32_t count;
    bool incomplete;
};

static void add_to_cast(struct cast *cast, sim_job job)
{
    for (uint32_t i = 0; i < cast->count; i++)
        if (cast->jobs[i] == job)
            return;
    if (cast->count < NAMED_JOBS)
        cast->jobs[cast->count++] = job;
    else
        cast->incomplete = true;
}

static bool report(const struct loops *loops, struct sim *sim)
{
    struct cast cast = {0};
    for (size_t i = loops->evictions.count; i-- > 0;) {
        const struct past_eviction *eviction = &loops->evictions.items[i];
        if (loops->counts[eviction->victim] > 1) {
            add_to_cast(&cast, eviction->victim);
            add_to_cast(&cast, eviction->by);
        }
    }
    struct text names = {0};
    for (uint32_t i = 0; i < cast.count; i++)
        text_printf(&names, "%s%s (team %s)", i ? ", " : "", sim_job_name(sim, cast.jobs[i]),
                    sim_team_name(sim, sim_job_info(sim, cast.jobs[i]).team));
    sim_warn(sim,
             "eviction loop at %s among jobs %s%s: the first was evicted %d times with no job arriving or ending, and "
             "was then left to run; Kueue would go on evicting",
             duration_format(sim_now(sim)).text, text_string(&names), cast.incomplete ? " and others" : "",
             LOOP_EVICTIONS);
    const bool written = !names.failed;
    text_free(&names);
    return written;
}

static void declare_storm(const struct loops *loops, struct sim *sim)
{
    inspect_records(sim)->eviction_storm = true;
    sim_warn(sim,
             "eviction storm at %s: evictions outnumber arrivals and completions by %" PRIu64
             ". From then on no evicted job is evicted again, so the results are better than Kueue's would be; "
             "eviction_storm_limit = 0 lets the storm go on",
             duration_format(sim_now(sim)).text, loops->excess);
}

bool loops_note_eviction(struct loops *loops, struct sim *sim, sim_job victim, sim_job by)
{
    if (!VECTOR_PUSH(loops->evictions, (struct past_eviction){victim, by}))
        return false;
    loops->excess++;
    if (++loops->counts[victim] < LOOP_EVICTIONS)
        return true;
    if (!inspect_records(sim)->eviction_storm && loops->storm_limit && loops->excess >= loops->storm_limit)
        declare_storm(loops, sim);
    if (loops->looped)
        return true;
    loops->looped = true;
    return ++inspect_records(sim)->eviction_loops > REPORTED_LOOPS || report(loops, sim);
}

void loops_sum_up(struct sim *sim)
{
    const uint64_t count = inspect_records(sim)->eviction_loops;
    if (count > REPORTED_LOOPS)
        sim_warn(sim, "%" PRIu64 " eviction loops in all", count);
}
