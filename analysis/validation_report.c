#include "analysis/measures.h"
#include "analysis/validation.h"
#include "base/csv_writer.h"
#include "base/table.h"

#include <math.h>

enum { MOST_ROWS_SHOWN = 10 };

/* The bounds of the verdicts, which docs/validate.md states. */
#define TRUSTED_AGREEMENT 0.85
#define ROUGH_AGREEMENT 0.7
#define ROUGH_FACTOR 2.0

enum trust { TRUST_NO, TRUST_ROUGHLY, TRUST_YES, TRUST_UNKNOWN };

static const char *const trust_words[] = {"no", "roughly", "yes", "unknown"};

static const struct {
    const char *name, *plural, *question;
} groupings[WAIT_GROUPINGS] = {
    [COMPARE_ALL] = {"all", "", ""},
    [COMPARE_BY_TEAM] = {"team", "teams", "Which teams wait longer"},
    [COMPARE_BY_PARTITION] = {"partition", "partitions", "Which partitions wait longer"},
    [COMPARE_BY_SIZE] = {"size", "sizes", "Which job sizes wait longer"},
    [COMPARE_BY_PERIOD] = {"period", "periods", "When waits are long"},
};

static struct measure_text seconds(double value)
{
    return unit_describe(UNIT_SECONDS, value);
}

static struct measure_text count_of(size_t value)
{
    return unit_describe(UNIT_COUNT, (double)value);
}

/* ---- Tables ---- */

static void describe_left_out(size_t jobs, const char *why, struct text *out)
{
    if (jobs)
        text_printf(out, "Left out: %s that %s.\n", count_of(jobs).text, why);
}

static void add_pair(struct table *table, double recorded, double simulated)
{
    table_cell(table, "%s", seconds(recorded).text);
    table_cell(table, "%s", seconds(simulated).text);
}

static void add_group(struct table *table, enum wait_grouping grouping, const struct wait_group *group)
{
    const bool needs_its_kind = grouping == COMPARE_BY_TEAM || grouping == COMPARE_BY_PARTITION;
    table_cell(table, "%s%s%s", needs_its_kind ? groupings[grouping].name : "", needs_its_kind ? " " : "", group->name);
    table_cell(table, "%s", count_of(group->jobs).text);
    add_pair(table, group->recorded.mean, group->simulated.mean);
    add_pair(table, group->recorded.p50, group->simulated.p50);
    add_pair(table, group->recorded.p95, group->simulated.p95);
    table_cell(table, "%.2f", group->distance);
}

static void describe_groups(const struct validation *validation, struct text *out)
{
    struct table table = {.alignment = "lrrrrrrrr"};
    table_cells(&table, "\t\trecorded\tsimulated\trecorded\tsimulated\trecorded\tsimulated\t");
    table_cells(&table, "\tjobs\tmean\tmean\tmedian\tmedian\tp95\tp95\tdistance");
    size_t not_shown = 0;
    for (enum wait_grouping grouping = COMPARE_ALL; grouping < COMPARE_BY_PERIOD; grouping++) {
        const size_t count = validation->by[grouping].groups.count;
        if (count < 2 && grouping != COMPARE_ALL)
            continue;
        for (size_t i = 0; i < count && i < MOST_ROWS_SHOWN; i++)
            add_group(&table, grouping, &validation->by[grouping].groups.items[i]);
        not_shown += count > MOST_ROWS_SHOWN ? count - MOST_ROWS_SHOWN : 0;
    }
    text_printf(out, "\n");
    table_finish(&table, out);
    text_printf(out, "\nDistance is the largest gap between the two distributions: 0 if they are equal, 1 if apart.\n");
    if (not_shown)
        text_printf(out, "--csv lists %s more groups.\n", count_of(not_shown).text);
}

