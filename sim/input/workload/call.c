#include "input/workload/call.h"

#include <string.h>

enum { MOST_DEPTH = 8 };

static struct slice slice_between(const char *begin, const char *end)
{
    return slice_trim((struct slice){begin, (size_t)(end - begin)});
}

static int depth_change(char c)
{
    return (c == '(') - (c == ')');
}

bool is_call(struct slice text)
{
    return text.length && memchr(text.text, '(', text.length);
}

bool call_parse(struct slice text, struct call *call, struct error *error)
{
    text = slice_trim(text);
    if (!is_call(text))
        return error_input(error, "\"%.*s\" needs its arguments in brackets", SLICE_ARGUMENTS(text));
    const char *const open = memchr(text.text, '(', text.length), *const end = text.text + text.length;
    const char *at = open + 1;
    int depth = 1;
    for (; at < end && depth && depth <= MOST_DEPTH; at++)
        depth += depth_change(*at);
    if (depth > MOST_DEPTH)
        return error_input(error, "brackets may be nested at most %d deep", MOST_DEPTH);
    if (depth)
        return error_input(error, "a closing bracket is missing");
    if (at < end)
        return error_input(error, "nothing may follow the closing bracket, but \"%.*s\" does", (int)(end - at), at);
    *call = (struct call){slice_between(text.text, open), slice_between(open + 1, end - 1)};
    return true;
}

bool call_next_argument(struct slice *arguments, struct slice *argument)
{
    if (!arguments->length)
        return false;
    const char *at = arguments->text, *const end = at + arguments->length;
    for (int depth = 0; at < end && (depth || *at != ','); at++)
        depth += depth_change(*at);
    *argument = slice_between(arguments->text, at);
    *arguments = slice_between(at < end ? at + 1 : end, end);
    return true;
}

size_t call_arguments(struct call call, struct slice *arguments, size_t most)
{
    size_t count = 0;
    for (struct slice argument; call_next_argument(&call.arguments, &argument); count++)
        if (count < most)
            arguments[count] = argument;
    return count;
}

bool call_split_pair(struct slice argument, struct slice *left, struct slice *right)
{
    const char *const end = argument.text + argument.length;
    const char *last = NULL, *last_spaced = NULL;
    int depth = 0, colons = 0;
    for (const char *at = argument.text; at < end; at++) {
        depth += depth_change(*at);
        if (depth || *at != ':')
            continue;
        colons++;
        last = at;
        if (at + 1 < end && at[1] == ' ')
            last_spaced = at;
    }
    const char *const colon = last_spaced || colons != 1 ? last_spaced : last;
    if (!colon)
        return false;
    *left = slice_between(argument.text, colon);
    *right = slice_between(colon + 1, end);
    return true;
}
