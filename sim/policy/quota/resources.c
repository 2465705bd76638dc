#include "policy/quota/resources.h"
#include "base/words.h"

__extension__ typedef __int128 product;

/* For a basic resource and an earlier one: the first amounts of both that were not 0, which all must match. */
struct resource_ratio {
    int64_t earlier, later;
    bool broken;
};

struct resource_survey {
    resource_set asked;
    struct resource_ratio of[SIM_BASIC_RESOURCES][SIM_BASIC_RESOURCES];
};

static void compare(struct resource_ratio *proportion, int64_t earlier, int64_t later)
{
    if (earlier == 0 || later == 0 || earlier >= SIM_UNLIMITED || later >= SIM_UNLIMITED)
        proportion->broken |= earlier != later;
    else if (!proportion->earlier)
        *proportion = (struct resource_ratio){earlier, later, proportion->broken};
    else
        proportion->broken |= (product)earlier * proportion->later != (product)later * proportion->earlier;
}

static void note(struct resource_survey *survey, const struct sim_amounts *amounts)
{
    for (int later = 1; later < SIM_BASIC_RESOURCES; later++)
        for (int earlier = 0; earlier < later; earlier++)
            compare(&survey->of[later][earlier], amounts->of[earlier], amounts->of[later]);
}

static void note_quotas(struct resource_survey *survey, const struct sim *sim, uint32_t events)
{
    for (uint32_t holder = 0; holder < sim_team_count(sim) + sim_cohort_count(sim); holder++) {
        for (uint32_t q = 0, count = sim_quota_holder(sim, events, holder).quota_count; q < count; q++) {
            const struct sim_quota quota = sim_quota(sim, events, holder, q);
            note(survey, &quota.nominal);
            note(survey, &quota.borrow_limit);
            note(survey, &quota.lending_limit);
        }
    }
}

static void note_nodes(struct resource_survey *survey, const struct sim *sim)
{
    for (uint32_t set = 0; set < sim_nodeset_count(sim); set++) {
        for (uint32_t rank = 0; rank < sim_nodeset_info(sim, set).type_count; rank++) {
            const struct sim_amounts capacity = sim_nodeset_capacity(sim, set, sim_nodeset_type(sim, set, rank));
            note(survey, &capacity);
        }
    }
}

static bool team_names(const struct sim *sim, uint32_t team, uint32_t type, uint32_t countable)
{
    for (uint32_t events = 0; events <= sim_event_count(sim); events++)
        for (uint32_t q = 0, count = sim_quota_holder(sim, events, team).quota_count; q < count; q++)
            if (sim_countable_quota(sim, events, team, q, countable).named &&
                sim_quota(sim, events, team, q).type == type)
                return true;
    return false;
}

int64_t resources_demand(const struct sim *sim, sim_job job, uint32_t type, const struct sim_amounts *demand,
                         uint32_t resource)
{
    if (resource < SIM_RESOURCES)
        return demand->of[resource];
    const int64_t *countables = sim_job_countables(sim, job);
    const uint32_t countable = resource - SIM_RESOURCES;
    return countables && countables[countable] && team_names(sim, sim_job_info(sim, job).team, type, countable)
               ? countables[countable]
               : 0;
}

static void note_requests(struct resource_survey *survey, const struct quota_run *run)
{
    for (uint32_t i = 0; i < run->class_count; i++) {
        for (uint32_t flavor = 0; flavor < run->cache.flavor_count; flavor++) {
            const struct sim_amounts *demand =
                sim_job_demand(run->sim, run->classes[i].example, run->cache.flavor_types[flavor]);
            if (!demand)
                continue;
            note(survey, demand);
            for (uint32_t resource = 0; resource < SIM_RESOURCES + sim_countable_count(run->sim); resource++)
                if (resources_demand(run->sim, run->classes[i].example, run->cache.flavor_types[flavor], demand,
                                     resource))
                    survey->asked |= (resource_set)1 << resource;
        }
    }
}

static resource_set excluded_resources(const struct sim *sim)
{
    static const char *const NAMES[SIM_BASIC_RESOURCES] = {"gpus", "cpus", "memory"};
    const char *listed = sim_setting_text(sim, "scheduler", NULL, "excluded_resources");
    resource_set excluded = 0;
    for (int resource = 0; resource < SIM_BASIC_RESOURCES; resource++)
        excluded |= (resource_set)option_listed(listed, NAMES[resource]) << resource;
    return excluded;
}

resource_set resources_that_count(const struct quota_run *run)
{
    struct resource_survey survey = {0};
    note_requests(&survey, run);
    for (uint32_t events = 0; events <= sim_event_count(run->sim); events++)
        note_quotas(&survey, run->sim, events);
    if (sim_setting_number(run->sim, "scheduler", NULL, "idle_resource_sharing") > 0)
        note_nodes(&survey, run->sim);
    const resource_set excluded = excluded_resources(run->sim);
    resource_set counted = survey.asked & ~excluded;
    /* The cache needs some resource, and one that no job asks for decides nothing. */
    if (!counted)
        return (resource_set)1 << SIM_MIG;
    for (int later = 1; later < SIM_BASIC_RESOURCES; later++)
        for (int earlier = 0; earlier < later; earlier++)
            if (!survey.of[later][earlier].broken && !(excluded >> earlier & 1))
                counted &= ~((resource_set)1 << later);
    return counted;
}

struct sim_amounts resources_at_most(const struct sim *sim, uint32_t type)
{
    struct sim_amounts most = {0};
    for (uint32_t set = 0; set < sim_nodeset_count(sim); set++) {
        const struct sim_amounts capacity = sim_nodeset_capacity(sim, set, type);
        for (int resource = 0; resource < SIM_RESOURCES; resource++)
            most.of[resource] += capacity.of[resource];
    }
    return most;
}
