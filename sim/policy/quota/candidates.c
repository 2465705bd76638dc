#include "policy/quota/candidates.h"

#include <string.h>

/* The first sum of at least that tier. */
static size_t sum_position(const struct candidate_list *list, int64_t tier)
{
    size_t low = 0, high = list->sums.count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (list->sums.items[middle].tier < tier)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int64_t candidates_tier_below(const struct candidate_list *list, int64_t tier)
{
    const size_t at = sum_position(list, tier);
    return at ? list->sums.items[at - 1].tier : INT64_MIN;
}

/* With `next` NULL, at the end. */
static void link_before(struct candidate_list *list, struct admitted_workload *workload, struct admitted_workload *next)
{
    workload->next = next;
    workload->previous = next ? next->previous : list->last;
    *(workload->previous ? &workload->previous->next : &list->first) = workload;
    *(next ? &next->previous : &list->last) = workload;
}

static bool open_sum(struct candidate_list *list, size_t at, int64_t tier)
{
    const size_t width = list->resource_count;
    if (!VECTOR_RESERVE(list->sums, list->sums.count + 1) ||
        !VECTOR_RESERVE(list->amounts, (list->sums.count + 1) * width))
        return false;
    struct tier_sum *sum = &list->sums.items[at];
    const size_t above = list->sums.count++ - at;
    int64_t *amounts = list->amounts.items + at * width;
    memmove(sum + 1, sum, above * sizeof *sum);
    memmove(amounts + width, amounts, above * width * sizeof *amounts);
    memset(amounts, 0, width * sizeof *amounts);
    *sum = (struct tier_sum){.tier = tier, .first = above ? sum[1].first : NULL};
    return true;
}

static void count_in(struct candidate_list *list, size_t at, const struct admitted_workload *workload,
                     uint32_t resource_count, int sign)
{
    for (uint32_t r = 0; r < resource_count; r++) {
        list->amounts.items[at * resource_count + r] += sign * workload->amounts[r];
        list->unshielded[r] += workload->shielded ? 0 : sign * workload->amounts[r];
    }
}

bool candidates_add(struct candidate_list *list, struct admitted_workload *workload, uint32_t resource_count)
{
    list->resource_count = resource_count;
    for (uint32_t r = 0; r < resource_count; r++)
        if (!list->first || workload->amounts[r] < list->least[r])
            list->least[r] = workload->amounts[r];
    const size_t at = sum_position(list, workload->tier);
    if ((at == list->sums.count || list->sums.items[at].tier != workload->tier) && !open_sum(list, at, workload->tier))
        return false;
    struct tier_sum *sum = &list->sums.items[at];
    struct admitted_workload *next = sum->latest && candidate_before(sum->latest, workload) ? sum->latest : sum->first;
    while (next && candidate_before(next, workload))
        next = next->next;
    link_before(list, workload, next);
    if (next == sum->first)
        sum->first = workload;
    sum->latest = workload;
    count_in(list, at, workload, resource_count, 1);
    return true;
}

void candidates_remove(struct candidate_list *list, struct admitted_workload *workload, uint32_t resource_count)
{
    const size_t at = sum_position(list, workload->tier);
    struct tier_sum *sum = &list->sums.items[at];
    *(workload->previous ? &workload->previous->next : &list->first) = workload->next;
    *(workload->next ? &workload->next->previous : &list->last) = workload->previous;
    count_in(list, at, workload, resource_count, -1);
    if (sum->latest == workload)
        sum->latest = NULL;
    if (sum->first != workload)
        return;
    sum->first = workload->next;
    if (sum->first && sum->first->tier == sum->tier)
        return;
    const size_t above = --list->sums.count - at;
    int64_t *amounts = list->amounts.items + at * resource_count;
    memmove(sum, sum + 1, above * sizeof *sum);
    memmove(amounts, amounts + resource_count, above * resource_count * sizeof *amounts);
}

void candidates_lift_shield(struct candidate_list *list, struct admitted_workload *workload)
{
    for (uint32_t r = 0; workload->shielded && r < list->resource_count; r++)
        list->unshielded[r] += workload->amounts[r];
    workload->shielded = false;
}

static int compare_candidates(const void *left, const void *right)
{
    return candidate_before(*(struct admitted_workload *const *)left, *(struct admitted_workload *const *)right) ? -1
                                                                                                                 : 1;
}

bool candidates_sort(struct candidate_list *list)
{
    VECTOR(struct admitted_workload *) all = {0};
    for (struct admitted_workload *workload = list->first; workload; workload = workload->next) {
        if (!VECTOR_PUSH(all, workload)) {
            VECTOR_FREE(all);
            return false;
        }
    }
    if (all.count > 1)
        qsort(all.items, all.count, sizeof(struct admitted_workload *), compare_candidates);
    list->first = list->last = NULL;
    for (size_t i = 0, sum = 0; i < all.count; i++) {
        link_before(list, all.items[i], NULL);
        if (i == 0 || all.items[i]->tier != all.items[i - 1]->tier)
            list->sums.items[sum++].first = all.items[i];
    }
    VECTOR_FREE(all);
    return true;
}
