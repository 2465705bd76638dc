#include "base/host_list.h"

#include "base/units.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MOST_DIGITS = 15, MOST_HOST_BYTES = 255 };

struct host_expansion {
    int64_t most;
    bool (*visit)(void *context, const char *host);
    void *context;
    char name[MOST_HOST_BYTES + 1];
};

bool host_list_next(struct slice *list, struct slice *item)
{
    size_t length = 0;
    if (!list->length)
        return false;
    for (bool inside = false; length < list->length && (inside || list->text[length] != ','); length++)
        inside = list->text[length] == '[' || (inside && list->text[length] != ']');
    *item = slice_trim((struct slice){list->text, length});
    length += length < list->length;
    *list = (struct slice){list->text + length, list->length - length};
    return true;
}

static bool read_bound(struct slice text, int64_t *out)
{
    for (size_t i = 0; i < text.length; i++)
        if (!is_digit(text.text[i]))
            return false;
    return text.length <= MOST_DIGITS && integer_parse(text, out);
}

bool host_numbers_parse(struct slice text, struct host_numbers *out)
{
    struct slice first;
    const bool is_span = text.length && memchr(text.text, '-', text.length);
    if (!slice_next(&text, '-', &first))
        return false;
    *out = (struct host_numbers){.width = (int)first.length};
    return read_bound(first, &out->low) && read_bound(is_span ? text : first, &out->high) && out->low <= out->high;
}

static enum host_list_result expand(struct host_expansion *walk, size_t length, struct slice rest);

static enum host_list_result expand_ranges(struct host_expansion *walk, size_t length, struct slice ranges,
                                           struct slice rest)
{
    for (struct slice range; slice_next(&ranges, ',', &range);) {
        struct host_numbers numbers;
        if (!host_numbers_parse(range, &numbers))
            return HOSTS_MALFORMED;
        if (numbers.high - numbers.low >= walk->most)
            return HOSTS_TOO_MANY;
        for (int64_t number = numbers.low; number <= numbers.high; number++) {
            const int digits =
                snprintf(walk->name + length, sizeof walk->name - length, "%0*" PRId64, numbers.width, number);
            const enum host_list_result result = expand(walk, length + (size_t)digits, rest);
            if (result != HOSTS_VISITED)
                return result;
        }
    }
    return HOSTS_VISITED;
}

/* The name has `length` bytes so far. */
static enum host_list_result expand(struct host_expansion *walk, size_t length, struct slice rest)
{
    const char *open = memchr(rest.text, '[', rest.length), *close = memchr(rest.text, ']', rest.length);
    const size_t plain = open ? (size_t)(open - rest.text) : rest.length;
    if (length + plain + MOST_DIGITS > MOST_HOST_BYTES || !open != !close || (open && close < open + 2))
        return HOSTS_MALFORMED;
    memcpy(walk->name + length, rest.text, plain);
    if (open)
        return expand_ranges(walk, length + plain, (struct slice){open + 1, (size_t)(close - open - 1)},
                             (struct slice){close + 1, (size_t)(rest.text + rest.length - close - 1)});
    walk->name[length + plain] = '\0';
    return walk->visit(walk->context, walk->name) ? HOSTS_VISITED : HOSTS_STOPPED;
}

enum host_list_result host_list_expand(struct slice item, int64_t most, bool (*visit)(void *context, const char *host),
                                       void *context)
{
    struct host_expansion walk = {.most = most, .visit = visit, .context = context};
    return expand(&walk, 0, item);
}
