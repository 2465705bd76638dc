#include "study/goals.h"

#include "base/csv_writer.h"

#include <math.h>
#include <string.h>
#include <strings.h>

enum { MOST_VARIANTS_LISTED = 10 };

static bool refuse_unknown(const struct metric *metric, const char *kind, struct suggestion suggestion,
                           const char *otherwise, struct error *error)
{
    if (suggestion.nearest)
        return error_at(error, metric->where, "%s: there is no %s \"%s\"; did you mean \"%s\"?", metric->path, kind,
                        suggestion.typed, suggestion.nearest);
    return error_at(error, metric->where, "%s: there is no %s \"%s\"; %s", metric->path, kind, suggestion.typed,
                    otherwise);
}

bool metric_parse(const char *path, struct where where, struct arena *arena, struct metric *out, struct error *error)
{
    static const char prefix[] = "team.";
    const char *last_dot = strrchr(path, '.'), *name = path;
    *out = (struct metric){.path = path, .where = where};
    if (strncasecmp(path, prefix, strlen(prefix)) == 0 && last_dot > path + strlen(prefix)) {
        out->team = arena_text(arena, path + strlen(prefix), (size_t)(last_dot - path) - strlen(prefix));
        if (!out->team)
            return error_no_memory(error);
        name = last_dot + 1;
    }
    out->measure = measure_named(name);
    if (out->measure == MEASURE_COUNT) {
        struct suggestion suggestion = {.typed = name};
        for (size_t i = 0; i < MEASURE_COUNT; i++)
            suggestion_offer(&suggestion, MEASURES[i].name);
        return refuse_unknown(out, "measure", suggestion,
                              "name a column of summary.csv, or team.NAME. and a column of teams.csv", error);
    }
    const struct measure_info *info = &MEASURES[out->measure];
    if (!(info->scope & (out->team ? SCOPE_TEAM : SCOPE_RUN)))
        return error_at(error, where, "%s is measured for %s only; write %s%s", info->name,
                        out->team ? "the whole run" : "teams", out->team ? "" : "team.*.", info->name);
    return true;
}

static bool parse_bound(struct slice text, enum measure_unit unit, double *out)
{
    int64_t milliseconds;
    if (unit == UNIT_SECONDS && duration_parse(text, &milliseconds)) {
        *out = (double)milliseconds / SIM_SECOND;
        return true;
    }
    const bool is_percent = unit == UNIT_SHARE && text.length && text.text[text.length - 1] == '%';
    if (!number_parse(slice_trim((struct slice){text.text, text.length - is_percent}), out))
        return false;
    *out /= is_percent ? 100 : 1;
    return *out >= 0 && (unit != UNIT_SHARE || *out <= 1);
}

static bool parse_goal(const struct override *line, struct arena *arena, struct goal *out, struct error *error)
{
    static const struct {
        const char *words;
        bool is_floor;
    } relations[] = {{"at most", false}, {"<=", false}, {"at least", true}, {">=", true}};
    if (!metric_parse(line->path, line->where, arena, &out->metric, error))
        return false;
    const enum measure_unit unit = MEASURES[out->metric.measure].unit;
    for (size_t i = 0; i < COUNT_OF(relations); i++) {
        const size_t length = strlen(relations[i].words);
        out->metric.higher_is_better = relations[i].is_floor;
        if (strncasecmp(line->value, relations[i].words, length) == 0 &&
            parse_bound(slice_trim(slice_of(line->value + length)), unit, &out->bound))
            return true;
    }
    return error_at(error, line->where, "%s: \"%s\" is not a goal; write `at most` or `at least` and %s", line->path,
                    line->value,
                    unit == UNIT_SECONDS ? "a duration such as 30m"
                    : unit == UNIT_SHARE ? "a share such as 0.7 or 70%"
                                         : "a number");
}

bool goals_parse(const struct scenario *scenario, struct arena *arena, struct goals *out, struct error *error)
{
    const struct override *lines = scenario_lines(scenario, "goals", &out->count);
    struct goal *items = arena_array(arena, out->count, sizeof *items);
    if (!items)
        return error_no_memory(error);
    out->items = items;
    for (size_t i = 0; i < out->count; i++)
        if (!parse_goal(&lines[i], arena, &items[i], error))
            return false;
    return true;
}

