#include "analysis/host_list.h"

#include "base/digits.h"

#include <string.h>

/* Two numbers of ten digits, and the marks around them. */
enum { LONGEST_RANGE = 26 };

uint32_t nodeset_of_node(const struct finished_run *run, uint32_t node)
{
    uint32_t low = 0, high = run->variant->nodeset_count;
    while (high - low > 1) {
        const uint32_t middle = low + (high - low) / 2;
        if (run->records->first_node[middle] <= node)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* Writes the ranges that lie below `limit`, with a comma after each, and steps *next past them. */
static char *write_ranges(char *out, const struct node_range **next, const struct node_range *end, uint32_t base,
                          uint32_t limit)
{
    const struct node_range *range = *next;
    while (range < end && range->first < limit) {
        const uint32_t first = range->first;
        uint32_t past = first + range->count;
        for (range++; range < end && range->first == past && past < limit; range++)
            past += range->count;
        out = write_digits(out, first - base);
        if (past - first > 1) {
            *out++ = '-';
            out = write_digits(out, past - 1 - base);
        }
        *out++ = ',';
    }
    *next = range;
    return out;
}

void host_list_write(struct text *list, const struct finished_run *run, const struct node_range *ranges, size_t count)
{
    const struct node_range *const end = ranges + count;
    text_clear(list);
    while (ranges < end) {
        const uint32_t nodeset = nodeset_of_node(run, ranges->first);
        const uint32_t *first_node = &run->records->first_node[nodeset];
        const uint32_t limit = nodeset + 1 < run->variant->nodeset_count ? first_node[1] : SIM_NONE;
        const char *name = run->variant->nodesets[nodeset].name;
        const size_t length = strlen(name);
        if (!VECTOR_RESERVE(list->bytes, list->bytes.count + length + (size_t)(end - ranges + 1) * LONGEST_RANGE)) {
            list->failed = true;
            return;
        }
        char *out = list->bytes.items + list->bytes.count;
        if (list->bytes.count)
            *out++ = ',';
        out = mempcpy(out, name, length);
        *out++ = '-';
        const bool several = ranges->count > 1 || (ranges + 1 < end && ranges[1].first < limit);
        if (several)
            *out++ = '[';
        out = write_ranges(out, &ranges, end, *first_node, limit) - 1;
        if (several)
            *out++ = ']';
        *out = '\0';
        list->bytes.count = (size_t)(out - list->bytes.items);
    }
}
