#include "analysis/presentation/phrases.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

enum { LONGEST_CURRENCY = 8 };

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

/* A terminal obeys both the ASCII controls and U+0080 to U+009F. */
static bool is_control(const char *character)
{
    const unsigned char first = (unsigned char)character[0];
    return first < ' ' || first == 0x7F || (first == 0xC2 && (unsigned char)character[1] < 0xA0);
}

struct label label_of(const char *name, size_t width)
{
    struct label label = {""};
    const size_t full = text_width(name), head = full > width ? width / 2 : full;
    const size_t tail_from = full > width ? full - (width - head - 1) : full;
    size_t used = 0;
    for (size_t index = 0; *name && used + 4 < sizeof label.text; index++) {
        int length = 1;
        while (length < 4 && continues_character(name[length]))
            length++;
        char *out = label.text + used;
        if (index == head)
            used += (size_t)sprintf(out, "…");
        else if (index < head || index >= tail_from)
            used += (size_t)(is_control(name) ? sprintf(out, "?") : sprintf(out, "%.*s", length, name));
        name += length;
    }
    return label;
}

/* What is too long is cut between characters. */
PRINTF_LIKE(1) static struct label label_printf(const char *format, ...)
{
    char text[sizeof(struct label) + 1] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    struct label label = {""};
    size_t length = strnlen(text, sizeof label.text - 1);
    while (length && continues_character(text[length]))
        length--;
    memcpy(label.text, text, length);
    return label;
}

/* Whether a line of the sweep sets the load: then the loads' names have its key. */
static bool is_load_axis(const struct comparison_plan *plan, uint32_t variant, uint32_t axis)
{
    const char *dot = strrchr(plan->axes[axis], '.');
    return plan->load_count > 1 && dot &&
           strstr(plan->loads[plan->variants[variant].load], label_printf("%s = ", dot).text);
}

struct label choice_label(const struct comparison *comparison, uint32_t variant)
{
    const struct comparison_plan *plan = comparison_plan(comparison);
    const struct compared_variant *point = &plan->variants[variant];
    if (!point->point)
        return variant_label(comparison, variant);
    struct label settings = {""};
    for (uint32_t axis = 0; axis < plan->axis_count; axis++)
        if (!is_load_axis(plan, variant, axis))
            settings = label_printf("%s%s%s = %s", settings.text, *settings.text ? " and " : "",
                                    label_of(plan->axes[axis], LONGEST_LABEL).text,
                                    label_of(point->point[axis], LONGEST_LABEL).text);
    const bool has_families = !plan->variants[1].point;
    if (*settings.text && !has_families)
        return settings;
    return label_printf("%s%s%s", label_of(point->family, LONGEST_LABEL).text, *settings.text ? " with " : "",
                        settings.text);
}

struct label variant_label(const struct comparison *comparison, uint32_t variant)
{
    return label_of(comparison_plan(comparison)->variants[variant].name, LONGEST_LABEL);
}

struct label group_label(const struct comparison *comparison, uint32_t group)
{
    struct short_text room;
    return label_of(group_title(kind_of_group(group), comparison_group_name(comparison, group),
                                comparison_resource(comparison), &room),
                    LONGEST_LABEL / 2);
}

struct label axis_label(const struct comparison_plan *plan, uint32_t axis)
{
    const char *path = plan->axes[axis];
    const char *dot = strchr(path, '.');
    const char *rest = dot ? dot + 1 : path;
    for (uint32_t other = 0; other < plan->axis_count; other++)
        if (other != axis && strstr(plan->axes[other], rest))
            rest = path;
    return label_of(rest, LONGEST_LABEL);
}

static struct measure_text bare_amount(enum measure_unit unit, double size)
{
    struct measure_text amount = unit_describe(unit, size);
    if (unit == UNIT_SHARE)
        snprintf(amount.text, sizeof amount.text, "%.*f", size * 100 < 0.095 ? 2 : 1, fmin(size * 100, 1e9));
    return amount;
}

struct label signed_amount(enum measure_unit unit, double amount)
{
    struct label label;
    snprintf(label.text, sizeof label.text, "%c%s%s", amount < 0 ? '-' : '+', bare_amount(unit, fabs(amount)).text,
             unit == UNIT_SHARE ? " pts" : "");
    return label;
}

/* Enough figures that a small change does not read as none, nor a large fall as all. */
static struct measure_text percentage(double share)
{
    struct measure_text text;
    const double percent = fmin(share * 100, 1e9);
    snprintf(text.text, sizeof text.text, "%.*f%%",
             percent < 0.095 ? 2 : percent < 9.5 || (percent > 99 && percent < 100), percent);
    return text;
}

