#include "engine/story_facts.h"

#include "cluster/countables.h"
#include "cluster/fit.h"
#include "cluster/provider.h"
#include "engine/allowed.h"
#include "engine/topology.h"

enum { MOST_HOLDERS_NAMED = 4 };

static const char *const units[SIM_BASIC_RESOURCES] = {"GPU", "CPU", "GiB"};

static struct short_text amount_text(int resource, int64_t amount)
{
    return thousandths_format(resource == SIM_MEMORY ? amount / 1024 * SIM_WHOLE : amount);
}

static int64_t free_for(const struct sim *sim, const struct job_layout *layout, int resource)
{
    int64_t sum = 0;
    for (const struct eligible_group *eligible = layout->eligible; eligible < layout->eligible + layout->eligible_count;
         eligible++) {
        const struct node_group *group = &sim->cluster.groups[eligible->group];
        struct sim_amounts free;
        for (int r = 0; r < SIM_RESOURCES; r++)
            free.of[r] = group->by_state[SIM_NODE_READY].free[r];
        sum += resource == SIM_GPU ? gpu_equivalent(&sim->variant->types[group->type], &free) : free.of[resource];
    }
    return sum;
}

/* The first resource that is short, else the first that the job asks for. */
static int telling_resource(const struct sim *sim, const struct job_layout *layout)
{
    for (int r = 0; r < SIM_BASIC_RESOURCES; r++)
        if (free_for(sim, layout, r) < layout->counted[r])
            return r;
    return layout->counted[SIM_GPU] ? SIM_GPU : layout->counted[SIM_CPU] ? SIM_CPU : SIM_MEMORY;
}

static void add_up_holdings(const struct sim *sim, const struct job_layout *layout, int resource, int64_t by_team[])
{
    for (size_t i = 1; i < sim->attempts.count; i++) {
        const struct attempt *attempt = sim->attempts.items[i];
        if (sim->attempt_of[attempt->job] != i)
            continue;
        for (const struct ledger_use *use = attempt->uses.items; use < attempt->uses.items + attempt->uses.count; use++)
            for (const struct eligible_group *eligible = layout->eligible;
                 eligible < layout->eligible + layout->eligible_count; eligible++)
                if (sim->cluster.groups[eligible->group].nodeset == use->nodeset &&
                    sim->cluster.groups[eligible->group].type == use->type)
                    by_team[request_of(sim, attempt->job)->team] += use->amounts[resource];
    }
}

static void tell_holders(struct sim *sim, const struct job_layout *layout, int resource, struct text *text)
{
    int64_t *by_team = calloc(sim->hierarchy->team_count, sizeof *by_team);
    if (!by_team) {
        text->failed = true;
        return;
    }
    add_up_holdings(sim, layout, resource, by_team);
    int named = 0;
    for (; named <= MOST_HOLDERS_NAMED; named++) {
        uint32_t most = 0;
        for (uint32_t team = 1; team < sim->hierarchy->team_count; team++)
            most = by_team[team] > by_team[most] ? team : most;
        if (!by_team[most])
            break;
        if (named == MOST_HOLDERS_NAMED)
            text_printf(text, ", and others");
        else
            text_printf(text, "%s %s %s", named ? "," : " Held there by", sim_team_name(sim, most),
                        amount_text(resource, by_team[most]).text);
        by_team[most] = 0;
    }
    text_printf(text, "%s", named ? "." : "");
    free(by_team);
}

static void tell_service(const struct sim *sim, const struct job_layout *layout, struct text *text)
{
    for (uint32_t i = 0, told = SIM_NONE; i < layout->eligible_count; i++) {
        const uint32_t set = sim->cluster.groups[layout->eligible[i].group].nodeset;
        const struct nodeset *nodeset = &sim->variant->nodesets[set];
        if (set != told && sim->now < nodeset->service.start)
            text_printf(text, " Nodeset %s is delivered at %s.", nodeset->name,
                        duration_format(nodeset->service.start).text);
        else if (set != told && sim->now >= nodeset->service.end)
            text_printf(text, " Nodeset %s has been retired.", nodeset->name);
        told = set;
    }
}

