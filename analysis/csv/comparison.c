/* comparison.csv. */
#include "analysis/comparison.h"

#include "base/csv_writer.h"

static const char *verdict_name(struct estimate difference)
{
    switch (significance_of(difference)) {
    case CHANGE_SAME:
        return "same";
    case CHANGE_UNTESTED:
        return "untested";
    case CHANGE_NOISE:
        return "within_noise";
    case CHANGE_CLEAR:
        return difference.mean > 0 ? "higher" : "lower";
    default:
        return NULL;
    }
}

static void put_estimate(struct csv_writer *csv, struct estimate estimate)
{
    csv_put_number(csv, estimate.mean);
    csv_put_number(csv, estimate.low);
    csv_put_number(csv, estimate.high);
}

static void write_team(const struct comparison *comparison, struct csv_writer *csv, uint32_t variant, uint32_t team)
{
    const struct comparison_plan *plan = comparison_plan(comparison);
    const bool whole = team == SIM_NONE;
    if (!comparison_mean(comparison, variant, team, MEASURE_JOBS).count)
        return;
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
        const struct estimate mean = comparison_mean(comparison, variant, team, measure);
        if (!(MEASURES[measure].scope & (whole ? SCOPE_RUN : SCOPE_TEAM)))
            continue;
        const struct estimate difference = comparison_difference(comparison, variant, team, measure);
        csv_put_text(csv, plan->variants[variant].name);
        csv_put_text(csv, whole ? "run" : "team");
        csv_put_text(csv, whole ? "all" : comparison_team_name(comparison, team));
        csv_put_text(csv, MEASURES[measure].name);
        csv_put_integer(csv, mean.count);
        put_estimate(csv, mean);
        csv_put_text(csv, plan->variants[plan->baseline].name);
        put_estimate(csv, difference);
        csv_put_text(csv, variant == plan->baseline ? "baseline" : verdict_name(difference));
        csv_end_row(csv);
    }
}

bool comparison_write_csv(const struct comparison *comparison, FILE *file)
{
    struct csv_writer csv = {.file = file};
    csv_put_cells(&csv, "variant,scope,team,measure,replications,mean,low,high,"
                        "baseline,difference,difference_low,difference_high,verdict");
    csv_end_row(&csv);
    for (uint32_t variant = 0; variant < comparison_plan(comparison)->variant_count; variant++) {
        write_team(comparison, &csv, variant, SIM_NONE);
        for (uint32_t team = 0; team < comparison_team_count(comparison); team++)
            write_team(comparison, &csv, variant, team);
    }
    return csv_flush(&csv);
}
