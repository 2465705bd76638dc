#include "study/tune/problem.h"

#include <string.h>
#include <strings.h>

#define CASES_PREFIX "across."

static bool is_one_of(const struct override *line, const char *american, const char *british)
{
    return same_word(line->path, american) || same_word(line->path, british);
}

static bool read_objective(struct problem *problem, const struct override *line, bool maximize, struct arena *arena,
                           struct error *error)
{
    if (problem->objective.path)
        return error_at(error, line->where, "[tune] already has the objective %s; bound the other in [goals]",
                        problem->objective.path);
    if (!metric_parse(line->value, line->where, arena, &problem->objective, error))
        return false;
    problem->objective.higher_is_better = maximize;
    return true;
}

static bool read_cases(struct problem *problem, struct override line, struct arena *arena, struct error *error)
{
    enum { MOST_CASES = 16 };
    if (problem->cases.count)
        return error_at(error, line.where, "[tune] already has cases for %s; keep one such line", problem->cases.path);
    line.path += strlen(CASES_PREFIX);
    if (!axis_parse(&line, arena, &problem->cases, error))
        return false;
    if (problem->cases.count > MOST_CASES)
        return error_at(error, line.where, "there are more than the limit of %d cases", MOST_CASES);
    for (uint32_t i = 0; i < problem->cases.count; i++) {
        struct variant *variant =
            problem_resolve(problem, (struct tuned_settings){.demand_case = problem->cases.values[i]}, error);
        if (!variant)
            return false;
        variant_destroy(variant);
    }
    return true;
}

static bool read_lines(struct problem *problem, const char *path, struct arena *arena, struct error *error)
{
    size_t count;
    const struct override *lines = scenario_lines(problem->scenario, "tune", &count);
    struct axis *axes = arena_array(arena, count, sizeof *axes);
    if (!axes)
        return error_no_memory(error);
    problem->space.axes = axes;
    for (size_t i = 0; i < count; i++) {
        const bool maximize = is_one_of(&lines[i], "maximize", "maximise");
        if (maximize || is_one_of(&lines[i], "minimize", "minimise")) {
            if (!read_objective(problem, &lines[i], maximize, arena, error))
                return false;
        } else if (is_dividing_line(&lines[i])) {
            continue;
        } else if (strncasecmp(lines[i].path, CASES_PREFIX, strlen(CASES_PREFIX)) == 0) {
            if (!read_cases(problem, lines[i], arena, error))
                return false;
        } else if (problem->space.axis_count == MOST_TUNED_AXES) {
            return error_at(error, lines[i].where, "[tune] searches more than the limit of %d paths", MOST_TUNED_AXES);
        } else if (!axis_parse(&lines[i], arena, &axes[problem->space.axis_count++], error)) {
            return false;
        }
    }
    return (problem->objective.path && (problem->space.axis_count || problem->dividing.pool_count)) ||
           error_at(error, count ? lines[0].where : (struct where){.file = path},
                    "tune needs a [tune] section with an objective and something to search, such as "
                    "`minimize = cost` and `nodeset.gpu.static_node_count = 2..16`");
}

static void guard_against(struct problem *problem, enum measure measure)
{
    for (size_t i = 0; i < problem->written_goal_count; i++)
        if (problem->goals[i].metric.measure == measure)
            return;
    problem->goals[problem->goal_count++] =
        (struct goal){.metric = {.path = MEASURES[measure].name, .measure = measure}};
}

static bool read_goals(struct problem *problem, const struct variant *variant, struct arena *arena, struct error *error)
{
    struct goals written;
    if (!goals_parse(problem->scenario, arena, &written, error))
        return false;
    problem->goals = arena_array(arena, written.count + 2, sizeof *problem->goals);
    if (!problem->goals)
        return error_no_memory(error);
    for (size_t i = 0; i < written.count; i++) {
        if (!metric_check_team(&written.items[i].metric, &variant->hierarchy, error))
            return false;
        problem->goals[i] = written.items[i];
    }
    if (!goals_request(written, &problem->measured, error) ||
        !metric_request(&problem->objective, &problem->measured, error))
        return false;
    problem->goal_count = problem->written_goal_count = written.count;
    guard_against(problem, MEASURE_REJECTED);
    if (variant->until == SIM_NEVER)
        guard_against(problem, MEASURE_UNFINISHED);
    return true;
}

bool problem_read(struct problem *problem, const struct scenario_source *source, const struct variant *variant,
                  const struct trace *trace, struct arena *arena, struct error *error)
{
    problem->scenario_name = arena_string(arena, variant->scenario_name);
    problem->seed = variant->seed;
    problem->replications = variant->replications;
    return (problem->scenario_name || error_no_memory(error)) &&
           dividing_read(problem->scenario, variant, trace, arena, &problem->dividing, error) &&
           read_lines(problem, source->path, arena, error) &&
           metric_check_team(&problem->objective, &variant->hierarchy, error) &&
           read_goals(problem, variant, arena, error);
}

struct variant *problem_resolve(const struct problem *problem, struct tuned_settings settings, struct error *error)
{
    const struct dividing *dividing = &problem->dividing;
    struct arena arena = {0};
    struct override *overrides =
        arena_array(&arena, (size_t)problem->space.axis_count + dividing->portion_count + 1, sizeof *overrides);
    size_t count = 0;
    bool made = overrides;
    for (uint32_t i = 0; made && settings.point && i < problem->space.axis_count; i++)
        overrides[count++] = axis_override(&problem->space.axes[i], settings.point->on[i]);
    for (uint32_t i = 0; made && settings.division && i < dividing->portion_count; i++) {
        const struct portion *own = &dividing->portions[i];
        const char *value = dividing_quota_line(dividing, i, settings.division[i], &arena);
        overrides[count++] = (struct override){own->path, value, dividing->pools[own->pool].where};
        made = value;
    }
    if (made && settings.demand_case)
        overrides[count++] = (struct override){problem->cases.path, settings.demand_case, problem->cases.where};
    struct variant *variant =
        made || error_no_memory(error)
            ? scenario_resolve(problem->scenario, problem->variant, NULL, count ? overrides : NULL, count, NULL, error)
            : NULL;
    arena_free(&arena);
    return variant;
}

void problem_describe_point(const struct problem *problem, const struct point *point, const int64_t *division,
                            struct text *out)
{
    for (uint32_t i = 0; i < problem->space.axis_count; i++) {
        const struct axis *axis = &problem->space.axes[i];
        text_printf(out, "%s%s = %s", i ? ", " : "", axis->path, axis->values[point->on[i]]);
    }
    for (uint32_t i = 0; division && i < problem->dividing.portion_count; i++)
        text_printf(out, "%s%s %s", i || problem->space.axis_count ? ", " : "", problem->dividing.portions[i].team,
                    dividing_amount(&problem->dividing, i, (double)division[i]).text);
}