static void describe_misses(const struct validation *validation, struct text *out)
{
    if (!validation->miss_count)
        return;
    struct table table = {.alignment = "llrrr"};
    table_cells(&table, "job\tteam\tsubmit\trecorded\tsimulated");
    for (size_t i = 0; i < validation->miss_count; i++) {
        const struct wait_miss *miss = &validation->misses[i];
        table_cell(&table, "%s", miss->id);
        table_cell(&table, "%s", miss->team);
        table_cell(&table, "%s", duration_describe(miss->submit).text);
        add_pair(&table, miss->recorded, miss->simulated);
    }
    text_printf(out, "\nWorst misses\n");
    table_finish(&table, out);
}

/* ---- The verdict ---- */

static enum trust trust_in_figure(double recorded, double simulated)
{
    if (waits_are_close(recorded, simulated))
        return TRUST_YES;
    return fmax(recorded, simulated) <= ROUGH_FACTOR * fmin(recorded, simulated) ? TRUST_ROUGHLY : TRUST_NO;
}

static enum trust trust_in_agreement(double share)
{
    return share >= TRUSTED_AGREEMENT ? TRUST_YES : share >= ROUGH_AGREEMENT ? TRUST_ROUGHLY : TRUST_NO;
}

static void begin_verdict(const char *question, enum trust trust, struct text *out)
{
    text_printf(out, "  %-29s %-8s", question, trust_words[trust]);
}

static enum trust judge_level(const struct wait_group *all, struct text *out)
{
    const enum trust mean = trust_in_figure(all->recorded.mean, all->simulated.mean);
    const enum trust tail = trust_in_figure(all->recorded.p95, all->simulated.p95);
    const enum trust trust = mean < tail ? mean : tail;
    begin_verdict("How long waits are", trust, out);
    text_printf(out, "mean %s for a recorded %s, p95 %s for %s\n", seconds(all->simulated.mean).text,
                seconds(all->recorded.mean).text, seconds(all->simulated.p95).text, seconds(all->recorded.p95).text);
    return trust;
}

static void judge_ranking(const struct validation *validation, enum wait_grouping grouping, struct text *out)
{
    const struct grouped_waits *grouped = &validation->by[grouping];
    if (grouped->groups.count < 2)
        return;
    if (!grouped->pairs) {
        begin_verdict(groupings[grouping].question, TRUST_UNKNOWN, out);
        text_printf(out, "no two %s of %d jobs or more differ in the record\n", groupings[grouping].plural,
                    FEWEST_JOBS_TO_JUDGE);
        return;
    }
    const double share = (double)grouped->pairs_alike / (double)grouped->pairs;
    begin_verdict(groupings[grouping].question, trust_in_agreement(share), out);
    text_printf(out, "the recorded order in %s of %s pairs of %ss (%.0f%%)\n", count_of(grouped->pairs_alike).text,
                count_of(grouped->pairs).text,
                grouping == COMPARE_BY_PERIOD ? validation->period_name : groupings[grouping].name, 100 * share);
}

static void advise(const struct wait_group *all, enum trust level, struct text *out)
{
    if (all->recorded.p95 <= CLOSE_SECONDS && all->simulated.p95 <= CLOSE_SECONDS)
        text_printf(out, "\nHardly a job waits in this history, so it says little about the model under load.\n");
    else if (level == TRUST_YES)
        text_printf(out, "\nQuote simulated waits where the answer is yes; elsewhere compare variants only.\n");
    else if (all->simulated.mean < all->recorded.mean)
        text_printf(out, "\nThe real cluster held jobs back more than the model does. Look for limits, reservations, "
                         "held jobs\nand downtime that the scenario lacks. Until then, compare variants with each "
                         "other, and do not\nquote their waits as forecasts.\n");
    else
        text_printf(out, "\nThe model holds jobs back more than the real cluster did. Look for missing nodes, a "
                         "stricter policy,\nand nodes that jobs shared. Until then, compare variants with each other, "
                         "and do not quote their\nwaits as forecasts.\n");
}

