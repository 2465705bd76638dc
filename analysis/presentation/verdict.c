/* The variant to choose, or why there is none; why it wins; and its price. */
#include "analysis/presentation/presentation.h"

#include <math.h>

enum { MOST_NAMED_VARIANTS = 5, MOST_LISTED_LOADS = 24 };

/* A smaller change of a cost reads as none. */
#define SAME_COST_SHARE 0.001

static void end_line(struct presentation *presentation)
{
    end_sentence(presentation, &presentation->verdict, false);
}

static const char *name_of(const struct presentation *presentation, uint32_t variant, struct label *room)
{
    *room = choice_label(presentation->comparison, variant);
    return room->text;
}

#define NAME(variant) name_of(presentation, variant, &(struct label){""})

/* "misses wait_max at most 10m: 1h", and so on for each goal that the variant misses. */
static void say_misses(struct presentation *presentation, uint32_t variant)
{
    const struct goals goals = comparison_goals(presentation->comparison);
    const char *joint = "misses";
    for (size_t i = 0; i < goals.count; i++) {
        const struct metric_value value = metric_read(&goals.items[i].metric, presentation->comparison, variant);
        if (goal_is_met(&goals.items[i], &value))
            continue;
        SAY(presentation, "%s %s (%s)", joint, goal_label(presentation->comparison, &goals.items[i]).text,
            goal_value_label(presentation->comparison, &goals.items[i], &value).text);
        joint = " and";
    }
}

static void say_drops(struct presentation *presentation, const struct ranking *ranking, uint32_t variant)
{
    static const char *const WORDS[DROP_KINDS][2] = {{"rejects", ""}, {"lets", " time out"}, {"leaves", " unfinished"}};
    const uint32_t kind = dropped_kind(presentation->comparison, ranking, variant);
    const double more =
        comparison_paired(presentation->comparison, variant, ranking->most_complete, DROP_MEASURES[kind]).mean;
    SAY(presentation, "%s %s more job%s%s than %s", WORDS[kind][0], unit_describe(UNIT_COUNT, more).text, plural(more),
        WORDS[kind][1], NAME(ranking->most_complete));
}

static void say_standing(struct presentation *presentation, const struct ranking *ranking, uint32_t variant)
{
    const struct comparison *comparison = presentation->comparison;
    const enum standing standing = standing_of(comparison, ranking, variant);
    const double stuck = overall_mean(comparison, variant, MEASURE_STUCK);
    if (standing == STANDING_STORM)
        SAY(presentation, "is stopped by an eviction %s", storm_phrase(comparison, variant).text);
    else if (standing == STANDING_STUCK_JOBS && stuck > 0)
        SAY(presentation, "leaves %s job%s stuck", unit_describe(UNIT_COUNT, stuck).text, plural(stuck));
    else if (standing == STANDING_STUCK_JOBS)
        SAY(presentation, "leaves jobs stuck");
    else if (standing == STANDING_DROPS_JOBS)
        say_drops(presentation, ranking, variant);
    else if (standing == STANDING_MISSES_GOAL)
        say_misses(presentation, variant);
    else
        SAY(presentation, "meets all goals");
}

/* "40m, against 59m in first-come (-31% ±4%)". */
static void say_lead(struct presentation *presentation, const struct ranking *ranking)
{
    const struct comparison *comparison = presentation->comparison;
    const double next = overall_mean(comparison, ranking->next_best, ranking->by);
    SAY(presentation, "%s, against %s in %s (%s)",
        amount_label(comparison, ranking->by, overall_mean(comparison, ranking->best, ranking->by)).text,
        amount_label(comparison, ranking->by, next).text, NAME(ranking->next_best),
        difference_phrase(ranking->lead, MEASURES[ranking->by].unit, next).text);
}

static void say_reason(struct presentation *presentation, const struct ranking *ranking)
{
    const bool has_goals = comparison_goals(presentation->comparison).count;
    if (ranking->next_best == SIM_NONE) {
        SAY(presentation, "%s",
            ranking->equals ? "It gives the same mean wait and cost as every other variant that can be chosen."
            : has_goals     ? "It is the only variant that meets all goals."
                            : "It is the only variant that can be ranked.");
        return;
    }
    if (has_goals)
        SAY(presentation, "Of the %u variants that meet all goals, %s", ranking->ranked,
            ranking_is_doubtful(ranking) ? NAME(ranking->best) : "it");
    else
        SAY(presentation, "%s", ranking_is_doubtful(ranking) ? NAME(ranking->best) : "It");
    if (ranking->by != MEASURE_WAIT_MEAN)
        SAY(presentation, " has the lowest %s: ", MEASURES[ranking->by].label);
    else
        SAY(presentation, " has the shortest mean wait%s: ", ranking->dearer_left_out ? " among the cheapest" : "");
    say_lead(presentation, ranking);
    const enum significance significance = significance_of(ranking->lead);
    SAY(presentation, significance == CHANGE_CLEAR   ? ". That lead is beyond noise."
                      : significance == CHANGE_NOISE ? ". More replications may tell the two apart."
                                                     : ". That lead is not tested against chance.");
    if (ranking->equals)
        SAY(presentation, " %u other variant%s the same result.", ranking->equals,
            ranking->equals == 1 ? " gives" : "s give");
}

