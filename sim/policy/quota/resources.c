#include "policy/quota/resources.h"

#include "model/amounts.h"

__extension__ typedef __int128 product;

/* For a basic resource and an earlier one: the first amounts of both that were not 0, which all must match. */
struct proportion {
    int64_t earlier, later;
    bool broken;
};

struct survey {
    unsigned asked;
    struct proportion of[SIM_BASIC_RESOURCES][SIM_BASIC_RESOURCES];
};

static void compare(struct proportion *proportion, int64_t earlier, int64_t later)
{
    if (earlier == 0 || later == 0 || earlier >= SIM_UNLIMITED || later >= SIM_UNLIMITED)
        proportion->broken |= earlier != later;
    else if (!proportion->earlier)
        *proportion = (struct proportion){earlier, later, proportion->broken};
    else
        proportion->broken |= (product)earlier * proportion->later != (product)later * proportion->earlier;
}

static void note(struct survey *survey, const struct sim_amounts *amounts)
{
    for (int later = 1; later < SIM_BASIC_RESOURCES; later++)
        for (int earlier = 0; earlier < later; earlier++)
            compare(&survey->of[later][earlier], amounts->of[earlier], amounts->of[later]);
}

static void note_hierarchy(struct survey *survey, const struct hierarchy *hierarchy)
{
    for (uint32_t i = 0; i < hierarchy->team_count + hierarchy->cohort_count; i++) {
        const struct quota_holder *holder =
            i < hierarchy->team_count ? &hierarchy->teams[i].holder : &hierarchy->cohorts[i - hierarchy->team_count];
        for (const struct quota *quota = holder->quotas; quota < holder->quotas + holder->quota_count; quota++) {
            note(survey, &quota->nominal);
            note(survey, &quota->borrow_limit);
            note(survey, &quota->lending_limit);
        }
    }
}

static void note_nodes(struct survey *survey, const struct variant *variant)
{
    for (uint32_t i = 0; i < variant->nodeset_count; i++) {
        for (uint32_t t = 0; t < variant->nodesets[i].type_count; t++) {
            const struct sim_amounts capacity = amounts_of_node(variant->types, &variant->nodesets[i].types[t]);
            note(survey, &capacity);
        }
    }
}

static void note_requests(struct survey *survey, const struct quota_run *run)
{
    for (size_t i = 0; i < run->distinct_classes.count; i++) {
        for (uint32_t flavor = 0; flavor < run->books.flavor_count; flavor++) {
            const struct sim_amounts *demand =
                sim_job_demand(run->sim, run->distinct_classes.items[i]->example, run->books.flavor_types[flavor]);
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
    const struct variant *variant = inspect_variant(run->sim);
    struct survey survey = {0};
    note_requests(&survey, run);
    note_hierarchy(&survey, &variant->hierarchy);
    for (uint32_t i = 0; i < variant->change_count; i++)
        note_hierarchy(&survey, &variant->changes[i].hierarchy);
    if (variant->idle_resource_sharing)
        note_nodes(&survey, variant);
    unsigned counted = survey.asked ? survey.asked : 1U << SIM_GPU;
    for (int later = 1; later < SIM_BASIC_RESOURCES; later++)
        for (int earlier = 0; earlier < later; earlier++)
            if (!survey.of[later][earlier].broken)
                counted &= ~(1U << later);
    return counted;
}

struct sim_amounts resources_at_most(const struct variant *variant, uint32_t type)
{
    struct sim_amounts most = {0};
    for (const struct nodeset *set = variant->nodesets; set < variant->nodesets + variant->nodeset_count; set++) {
        for (uint32_t t = 0; t < set->type_count; t++) {
            if (set->types[t].type != type)
                continue;
            const struct sim_amounts each = amounts_of_node(variant->types, &set->types[t]);
            for (int resource = 0; resource < SIM_RESOURCES; resource++)
                most.of[resource] += each.of[resource] * (set->static_count + set->dynamic_count);
        }
    }
    return most;
}
