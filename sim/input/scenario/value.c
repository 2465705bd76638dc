#include "input/scenario/value.h"

#include "base/units.h"
#include "input/scenario/key_table.h"
#include "input/trace/dates.h"
#include "model/limits.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static int position_in(const char *list, struct slice word, struct slice *spelling)
{
    char choice[128];
    struct slice choices = slice_of(list);
    for (int position = 0; slice_next(&choices, ',', spelling); position++) {
        snprintf(choice, sizeof choice, "%.*s", SLICE_ARGUMENTS(*spelling));
        if (slice_is_word(word, choice))
            return position;
    }
    return -1;
}

static bool is_among(const char *list, struct slice word)
{
    struct slice spelling;
    return (!word.length || *word.text != '-') && position_in(list, word, &spelling) >= 0;
}

bool means_unlimited(struct slice text)
{
    return is_among("unlimited, never, infinite, none", text);
}

void split_pair(struct slice pair, struct slice *left, struct slice *right)
{
    const char *colon = memrchr(pair.text, ':', pair.length);
    const size_t before = colon ? (size_t)(colon - pair.text) : pair.length, used = before + (colon != NULL);
    *left = slice_trim((struct slice){pair.text, before});
    *right = slice_trim((struct slice){pair.text + used, pair.length - used});
}

struct hint hint_of(const struct suggestion *suggestion, const char *advice)
{
    struct hint hint;
    if (suggestion->nearest)
        snprintf(hint.text, sizeof hint.text, "; did you mean \"%s\"?", suggestion->nearest);
    else
        snprintf(hint.text, sizeof hint.text, "; %s", advice);
    return hint;
}

static bool refuse(const struct setting *setting, const char *expected, struct error *error)
{
    return error_at(error, setting->where, "%s \"%.200s\" is not %s", setting->name, setting->text, expected);
}

bool decimal_comma_to_point(const struct setting *setting, struct arena *arena, const char **out, struct error *error)
{
    const char *text = *out = setting->text, *comma = strchr(text, ',');
    if (!comma || comma == text || !is_digit(comma[-1]) || !is_digit(comma[1]) || strpbrk(comma + 1, ",."))
        return true;
    if (strspn(comma + 1, "0123456789") == 3 && text[0] != '0')
        return error_at(error, setting->where,
                        "%s \"%.200s\" is ambiguous: write no thousands separator, and a point for decimals",
                        setting->name, text);
    char *pointed = arena_string(arena, text);
    if (!pointed)
        return error_no_memory(error);
    pointed[comma - text] = '.';
    *out = pointed;
    return true;
}

static bool take_number(struct setting *setting, struct error *error)
{
    const struct sim_key *key = setting->key;
    const bool whole = key->type == SIM_KEY_INTEGER, bounded = key->low != 0 || key->high != 0;
    if (number_parse(slice_of(setting->text), &setting->number) &&
        (!whole || setting->number == floor(setting->number)) &&
        (!bounded || (setting->number >= key->low && setting->number <= key->high)))
        return true;
    char expected[100];
    const int length = snprintf(expected, sizeof expected, "a %snumber", whole ? "whole " : "");
    if (bounded)
        snprintf(expected + length, sizeof expected - (size_t)length, " from %.16g to %.16g", key->low, key->high);
    return refuse(setting, expected, error);
}

static bool take_duration(struct setting *setting, struct error *error)
{
    const struct sim_key *key = setting->key;
    const bool may_be_never = key->high >= OR_NEVER;
    const sim_time longest = key->high > 0 && key->high < (double)MOST_TIME ? (sim_time)key->high : MOST_TIME;
    sim_time duration;
    if (may_be_never && means_unlimited(slice_of(setting->text))) {
        setting->number = OR_NEVER;
        return true;
    }
    struct date date;
    if (key->low == OR_DATE && !duration_parse(slice_of(setting->text), &duration))
        return date_parse(slice_of(setting->text), &date) ||
               refuse(setting, "a duration such as 90 (seconds), 1h30m or 7d, or a date such as 2025-03-04T10:00",
                      error);
    if (!duration_parse(slice_of(setting->text), &duration))
        return refuse(setting,
                      may_be_never ? "a duration such as 90 (seconds), 15m, 1h30m or 7d, or never"
                                   : "a duration such as 90 (seconds), 15m, 1h30m or 7d",
                      error);
    if (duration < (sim_time)key->low || duration > longest)
        return error_at(error, setting->where, "%s \"%.200s\" is not from %s to %s", setting->name, setting->text,
                        duration_format((sim_time)fmax(key->low, 0)).text, duration_format(longest).text);
    setting->number = (double)duration;
    return true;
}

