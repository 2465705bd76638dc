#include "analysis/goals.h"

#include "base/csv_writer.h"

#include <math.h>
#include <string.h>

bool metric_names_group(const struct metric *metric)
{
    return metric->group && strcmp(metric->group, "*") != 0;
}

bool goals_bound_money(struct goals goals)
{
    for (size_t i = 0; i < goals.count; i++)
        if (MEASURES[goals.items[i].metric.measure].unit == UNIT_MONEY)
            return true;
    return false;
}

static bool request_start_limit(struct start_limits *limits, sim_time limit)
{
    for (uint32_t i = 0; i < limits->count; i++)
        if (limits->of[i] == limit)
            return true;
    if (limits->count == MOST_START_LIMITS)
        return false;
    limits->of[limits->count++] = limit;
    return true;
}

static bool request_size_range(struct summary_request *request, const char *name)
{
    struct size_range range;
    if (!size_range_parse(name, &range))
        return false;
    for (uint32_t i = 0; i < request->size_range_count; i++)
        if (request->size_ranges[i].low == range.low && request->size_ranges[i].high == range.high)
            return true;
    if (request->size_range_count == MOST_SIZE_RANGES)
        return false;
    request->size_ranges[request->size_range_count++] = range;
    return true;
}

bool metric_request(const struct metric *metric, struct summary_request *request, struct error *error)
{
    request->details |= measure_details(metric->measure);
    if (metric->group)
        request->named_kinds |= 1U << metric->kind;
    if ((int)metric->measure == MEASURE_STARTED_WITHIN && !request_start_limit(&request->start_limits, metric->within))
        return error_at(error, metric->where, "%s: a scenario can use at most %d different times with started_within",
                        metric->path, MOST_START_LIMITS);
    if (metric->group && metric->kind == GROUP_SIZE_RANGE && !request_size_range(request, metric->group))
        return error_at(error, metric->where, "%s: a scenario can use at most %d different ranges of sizes",
                        metric->path, MOST_SIZE_RANGES);
    return true;
}

bool goals_request(struct goals goals, struct summary_request *request, struct error *error)
{
    for (size_t i = 0; i < goals.count; i++)
        if (!metric_request(&goals.items[i].metric, request, error))
            return false;
    return true;
}

struct metric_value metric_read(const struct metric *metric, const struct comparison *comparison, uint32_t variant)
{
    const enum measure measure = (int)metric->measure == MEASURE_STARTED_WITHIN
                                     ? comparison_started_within(comparison, metric->within)
                                     : metric->measure;
    struct metric_value worst = {{NAN, NAN, NAN, 0}, metric->group, comparison_failure(comparison, variant)};
    if (worst.failure == FAILURE_STORM && measure != MEASURE_EVICTION_STORM)
        return worst;
    if (!metric->group)
        worst.estimate = comparison_mean(comparison, variant, SIM_NONE, measure);
    for (uint32_t i = 0; metric->group && i < comparison_group_count(comparison, metric->kind); i++) {
        const char *name = comparison_group_name(comparison, group_id(metric->kind, i));
        if (metric_names_group(metric) && strcmp(name, metric->group) != 0)
            continue;
        const struct estimate estimate = comparison_mean(comparison, variant, group_id(metric->kind, i), measure);
        const double so_far = worst.estimate.mean;
        if (isnan(so_far) ? !isnan(estimate.mean)
                          : (metric->higher_is_better ? estimate.mean < so_far : estimate.mean > so_far))
            worst = (struct metric_value){estimate, name, worst.failure};
    }
    return worst;
}

double goal_shortfall(const struct goal *goal, double value)
{
    /* Reports show six decimals, and what they show as on the bound is on it. */
    static const double unseen = 5e-7, unknown = 2;
    if (isnan(value))
        return unknown;
    const double miss = goal->metric.higher_is_better ? goal->bound - value : value - goal->bound;
    /* The second term keeps a slope towards a bound of 0. */
    return miss < unseen ? 0 : miss / (fmax(fabs(value), goal->bound) + (goal->bound == 0));
}

bool goal_is_met(const struct goal *goal, const struct metric_value *value)
{
    return !value->failure && goal_shortfall(goal, value->estimate.mean) == 0;
}

