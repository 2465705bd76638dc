#include "input/trace/swf_row.h"

#include "base/units.h"

#include <math.h>

static bool ends_field(char c)
{
    return (unsigned char)c <= ' ';
}

void swf_split(const char *line, struct swf_row *out)
{
    enum { MOST_DIGITS = 12 };
    size_t count = 0;
    for (const char *at = line; count <= SWF_FIELDS; count++) {
        if (ends_field(*at)) {
            while (*at && ends_field(*at))
                at++;
            if (!*at)
                break;
        }
        out->starts[count] = at;
        if (at[0] == '-' && at[1] == '1' && at[2] == ' ') {
            out->numbers[count] = -1;
            at += 3;
            continue;
        }
        uint64_t number = 0;
        for (; is_digit(*at); at++)
            number = number * 10 + (uint64_t)(*at - '0');
        const bool is_plain = ends_field(*at) && at - out->starts[count] <= MOST_DIGITS;
        out->numbers[count] = is_plain ? (int64_t)number : SWF_UNREAD;
        while (!ends_field(*at))
            at++;
        at += *at == ' ';
    }
    out->count = count;
}

struct slice swf_text(const struct swf_row *row, enum swf_field field)
{
    struct slice text = {row->starts[field], 0};
    while (!ends_field(text.text[text.length]))
        text.length++;
    return text;
}

enum swf_field swf_read_numbers(struct swf_row *row)
{
    static const enum swf_field wanted[] = {SWF_ID,        SWF_SUBMIT, SWF_WAIT, SWF_RUNTIME, SWF_ALLOCATED,
                                            SWF_REQUESTED, SWF_LIMIT,  SWF_USER, SWF_GROUP};
    for (size_t i = 0; i < sizeof wanted / sizeof *wanted; i++) {
        double number;
        if (row->numbers[wanted[i]] != SWF_UNREAD)
            continue;
        if (!number_parse(swf_text(row, wanted[i]), &number) || fabs(number) >= 1e12)
            return wanted[i];
        row->numbers[wanted[i]] = (int64_t)number;
    }
    return SWF_FIELDS;
}
