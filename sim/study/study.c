#include "study/study.h"

#include "study/identity.h"
#include "study/price_warnings.h"
#include "study/run_warnings.h"

struct audited_visitor {
    struct price_audit prices;
    struct plan_visitor next;
};

static bool audit_variant(void *context, const struct variant *variant, struct error *error)
{
    struct audited_visitor *visitor = context;
    if (!price_audit_collect(&visitor->prices, variant))
        return error_no_memory(error);
    return !visitor->next.visit || visitor->next.visit(visitor->next.context, variant, error);
}

static bool make_plan(struct study *study, struct plan_visitor next, struct error *error)
{
    const struct outputs outputs = study->request.outputs;
    struct audited_visitor visitor = {.next = next};
    visitor.prices.asked =
        goals_bound_money(study->goals) || (outputs.chosen != ALL_OUTPUTS && outputs_have(outputs, REPORT_COST));
    const bool made = plan_make(&study->plan, study->scenario, study->request.variants,
                                (struct plan_visitor){audit_variant, &visitor}, &study->warnings, error);
    price_audit_finish(&visitor.prices, made ? &study->warnings : NULL);
    return made;
}

static bool load_and_plan(struct study *study, struct study_request request, struct plan_visitor visitor,
                          struct error *error)
{
    *study = (struct study){.request = request,
                            .trace_cache = {.lock = PTHREAD_MUTEX_INITIALIZER, .content = request.trace_text},
                            .share = {.identity = identity_begin(request.outputs),
                                      .index = request.shard_index,
                                      .count = request.shard_count ? request.shard_count : 1}};
    study->scenario = scenario_load(request.source, error);
    if (!study->scenario || !goals_parse(study->scenario, &study->arena, &study->goals, error) ||
        !goals_request(study->goals, &study->measured, error) || !make_plan(study, visitor, error))
        return false;
    study->plan.compared.goals = study->goals.items;
    study->plan.compared.goal_count = study->goals.count;
    study->comparison = comparison_create(&study->plan.compared);
    return study->comparison || error_no_memory(error);
}

bool study_plan(struct study *study, struct study_request request, struct error *error)
{
    return load_and_plan(study, request, (struct plan_visitor){0}, error);
}

static bool read_inputs(void *context, const struct variant *variant, struct error *error)
{
    struct study *study = context;
    study->share.identity = identity_add_variant(study->share.identity, variant);
    return trace_cache_read(&study->trace_cache, variant, &study->warnings, error);
}

static bool check_groups_of_goals(struct study *study, struct error *error)
{
    bool names_a_group = false;
    for (size_t i = 0; i < study->goals.count; i++)
        names_a_group |= metric_names_group(&study->goals.items[i].metric);
    if (!names_a_group)
        return true;
    struct run_jobs jobs = {0};
    struct variant *variant = plan_resolve(&study->plan, study->plan.compared.baseline, NULL, error);
    bool sound = variant && trace_cache_jobs(&study->trace_cache, variant, 1, &jobs, error);
    for (size_t i = 0; sound && i < study->goals.count; i++)
        sound = metric_check_group(&study->goals.items[i].metric, variant, jobs.trace, error);
    variant_destroy(variant);
    trace_destroy(jobs.derived);
    return sound;
}

bool study_prepare(struct study *study, struct study_request request, struct error *error)
{
    if (!load_and_plan(study, request, (struct plan_visitor){read_inputs, study}, error) ||
        !check_groups_of_goals(study, error))
        return false;
    /* A lone run is never resumed, which saves it a pass over its jobs. */
    if (study->plan.run_count == 1 && !request.shard_count)
        return true;
    study->share.identity = identity_add_measured(study->share.identity, &study->measured);
    /* Goals change no run, but a shard hands its own on to the merge. */
    if (request.shard_count)
        study->share.identity = identity_add_goals(study->share.identity, study->goals);
    for (size_t i = 0; i < study->trace_cache.traces.count; i++)
        study->share.identity = identity_add_trace(study->share.identity, study->trace_cache.traces.items[i]);
    for (const struct sim_policy *const *plugin = request.source->plugins; plugin && *plugin; plugin++)
        study->share.identity = identity_add_plugin(study->share.identity, *plugin);
    return true;
}

size_t study_run_count(const struct study *study)
{
    return (study->plan.run_count + study->share.count - 1 - study->share.index) / study->share.count;
}

struct planned_run study_run_at(const struct study *study, size_t index)
{
    return study->plan.runs[study->share.index + index * study->share.count];
}

bool study_take_run(void *context, const struct journal_entry *entry, struct error *error)
{
    struct study *study = context;
    if (study->runs_done == study_run_count(study))
        return error_input(error, "%s holds more runs than the study has", JOURNAL_FILE);
    const struct planned_run run = study_run_at(study, study->runs_done++);
    return (run_warnings_add(&study->warnings, &study->warning_kinds, &study->plan, run,
                             text_string(&entry->warnings)) &&
            (study->request.shard_count || comparison_add(study->comparison, run.variant, entry->summary))) ||
           error_no_memory(error);
}

bool study_meets_goals(const struct study *study)
{
    for (uint32_t i = 0; i < study->plan.compared.variant_count; i++)
        if (!goals_are_met(study->goals, study->comparison, i))
            return false;
    return true;
}

void study_free(struct study *study)
{
    comparison_destroy(study->comparison);
    trace_cache_free(&study->trace_cache);
    plan_free(&study->plan);
    scenario_destroy(study->scenario);
    warnings_free(&study->warnings);
    names_free(&study->warning_kinds);
    arena_free(&study->arena);
    *study = (struct study){0};
}
