#include "base/units.h"

#include "base/vector.h"

#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { SECOND = 1000, MINUTE = 60 * SECOND, HOUR = 60 * MINUTE, DAY = 24 * HOUR, WEEK = 7 * DAY };
enum { LONGEST_NUMBER = 64, EXACT_DIGITS = 15 };

/* Leaves room to add a few such values in an int64_t. */
#define LARGEST_RESULT 1e18

static struct slice after(struct slice text, size_t used)
{
    return (struct slice){text.text + used, text.length - used};
}

static size_t count_digits(struct slice text)
{
    size_t count = 0;
    while (count < text.length && is_digit(text.text[count]))
        count++;
    return count;
}

static bool take_character(struct slice *text, char wanted)
{
    if (!text->length || text->text[0] != wanted)
        return false;
    *text = after(*text, 1);
    return true;
}

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static struct slice take_letters(struct slice *text)
{
    *text = slice_trim(*text);
    struct slice letters = {text->text, 0};
    while (letters.length < text->length && is_letter(text->text[letters.length]))
        letters.length++;
    *text = after(*text, letters.length);
    return letters;
}

/* ---- Numbers ---- */

static size_t exponent_length(struct slice text)
{
    struct slice rest = text;
    if (!take_character(&rest, 'e') && !take_character(&rest, 'E'))
        return 0;
    if (!take_character(&rest, '-'))
        take_character(&rest, '+');
    const size_t digits = count_digits(rest);
    return digits ? text.length - rest.length + digits : 0;
}

static double convert_in_full(struct slice number)
{
    char copy[LONGEST_NUMBER + 1];
    const locale_t plain = number.length <= LONGEST_NUMBER ? newlocale(LC_ALL_MASK, "C", NULL) : NULL;
    if (!plain)
        return NAN;
    memcpy(copy, number.text, number.length);
    copy[number.length] = '\0';
    const double value = strtod_l(copy, NULL, plain);
    freelocale(plain);
    return value;
}

/* With few digits both sides of the division are exact, so that it rounds as strtod would. */
static double convert_short(struct slice number, size_t decimals)
{
    uint64_t digits = 0, scale = 1;
    for (size_t at = 0; at < number.length; at++)
        if (number.text[at] != '.')
            digits = digits * 10 + (uint64_t)(number.text[at] - '0');
    while (decimals--)
        scale *= 10;
    return (double)digits / (double)scale;
}

/* Takes a number with no sign off the front. */
static bool take_number(struct slice *text, double *out)
{
    if (!text->length)
        return false;
    const size_t whole = count_digits(*text);
    struct slice rest = after(*text, whole);
    const size_t decimals = take_character(&rest, '.') ? count_digits(rest) : 0;
    if (!whole && !decimals)
        return false;
    const size_t exponent = exponent_length(after(rest, decimals));
    rest = after(rest, decimals + exponent);
    const struct slice number = {text->text, text->length - rest.length};
    *out = exponent || whole + decimals > EXACT_DIGITS ? convert_in_full(number) : convert_short(number, decimals);
    *text = rest;
    return isfinite(*out);
}

bool number_parse(struct slice text, double *out)
{
    text = slice_trim(text);
    const bool negative = take_character(&text, '-');
    if (!negative)
        take_character(&text, '+');
    double value;
    if (!take_number(&text, &value) || text.length)
        return false;
    *out = negative ? 0 - value : value;
    return true;
}

/* Digits alone are read exactly, even past the 53 bits of a double. */
static bool digits_parse(struct slice text, int64_t *out)
{
    if (!text.length || count_digits(text) != text.length)
        return false;
    int64_t value = 0;
    for (size_t at = 0; at < text.length; at++)
        if (__builtin_mul_overflow(value, 10, &value) || __builtin_add_overflow(value, text.text[at] - '0', &value))
            return false;
    *out = value;
    return true;
}

bool integer_parse(struct slice text, int64_t *out)
{
    if (digits_parse(slice_trim(text), out))
        return true;
    double value;
    if (!number_parse(text, &value) || value != floor(value) || fabs(value) > 0x1p53)
        return false;
    *out = (int64_t)value;
    return true;
}

/* ---- Durations ---- */

static int64_t time_unit(struct slice word)
{
    static const struct {
        int64_t milliseconds;
        const char *spellings[5];
    } units[] = {
        {SECOND, {"s", "sec", "secs", "second", "seconds"}},
        {MINUTE, {"m", "min", "mins", "minute", "minutes"}},
        {HOUR, {"h", "hr", "hrs", "hour", "hours"}},
        {DAY, {"d", "day", "days"}},
        {WEEK, {"w", "week", "weeks"}},
        {1, {"ms"}},
        {INT64_C(365) * DAY, {"y", "year", "years"}},
    };
    for (size_t i = 0; i < COUNT_OF(units); i++)
        for (size_t j = 0; j < COUNT_OF(units[i].spellings) && units[i].spellings[j]; j++)
            if (slice_is_word(word, units[i].spellings[j]))
                return units[i].milliseconds;
    return 0;
}

