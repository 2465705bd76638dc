/* The comparison for a script. docs/reports.md has the fields. */
#include "analysis/presentation/presentation.h"

#include <jansson.h>
#include <math.h>

/* jansson's constructors give NULL when out of memory, and its setters then fail; `failed` gathers that. */
struct json_builder {
    const struct presentation *presentation;
    const struct comparison *comparison;
    bool failed;
};

static void set(struct json_builder *builder, json_t *object, const char *key, json_t *value)
{
    builder->failed |= json_object_set_new(object, key, value) != 0;
}

static void append(struct json_builder *builder, json_t *array, json_t *value)
{
    builder->failed |= json_array_append_new(array, value) != 0;
}

static json_t *number_or_null(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *estimate_json(struct estimate estimate)
{
    return json_pack("{s:o,s:o,s:o}", "mean", number_or_null(estimate.mean), "low", number_or_null(estimate.low),
                     "high", number_or_null(estimate.high));
}

static json_t *difference_json(struct json_builder *builder, struct estimate difference)
{
    json_t *object = estimate_json(difference);
    const char *verdict = significance_name(difference);
    set(builder, object, "verdict", verdict ? json_string(verdict) : json_null());
    return object;
}

static json_t *measures_json(struct json_builder *builder, uint32_t variant, uint32_t group)
{
    json_t *measures = json_object();
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
        const struct estimate mean = comparison_mean(builder->comparison, variant, group, measure);
        const bool of_storm = measure == MEASURE_EVICTION_STORM || measure == MEASURE_EVICTION_STORM_TIME;
        if (!mean.count || (comparison_failure(builder->comparison, variant) == FAILURE_STORM && !of_storm))
            continue;
        json_t *object = estimate_json(mean);
        if (variant != comparison_plan(builder->comparison)->baseline)
            set(builder, object, "difference",
                difference_json(builder, comparison_difference(builder->comparison, variant, group, measure)));
        set(builder, measures, MEASURES[measure].name, object);
    }
    return measures;
}

static json_t *groups_json(struct json_builder *builder, uint32_t variant)
{
    json_t *kinds = json_object();
    for (enum group_kind kind = 0; kind < GROUP_KINDS; kind++) {
        json_t *groups = json_object();
        for (uint32_t i = 0; i < comparison_group_count(builder->comparison, kind); i++)
            if (comparison_mean(builder->comparison, variant, group_id(kind, i), MEASURE_JOBS).count)
                set(builder, groups, comparison_group_name(builder->comparison, group_id(kind, i)),
                    measures_json(builder, variant, group_id(kind, i)));
        set(builder, kinds, GROUP_KIND_INFO[kind].name, groups);
    }
    return kinds;
}

static json_t *goals_json(struct json_builder *builder, uint32_t variant)
{
    const struct goals goals = comparison_goals(builder->comparison);
    json_t *list = json_array();
    for (const struct goal *goal = goals.items; goal && goal < goals.items + goals.count; goal++) {
        const struct metric_value value = metric_read(&goal->metric, builder->comparison, variant);
        append(builder, list,
               json_pack("{s:s,s:s,s:f,s:s?,s:o,s:b}", "goal", goal->metric.path, "relation", goal_relation(goal),
                         "bound", goal->bound, "group", value.group, "value", estimate_json(value.estimate), "met",
                         goal_is_met(goal, &value)));
    }
    return list;
}

static json_t *changes_json(struct json_builder *builder, const struct compared_variant *variant)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < variant->change_count; i++)
        append(builder, list,
               json_pack("{s:s,s:s?,s:s?}", "key", variant->changes[i].path, "before", variant->changes[i].before,
                         "after", variant->changes[i].after));
    return list;
}

