#include "engine/shortcuts.h"

#include "cluster/families.h"
#include "engine/fleet/fleet.h"
#include "engine/restore.h"

static void keep_by_ranges(struct sim *sim, bool by_ranges)
{
    if (sim->cluster.by_ranges == by_ranges)
        return;
    sim->cluster.by_ranges = by_ranges;
    for (size_t i = 1; i < sim->attempts.count; i++) {
        const struct attempt *attempt = sim->attempts.items[i];
        const enum sim_job_state state = state_of(sim, attempt->job);
        const bool holds_nodes = sim->attempt_of[attempt->job] == i && !attempt->holds_nothing &&
                                 (state == SIM_JOB_RUNNING || state == SIM_JOB_STOPPING);
        for (size_t at = 0; holds_nodes && at < attempt->held.count; at++)
            cluster_charge_full_nodes(&sim->cluster, attempt->layout, &attempt->held.items[at], by_ranges ? -1 : 1);
    }
}

static void count_places(struct sim *sim, uint32_t events_applied)
{
    struct cluster *cluster = &sim->cluster;
    const bool all_ready = cluster->groups->by_state[SIM_NODE_READY].node_count == sim->counting.nodes;
    cluster->places = all_ready ? sim->counting.places : 0;
    cluster->counts_only = cluster->places && sim->policy->counts_places;
    cluster->anonymous =
        cluster->counts_only && sim->counting.needs_no_names && events_applied >= sim->counting.outage_events;
    keep_by_ranges(sim, cluster->counts_only && sim->counting.reads_no_nodes);
    sim->forecasting = false;
}

void shortcuts_choose(struct sim *sim, unsigned details)
{
    const struct cluster *cluster = &sim->cluster;
    sim->counting.outage_events = fleet_outage_events(sim);
    families_form(&sim->shapes);
    if (sim->tracks_nodes || sim->allowed)
        return;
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
    sim->counting.reads_no_nodes = !restores && sim->watched == SIM_NONE;
    sim->counting.needs_no_names = !restores && !(details & (DETAIL_ATTEMPTS | DETAIL_CAUSES));
    count_places(sim, 0);
}

void shortcuts_prepare(struct sim *sim, uint32_t event)
{
    if (event < sim->counting.outage_events)
        keep_by_ranges(sim, false);
}

void shortcuts_review(struct sim *sim, uint32_t event)
{
    if (sim->counting.places && event < sim->counting.outage_events)
        count_places(sim, event + 1);
}
