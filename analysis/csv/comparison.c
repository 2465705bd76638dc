/* comparison.csv and groups.csv. */
#include "analysis/comparison.h"

#include "base/csv_writer.h"

static void put_estimate(struct csv_writer *csv, struct estimate estimate)
{
    csv_put_number(csv, estimate.mean);
    csv_put_number(csv, estimate.low);
    csv_put_number(csv, estimate.high);
}

static void write_group(const struct comparison *comparison, struct csv_writer *csv, uint32_t variant, uint32_t group)
{
    const struct comparison_plan *plan = comparison_plan(comparison);
    const bool whole = group == SIM_NONE;
    const enum measure_scope scope = whole ? SCOPE_RUN : kind_of_group(group) == GROUP_TEAM ? SCOPE_TEAM : SCOPE_GROUP;
    if (!(whole ? comparison_run_count(comparison, variant)
                : comparison_mean(comparison, variant, group, MEASURE_JOBS).count))
        return;
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
        if (!(MEASURES[measure].scope & scope))
            continue;
        const struct estimate mean = comparison_mean(comparison, variant, group, measure);
        const struct estimate difference = comparison_difference(comparison, variant, group, measure);
        csv_put_text(csv, plan->variants[variant].name);
        csv_put_text(csv, whole ? "run" : GROUP_KIND_INFO[kind_of_group(group)].name);
        csv_put_text(csv, whole ? "all" : comparison_group_name(comparison, group));
        csv_put_text(csv, MEASURES[measure].name);
        csv_put_integer(csv, mean.count);
        put_estimate(csv, mean);
        csv_put_text(csv, plan->variants[plan->baseline].name);
        put_estimate(csv, difference);
        csv_put_text(csv, variant == plan->baseline ? "baseline" : significance_name(difference));
        csv_end_row(csv);
    }
}

static void write_kind(const struct comparison *comparison, struct csv_writer *csv, uint32_t variant,
                       enum group_kind kind)
{
    for (uint32_t index = 0; index < comparison_group_count(comparison, kind); index++)
        write_group(comparison, csv, variant, group_id(kind, index));
}

#define ESTIMATE_COLUMNS "measure,replications,mean,low,high,baseline,difference,difference_low,difference_high,verdict"

bool comparison_write_csv(const struct comparison *comparison, FILE *file)
{
    struct csv_writer csv = {.file = file};
    csv_put_cells(&csv, "variant,scope,team," ESTIMATE_COLUMNS);
    csv_end_row(&csv);
    for (uint32_t variant = 0; variant < comparison_plan(comparison)->variant_count; variant++) {
        write_group(comparison, &csv, variant, SIM_NONE);
        write_kind(comparison, &csv, variant, GROUP_TEAM);
    }
    return csv_flush(&csv);
}

bool comparison_write_groups(const struct comparison *comparison, FILE *file)
{
    struct csv_writer csv = {.file = file};
    csv_put_cells(&csv, "variant,by,group," ESTIMATE_COLUMNS);
    csv_end_row(&csv);
    for (uint32_t variant = 0; variant < comparison_plan(comparison)->variant_count; variant++)
        for (enum group_kind kind = GROUP_PARTITION; kind < GROUP_KINDS; kind++)
            write_kind(comparison, &csv, variant, kind);
    return csv_flush(&csv);
}
