/* Kueue's classical preemption: borrowers' jobs, then the team's own, each by lowest priority. */
#include "policy/quota/search.h"

struct line_up {
    struct search *search;
    struct source *sources;
    uint32_t count;
    bool any_outranked;
};

static bool in_debt(const struct search *search, const struct member *member)
{
    return books_in_debt(&search->run->books, member, search->flavor, search->lacking);
}

/* Adds the teams below `cohort` that are in debt all the way down, apart from those below `ours`. */
static void gather(struct line_up *line, const struct member *cohort, const struct member *ours, struct source source)
{
    const struct quota_run *run = line->search->run;
    const struct standing *standing = &run->shares.standings[cohort->index];
    for (uint32_t i = 0; i < standing->borrower_count; i++) {
        const struct member *child = standing->borrowers[i].member;
        if (child == ours || !in_debt(line->search, child))
            continue;
        if (!is_team(&run->books, child)) {
            gather(line, child, NULL, source);
            continue;
        }
        source.team = child;
        source.first = search_first(line->search, child->index);
        if (source.first) {
            line->sources[line->count++] = source;
            line->any_outranked |= source.outranked;
        }
    }
}

static void line_up_outsiders(struct line_up *line)
{
    const struct search *search = line->search;
    const struct books *books = &search->run->books;
    const unsigned asked = books_asked(books, search->amounts);
    bool outranked = false;
    for (const struct member *ours = search->team->member; ours->parent; ours = ours->parent) {
        outranked |= !books_in_debt(books, ours, search->flavor, asked);
        gather(line, ours->parent, ours, (struct source){.ancestor = ours->parent, .outranked = outranked});
    }
}

static bool still_in_debt(const struct search *search, const struct source *source)
{
    for (const struct member *member = source->team; member != source->ancestor; member = member->parent)
        if (!in_debt(search, member))
            return false;
    return true;
}

/* One way down the line. Jobs that are already stopping have a round of their own, before all others. */
struct round {
    bool tight, stopping;
};

static bool is_due(const struct holding *candidate, struct round round)
{
    return candidate && (!round.stopping || candidate->tier == STOPPING_TIER);
}

/* The source of the first candidate in one group of outsiders, or NULL. */
static struct source *first_source(const struct line_up *line, bool outranked, struct round round)
{
    struct source *first = NULL;
    for (struct source *source = line->sources; source < line->sources + line->count; source++)
        if (source->outranked == outranked && is_due(source->next, round) &&
            (!first || holding_before(source->next, first->next)))
            first = source;
    return first;
}

static bool take_outsiders(const struct line_up *line, bool outranked, struct round round)
{
    struct search *search = line->search;
    const bool lower_priority_only = !outranked && !round.tight;
    if (lower_priority_only && search->team->rules->borrow_within_cohort == PREEMPT_NEVER)
        return false;
    for (struct source *source; (source = first_source(line, outranked, round));) {
        struct holding *candidate = source->next;
        const bool spared = lower_priority_only && candidate->priority >= search->priority;
        if (!still_in_debt(search, source) || (spared && !round.stopping)) {
            source->next = NULL;
            continue;
        }
        source->next = search_next(search, candidate->next);
        if (!spared && search_take(search, candidate, round.tight))
            return true;
    }
    return false;
}

static bool run_round(const struct line_up *line, struct holding **own, struct round round)
{
    if (take_outsiders(line, true, round) || take_outsiders(line, false, round))
        return true;
    for (; is_due(*own, round); *own = search_next(line->search, (*own)->next))
        if (search_take(line->search, *own, round.tight))
            return true;
    return false;
}

static bool run_pass(const struct line_up *line, bool tight)
{
    for (uint32_t i = 0; i < line->count; i++)
        line->sources[i].next = line->sources[i].first;
    struct holding *own = search_first(line->search, line->search->team->member->index);
    if (run_round(line, &own, (struct round){tight, true}) || run_round(line, &own, (struct round){tight, false}))
        return true;
    search_undo(line->search);
    return false;
}

/* In some short cell, and not counting the request. */
static bool quota_is_used_up(const struct search *search)
{
    const struct books *books = &search->run->books;
    const struct cell *cells = &search->team->member->cells[first_cell(books, search->flavor)];
    for (uint32_t r = 0; r < books->resource_count; r++)
        if ((search->lacking >> r & 1) && cells[r].used - search->amounts[r] >= cells[r].nominal)
            return true;
    return false;
}

bool search_by_priority(struct search *search)
{
    struct line_up line = {.search = search, .sources = search->run->sources};
    if (search->team->rules->reclaim != PREEMPT_NEVER)
        line_up_outsiders(&line);
    const bool may_borrow = search->team->rules->borrow_within_cohort != PREEMPT_NEVER;
    if (!line.count || (!may_borrow && quota_is_used_up(search)))
        return run_pass(&line, false);
    const bool tight_first = !may_borrow && !line.any_outranked;
    return run_pass(&line, tight_first) || run_pass(&line, !tight_first);
}
