#include "study/tune/findings.h"

#include "base/csv_writer.h"
#include "input/scenario/ini_file.h"

#include <math.h>

static void put_header(struct csv_writer *csv, const struct problem *problem)
{
    csv_put_cells(csv, "stage");
    for (uint32_t i = 0; i < problem->space.axis_count; i++)
        csv_put_text(csv, problem->space.axes[i].path);
    for (uint32_t i = 0; i < problem->dividing.portion_count; i++)
        csv_put_text(csv, problem->dividing.portions[i].path);
    csv_put_cells(csv, "objective,objective_low,objective_high");
    for (size_t i = 0; i < problem->goal_count; i++)
        csv_put_text(csv, problem->goals[i].metric.path);
    csv_put_cells(csv, "slack,meets_goals,on_front,refusal");
    csv_end_row(csv);
}

static void put_trial(struct csv_writer *csv, const struct problem *problem, const char *stage,
                      const struct trial *trial, bool on_front)
{
    const struct estimate objective = trial->refusal ? (struct estimate){NAN, NAN, NAN, 0} : trial->objective.estimate;
    csv_put_text(csv, stage);
    for (uint32_t i = 0; i < problem->space.axis_count; i++)
        csv_put_text(csv, trial->as_written ? NULL : problem->space.axes[i].values[trial->point.on[i]]);
    for (uint32_t i = 0; i < problem->dividing.portion_count; i++)
        csv_put_text(csv,
                     trial->division ? dividing_amount(&problem->dividing, i, (double)trial->division[i]).text : NULL);
    csv_put_number(csv, objective.mean);
    csv_put_number(csv, objective.low);
    csv_put_number(csv, objective.high);
    for (size_t i = 0; i < problem->goal_count; i++)
        csv_put_number(csv, trial->refusal ? NAN : trial->goals[i].estimate.mean);
    csv_put_number(csv, trial->refusal ? NAN : -trial->score.excess);
    csv_put_text(csv, trial->score.excess > 0 ? "no" : "yes");
    csv_put_text(csv, on_front ? "yes" : "no");
    csv_put_text(csv, trial->refusal);
    csv_end_row(csv);
}

static bool is_on_front(const struct tuning *tuning, const struct trial *trial)
{
    for (size_t i = 0; i < tuning->front_count; i++)
        if (tuning->front[i] == trial)
            return true;
    return false;
}

static bool write_trials(const struct tuning *tuning, FILE *file)
{
    const struct problem *problem = &tuning->evaluator.problem;
    struct csv_writer csv = {.file = file};
    put_header(&csv, problem);
    for (size_t i = 0; i < tuning->trial_count; i++)
        put_trial(&csv, problem, "search", &tuning->trials[i], is_on_front(tuning, &tuning->trials[i]));
    put_trial(&csv, problem, "as_written", &tuning->as_written, false);
    for (const struct trial *trial = tuning->confirmations; trial < tuning->confirmations + tuning->confirmation_count;
         trial++)
        put_trial(&csv, problem, trial == tuning->winner ? "winner" : "confirmation", trial, true);
    return csv_flush(&csv);
}

static bool stage_winner(const struct tuning *tuning, struct folder *folder, struct error *error)
{
    struct text text = {0};
    text_printf(&text, "; Written by simcluster tune. This file runs as it is, from any folder.\n");
    struct variant *variant = problem_resolve(
        &tuning->evaluator.problem,
        (struct tuned_settings){.point = &tuning->winner->point, .division = tuning->winner->division}, error);
    const bool written = variant && variant_write(variant, &text, error);
    variant_destroy(variant);
    size_t count;
    const struct override *goals = scenario_lines(tuning->scenario, "goals", &count);
    text_printf(&text, "%s", count ? "\n[goals]\n" : "");
    for (size_t i = 0; i < count; i++)
        ini_write_key(&text, goals[i].path, goals[i].value);
    const bool staged = written && folder_claim(folder, TUNED_SCENARIO_FILE, error) &&
                        folder_stage_text(folder, TUNED_SCENARIO_FILE, &text, error);
    text_free(&text);
    return staged;
}

static bool stage_page(const struct tuning *tuning, struct folder *folder, struct error *error)
{
    FILE *file = folder_claim(folder, PLAN_PAGE_FILE, error) ? folder_begin_file(folder, PLAN_PAGE_FILE, error) : NULL;
    return file && folder_end_file(folder, PLAN_PAGE_FILE, file, findings_write_page(tuning, file), error);
}

bool findings_publish(const struct tuning *tuning, struct folder *folder, struct error *error)
{
    FILE *file = folder_claim(folder, TRIALS_FILE, error) ? folder_begin_file(folder, TRIALS_FILE, error) : NULL;
    return file && folder_end_file(folder, TRIALS_FILE, file, write_trials(tuning, file), error) &&
           (!tuning->winner || stage_winner(tuning, folder, error)) && stage_page(tuning, folder, error) &&
           folder_publish(folder, error);
}