bool goal_is_within_noise(const struct goal *goal, const struct metric_value *value)
{
    return !value->failure && !isnan(value->estimate.low) &&
           (goal_shortfall(goal, value->estimate.low) > 0) != (goal_shortfall(goal, value->estimate.high) > 0);
}

const char *goal_relation(const struct goal *goal)
{
    return goal->metric.higher_is_better ? "at least" : "at most";
}

void goal_describe(const struct goal *goal, const struct metric_value *value, struct text *out)
{
    const struct metric *metric = &goal->metric;
    text_printf(out, "%s %s %s", metric->path, goal_relation(goal),
                measure_describe(metric->measure, goal->bound).text);
    if (!value)
        return;
    if (value->failure) {
        text_printf(out, ": %s",
                    value->failure == FAILURE_STORM ? "it ends in an eviction storm" : "it leaves jobs stuck");
        return;
    }
    text_printf(out, ": %s", measure_describe(metric->measure, value->estimate.mean).text);
    if (metric->group && strcmp(value->group, metric->group) != 0)
        text_printf(out, " for %s", value->group);
    if (goal_is_within_noise(goal, value))
        text_printf(out, " (within noise of the bound)");
}

bool goals_are_met(struct goals goals, const struct comparison *comparison, uint32_t variant)
{
    for (size_t i = 0; i < goals.count; i++) {
        const struct metric_value value = metric_read(&goals.items[i].metric, comparison, variant);
        if (!goal_is_met(&goals.items[i], &value))
            return false;
    }
    return true;
}

enum { MOST_VARIANTS_LISTED = 10 };

static void describe_misses(struct goals goals, const struct comparison *comparison, uint32_t variant, struct text *out)
{
    for (size_t i = 0; i < goals.count; i++) {
        const struct metric_value value = metric_read(&goals.items[i].metric, comparison, variant);
        if (!goal_is_met(&goals.items[i], &value)) {
            text_printf(out, "      ");
            goal_describe(&goals.items[i], &value, out);
            text_printf(out, "\n");
        }
    }
}

static uint32_t list_variants(struct goals goals, const struct comparison_plan *plan,
                              const struct comparison *comparison, bool met, struct text *out)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < plan->variant_count; i++) {
        if (goals_are_met(goals, comparison, i) != met || ++count > MOST_VARIANTS_LISTED)
            continue;
        text_printf(out, "  %s %s\n", plan->variants[i].name, met ? "meets all goals" : "misses");
        describe_misses(goals, comparison, i, out);
    }
    if (count > MOST_VARIANTS_LISTED)
        text_printf(out, "  and %u more %s\n", count - MOST_VARIANTS_LISTED, met ? "meet them" : "miss one");
    return count;
}

void goals_describe(struct goals goals, const struct comparison_plan *plan, const struct comparison *comparison,
                    struct text *out)
{
    if (!goals.count)
        return;
    text_printf(out, "Goals\n");
    if (list_variants(goals, plan, comparison, true, out) < plan->variant_count)
        list_variants(goals, plan, comparison, false, out);
}

bool goals_write_csv(struct goals goals, const struct comparison_plan *plan, const struct comparison *comparison,
                     FILE *file)
{
    struct csv_writer csv = {.file = file};
    csv_put_cells(&csv, "variant,goal,relation,bound,team,mean,low,high,met");
    csv_end_row(&csv);
    for (uint32_t variant = 0; variant < plan->variant_count; variant++) {
        for (const struct goal *goal = goals.items; goal < goals.items + goals.count; goal++) {
            const struct metric_value value = metric_read(&goal->metric, comparison, variant);
            csv_put_text(&csv, plan->variants[variant].name);
            csv_put_text(&csv, goal->metric.path);
            csv_put_text(&csv, goal_relation(goal));
            csv_put_number(&csv, goal->bound);
            csv_put_text(&csv, value.group);
            csv_put_number(&csv, value.estimate.mean);
            csv_put_number(&csv, value.estimate.low);
            csv_put_number(&csv, value.estimate.high);
            csv_put_text(&csv, goal_is_met(goal, &value) ? "yes" : "no");
            csv_end_row(&csv);
        }
    }
    return csv_flush(&csv);
}