static bool has_more(const struct comparison *comparison, uint32_t variant, enum measure measure)
{
    const struct estimate change = comparison_difference(comparison, variant, SIM_NONE, measure);
    return (significance_of(change) == CHANGE_CLEAR || significance_of(change) == CHANGE_UNTESTED) && change.mean > 0;
}

static void say_harms(struct presentation *presentation, uint32_t variant)
{
    const enum measure lost = measure_in(MEASURE_LOST_GPU_HOURS, presentation->resource);
    const struct {
        enum measure measure;
        const char *what;
    } harms[] = {{MEASURE_PREEMPTIONS, "evictions"},
                 {MEASURE_INTERRUPTIONS, "interruptions"},
                 {lost, MEASURES[lost].label},
                 {MEASURE_TIMEOUT, "timeouts"},
                 {MEASURE_UNFINISHED, "unfinished jobs"},
                 {MEASURE_REJECTED, "rejected jobs"}};
    uint32_t all = 0, said = 0;
    for (size_t i = 0; i < COUNT_OF(harms); i++)
        all += has_more(presentation->comparison, variant, harms[i].measure);
    for (size_t i = 0; i < COUNT_OF(harms); i++) {
        if (!has_more(presentation->comparison, variant, harms[i].measure))
            continue;
        const double more = comparison_difference(presentation->comparison, variant, SIM_NONE, harms[i].measure).mean;
        said++;
        SAY(presentation, "%s %s more %s%s",
            said == 1     ? " Its price is"
            : said == all ? " and"
                          : ",",
            measure_describe(harms[i].measure, more).text, harms[i].what, said == all ? "." : "");
    }
}

static void say_price(struct presentation *presentation, uint32_t variant)
{
    const struct comparison *comparison = presentation->comparison;
    const uint32_t baseline = presentation->featured[0];
    const enum measure cost = comparison_leading(comparison, MEASURE_COST);
    const struct estimate dearer = comparison_difference(comparison, variant, SIM_NONE, cost);
    const struct label wait = change_phrase(comparison, variant, SIM_NONE, MEASURE_WAIT_MEAN);
    SAY(presentation, "Against %s, it %s%s", NAME(baseline),
        *wait.text ? "changes the mean wait by " : "has the same mean wait", wait.text);
    if (fabs(dearer.mean) > SAME_COST_SHARE * overall_mean(comparison, baseline, cost))
        SAY(presentation, " and costs %s %s (%s)", amount_label(comparison, cost, fabs(dearer.mean)).text,
            dearer.mean > 0 ? "more" : "less", change_phrase(comparison, variant, SIM_NONE, cost).text);
    else if (dearer.count)
        SAY(presentation, " and costs the same");
    SAY(presentation, ".");
    say_harms(presentation, variant);
    if (!describe_losers(presentation, variant, true))
        SAY(presentation, " No team or other group of jobs %sloses by it.",
            presentation->has_intervals ? "clearly " : "");
    end_line(presentation);
}

/* Names the variants under the baseline's load that cannot be chosen: first those that failed, then those that miss a
 * goal. */
static void list_unranked(struct presentation *presentation)
{
    const struct comparison_plan *plan = comparison_plan(presentation->comparison);
    for (int failed = 1; failed >= 0; failed--) {
        uint32_t count = 0;
        for (uint32_t variant = 0; variant < plan->variant_count; variant++) {
            if (plan->variants[variant].load != plan->variants[plan->baseline].load)
                continue;
            const enum standing standing = standing_of(presentation->comparison, presentation->ranking, variant);
            if (standing == STANDING_RANKED || (standing > STANDING_MISSES_GOAL) != failed ||
                ++count > MOST_NAMED_VARIANTS)
                continue;
            SAY(presentation, "%s ", NAME(variant));
            say_standing(presentation, presentation->ranking, variant);
            SAY(presentation, failed ? ", so it is not ranked." : ".");
            end_line(presentation);
        }
        if (count > MOST_NAMED_VARIANTS) {
            SAY(presentation,
                failed ? "Others that are not ranked: %u. summary.csv has their figures."
                       : "Others that miss a goal: %u. goals.csv has all.",
                count - MOST_NAMED_VARIANTS);
            end_line(presentation);
        }
    }
}

