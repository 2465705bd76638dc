/* The report.html of a tuning. */
#include "study/tune/findings.h"

#include "analysis/html/chart.h"

#include <math.h>
#include <string.h>

/* An element for each line, which `describe` writes. */
static void put_lines(struct text *out, const char *tag, const struct tuning *tuning,
                      void (*describe)(const struct tuning *, struct text *))
{
    struct text lines = {0}, one = {0};
    describe(tuning, &lines);
    for (struct slice rest = slice_of(text_string(&lines)), line; slice_next_of(&rest, "\n", &line);) {
        text_clear(&one);
        text_append(&one, line.text, line.length);
        put_element(out, tag, text_string(&one));
    }
    out->failed |= lines.failed || one.failed;
    text_free(&lines);
    text_free(&one);
}

static void describe_plan(const struct tuning *tuning, struct text *out)
{
    const struct problem *problem = &tuning->evaluator.problem;
    struct trial shown = tuning->winner ? *tuning->winner : *tuning->best;
    shown.division = tuning->winner ? NULL : shown.division;
    findings_describe_trial(problem, &shown, out);
    text_printf(out, "As written, %s is %s.\n", problem->objective.path,
                measure_describe(problem->objective.measure, tuning->as_written.objective.estimate.mean).text);
}

static void put_plan(struct text *out, const struct tuning *tuning)
{
    if (tuning->winner)
        begin_section(out, "plan", "The recommended plan",
                      "These settings were confirmed on replications that the search did not use.");
    else
        begin_section(out, "plan", "No plan meets the goals",
                      "These settings came closest in the search, and were not confirmed.");
    text_printf(out, "<ul>");
    put_lines(out, "li", tuning, describe_plan);
    text_printf(out, "</ul>");
    if (tuning->winner)
        put_lines(out, "p", tuning, findings_describe_winning_variant);
    put_lines(out, "p", tuning, findings_describe_cases);
    end_section(out);
}

static void put_teams(struct text *out, const struct tuning *tuning)
{
    struct table table = findings_division_table(tuning);
    begin_section(out, "teams", "What changes for each team", "The brackets hold 95% intervals.");
    put_table(out, &table);
    out->failed |= table.failed;
    table_free(&table);
    put_lines(out, "p", tuning, findings_describe_margins);
    end_section(out);
}

static bool is_plotted(const struct trial *trial)
{
    return !trial->refusal && !trial->objective.failure && isfinite(trial->cost.mean) && isfinite(trial->wait.mean);
}

static void draw_trade_off(struct text *out, const struct tuning *tuning)
{
    enum { HEIGHT = 240, MOST_DOTS = 2000 };
    const struct trial *const end = tuning->trials + tuning->trial_count;
    double least_cost = INFINITY, most_cost = 0, most_wait = 0;
    for (const struct trial *trial = tuning->trials; trial < end; trial++) {
        if (!is_plotted(trial))
            continue;
        least_cost = fmin(least_cost, trial->cost.mean);
        most_cost = fmax(most_cost, trial->cost.mean);
        most_wait = fmax(most_wait, trial->wait.mean);
    }
    if (most_cost <= least_cost) {
        begin_section(out, "trade-off", "Cost against wait",
                      most_cost > 0 ? "All settings that were tried cost the same." : "The nodes have no price.");
        end_section(out);
        return;
    }
    begin_section(out, "trade-off", "Cost against wait", "Each dot is one setting of the search.");
    text_printf(out, "<p class=\"legend\">");
    put_key(out, variant_colour(0), "meets the goals");
    put_key(out, variant_colour(1), "misses a goal");
    text_printf(out, "</p>");
    begin_charts(out, false);
    struct chart chart = chart_begin(
        out, (struct chart_frame){.title = "The settings that were tried", .height = HEIGHT, .left = AXIS_MARGIN});
    chart.x = scale_of_amounts("cost in the period", MEASURES[MEASURE_PERIOD_COST].unit, most_cost);
    chart.y = scale_of_amounts("mean wait", MEASURES[MEASURE_WAIT_MEAN].unit, most_wait);
    chart_x_axis(&chart);
    chart_y_axis(&chart);
    for (const struct trial *trial = tuning->trials; trial < end && trial < tuning->trials + MOST_DOTS; trial++)
        if (is_plotted(trial))
            chart_dot(&chart, variant_colour(trial->score.excess > 0), chart_x(&chart, trial->cost.mean),
                      chart_y(&chart, trial->wait.mean));
    if (is_plotted(tuning->best))
        chart_text(&chart, chart_x(&chart, tuning->best->cost.mean), -6, chart_y(&chart, tuning->best->wait.mean) - 6,
                   "end", "the search's best");
    chart_end(&chart);
    end_charts(out);
    end_section(out);
}

static void describe_export(const struct tuning *tuning, struct text *out)
{
    struct error error;
    struct variant *variant = problem_resolve(&tuning->evaluator.problem, (struct tuned_settings){0}, &error);
    text_printf(out, "simcluster export %s '", variant && variant->uses_quotas ? "kueue" : "slurm");
    for (const char *at = tuning->folder; *at; at++)
        text_printf(out, *at == '\'' ? "'\\'%c" : "%c", *at);
    text_printf(out, "/" TUNED_SCENARIO_FILE "' --onto YOUR-FILES -o new");
    variant_destroy(variant);
}

bool findings_write_page(const struct tuning *tuning, FILE *file)
{
    struct text out = {0};
    begin_page(&out, tuning->evaluator.problem.scenario_name, "A plan from simcluster tune");
    put_plan(&out, tuning);
    if (tuning->winner && tuning->winner->division)
        put_teams(&out, tuning);
    draw_trade_off(&out, tuning);
    if (tuning->winner) {
        begin_section(&out, "export", "Applying the plan",
                      "This command gives your own files back with only these settings changed. For HyperPod's files, "
                      "write hyperpod as the format.");
        put_lines(&out, "p class=\"command\"", tuning, describe_export);
        end_section(&out);
    }
    return write_page(&out, file);
}
