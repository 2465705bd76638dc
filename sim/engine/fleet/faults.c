/* Failures and spot interruptions. Each slot draws its own, whether or not a machine is in it, so that what a policy
 * does cannot change when they come. */
#include "engine/fleet/slots.h"

#include "base/random.h"

#include <gsl/gsl_randist.h>

sim_time random_span(gsl_rng *random, sim_time mean)
{
    const double span = gsl_ran_exponential(random, (double)mean);
    return span < (double)SIM_NEVER ? (sim_time)span + 1 : SIM_NEVER;
}

static gsl_rng *begin_drawing(struct sim *sim, uint32_t node, enum timer_kind kind, sim_time mean)
{
    if (mean == SIM_NEVER)
        return NULL;
    gsl_rng *random = random_open_small((struct random_source){sim->variant->seed, sim->request->replication,
                                                               kind == TIMER_FAILURE ? "failures" : "interruptions",
                                                               nodeset_at(sim, node)->name, number_of(sim, node)});
    if (got_memory(sim, random))
        set_timer(sim, random_span(random, mean), kind, node);
    return random;
}

void faults_begin(struct sim *sim)
{
    for (uint32_t node = 0; node < sim->cluster.node_count && !has_failed(sim); node++) {
        const struct nodeset *nodeset = nodeset_at(sim, node);
        struct slot *slot = &sim->fleet->slots[node];
        slot->failures = begin_drawing(sim, node, TIMER_FAILURE, nodeset->mtbf);
        if (nodeset->market == MARKET_SPOT)
            slot->interruptions = begin_drawing(sim, node, TIMER_INTERRUPTION, nodeset->spot_lifetime);
    }
}

void faults_on_timer(struct sim *sim, struct timer timer)
{
    const uint32_t node = timer_subject(timer);
    const struct nodeset *nodeset = nodeset_at(sim, node);
    struct slot *slot = &sim->fleet->slots[node];
    if (timer_kind(timer) == TIMER_REPAIR) {
        slot->in_repair = false;
        slot_update_state(sim, node);
    } else if (timer_kind(timer) == TIMER_INTERRUPTION) {
        set_timer(sim, sim->now + random_span(slot->interruptions, nodeset->spot_lifetime), TIMER_INTERRUPTION, node);
        if (slot->life != SIM_NONE && !slot->noticed)
            supply_give_notice(sim, node);
    } else {
        set_timer(sim, sim->now + random_span(slot->failures, nodeset->mtbf), TIMER_FAILURE, node);
        if (slot->life == SIM_NONE)
            return;
        slot->in_repair = true;
        set_timer(sim, sim->now + nodeset->repair_time, TIMER_REPAIR, node);
        slot_empty(sim, node, NODE_END_FAILED);
    }
}