static json_t *variant_json(struct json_builder *builder, uint32_t index)
{
    static const char *const STANDINGS[] = {[STANDING_RANKED] = "ranked",
                                            [STANDING_MISSES_GOAL] = "misses_goal",
                                            [STANDING_DROPS_JOBS] = "drops_jobs",
                                            [STANDING_STUCK_JOBS] = "stuck_jobs",
                                            [STANDING_STORM] = "storm"};
    const struct comparison *comparison = builder->comparison;
    const struct comparison_plan *plan = comparison_plan(comparison);
    const struct compared_variant *variant = &plan->variants[index];
    const struct ranking *ranking = &builder->presentation->rankings[variant->load];
    json_t *point = json_object();
    for (uint32_t axis = 0; variant->point && axis < plan->axis_count; axis++)
        set(builder, point, plan->axes[axis], json_string(variant->point[axis]));
    json_t *object = json_pack("{s:s,s:s,s:o,s:o,s:I,s:s,s:b,s:o,s:o}", "name", variant->name, "family",
                               variant->family, "point", point, "changes", changes_json(builder, variant),
                               "replications", (json_int_t)comparison_run_count(comparison, index), "standing",
                               STANDINGS[standing_of(comparison, ranking, index)], "meets_goals",
                               goals_are_met(comparison_goals(comparison), comparison, index), "goals",
                               goals_json(builder, index), "measures", measures_json(builder, index, SIM_NONE));
    if (is_featured(plan, index) || index == ranking->best)
        set(builder, object, "groups", groups_json(builder, index));
    return object;
}

static json_t *ranking_json(struct json_builder *builder, const struct ranking *ranking)
{
    const struct comparison_plan *plan = comparison_plan(builder->comparison);
    const bool contested = ranking->next_best != SIM_NONE;
    const char *best = ranking->best == SIM_NONE ? NULL : plan->variants[ranking->best].name;
    return json_pack("{s:s?,s:s?,s:s?,s:s?,s:s,s:o}", "load",
                     plan->load_count > 1 ? plan->loads[plan->variants[ranking->reference].load] : NULL, "chosen",
                     ranking_is_doubtful(ranking) ? NULL : best, "best", best, "next_best",
                     contested ? plan->variants[ranking->next_best].name : NULL, "ranked_by",
                     MEASURES[ranking->by].name, "lead",
                     contested ? difference_json(builder, ranking->lead) : json_null());
}

static json_t *sentences_json(struct json_builder *builder, const struct finding_list *sentences)
{
    json_t *list = json_array();
    for (size_t i = 0; i < sentences->count; i++)
        append(builder, list, json_string(sentences->items[i].text));
    return list;
}

static int take_bytes(const char *bytes, size_t size, void *out)
{
    text_append(out, bytes, size);
    return 0;
}

/* Takes the value. */
static void dump(struct json_builder *builder, const char *before, json_t *value, size_t flags, struct text *out)
{
    text_printf(out, "%s", before);
    builder->failed |= !value || json_dump_callback(value, take_bytes, out, flags | JSON_REAL_PRECISION(12)) != 0;
    json_decref(value);
}

/* The variants are written one at a time, since a sweep may have very many. */
void write_json(const struct presentation *presentation, struct text *out)
{
    const struct comparison_plan *plan = comparison_plan(presentation->comparison);
    struct json_builder builder = {.presentation = presentation, .comparison = presentation->comparison};
    json_t *verdict = ranking_json(&builder, presentation->ranking), *loads = json_array();
    set(&builder, verdict, "text", json_string(presentation->headline));
    set(&builder, verdict, "reasons", sentences_json(&builder, &presentation->verdict));
    for (uint32_t load = 0; plan->load_count > 1 && load < plan->load_count; load++)
        append(&builder, loads, ranking_json(&builder, &presentation->rankings[load]));
    dump(&builder, "{",
         json_pack("{s:s,s:s,s:s,s:o,s:o,s:o}", "scenario", plan->scenario_name, "baseline",
                   plan->variants[plan->baseline].name, "currency", currency_of(presentation->comparison), "verdict",
                   verdict, "loads", loads, "findings", sentences_json(&builder, &presentation->findings)),
         JSON_EMBED, out);
    text_printf(out, ", \"variants\": [");
    for (uint32_t variant = 0; variant < plan->variant_count; variant++)
        dump(&builder, variant ? ",\n" : "\n", variant_json(&builder, variant), 0, out);
    text_printf(out, "\n]}\n");
    out->failed |= builder.failed;
}
