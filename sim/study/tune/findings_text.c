#include "study/tune/findings.h"

#include <math.h>

enum { MOST_FRONT_ROWS = 9 };

static bool misses(const struct problem *problem, const struct trial *trial, size_t goal)
{
    return goal_shortfall(&problem->goals[goal], trial->goals[goal].estimate.mean) > 0;
}

static void describe_objective(const struct problem *problem, const struct trial *trial, struct text *out)
{
    const enum measure measure = problem->objective.measure;
    const struct estimate estimate = trial->objective.estimate;
    text_printf(out, "%s", measure_describe(measure, estimate.mean).text);
    if (estimate.low < estimate.high)
        text_printf(out, " (95%%: %s to %s)", measure_describe(measure, estimate.low).text,
                    measure_describe(measure, estimate.high).text);
}

static void describe_goal(const struct problem *problem, const struct trial *trial, size_t goal, struct text *out)
{
    text_printf(out, "  %s ", misses(problem, trial, goal) ? "misses" : "meets");
    goal_describe(&problem->goals[goal], &trial->goals[goal], out);
    text_printf(out, "%s\n", goal < problem->written_goal_count ? "" : " (the bound is the scenario as written)");
}

void findings_describe_trial(const struct problem *problem, const struct trial *trial, struct text *out)
{
    for (uint32_t i = 0; i < problem->space.axis_count; i++) {
        const struct override line = axis_override(&problem->space.axes[i], trial->point.on[i]);
        text_printf(out, "    %s = %s\n", line.path, line.value);
    }
    for (uint32_t i = 0; trial->division && i < problem->dividing.portion_count; i++)
        text_printf(out, "    %s = %s\n", problem->dividing.portions[i].path,
                    dividing_amount(&problem->dividing, i, (double)trial->division[i]).text);
    text_printf(out, "  %s: ", problem->objective.path);
    describe_objective(problem, trial, out);
    text_printf(out, "\n");
    for (size_t i = 0; i < problem->goal_count; i++)
        if (i < problem->written_goal_count || misses(problem, trial, i))
            describe_goal(problem, trial, i, out);
}

static void describe_winner(const struct tuning *tuning, struct text *out)
{
    const struct problem *problem = &tuning->evaluator.problem;
    text_printf(out, "The best settings, confirmed on %u replications that the search did not use:\n",
                tuning->fresh.count);
    findings_describe_trial(problem, tuning->winner, out);
    text_printf(out, "As written, %s is ", problem->objective.path);
    describe_objective(problem, &tuning->as_written, out);
    if (problem->written_goal_count)
        text_printf(out, ", and the goals are %s", tuning->as_written.score.excess > 0 ? "missed" : "met");
    text_printf(out, ".\n");
    if (tuning->confirmation_count > 1)
        text_printf(out, "The search's best missed a goal on those replications, so settings with more slack won.\n");
    const struct estimate objective = tuning->winner->objective.estimate;
    bool varies = objective.low < objective.high;
    for (size_t i = 0; i < problem->goal_count; i++)
        varies |= tuning->winner->goals[i].estimate.low < tuning->winner->goals[i].estimate.high;
    if (!varies)
        text_printf(out, "The replications were all alike, so this holds for these very jobs; `resample` in [trace] "
                         "varies them.\n");
}

static const struct trial *nearest_to_goal(const struct tuning *tuning, size_t goal)
{
    const struct goal *wanted = &tuning->evaluator.problem.goals[goal];
    const struct trial *nearest = tuning->best;
    for (const struct trial *trial = tuning->trials; trial < tuning->trials + tuning->trial_count; trial++)
        if (!trial->refusal && goal_shortfall(wanted, trial->goals[goal].estimate.mean) <
                                   goal_shortfall(wanted, nearest->goals[goal].estimate.mean))
            nearest = trial;
    return nearest;
}

static void describe_binding_goals(const struct tuning *tuning, struct text *out)
{
    const struct problem *problem = &tuning->evaluator.problem;
    bool one_is_out_of_reach = false;
    text_printf(out, "None of the settings tried meets all the goals.\n");
    for (size_t i = 0; i < problem->goal_count; i++) {
        const struct trial *nearest = nearest_to_goal(tuning, i);
        if (!misses(problem, nearest, i))
            continue;
        one_is_out_of_reach = true;
        text_printf(out, "This goal binds: ");
        goal_describe(&problem->goals[i], NULL, out);
        text_printf(out, ". The nearest that any came is %s.\n",
                    measure_describe(problem->goals[i].metric.measure, nearest->goals[i].estimate.mean).text);
    }
    if (!one_is_out_of_reach)
        text_printf(out, "Each can be met, but not together; what the closest settings miss is what binds.\n");
    text_printf(out, "The closest settings:\n");
    findings_describe_trial(problem, tuning->best, out);
}

static void describe_front(const struct tuning *tuning, struct text *out)
{
    const struct problem *problem = &tuning->evaluator.problem;
    size_t best = 0;
    while (tuning->front[best] != tuning->best)
        best++;
    const size_t first = best > MOST_FRONT_ROWS / 2 ? best - MOST_FRONT_ROWS / 2 : 0;
    text_printf(out, "\nThe trade-off in the search, between %s and the tightest goal:\n", problem->objective.path);
    for (size_t i = first; i < tuning->front_count && i < first + MOST_FRONT_ROWS; i++) {
        const struct trial *trial = tuning->front[i];
        text_printf(out, "  %10s  %s %3.0f%%  ",
                    measure_describe(problem->objective.measure, trial->objective.estimate.mean).text,
                    trial->score.excess > 0 ? "missed by" : "slack of ", 100 * fabs(trial->score.excess));
        problem_describe_point(problem, &trial->point, trial->division, out);
        text_printf(out, "\n");
    }
}

void findings_describe(const struct tuning *tuning, struct text *out)
{
    const struct problem *problem = &tuning->evaluator.problem;
    text_printf(out, "%s: tried %zu ", problem->scenario_name, tuning->trial_count);
    if (!problem->dividing.pool_count)
        text_printf(out, "of %.15g ", space_size(problem->space));
    text_printf(out, "settings in %zu runs, to %s %s.\n\n", tuning->evaluator.runs,
                problem->objective.higher_is_better ? "maximize" : "minimize", problem->objective.path);
    if (tuning->winner) {
        describe_winner(tuning, out);
        findings_describe_winning_variant(tuning, out);
        if (tuning->winner->division) {
            struct table table = findings_division_table(tuning);
            text_printf(out, "\nThe division, with 95%% intervals:\n");
            table_finish(&table, out);
            findings_describe_margins(tuning, out);
        }
    } else if (tuning->confirmation_count) {
        text_printf(out,
                    "Settings that met the goals in the search missed them on %u fresh replications; search with "
                    "more replications.\nThe last that were checked:\n",
                    tuning->fresh.count);
        findings_describe_trial(problem, &tuning->confirmations[tuning->confirmation_count - 1], out);
    } else {
        describe_binding_goals(tuning, out);
    }
    findings_describe_cases(tuning, out);
    if (tuning->front_count > 1 && (problem->space.axis_count || !problem->dividing.pool_count))
        describe_front(tuning, out);
}