/* h:m:s; with fewer parts, m:s, or h:m and h after a number of days. */
static bool clock_parse(struct slice text, bool after_days, double *out)
{
    static const double units[] = {HOUR, MINUTE, SECOND};
    double parts[COUNT_OF(units)];
    size_t count = 0;
    do
        if (count == COUNT_OF(units) || !take_number(&text, &parts[count++]))
            return false;
    while (take_character(&text, ':'));
    const size_t first_unit = after_days ? 0 : COUNT_OF(units) - count;
    *out = 0;
    for (size_t i = 0; i < count; i++) {
        if ((i > 0 && parts[i] >= 60) || (i + 1 < count && parts[i] != floor(parts[i])))
            return false;
        *out += parts[i] * units[first_unit + i];
    }
    return !text.length;
}

/* Numbers with falling units, of which days may be followed by a clock time. */
static bool parts_parse(struct slice text, double *out)
{
    *out = 0;
    for (int64_t last_unit = INT64_MAX; text.length;) {
        double number;
        if (last_unit == DAY && memchr(text.text, ':', text.length)) {
            if (!clock_parse(text, true, &number))
                return false;
            *out += number;
            return true;
        }
        if (!take_number(&text, &number))
            return false;
        const int64_t unit = time_unit(take_letters(&text));
        if (!unit || unit >= last_unit)
            return false;
        *out += number * (double)unit;
        last_unit = unit;
        take_character(&text, ',');
        text = slice_trim(text);
    }
    return true;
}

static bool milliseconds_parse(struct slice text, double *out)
{
    struct slice rest = text;
    double number;
    if (!take_number(&rest, &number))
        return false;
    if (!rest.length) {
        *out = number * SECOND;
        return true;
    }
    if (rest.text[0] == ':')
        return clock_parse(text, false, out);
    if (!take_character(&rest, '-'))
        return parts_parse(text, out);
    if (number != floor(number) || !clock_parse(rest, true, out))
        return false;
    *out += number * DAY;
    return true;
}

bool duration_parse(struct slice text, int64_t *out)
{
    double milliseconds;
    if (!milliseconds_parse(slice_trim(text), &milliseconds) || milliseconds > LARGEST_RESULT)
        return false;
    *out = llround(milliseconds);
    return true;
}

/* ---- Memory ---- */

static double memory_unit(struct slice word)
{
    static const char *const spellings[][4] = {{"k", "ki", "kb", "kib"},
                                               {"m", "mi", "mb", "mib"},
                                               {"g", "gi", "gb", "gib"},
                                               {"t", "ti", "tb", "tib"},
                                               {"p", "pi", "pb", "pib"}};
    double mib = 0x1p-10;
    for (size_t i = 0; i < COUNT_OF(spellings); i++, mib *= 1024)
        for (size_t j = 0; j < COUNT_OF(spellings[i]); j++)
            if (slice_is_word(word, spellings[i][j]))
                return mib;
    return slice_is_word(word, "b") ? 0x1p-20 : NAN;
}

bool memory_parse(struct slice text, double bare_mib, int64_t *out)
{
    text = slice_trim(text);
    double number;
    if (!take_number(&text, &number))
        return false;
    const struct slice unit = take_letters(&text);
    const double mib = number * (unit.length ? memory_unit(unit) : bare_mib);
    if (text.length || !(mib <= LARGEST_RESULT))
        return false;
    *out = (int64_t)ceil(mib);
    return true;
}

/* ---- Writing ---- */

struct short_text thousandths_format(int64_t thousandths)
{
    struct short_text out;
    const uint64_t size = thousandths < 0 ? 0 - (uint64_t)thousandths : (uint64_t)thousandths;
    int length = snprintf(out.text, sizeof out.text, "%s%" PRIu64 ".%03" PRIu64, thousandths < 0 ? "-" : "",
                          size / 1000, size % 1000);
    while (out.text[length - 1] == '0')
        length--;
    out.text[length - (out.text[length - 1] == '.')] = '\0';
    return out;
}

static const struct {
    int64_t milliseconds;
    char letter;
} written_units[] = {{DAY, 'd'}, {HOUR, 'h'}, {MINUTE, 'm'}, {SECOND, 's'}};

static void append_part(struct short_text *out, const char *separator, int64_t thousandths, char letter)
{
    const size_t used = strlen(out->text);
    snprintf(out->text + used, sizeof out->text - used, "%s%.24s%c", separator, thousandths_format(thousandths).text,
             letter);
}

static struct short_text write_parts(int64_t milliseconds, const char *separator)
{
    struct short_text out = {{0}};
    const int64_t sign = milliseconds < 0 ? -1 : 1;
    for (size_t i = 0; i < COUNT_OF(written_units); i++) {
        const int64_t unit = written_units[i].milliseconds;
        const int64_t thousandths = unit == SECOND ? milliseconds : milliseconds / unit * 1000;
        const bool first = !out.text[0];
        if (thousandths || (first && unit == SECOND))
            append_part(&out, first ? "" : separator, first ? thousandths : thousandths * sign,
                        written_units[i].letter);
        milliseconds %= unit;
    }
    return out;
}

struct short_text duration_format(int64_t milliseconds)
{
    return write_parts(milliseconds, "");
}

struct short_text duration_describe(int64_t milliseconds)
{
    const double size = fabs((double)milliseconds);
    const int64_t step = size >= DAY           ? HOUR
                         : size >= HOUR        ? MINUTE
                         : size >= 10 * SECOND ? SECOND
                         : size >= SECOND      ? 100
                                               : 1;
    const int64_t rounded = size > LARGEST_RESULT ? milliseconds / step : llround((double)milliseconds / (double)step);
    return write_parts(rounded * step, " ");
}
