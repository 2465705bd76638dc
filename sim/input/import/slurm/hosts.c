#include "input/import/slurm/hosts.h"

#include "base/units.h"
#include "model/limits.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MOST_LISTED_HOSTS = 20 * MOST_NODES, MOST_DIGITS = 15 };

struct host_walk {
    struct slurm_site *site;
    struct where where;
    host_visitor *visit;
    void *context;
    char name[MOST_NAME_BYTES + 1];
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

bool site_count_hosts(struct slurm_site *site, size_t count, struct where where)
{
    site->hosts_listed += count;
    return site->hosts_listed <= MOST_LISTED_HOSTS ||
           fail_at(site->importer->error, where, "the lists name more than %d nodes in all, which is the limit",
                   MOST_LISTED_HOSTS);
}

static bool read_bound(struct slice text, int64_t *out)
{
    for (size_t i = 0; i < text.length; i++)
        if (!is_digit(text.text[i]))
            return false;
    return text.length <= MOST_DIGITS && integer_parse(text, out);
}

static bool expand(struct host_walk *walk, size_t length, struct slice rest);

static bool expand_ranges(struct host_walk *walk, size_t length, struct slice ranges, struct slice rest)
{
    for (struct slice range, first; slice_next(&ranges, ',', &range);) {
        int64_t low = 0, high = 0;
        const bool is_span = memchr(range.text, '-', range.length);
        if (!slice_next(&range, '-', &first) || !read_bound(first, &low) ||
            !read_bound(is_span ? range : first, &high) || high < low)
            return false;
        if (high - low >= MOST_NODES)
            return fail_at(walk->site->importer->error, walk->where, "more than %d nodes, which is the limit",
                           MOST_NODES);
        for (int64_t number = low; number <= high; number++) {
            const int digits =
                snprintf(walk->name + length, sizeof walk->name - length, "%0*" PRId64, (int)first.length, number);
            if (!expand(walk, length + (size_t)digits, rest))
                return false;
        }
    }
    return true;
}

/* The name has `length` bytes so far. */
static bool expand(struct host_walk *walk, size_t length, struct slice rest)
{
    const char *open = memchr(rest.text, '[', rest.length), *close = memchr(rest.text, ']', rest.length);
    const size_t plain = open ? (size_t)(open - rest.text) : rest.length;
    if (length + plain + MOST_DIGITS > MOST_NAME_BYTES || !open != !close || (open && close < open + 2))
        return false;
    memcpy(walk->name + length, rest.text, plain);
    if (open)
        return expand_ranges(walk, length + plain, (struct slice){open + 1, (size_t)(close - open - 1)},
                             (struct slice){close + 1, (size_t)(rest.text + rest.length - close - 1)});
    if (!site_count_hosts(walk->site, 1, walk->where))
        return false;
    walk->name[length + plain] = '\0';
    walk->visit(walk->context, walk->name);
    return !import_failed(walk->site->importer);
}

void host_list_visit(struct slurm_site *site, struct slice list, struct where where, host_visitor *visit, void *context)
{
    struct host_walk walk = {.site = site, .where = where, .visit = visit, .context = context};
    for (struct slice item; !import_failed(site->importer) && host_list_next(&list, &item);)
        if (item.length && !expand(&walk, 0, item))
            fail_at(site->importer->error, where, "\"%.*s\" is no list of nodes; write such as gpu-[0-3,7]",
                    SLICE_ARGUMENTS(item));
}

struct slice host_stem(struct slice name)
{
    while (name.length && is_digit(name.text[name.length - 1]))
        name.length--;
    name.length -= name.length && name.text[name.length - 1] == '-';
    return name;
}

struct slice host_shared_stem(struct slice a, struct slice b)
{
    size_t shared = 0;
    while (shared < a.length && shared < b.length && a.text[shared] == b.text[shared])
        shared++;
    return shared == a.length ? a : host_stem((struct slice){a.text, shared});
}
