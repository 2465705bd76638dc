#include "model/countables.h"

#include "base/units.h"

#include <string.h>
#include <strings.h>

static bool same_name(struct slice a, struct slice b)
{
    return a.length == b.length && strncasecmp(a.text, b.text, a.length) == 0;
}

uint32_t countables_find(const struct countables *countables, struct slice name)
{
    for (uint32_t i = 0; i < countables->count; i++)
        if (same_name(name, slice_of(countables->all[i].name)))
            return i;
    return SIM_NONE;
}

bool countable_next(struct slice *list, struct slice *name, int64_t *amount)
{
    if (!slice_next_of(list, "|,", name))
        return false;
    const char *colon = memrchr(name->text, ':', name->length), *end = name->text + name->length;
    *amount = 1;
    if (!colon)
        return true;
    *name = slice_trim((struct slice){name->text, (size_t)(colon - name->text)});
    if (!integer_parse(slice_trim((struct slice){colon + 1, (size_t)(end - colon) - 1}), amount) || *amount < 0 ||
        *amount > MOST_COUNTABLE_AMOUNT)
        *amount = -1;
    return true;
}

bool countables_are_valid(struct slice list)
{
    enum { MOST_ITEMS = 256 };
    struct slice names[MOST_ITEMS], name;
    int64_t amount;
    for (size_t count = 0; countable_next(&list, &name, &amount); count++) {
        if (count == MOST_ITEMS || amount < 0 || !name.length || memchr(name.text, ' ', name.length) ||
            memchr(name.text, '=', name.length))
            return false;
        for (size_t i = 0; i < count; i++)
            if (same_name(names[i], name))
                return false;
        names[count] = name;
    }
    return true;
}

void countables_write_quota(struct text *out, const struct countables *countables,
                            const struct sim_countable_quota *quotas)
{
    for (uint32_t i = 0; quotas && i < countables->count; i++)
        if (quotas[i].named)
            text_printf(out, ", %lld %s", (long long)quotas[i].nominal, countables->all[i].name);
}