static void describe_verdict(const struct validation *validation, struct text *out)
{
    const struct wait_group *all = validation->by[COMPARE_ALL].groups.items;
    if (all->jobs < FEWEST_JOBS_TO_JUDGE) {
        text_printf(out, "\nVerdict: none, because fewer than %d jobs can be compared.\n", FEWEST_JOBS_TO_JUDGE);
        return;
    }
    text_printf(out, "\nVerdict: can the model be trusted for this?\n");
    const enum trust level = judge_level(all, out);
    for (enum wait_grouping grouping = COMPARE_BY_TEAM; grouping < WAIT_GROUPINGS; grouping++)
        judge_ranking(validation, grouping, out);
    begin_verdict("One job's wait", trust_in_agreement(all->close_share), out);
    text_printf(out, "%.0f%% of jobs are within %.0f%% or %s of the record\n", 100 * all->close_share,
                100 * CLOSE_SHARE, seconds(CLOSE_SECONDS).text);
    if (validation->never_started * 100 > all->jobs)
        text_printf(out, "\nOver 1%% of the recorded jobs never started in the simulation, so their load is missing; "
                         "see `simcluster check`.\n");
    advise(all, level, out);
}

static void describe_moving_mean(struct moving_mean mean, struct text *out)
{
    if (!mean.windows) {
        text_printf(out, "\nThe history is too short for a two-week moving mean.\n");
        return;
    }
    text_printf(out, "\nThe two-week moving mean wait has a mean absolute error of %s", seconds(mean.error).text);
    if (mean.recorded > 0)
        text_printf(out, ", which is %.1f%% of the recorded one", 100 * mean.error / mean.recorded);
    text_printf(out, ".\n");
}

void validation_describe(const struct validation *validation, struct text *out)
{
    describe_left_out(validation->running_at_start, "were running when the history begins", out);
    describe_left_out(validation->without_record, "have no recorded wait", out);
    describe_left_out(validation->in_warmup, "came during the warm-up", out);
    describe_left_out(validation->never_started, "never started in the simulation", out);
    describe_groups(validation, out);
    describe_moving_mean(validation->moving_mean, out);
    describe_misses(validation, out);
    describe_verdict(validation, out);
}

/* ---- CSV ---- */

static void put_figures(struct csv_writer *csv, struct wait_figures figures)
{
    csv_put_number(csv, figures.mean);
    csv_put_number(csv, figures.p50);
    csv_put_number(csv, figures.p95);
    csv_put_number(csv, figures.max);
}

static void put_moving_mean(struct csv_writer *csv, struct moving_mean mean)
{
    if (mean.windows)
        csv_put_number(csv, mean.error);
    else
        csv_put_empty(csv);
    if (mean.recorded > 0)
        csv_put_number(csv, mean.error / mean.recorded);
    else
        csv_put_empty(csv);
}

void validation_write_csv(const struct validation *validation, FILE *file)
{
    struct csv_writer csv = {.file = file};
    csv_put_cells(
        &csv,
        "by,group,jobs,recorded_mean,recorded_p50,recorded_p95,recorded_max,simulated_mean,"
        "simulated_p50,simulated_p95,simulated_max,distance,close_share,moving_mean_error,moving_mean_error_share");
    csv_end_row(&csv);
    for (enum wait_grouping grouping = COMPARE_ALL; grouping < WAIT_GROUPINGS; grouping++)
        for (size_t i = 0; i < validation->by[grouping].groups.count; i++) {
            const struct wait_group *group = &validation->by[grouping].groups.items[i];
            csv_put_text(&csv, groupings[grouping].name);
            csv_put_text(&csv, group->name);
            csv_put_integer(&csv, (int64_t)group->jobs);
            put_figures(&csv, group->recorded);
            put_figures(&csv, group->simulated);
            csv_put_number(&csv, group->distance);
            csv_put_number(&csv, group->close_share);
            put_moving_mean(&csv, grouping == COMPARE_ALL ? validation->moving_mean : (struct moving_mean){0});
            csv_end_row(&csv);
        }
    csv_flush(&csv);
}
