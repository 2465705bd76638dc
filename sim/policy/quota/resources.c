#include "policy/quota/resources.h"

__extension__ typedef __int128 product;

/* For a basic resource and an earlier one: the first amounts of both that were not 0, which all must match. */
struct resource_ratio {
    int64_t earlier, later;
    bool broken;
};

struct resource_survey {
    unsigned asked;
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

static void note_requests(struct resource_survey *survey, const struct quota_run *run)
{
    for (uint32_t i = 0; i < run->class_count; i++) {
        for (uint32_t flavor = 0; flavor < run->cache.flavor_count; flavor++) {
            const struct sim_amounts *demand =
                sim_job_demand(run->sim, run->classes[i].example, run->cache.flavor_types[flavor]);
            if (!demand)
                continue;
            note(survey, demand);
            for (int resource = 0; resource < SIM_RESOURCES; resource++)
                survey->asked |= (unsigned)(demand->of[resource] > 0) << resource;
        }
    }
}

unsigned resources_that_count(const struct quota_run *run)
{
    struct resource_survey survey = {0};
    note_requests(&survey, run);
    for (uint32_t events = 0; events <= sim_event_count(run->sim); events++)
        note_quotas(&survey, run->sim, events);
    if (sim_setting_number(run->sim, "scheduler", NULL, "idle_resource_sharing") > 0)
        note_nodes(&survey, run->sim);
    unsigned counted = survey.asked ? survey.asked : 1U << SIM_GPU;
    for (int later = 1; later < SIM_BASIC_RESOURCES; later++)
        for (int earlier = 0; earlier < later; earlier++)
            if (!survey.of[later][earlier].broken)
                counted &= ~(1U << later);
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
