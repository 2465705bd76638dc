#include "engine/shortcuts.h"

#include "cluster/families.h"
#include "engine/fleet/fleet.h"
#include "engine/restore.h"

static void count_places(struct sim *sim, uint32_t events_applied)
{
    struct cluster *cluster = &sim->cluster;
    const bool all_ready = cluster->groups->by_state[SIM_NODE_READY].node_count == sim->counting.nodes;
    cluster->places = all_ready ? sim->counting.places : 0;
    cluster->counts_only = cluster->places && sim->policy->counts_places;
    cluster->anonymous =
        cluster->counts_only && sim->counting.needs_no_names && events_applied >= sim->counting.outage_events;
    sim->forecasting = false;
}

void shortcuts_choose(struct sim *sim, unsigned details)
{
    const struct cluster *cluster = &sim->cluster;
    sim->counting.outage_events = fleet_outage_events(sim);
    if (sim->tracks_nodes || sim->allowed)
        return;
    if (!cluster->domains && !cluster->elastic)
        families_form(&sim->shapes);
    if (sim->counting.outage_events && !(sim->policy->capabilities & SIM_IGNORES_NODES))
        return;
    const bool restores = restore_is_wanted(sim);
    const uint32_t places = shapes_count_places(&sim->shapes);
    if (!places)
        return;
    /* Nodes that never come back need not be waited for, unless a restored job may be on them. */
    const uint32_t ready = cluster->groups->by_state[SIM_NODE_READY].node_count;
    sim->counting.nodes = sim->counting.outage_events || restores ? cluster->node_count : ready;
    sim->counting.places = sim->cluster.free_places = places / cluster->node_count * sim->counting.nodes;
    sim->counting.needs_no_names = !restores && !(details & (DETAIL_ATTEMPTS | DETAIL_CAUSES));
    count_places(sim, 0);
}

void shortcuts_review(struct sim *sim, uint32_t event)
{
    if (sim->counting.places && event < sim->counting.outage_events)
        count_places(sim, event + 1);
}
