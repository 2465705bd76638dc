#include "analysis/presentation/phrases.h"

#include <math.h>
#include <string.h>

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
    (void)comparison, (void)variant;
    return (struct label){"storm"};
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