bool metric_names_team(const struct metric *metric)
{
    return metric->team && strcmp(metric->team, "*") != 0;
}

bool metric_check_team(const struct metric *metric, const struct hierarchy *hierarchy, struct error *error)
{
    if (!metric_names_team(metric))
        return true;
    struct suggestion suggestion = {.typed = metric->team};
    for (uint32_t i = 0; i < hierarchy->team_count; i++) {
        if (strcmp(hierarchy->teams[i].holder.name, metric->team) == 0)
            return true;
        suggestion_offer(&suggestion, hierarchy->teams[i].holder.name);
    }
    return refuse_unknown(metric, "team", suggestion, "name one of the scenario or its trace, or * for all", error);
}

struct metric_value metric_read(const struct metric *metric, const struct comparison *comparison, uint32_t variant)
{
    if (!metric->team)
        return (struct metric_value){.estimate = comparison_mean(comparison, variant, SIM_NONE, metric->measure)};
    struct metric_value worst = {.estimate = {NAN, NAN, NAN, 0}, .team = metric->team};
    for (uint32_t team = 0; team < comparison_team_count(comparison); team++) {
        const char *name = comparison_team_name(comparison, team);
        if (metric_names_team(metric) && strcmp(name, metric->team) != 0)
            continue;
        const struct estimate estimate = comparison_mean(comparison, variant, team, metric->measure);
        const double so_far = worst.estimate.mean;
        if (isnan(so_far) ? !isnan(estimate.mean)
                          : (metric->higher_is_better ? estimate.mean < so_far : estimate.mean > so_far))
            worst = (struct metric_value){estimate, name};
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

static const char *relation_of(const struct goal *goal)
{
    return goal->metric.higher_is_better ? "at least" : "at most";
}

void goal_describe(const struct goal *goal, const struct metric_value *reading, struct text *out)
{
    const struct metric *metric = &goal->metric;
    text_printf(out, "%s %s %s", metric->path, relation_of(goal), measure_describe(metric->measure, goal->bound).text);
    if (!reading)
        return;
    text_printf(out, ": %s", measure_describe(metric->measure, reading->estimate.mean).text);
    if (metric->team && strcmp(reading->team, metric->team) != 0)
        text_printf(out, " for %s", reading->team);
    if (!isnan(reading->estimate.low) &&
        (goal_shortfall(goal, reading->estimate.low) > 0) != (goal_shortfall(goal, reading->estimate.high) > 0))
        text_printf(out, " (within noise of the bound)");
}

bool goals_are_met(struct goals goals, const struct comparison *comparison, uint32_t variant)
{
    for (size_t i = 0; i < goals.count; i++)
        if (goal_shortfall(&goals.items[i], metric_read(&goals.items[i].metric, comparison, variant).estimate.mean) > 0)
            return false;
    return true;
}

static void describe_misses(struct goals goals, const struct comparison *comparison, uint32_t variant, struct text *out)
{
    for (size_t i = 0; i < goals.count; i++) {
        const struct metric_value reading = metric_read(&goals.items[i].metric, comparison, variant);
        if (goal_shortfall(&goals.items[i], reading.estimate.mean) > 0) {
            text_printf(out, "      ");
            goal_describe(&goals.items[i], &reading, out);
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
            const struct metric_value reading = metric_read(&goal->metric, comparison, variant);
            csv_put_text(&csv, plan->variants[variant].name);
            csv_put_text(&csv, goal->metric.path);
            csv_put_text(&csv, relation_of(goal));
            csv_put_number(&csv, goal->bound);
            csv_put_text(&csv, reading.team);
            csv_put_number(&csv, reading.estimate.mean);
            csv_put_number(&csv, reading.estimate.low);
            csv_put_number(&csv, reading.estimate.high);
            csv_put_text(&csv, goal_shortfall(goal, reading.estimate.mean) > 0 ? "no" : "yes");
            csv_end_row(&csv);
        }
    }
    return csv_flush(&csv);
}
