#include "engine/quotas.h"

#include "engine/ledger/accounts.h"
#include "engine/misuse.h"
#include "engine/state.h"
#include "engine/story.h"
#include "model/amounts.h"

#include <stdarg.h>
#include <stdio.h>

enum { MOST_EXPLANATION_BYTES = 1024, MOST_LOST_PERCENT = 10 };

uint32_t sim_event_count(const struct sim *sim)
{
    return sim->variant->change_count;
}

uint32_t sim_events_applied(const struct sim *sim)
{
    if (sim->hierarchy == &sim->variant->hierarchy)
        return 0;
    const char *latest = (const char *)sim->hierarchy - offsetof(struct change, hierarchy);
    return (uint32_t)((size_t)(latest - (const char *)sim->variant->changes) / sizeof(struct change)) + 1;
}

sim_time sim_event_time(const struct sim *sim, uint32_t event)
{
    if (event < sim->variant->change_count)
        return sim->variant->changes[event].at;
    misuse(sim, __func__, "there is no event number %u", event);
    return SIM_NEVER;
}

uint32_t sim_cohort_count(const struct sim *sim)
{
    return sim->hierarchy->cohort_count;
}

static const struct quota_holder *holder_asked_for(const struct sim *sim, const char *call, uint32_t events,
                                                   uint32_t holder)
{
    const struct variant *variant = sim->variant;
    if (events > variant->change_count) {
        misuse(sim, call, "there are fewer than %u events", events);
        return NULL;
    }
    const struct hierarchy *hierarchy = events ? &variant->changes[events - 1].hierarchy : &variant->hierarchy;
    if (holder < hierarchy->team_count)
        return &hierarchy->teams[holder].holder;
    if (holder - hierarchy->team_count < hierarchy->cohort_count)
        return &hierarchy->cohorts[holder - hierarchy->team_count];
    misuse(sim, call, "there is no team or cohort number %u", holder);
    return NULL;
}

struct sim_quota_holder sim_quota_holder(const struct sim *sim, uint32_t events, uint32_t holder)
{
    const struct quota_holder *own = holder_asked_for(sim, __func__, events, holder);
    if (!own)
        return (struct sim_quota_holder){.name = "", .parent = SIM_NONE};
    return (struct sim_quota_holder){
        .name = own->name,
        .weight = own->weight,
        .parent = own->cohort == SIM_NONE ? SIM_NONE : sim->hierarchy->team_count + own->cohort,
        .quota_count = own->quota_count,
    };
}

struct sim_quota sim_quota(const struct sim *sim, uint32_t events, uint32_t holder, uint32_t index)
{
    const struct quota_holder *own = holder_asked_for(sim, __func__, events, holder);
    if (!own || (index >= own->quota_count && !misuse(sim, __func__, "%s has no quota number %u", own->name, index)))
        return (struct sim_quota){0};
    const struct quota *quota = &own->quotas[index];
    return (struct sim_quota){quota->type, quota->nominal, quota->borrow_limit, quota->lending_limit};
}

struct sim_countable_quota sim_countable_quota(const struct sim *sim, uint32_t events, uint32_t holder, uint32_t index,
                                               uint32_t countable)
{
    const struct quota_holder *own = holder_asked_for(sim, __func__, events, holder);
    if (own && index < own->quota_count && own->quotas[index].countables && countable < sim->variant->countables.count)
        return own->quotas[index].countables[countable];
    return (struct sim_countable_quota){.borrow_limit = SIM_UNLIMITED, .lending_limit = SIM_UNLIMITED};
}

const char *sim_type_name(const struct sim *sim, uint32_t type)
{
    return is_type(sim, __func__, type) ? sim->variant->types[type].name : "";
}

bool sim_type_is_flavor(const struct sim *sim, uint32_t type)
{
    return is_type(sim, __func__, type) && sim->variant->types[type].flavor;
}

