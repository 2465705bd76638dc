/* Kueue's fair-share preemption: victims come from whoever has the highest share.
 *
 * A cohort's borrowers are already ranked, so a search looks only at those that reach the top. */
#include "policy/quota/search.h"

struct hunt {
    struct search *search;
    struct quota_run *run;
    struct suspect *root, *own;
    bool second_pass;
};

static struct suspect *suspect_of(const struct hunt *hunt, const struct member *member)
{
    return &hunt->run->suspects[member->index];
}

/* Its parent has been enlisted. */
static struct suspect *enlist(const struct hunt *hunt, struct member *member, fair_share share, bool ours)
{
    struct suspect *suspect = suspect_of(hunt, member);
    *suspect = (struct suspect){.search = hunt->run->search_count, .member = member, .share = share, .ours = ours};
    if (is_team(&hunt->run->books, member))
        suspect->next = search_first(hunt->search, member->index);
    if (member->parent) {
        struct suspect *parent = suspect_of(hunt, member->parent);
        suspect->sibling = parent->children;
        parent->children = suspect;
    }
    return suspect;
}

static struct suspect *enlist_ours(const struct hunt *hunt, struct member *member)
{
    if (member->parent)
        enlist_ours(hunt, member->parent);
    return enlist(hunt, member, share_of(&hunt->run->shares, member), true);
}

/* Higher share; then a cohort, the first defined; then by the order of victims. */
static bool goes_before(const struct hunt *hunt, const struct suspect *a, const struct suspect *b)
{
    if (a->share != b->share)
        return a->share > b->share;
    const bool a_is_team = is_team(&hunt->run->books, a->member), b_is_team = is_team(&hunt->run->books, b->member);
    if (!a_is_team || !b_is_team)
        return a_is_team == b_is_team ? a->member->index < b->member->index : b_is_team;
    const bool a_stops = a->next->tier == STOPPING_TIER, b_stops = b->next->tier == STOPPING_TIER;
    if (a_stops != b_stops)
        return a_stops;
    return a->ours != b->ours ? b->ours : holding_before(a->next, b->next);
}

static struct suspect *better(const struct hunt *hunt, struct suspect *best, struct suspect *other)
{
    const struct books *books = &hunt->run->books;
    if (other->struck || (is_team(books, other->member) && !other->next) ||
        (!other->ours && !books_borrows(books, other->member)))
        return best;
    return !best || goes_before(hunt, other, best) ? other : best;
}

/* In a flat cohort, the share below which a team loses nothing unless the preemptor's own share falls first. */
static fair_share immune_below(const struct hunt *hunt, bool unconditional)
{
    return unconditional || has_nested_cohorts(hunt->search->team) ? 0 : hunt->own->share;
}

static bool may_hold_candidates(const struct search *search, const struct member *member)
{
    const struct quota_run *run = search->run;
    return !is_team(&run->books, member) || (shelf_has_exposed(shelf_at(run, member->index, search->flavor)) &&
                                             books_in_debt(&run->books, member, search->flavor, search->lacking));
}

static struct suspect *pick_child(const struct hunt *hunt, struct suspect *cohort, fair_share least)
{
    const struct search *search = hunt->search;
    struct suspect *best = NULL;
    for (struct suspect *child = cohort->children; child; child = child->sibling)
        if (child->share >= least)
            best = better(hunt, best, child);
    const struct standing *standing = &hunt->run->shares.standings[cohort->member->index];
    for (; !hunt->second_pass && cohort->drawn < standing->borrower_count; cohort->drawn++) {
        const struct ranked *next = &standing->borrowers[cohort->drawn];
        if (next->share < (best ? best->share : least))
            break;
        if (suspect_of(hunt, next->member)->search != hunt->run->search_count &&
            may_hold_candidates(search, next->member))
            best = better(hunt, best, enlist(hunt, next->member, next->share, false));
    }
    return best;
}