static void tell_supply(struct sim *sim, const struct job_layout *layout, struct text *text)
{
    uint32_t booting = 0, missing = 0;
    for (const struct eligible_group *eligible = layout->eligible; eligible < layout->eligible + layout->eligible_count;
         eligible++) {
        const struct node_group *group = &sim->cluster.groups[eligible->group];
        booting += group->by_state[SIM_NODE_BOOTING].node_count;
        missing += eligible->second_choice || sim->cluster.nodesets[group->nodeset].out_of_service
                       ? 0
                       : sim->cluster.nodesets[group->nodeset].missing;
    }
    text_printf(text, "Of the nodes that it may use, %u %s booting and %u %s no machine.", booting,
                booting == 1 ? "is" : "are", missing, missing == 1 ? "has" : "have");
    for (const struct eligible_group *eligible = layout->eligible;
         missing && eligible < layout->eligible + layout->eligible_count; eligible++) {
        const struct node_group *group = &sim->cluster.groups[eligible->group];
        const struct nodeset *nodeset = &sim->variant->nodesets[group->nodeset];
        if (service_covers(&nodeset->service, sim->now) && !provider_left(&sim->cluster, eligible->group))
            text_printf(text, " Nodeset %s can get no more of %s.", nodeset->name,
                        sim->variant->types[group->type].name);
    }
}

void story_tell_room(struct sim *sim, struct diagnosis diagnosis, struct text *text)
{
    const enum sim_cause cause = diagnosis.cause;
    const bool within_nodes = cause == SIM_WAIT_FRAGMENTATION && !diagnosis.by_topology;
    const sim_job job = sim->watched;
    const struct attempt *attempt = attempt_of(sim, job);
    const struct job_layout *layout = attempt ? attempt->layout : request_of(sim, job)->layout;
    if (attempt && state_of(sim, job) == SIM_JOB_STARTING) {
        text_printf(text, "It holds its nodes, %u of which %s booting.", attempt->booting,
                    attempt->booting == 1 ? "is" : "are");
        return;
    }
    if (cause == SIM_WAIT_PROVISIONING) {
        tell_supply(sim, layout, text);
        tell_service(sim, layout, text);
        return;
    }
    const uint32_t countable = countables_short_in_total(&sim->cluster, layout);
    if (countable != SIM_NONE) {
        text_printf(text, "It needs %lld of %s; free where it may run: %lld.", (long long)layout->countables[countable],
                    sim_countable_name(sim, countable), (long long)countables_free(&sim->cluster, layout, countable));
        return;
    }
    const int resource = telling_resource(sim, layout);
    text_printf(text, "It needs %s %s%s; free where it may run: %s",
                amount_text(resource, layout->counted[resource]).text, units[resource],
                resource == SIM_MEMORY || layout->counted[resource] <= SIM_WHOLE ? "" : "s",
                amount_text(resource, free_for(sim, layout, resource)).text);
    if (within_nodes && layout->tasks == 1)
        text_printf(text, ", but no node has room for it");
    else if (within_nodes)
        text_printf(text, ", with room for %llu of its %u tasks",
                    (unsigned long long)fit_room(&sim->cluster, layout, 0, REACH_READY, layout->tasks), layout->tasks);
    text_printf(text, ".");
    if (cause == SIM_WAIT_ORDER)
        return;
    tell_holders(sim, layout, resource, text);
    tell_service(sim, layout, text);
    struct layout_walk walk = {.type = layout->type, .at = sim->now};
    const struct job_layout *allowed = next_allowed_layout(sim, job, &walk);
    topology_tell_wait(sim, allowed ? allowed : layout, diagnosis.by_topology, text);
}