static void say_choice(struct presentation *presentation, const struct ranking *ranking)
{
    const uint32_t nearest = ranking->best == SIM_NONE ? nearest_to_goals(presentation->comparison, ranking) : SIM_NONE;
    if (ranking->variant_count == 1) {
        SAY(presentation, "%s ", NAME(ranking->reference));
        say_standing(presentation, ranking, ranking->reference);
    } else if (nearest != SIM_NONE) {
        SAY(presentation, "No variant can be chosen, since none meets all goals. The nearest is %s", NAME(nearest));
    } else if (ranking->best == SIM_NONE) {
        SAY(presentation, "No variant can be chosen, since none runs its jobs to their end");
    } else if (ranking_is_doubtful(ranking)) {
        SAY(presentation, "No variant is clearly the best: %s leads %s, but only within noise", NAME(ranking->best),
            NAME(ranking->next_best));
    } else {
        SAY(presentation, "%s %s", ranking->best == presentation->featured[0] ? "Keep" : "Choose", NAME(ranking->best));
    }
    SAY(presentation, ".");
}

static bool has_something_to_judge(const struct presentation *presentation, const struct ranking *ranking)
{
    return ranking->variant_count > 1 || !ranking->ranked || comparison_goals(presentation->comparison).count;
}

static void list_other_loads(struct presentation *presentation)
{
    const struct comparison_plan *plan = comparison_plan(presentation->comparison);
    uint32_t count = 0;
    for (uint32_t load = 0; load < plan->load_count; load++) {
        const struct ranking *ranking = &presentation->rankings[load];
        if (ranking == presentation->ranking || !has_something_to_judge(presentation, ranking) ||
            ++count > MOST_LISTED_LOADS)
            continue;
        SAY(presentation, "With %s: ", label_of(plan->loads[load], LONGEST_LABEL).text);
        say_choice(presentation, ranking);
        if (ranking->best != SIM_NONE && ranking->variant_count > 1) {
            SAY(presentation, " ");
            say_reason(presentation, ranking);
        }
        end_line(presentation);
    }
    if (count > MOST_LISTED_LOADS) {
        SAY(presentation, "There are %u more loads; --format json has the best for each.", count - MOST_LISTED_LOADS);
        end_line(presentation);
    }
}

static void say_waits(struct presentation *presentation, uint32_t variant)
{
    const struct comparison *comparison = presentation->comparison;
    const enum measure utilization = comparison_leading(comparison, MEASURE_GPU_UTILIZATION);
    if (isnan(overall_mean(comparison, variant, MEASURE_WAIT_MEAN)))
        SAY(presentation, "No job was queued.");
    else if (overall_mean(comparison, variant, MEASURE_WAIT_MAX) == 0)
        SAY(presentation, "No job waited.");
    else
        SAY(presentation, "Jobs waited %s on average, and 95%% of them at most %s.",
            overall_text(comparison, variant, MEASURE_WAIT_MEAN).text,
            overall_text(comparison, variant, MEASURE_WAIT_P95).text);
    if (!isnan(overall_mean(comparison, variant, utilization)))
        SAY(presentation, " %ss were %s used.", resource_name(presentation->resource),
            overall_text(comparison, variant, utilization).text);
}

static void explain_choice(struct presentation *presentation)
{
    const struct ranking *ranking = presentation->ranking;
    const uint32_t baseline = presentation->featured[0];
    if (ranking->best != SIM_NONE) {
        say_reason(presentation, ranking);
        end_line(presentation);
        if (ranking->best != baseline && !comparison_failure(presentation->comparison, baseline))
            say_price(presentation, ranking->best);
    }
    list_unranked(presentation);
}

void add_verdict(struct presentation *presentation)
{
    const struct comparison_plan *plan = comparison_plan(presentation->comparison);
    const struct ranking *ranking = presentation->ranking;
    if (plan->load_count > 1)
        SAY(presentation, "With %s: ", label_of(plan->loads[plan->variants[plan->baseline].load], LONGEST_LABEL).text);
    if (has_something_to_judge(presentation, ranking))
        say_choice(presentation, ranking);
    else
        say_waits(presentation, plan->baseline);
    presentation->headline = presentation_keep_draft(presentation);
    if (ranking->variant_count > 1) {
        explain_choice(presentation);
    } else if (has_something_to_judge(presentation, ranking) &&
               comparison_failure(presentation->comparison, plan->baseline) != FAILURE_STORM) {
        say_waits(presentation, plan->baseline);
        end_line(presentation);
    }
    list_other_loads(presentation);
    if (plan->load_count > 1 && plan->load_count == plan->variant_count) {
        SAY(presentation, "Each variant has a load of its own, so there is nothing to choose between them.");
        end_line(presentation);
    }
}
