#include "policy/quota/order.h"

/* The head that a cohort puts forward, as its children compare. */
struct offer {
    struct head *head; /* NULL between picks */
    bool borrows;
    uint64_t rank;
};

enum { FEW_HEADS = 16 };

bool heads_open(struct quota_run *run)
{
    run->heads = sim_allocate(run->sim, run->books.team_count, sizeof(struct head));
    run->offers = sim_allocate(run->sim, run->books.member_count, sizeof(struct offer));
    return run->heads && run->offers;
}

/* How a member at or above the head's team would stand with the head's request. */
static struct offer judge(struct quota_run *run, struct head *head, const struct member *member)
{
    if (head->mode == PLAN_NONE)
        return (struct offer){head, false, share_of(&run->shares, member)};
    const struct books *books = &run->books;
    const int64_t *amounts = head->class->demand[head->flavor];
    books_add(books, head->team->member, head->flavor, amounts, 1);
    const struct offer offer = {head, books_in_debt(books, member, head->flavor, books_asked(books, amounts)),
                                share_of(&run->shares, member)};
    books_add(books, head->team->member, head->flavor, amounts, -1);
    return offer;
}

static bool more_urgent(const struct head *a, const struct head *b)
{
    return a->class->priority != b->class->priority ? a->class->priority > b->class->priority : a->job < b->job;
}

static bool head_before(const struct head *a, const struct head *b)
{
    if (a->team->tree != b->team->tree)
        return a->team->tree < b->team->tree;
    return a->borrows != b->borrows ? b->borrows : a->rank != b->rank ? a->rank < b->rank : more_urgent(a, b);
}

static int compare_heads(const void *left, const void *right)
{
    return head_before(left, right) ? -1 : 1;
}

void heads_sort(struct quota_run *run, struct head *heads, uint32_t count)
{
    if (count < 2)
        return;
    history_apply(&run->history, &run->shares, run->now);
    for (struct head *head = heads; head < heads + count; head++) {
        const struct offer offer =
            run->options.fair_share ? judge(run, head, head->team->member) : (struct offer){.rank = head->level};
        head->borrows = offer.borrows;
        head->rank = offer.rank;
    }
    if (count > FEW_HEADS) {
        qsort(heads, count, sizeof *heads, compare_heads);
        return;
    }
    for (uint32_t i = 1; i < count; i++) {
        const struct head head = heads[i];
        uint32_t at = i;
        for (; at > 0 && head_before(&head, &heads[at - 1]); at--)
            heads[at] = heads[at - 1];
        heads[at] = head;
    }
}

static void put_forward(struct quota_run *run, const struct member *child, struct offer offer)
{
    struct offer *best = &run->offers[child->parent->index];
    if (!best->head || (offer.borrows != best->borrows ? best->borrows
                        : offer.rank != best->rank     ? offer.rank < best->rank
                                                       : more_urgent(offer.head, best->head)))
        *best = offer;
}

void heads_pick(struct quota_run *run, struct head *heads, uint32_t count)
{
    if (count < 2)
        return;
    for (struct head *head = heads; head < heads + count; head++)
        put_forward(run, head->team->member, (struct offer){head, head->borrows, head->rank});
    for (uint32_t i = 0; i < run->books.cohort_count; i++) {
        const struct member *cohort = run->books.cohorts[i];
        struct head *pick = run->offers[cohort->index].head;
        run->offers[cohort->index].head = NULL;
        if (pick && cohort->parent) {
            put_forward(run, cohort, judge(run, pick, cohort));
        } else if (pick) {
            const struct head first = *pick;
            *pick = heads[0];
            heads[0] = first;
        }
    }
}
