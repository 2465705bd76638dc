#include "study/tune/problem.h"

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
        } else if (problem->space.axis_count == MOST_TUNED_AXES) {
            return error_at(error, lines[i].where, "[tune] searches more than the limit of %d paths", MOST_TUNED_AXES);
        } else if (!axis_parse(&lines[i], arena, &axes[problem->space.axis_count++], error)) {
            return false;
        }
    }
    return (problem->objective.path && problem->space.axis_count) ||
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
                  struct arena *arena, struct error *error)
{
    problem->scenario_name = arena_string(arena, variant->scenario_name);
    problem->seed = variant->seed;
    problem->replications = variant->replications;
    return (problem->scenario_name || error_no_memory(error)) && read_lines(problem, source->path, arena, error) &&
           metric_check_team(&problem->objective, &variant->hierarchy, error) &&
           read_goals(problem, variant, arena, error);
}

struct variant *problem_resolve(const struct problem *problem, const struct point *point, struct error *error)
{
    struct override overrides[MOST_TUNED_AXES];
    const uint32_t count = point ? problem->space.axis_count : 0;
    for (uint32_t i = 0; i < count; i++)
        overrides[i] = axis_override(&problem->space.axes[i], point->on[i]);
    return scenario_resolve(problem->scenario, problem->variant, NULL, count ? overrides : NULL, count, NULL, error);
}

void problem_describe_point(const struct problem *problem, const struct point *point, struct text *out)
{
    for (uint32_t i = 0; i < problem->space.axis_count; i++) {
        const struct axis *axis = &problem->space.axes[i];
        text_printf(out, "%s%s = %s", i ? ", " : "", axis->path, axis->values[point->on[i]]);
    }
}