bool sim_job_runs_on(struct sim *sim, sim_job job, uint32_t type)
{
    if (!holds_nodes(sim, __func__, job) || !is_type(sim, __func__, type))
        return false;
    const struct attempt *attempt = attempt_of(sim, job);
    if (attempt->layout->type != SIM_NONE && sim->variant->types[attempt->layout->type].flavor)
        return attempt->layout->type == type;
    return group_is_of(&sim->cluster,
                       (attempt->held.count ? attempt->held.items->eligible : attempt->layout->eligible)->group, type);
}

const char *sim_mig_profile_name(const struct sim *sim, uint32_t type, uint32_t profile)
{
    const bool exists = is_type(sim, __func__, type) && profile < sim->variant->types[type].mig_profile_count;
    return exists ? sim->variant->types[type].mig_profiles[profile].name : "";
}

struct sim_amounts sim_nodeset_capacity(const struct sim *sim, uint32_t nodeset, uint32_t type)
{
    struct sim_amounts all = {0};
    if (nodeset >= sim->variant->nodeset_count) {
        misuse(sim, __func__, "there is no nodeset number %u", nodeset);
        return all;
    }
    const struct nodeset *set = &sim->variant->nodesets[nodeset];
    const struct nodeset_type *listed =
        type < sim->variant->type_count ? nodeset_find_type(sim->variant->types, set, type) : NULL;
    if (listed)
        all = amounts_of_node(sim->variant->types, listed);
    for (int resource = 0; resource < SIM_RESOURCES; resource++)
        all.of[resource] *= set->static_count + set->dynamic_count;
    return all;
}

uint32_t sim_classify_requests(struct sim *sim, uint32_t *classes)
{
    struct names keys = {0};
    for (uint32_t request = 0; request < sim_request_count(sim) && !has_failed(sim); request++) {
        struct request key = *trace_request(sim->trace, request);
        key.checkpoint = 0;
        key.priority_class = key.qos = key.speeds = NO_NAME;
        key.priority = sim->requests[request].priority;
        key.partition = sim->requests[request].partition;
        classes[request] = names_intern(&keys, &key, sizeof key);
        got_memory(sim, classes[request] != NO_NAME);
    }
    const uint32_t count = (uint32_t)keys.texts.count;
    names_free(&keys);
    return count;
}

void sim_explain(struct sim *sim, sim_job job, const char *format, ...)
{
    if (!is_job(sim, __func__, job) || job != sim->watched)
        return;
    char sentences[MOST_EXPLANATION_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentences, sizeof sentences, format, arguments);
    va_end(arguments);
    story_event(sim, sentences);
}

void sim_report_eviction_loop(struct sim *sim, sim_job victim, sim_job by)
{
    if (is_job(sim, __func__, victim) && is_job(sim, __func__, by) && !sim->records->eviction_loops++)
        sim->records->first_loop = (struct eviction_loop){sim->now, victim, by};
}

void sim_report_eviction_storm(struct sim *sim)
{
    sim->records->eviction_storm = true;
}

static bool evictions_lose_much(const struct sim *sim)
{
    const struct accounts *accounts = sim->records->accounts;
    double used = 0, lost = 0;
    for (uint32_t team = 0; team < sim->hierarchy->team_count; team++) {
        used += accounts->teams[team].spending.hours[accounts->resource];
        lost += accounts->teams[team].spending.lost_hours[accounts->resource];
    }
    if (lost * 100 <= used * MOST_LOST_PERCENT)
        return false;
    for (sim_job job = 0; job < sim->job_count; job++)
        if (sim->job_records[job].preemptions)
            return true;
    return false;
}

/* The texts hold no figure, so that many replications give one line. */
void warn_of_collapse(struct sim *sim)
{
    if (sim->records->eviction_storm)
        sim_warn(sim,
                 "an eviction storm stopped the run, so its figures are not comparable; try checkpoints, fewer and "
                 "larger pools, reclaim = lower_priority, fair_share = disabled or less load");
    else if (sim->variant->uses_quotas && evictions_lose_much(sim))
        sim_warn(sim,
                 "more than %d%% of the work was lost and done again, which can grow into an eviction storm; "
                 "checkpoints would keep most of it",
                 MOST_LOST_PERCENT);
}
