#include "input/trace/swf_row.h"

#include "base/units.h"
#include "input/trace/eight_bytes.h"

#include <math.h>

void swf_split(struct slice line, struct swf_row *out)
{
    size_t count = 0;
    uint64_t carried = 0;
    for (size_t at = 0; at < line.length && count <= SWF_FIELDS; at += 64) {
        const uint64_t filled = first_bits(bytes_above(line.text + at, 0, ' '), line.length - at);
        for (uint64_t starts = filled & ~(filled << 1 | carried); starts; starts &= starts - 1)
            out->starts[count++] = line.text + at + __builtin_ctzll(starts);
        carried = filled >> 63;
    }
    out->count = count;
}

static bool ends_field(char c)
{
    return (unsigned char)c <= ' ';
}

struct slice swf_text(const struct swf_row *row, enum swf_field field)
{
    struct slice text = {row->starts[field], 0};
    while (!ends_field(text.text[text.length]))
        text.length++;
    return text;
}

static bool any_number(const struct swf_row *row, enum swf_field field, int64_t *out)
{
    double number;
    if (!number_parse(swf_text(row, field), &number) || fabs(number) >= 1e12)
        return false;
    *out = (int64_t)number;
    return true;
}

/* Digits alone, or -1. */
static inline bool plain_number(const char *at, int64_t *out)
{
    enum { MOST_DIGITS = 12 };
    uint64_t digits = eight_bytes(at) ^ EACH_BYTE('0');
    const uint64_t others = ((digits + EACH_BYTE(0x7f - 9)) | digits) & EACH_BYTE(0x80);
    unsigned length = others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
    if (!length) {
        *out = -1;
        return at[0] == '-' && at[1] == '1' && ends_field(at[2]);
    }
    digits <<= 8 * (8 - length);
    digits = (digits * (10 << 8 | 1)) >> 8 & UINT64_C(0x00ff00ff00ff00ff);
    digits = (digits * (100 << 16 | 1)) >> 16 & UINT64_C(0x0000ffff0000ffff);
    int64_t value = (int64_t)((digits * (UINT64_C(10000) << 32 | 1)) >> 32);
    for (; !ends_field(at[length]); length++) {
        if (length == MOST_DIGITS || !is_digit(at[length]))
            return false;
        value = value * 10 + (at[length] - '0');
    }
    *out = value;
    return true;
}

enum swf_field swf_numbers(const struct swf_row *row, int64_t values[static SWF_FIELDS])
{
    static const enum swf_field wanted[] = {SWF_ID,        SWF_SUBMIT, SWF_WAIT, SWF_RUNTIME, SWF_ALLOCATED,
                                            SWF_REQUESTED, SWF_LIMIT,  SWF_USER, SWF_GROUP};
#pragma GCC unroll 9
    for (size_t i = 0; i < sizeof wanted / sizeof *wanted; i++)
        if (!plain_number(row->starts[wanted[i]], &values[wanted[i]]) &&
            !any_number(row, wanted[i], &values[wanted[i]]))
            return wanted[i];
    return SWF_FIELDS;
}