bool suits_percentage(const struct comparison *comparison, uint32_t variant, uint32_t group, enum measure measure)
{
    const double base = comparison_mean(comparison, comparison_plan(comparison)->baseline, group, measure).mean;
    const double size = fabs(comparison_difference(comparison, variant, group, measure).mean);
    return MEASURES[measure].unit != UNIT_SHARE && base > 0 && !(size >= 10 * base);
}

struct label change_phrase(const struct comparison *comparison, uint32_t variant, uint32_t group, enum measure measure)
{
    const double base = comparison_mean(comparison, comparison_plan(comparison)->baseline, group, measure).mean;
    return difference_phrase(comparison_difference(comparison, variant, group, measure), MEASURES[measure].unit,
                             suits_percentage(comparison, variant, group, measure) ? base : NAN);
}

struct label difference_phrase(struct estimate difference, enum measure_unit unit, double base)
{
    const enum significance significance = significance_of(difference);
    struct label label = {""};
    if (significance == CHANGE_UNKNOWN || significance == CHANGE_SAME)
        return label;
    const double size = fabs(difference.mean), margin = difference.high - difference.mean;
    const bool relative = base > 0;
    const bool tested = significance != CHANGE_UNTESTED;
    snprintf(label.text, sizeof label.text, "%c%s%s%s%s", difference.mean < 0 ? '-' : '+',
             (relative ? percentage(size / base) : bare_amount(unit, size)).text, tested ? " ±" : "",
             tested ? (relative ? percentage(margin / base) : bare_amount(unit, margin)).text : "",
             unit == UNIT_SHARE ? " pts" : "");
    return label;
}

enum tone tone_of(struct estimate difference, enum measure measure)
{
    const enum significance significance = significance_of(difference);
    if (significance == CHANGE_NOISE)
        return TONE_NOISE;
    if (significance == CHANGE_UNKNOWN || significance == CHANGE_SAME || MEASURES[measure].better == BETTER_NEITHER)
        return TONE_PLAIN;
    return (difference.mean < 0) == (MEASURES[measure].better == BETTER_LOWER) ? TONE_BETTER : TONE_WORSE;
}

struct label storm_phrase(const struct comparison *comparison, uint32_t variant)
{
    const double time = overall_mean(comparison, variant, MEASURE_EVICTION_STORM_TIME);
    return isnan(time) ? label_printf("storm") : label_printf("storm at %s", unit_describe(UNIT_SECONDS, time).text);
}

const char *currency_of(const struct comparison *comparison)
{
    return comparison_plan(comparison)->currency ? comparison_plan(comparison)->currency : "USD";
}

struct label measure_label(const struct comparison *comparison, enum measure measure)
{
    if (MEASURES[measure].unit != UNIT_MONEY)
        return label_printf("%s", MEASURES[measure].label);
    return label_printf("%s (%s)", MEASURES[measure].label, label_of(currency_of(comparison), LONGEST_CURRENCY).text);
}

struct label amount_label(const struct comparison *comparison, enum measure measure, double value)
{
    if (MEASURES[measure].unit != UNIT_MONEY || isnan(value))
        return label_printf("%s", measure_describe(measure, value).text);
    return label_printf("%s %s", measure_describe(measure, value).text,
                        label_of(currency_of(comparison), LONGEST_CURRENCY).text);
}

struct label goal_label(const struct comparison *comparison, const struct goal *goal)
{
    return label_printf("%s %s %s", label_of(goal->metric.path, LONGEST_LABEL).text, goal_relation(goal),
                        amount_label(comparison, goal->metric.measure, goal->bound).text);
}

struct label goal_value_label(const struct comparison *comparison, const struct goal *goal,
                              const struct metric_value *value)
{
    const bool found = value->group && strcmp(value->group, goal->metric.group) != 0;
    return label_printf("%s%s%s", amount_label(comparison, goal->metric.measure, value->estimate.mean).text,
                        found ? " for " : "", label_of(found ? value->group : "", LONGEST_LABEL / 2).text);
}

void sort_by_size(const struct comparison *comparison, uint32_t *groups, uint32_t count)
{
    uint32_t by_class[SIZE_CLASSES + 1] = {0}, sorted = 0;
    for (uint32_t i = 0; i < count; i++)
        by_class[size_class_named(comparison_group_name(comparison, groups[i]))] = groups[i];
    for (uint32_t size_class = 0; size_class <= SIZE_CLASSES; size_class++)
        if (by_class[size_class])
            groups[sorted++] = by_class[size_class];
}