static struct suspect *pick_team(const struct hunt *hunt, fair_share least)
{
    if (hunt->root == hunt->own)
        return hunt->own->next ? hunt->own : NULL;
    for (struct suspect *at = hunt->root;;) {
        struct suspect *child = pick_child(hunt, at, least);
        if (child && is_team(&hunt->run->books, child->member))
            return child;
        if (!child && at == hunt->root)
            return NULL;
        at->struck = !child;
        at = child ? child : hunt->root;
    }
}

struct rivals {
    const struct suspect *mine, *theirs;
};

/* The two children of the lowest cohort that holds both teams. */
static struct rivals rivals_of(const struct hunt *hunt, const struct suspect *team)
{
    const struct member *theirs = team->member, *mine = hunt->own->member;
    while (!suspect_of(hunt, theirs->parent)->ours)
        theirs = theirs->parent;
    while (mine->parent != theirs->parent)
        mine = mine->parent;
    return (struct rivals){suspect_of(hunt, mine), suspect_of(hunt, theirs)};
}

static fair_share share_without(const struct hunt *hunt, const struct member *member, const struct holding *holding)
{
    struct quota_run *run = hunt->run;
    struct member *team = &run->books.members[holding->team];
    if (member == team)
        return share_after(&run->shares, team, holding->flavor, holding->amounts, -1);
    books_add(&run->books, team, holding->flavor, holding->amounts, -1);
    const fair_share share = share_of(&run->shares, member);
    books_add(&run->books, team, holding->flavor, holding->amounts, 1);
    return share;
}

/* Takes the team's next candidate. Returns whether that ends the search. */
static bool take_from(const struct hunt *hunt, struct suspect *team)
{
    struct holding *victim = team->next;
    if (search_take(hunt->search, victim, false))
        return true;
    team->next = search_next(hunt->search, victim->next);
    for (const struct member *member = team->member; member->parent; member = member->parent)
        suspect_of(hunt, member)->share = share_of(&hunt->run->shares, member);
    return false;
}

/* Sets aside the candidates whose loss would leave their side with a lower share than the preemptor's. */
static void skip_unfair(const struct hunt *hunt, struct suspect *team)
{
    const struct rivals rivals = rivals_of(hunt, team);
    while (team->next && rivals.mine->share > share_without(hunt, rivals.theirs->member, team->next)) {
        if (!team->set_aside)
            team->set_aside = team->next;
        team->next = rivals.mine->share > rivals.theirs->share ? NULL : search_next(hunt->search, team->next->next);
    }
}

static bool first_pass(const struct hunt *hunt)
{
    const bool unconditional = !hunt->search->borrows;
    for (struct suspect *team; (team = pick_team(hunt, immune_below(hunt, unconditional)));) {
        if (team != hunt->own && !unconditional)
            skip_unfair(hunt, team);
        if (team->next && take_from(hunt, team))
            return true;
    }
    return false;
}

static void recall_set_aside(struct suspect *suspect)
{
    suspect->struck = false;
    suspect->next = suspect->set_aside;
    for (struct suspect *child = suspect->children; child; child = child->sibling)
        recall_set_aside(child);
}

static bool second_pass(struct hunt *hunt)
{
    hunt->second_pass = true;
    recall_set_aside(hunt->root);
    for (struct suspect *team; (team = pick_team(hunt, immune_below(hunt, false)));) {
        const struct rivals rivals = rivals_of(hunt, team);
        if (rivals.mine->share < rivals.theirs->share && take_from(hunt, team))
            return true;
        team->next = NULL;
    }
    return false;
}

bool search_by_share(struct search *search)
{
    struct hunt hunt = {.search = search, .run = search->run};
    hunt.run->search_count++;
    hunt.own = enlist_ours(&hunt, search->team->member);
    hunt.root = suspect_of(&hunt, search->team->member->root);
    return first_pass(&hunt) || second_pass(&hunt);
}