static bool take_boolean(struct setting *setting, struct error *error)
{
    const bool yes = is_among("yes, true, enabled, on, 1", slice_of(setting->text));
    setting->number = yes;
    return yes || is_among("no, false, disabled, off, 0", slice_of(setting->text)) ||
           refuse(setting, "yes or no (or enabled or disabled)", error);
}

static bool take_choice(struct setting *setting, struct arena *arena, struct error *error)
{
    struct slice spelling;
    const int position = position_in(setting->key->choices, slice_of(setting->text), &spelling);
    if (position < 0)
        return error_at(error, setting->where, "%s \"%.200s\" is not one of %s", setting->name, setting->text,
                        setting->key->choices);
    setting->number = position;
    setting->text = arena_text(arena, spelling.text, spelling.length);
    return setting->text || error_no_memory(error);
}

static bool take_by_type(struct setting *setting, struct arena *arena, struct error *error)
{
    switch (setting->key->type) {
    case SIM_KEY_INTEGER:
    case SIM_KEY_NUMBER:
        return decimal_comma_to_point(setting, arena, &setting->text, error) && take_number(setting, error);
    case SIM_KEY_DURATION:
        return decimal_comma_to_point(setting, arena, &setting->text, error) && take_duration(setting, error);
    case SIM_KEY_BOOLEAN:
        return take_boolean(setting, error);
    case SIM_KEY_CHOICE:
        return take_choice(setting, arena, error);
    default:
        return true;
    }
}

bool setting_take_value(struct setting *setting, const char *text, struct arena *arena, struct error *error)
{
    setting->text = text;
    setting->number = NAN;
    if (!*text)
        return error_at(error, setting->where, "%s has no value; give one, or leave the key out", setting->name);
    if (strpbrk(text, "\r\n"))
        return error_at(error, setting->where, "the value of %s has several lines; give it in one", setting->name);
    if (!take_by_type(setting, arena, error))
        return false;
    char why[600] = "";
    errno = 0;
    if (!setting->key->check || setting->key->check(setting->text, why, sizeof why))
        return true;
    /* A check that ran out of memory has found nothing wrong with the value. */
    if (errno == ENOMEM)
        return error_no_memory(error);
    return error_at(error, setting->where, "%s \"%.200s\": %.*s", setting->name, text, (int)sizeof why - 1, why);
}

static bool parse_bound(struct slice text, int resource, int64_t *out)
{
    double number;
    if (resource == SIM_MEMORY)
        return memory_parse(text, 1024, out);
    if (!number_parse(text, &number) || number < 0 || number > 1e9)
        return false;
    *out = llround(number * SIM_WHOLE);
    return true;
}

static bool parse_range(const char *text, int resource, struct amount_range *out)
{
    const char *dots = strstr(text, "..");
    if (!dots)
        return parse_bound(slice_of(text), resource, &out->low) && parse_bound(slice_of(text), resource, &out->high);
    const struct slice low = slice_trim((struct slice){text, (size_t)(dots - text)}),
                       high = slice_trim(slice_of(dots + 2));
    return (!low.length || parse_bound(low, resource, &out->low)) &&
           (!high.length || parse_bound(high, resource, &out->high)) && out->low <= out->high;
}

bool amount_range_read(const struct setting *setting, int resource, struct amount_range *out, struct error *error)
{
    *out = (struct amount_range){0, SIM_UNLIMITED};
    return !setting || parse_range(setting->text, resource, out) ||
           error_at(error, setting->where, "%s \"%.200s\" is not a number or a range such as 1..4 or 2..",
                    setting->name, setting->text);
}
