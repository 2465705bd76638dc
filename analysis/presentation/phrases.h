/* Names and differences as the terminal and the page both spell them. */
#ifndef ANALYSIS_PRESENTATION_PHRASES_H
#define ANALYSIS_PRESENTATION_PHRASES_H

#include "analysis/goals.h"
#include "base/table.h"

enum { LONGEST_LABEL = 60 };

struct label {
    char text[4 * LONGEST_LABEL + 1];
};

/* A user's name on one line, its middle left out if it is wider than `width`, which is at most LONGEST_LABEL. */
struct label label_of(const char *name, size_t width);
struct label variant_label(const struct comparison *comparison, uint32_t variant);

/* As variant_label, but a point of a sweep is named by its settings, without those of its load: "team.*.borrow_limit =
 * 50". */
struct label choice_label(const struct comparison *comparison, uint32_t variant);

struct label group_label(const struct comparison *comparison, uint32_t group);

/* The path of a [sweep] line, without its section unless that tells it from another. */
struct label axis_label(const struct comparison_plan *plan, uint32_t axis);

/* "+3h 20m", "-1.5 pts". */
struct label signed_amount(enum measure_unit unit, double amount);

/* "-65%", or "-65% ±4%" with an interval, as a share of `base`; an amount if that is NAN. Empty if there is no
 * difference. */
struct label difference_phrase(struct estimate difference, enum measure_unit unit, double base);

/* Whether the change from the baseline reads well as a percentage: not from 0, of a share, or many times over. */
bool suits_percentage(const struct comparison *comparison, uint32_t variant, uint32_t group, enum measure measure);

/* The change from the baseline, as a percentage if that suits it. */
struct label change_phrase(const struct comparison *comparison, uint32_t variant, uint32_t group, enum measure measure);

/* With the currency, where the measure is money: "cost (USD)", "1,200 USD", "cost at most 5,000 USD". */
const char *currency_of(const struct comparison *comparison);
struct label measure_label(const struct comparison *comparison, enum measure measure);
struct label amount_label(const struct comparison *comparison, enum measure measure, double value);
struct label goal_label(const struct comparison *comparison, const struct goal *goal);

/* "42m for vision". */
struct label goal_value_label(const struct comparison *comparison, const struct goal *goal,
                              const struct metric_value *value);

/* "storm at 3d 2h". */
struct label storm_phrase(const struct comparison *comparison, uint32_t variant);

/* For groups of the kind GROUP_SIZE, which come in the order in which replications first had them. */
void sort_by_size(const struct comparison *comparison, uint32_t *groups, uint32_t count);

enum tone { TONE_PLAIN, TONE_BETTER, TONE_WORSE, TONE_NOISE };
enum tone tone_of(struct estimate difference, enum measure measure);

static inline double overall_mean(const struct comparison *comparison, uint32_t variant, enum measure measure)
{
    return comparison_mean(comparison, variant, SIM_NONE, measure).mean;
}

static inline struct measure_text overall_text(const struct comparison *comparison, uint32_t variant,
                                               enum measure measure)
{
    return measure_describe(measure, overall_mean(comparison, variant, measure));
}

static inline const char *resource_name(uint32_t resource)
{
    return resource == SIM_GPU ? "GPU" : "CPU";
}

static inline const char *plural(double count)
{
    return count == 1 ? "" : "s";
}

/* NULL if the variant has none. */
static inline const struct named_arrays *variant_charts(const struct comparison *comparison, uint32_t variant)
{
    const struct run_summary *summary = comparison_summary(comparison, variant);
    return summary && summary->charts.list.count ? &summary->charts : NULL;
}

#endif
