/* Capacity was lost on a day if jobs kept waiting beside room that was never used. */
#include "study/calibrate/downtime.h"

#include <math.h>

enum { STEPS_A_DAY = WALK_DAY / WALK_STEP, DAYS_RUNNING = 3 };

/* Fitting jobs may be waiting for a reservation, so they prove a loss only below this peak. */
static const double CLEARLY_BELOW_FULL = 0.95;

struct day_evidence {
    uint32_t startable_steps, fitting_steps; /* outside outages */
    double peak;
    double capacity; /* 1 if nothing was lost */
    bool was_startable;
};

static void gather_days(struct day_evidence *days, const struct downtime *downtime, const struct walk *walk,
                        uint32_t pool)
{
    const struct walk_sample *samples = walk_samples(walk, pool);
    size_t next = 0;
    for (size_t step = 0; step < walk->steps; step++) {
        const sim_time time = (sim_time)step * WALK_STEP;
        const struct inferred_outage *outages = downtime->outages.items;
        while (next < downtime->outages.count && (outages[next].pool != pool || outages[next].to <= time))
            next++;
        const bool is_out = next < downtime->outages.count && outages[next].from <= time;
        struct day_evidence *day = &days[step / STEPS_A_DAY];
        day->startable_steps += !is_out && samples[step].startable_shared;
        day->fitting_steps += !is_out && samples[step].fitting_shared;
        day->peak = fmax(day->peak, samples[step].peak);
        day->capacity = 1;
    }
}

static void judge_days(struct day_evidence *days, size_t count)
{
    for (size_t first = 0; first + DAYS_RUNNING <= count; first++) {
        double peak = 0;
        uint32_t fitting_steps = 0;
        for (size_t day = first; day < first + DAYS_RUNNING; day++) {
            peak = fmax(peak, days[day].peak);
            fitting_steps += days[day].fitting_steps;
        }
        if (4 * fitting_steps < DAYS_RUNNING * STEPS_A_DAY || peak > CLEARLY_BELOW_FULL)
            continue;
        for (size_t day = first; day < first + DAYS_RUNNING; day++)
            days[day].capacity = fmin(days[day].capacity, peak);
    }
    for (struct day_evidence *day = days; day < days + count; day++) {
        day->was_startable = 2 * day->startable_steps >= STEPS_A_DAY;
        day->capacity = day->was_startable ? day->peak : day->capacity;
    }
}

static bool add_day(struct downtime *downtime, const struct lost_capacity *day)
{
    struct lost_capacity *last = downtime->losses.count ? &downtime->losses.items[downtime->losses.count - 1] : NULL;
    if (!downtime->losses.count || last->pool != day->pool || last->to != day->from ||
        last->nodes_out != day->nodes_out)
        return VECTOR_PUSH(downtime->losses, *day);
    last->to = day->to;
    last->peak = fmax(last->peak, day->peak);
    last->was_startable &= day->was_startable;
    return true;
}

/* Nodes do not leave at midnight: a loss begins with the first fitting job since use was last above its peak. */
static void begin_earlier(struct lost_capacity *loss, sim_time earliest, const struct walk_sample *samples)
{
    earliest = earliest > loss->from - WALK_DAY ? earliest : loss->from - WALK_DAY;
    for (sim_time at = loss->from - WALK_STEP; at >= earliest && samples[at / WALK_STEP].peak <= loss->peak;
         at -= WALK_STEP)
        loss->from = samples[at / WALK_STEP].fitting_shared ? at : loss->from;
}

bool find_lost_capacity(struct downtime *downtime, const struct walk *walk, uint32_t pool)
{
    const size_t count = (walk->steps + STEPS_A_DAY - 1) / STEPS_A_DAY;
    struct day_evidence *days = calloc(count, sizeof *days);
    bool kept = days;
    if (kept) {
        gather_days(days, downtime, walk, pool);
        judge_days(days, count);
    }
    for (size_t day = 0; kept && day < count; day++) {
        /* The peak went through a float, which must not cost a node. */
        const double out = floor((1 - days[day].capacity + 1e-7) * walk->pools.all[pool].nodes);
        const struct lost_capacity loss = {.pool = pool,
                                           .from = (sim_time)day * WALK_DAY,
                                           .to = (sim_time)(day + 1) * WALK_DAY,
                                           .peak = days[day].capacity,
                                           .nodes_out = out > 0 ? (uint32_t)out : 0,
                                           .was_startable = days[day].was_startable};
        kept = !loss.nodes_out || add_day(downtime, &loss);
    }
    free(days);
    sim_time earliest = 0;
    for (size_t i = 0; i < downtime->losses.count; i++) {
        struct lost_capacity *loss = &downtime->losses.items[i];
        if (loss->pool != pool)
            continue;
        begin_earlier(loss, earliest, walk_samples(walk, pool));
        earliest = loss->to;
    }
    return kept;
}

double downtime_share(const struct downtime *downtime, const struct walk *walk)
{
    const sim_time end = (sim_time)walk->steps * WALK_STEP;
    double out = 0, nodes = 0;
    for (uint32_t pool = 0; pool < walk->pools.count; pool++)
        nodes += walk->pools.all[pool].nodes;
    for (size_t i = 0; i < downtime->outages.count; i++) {
        const struct inferred_outage *outage = &downtime->outages.items[i];
        out += (double)(outage->to - outage->from) * walk->pools.all[outage->pool].nodes;
    }
    for (size_t i = 0; i < downtime->losses.count; i++) {
        const struct lost_capacity *loss = &downtime->losses.items[i];
        double time = fmin((double)loss->to, (double)end) - (double)loss->from;
        for (size_t j = 0; j < downtime->outages.count; j++) {
            const struct inferred_outage *outage = &downtime->outages.items[j];
            const double both =
                fmin((double)loss->to, (double)outage->to) - fmax((double)loss->from, (double)outage->from);
            time -= outage->pool == loss->pool && both > 0 ? both : 0;
        }
        out += time * loss->nodes_out;
    }
    return nodes > 0 ? out / (nodes * (double)end) : 0;
}

void downtime_free(struct downtime *downtime)
{
    VECTOR_FREE(downtime->outages);
    VECTOR_FREE(downtime->losses);
}
