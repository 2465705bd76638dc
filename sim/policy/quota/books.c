#include "policy/quota/books.h"

#include <stdlib.h>
#include <string.h>

static const struct quota_holder *holder_of(const struct hierarchy *hierarchy, uint32_t index)
{
    if (index < hierarchy->team_count)
        return &hierarchy->teams[index].holder;
    index -= hierarchy->team_count;
    return index < hierarchy->cohort_count ? &hierarchy->cohorts[index] : NULL;
}

static void note_flavors(struct books *books, const struct hierarchy *hierarchy)
{
    for (uint32_t i = 0; i < hierarchy->team_count + hierarchy->cohort_count; i++) {
        const struct quota_holder *holder = holder_of(hierarchy, i);
        for (uint32_t q = 0; q < holder->quota_count; q++) {
            const uint32_t type = holder->quotas[q].type;
            if (books->type_flavors[type] == SIM_NONE) {
                books->type_flavors[type] = books->flavor_count;
                books->flavor_types[books->flavor_count++] = type;
            }
        }
    }
}

bool books_list_flavors(struct books *books, struct sim *sim, const struct variant *variant)
{
    books->flavor_types = sim_allocate(sim, variant->type_count, sizeof(uint32_t));
    books->type_flavors = sim_allocate(sim, variant->type_count, sizeof(uint32_t));
    if (!books->flavor_types || !books->type_flavors)
        return false;
    for (uint32_t type = 0; type < variant->type_count; type++)
        books->type_flavors[type] = SIM_NONE;
    note_flavors(books, &variant->hierarchy);
    for (uint32_t i = 0; i < variant->change_count; i++)
        note_flavors(books, &variant->changes[i].hierarchy);
    return true;
}

static void measure_trees(struct books *books)
{
    for (uint32_t i = 0; i < books->member_count; i++) {
        struct member *top = &books->members[i];
        for (uint32_t height = 1; top->parent; height++) {
            top = top->parent;
            if (top->height < height)
                top->height = height;
        }
        books->members[i].root = top;
    }
}

/* Unallocated capacity can be lent only once, so several trees get a common root that holds nothing else. */
static void choose_pool_holder(struct books *books)
{
    struct member *common = &books->members[books->member_count];
    for (uint32_t i = 0; i < books->team_count; i++) {
        const struct member *team = &books->members[i];
        if (team->parent && books->pool_holder != team->root)
            books->pool_holder = books->pool_holder ? common : team->root;
    }
    if (books->pool_holder != common)
        return;
    for (uint32_t i = books->team_count; i < books->member_count; i++)
        if (!books->members[i].parent)
            books->members[i].parent = common;
    books->member_count++;
    measure_trees(books);
}

/* By height, then index. */
static int compare_cohorts(const void *left, const void *right)
{
    const struct member *a = *(struct member *const *)left, *b = *(struct member *const *)right;
    if (a->height != b->height)
        return a->height < b->height ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

bool books_open(struct books *books, struct sim *sim, const struct variant *variant, unsigned counted)
{
    const struct hierarchy *hierarchy = &variant->hierarchy;
    for (enum sim_resource resource = 0; resource < SIM_RESOURCES; resource++)
        if (counted >> resource & 1)
            books->counted[books->resource_count++] = resource;
    books->cell_count = books->flavor_count * books->resource_count;
    books->team_count = hierarchy->team_count;
    books->member_count = hierarchy->team_count + hierarchy->cohort_count;
    const size_t room = (size_t)books->member_count + 1;
    books->members = sim_allocate(sim, room, sizeof(struct member));
    books->cohorts = sim_allocate(sim, room - books->team_count, sizeof(struct member *));
    books->allocated = sim_allocate(sim, books->cell_count, sizeof(int64_t));
    books->pool = sim_allocate(sim, books->cell_count, sizeof(int64_t));
    struct cell *cells = sim_allocate(sim, room * books->cell_count, sizeof(struct cell));
    if (sim_has_failed(sim))
        return false;

    for (uint32_t i = 0; i < room; i++) {
        const struct quota_holder *holder = holder_of(hierarchy, i);
        books->members[i] = (struct member){.cells = cells + (size_t)i * books->cell_count, .index = i};
        if (holder && holder->cohort != SIM_NONE)
            books->members[i].parent = &books->members[books->team_count + holder->cohort];
    }
    measure_trees(books);
    if (variant->idle_resource_sharing)
        choose_pool_holder(books);
    for (uint32_t i = books->team_count; i < books->member_count; i++)
        books->cohorts[books->cohort_count++] = &books->members[i];
    qsort(books->cohorts, books->cohort_count, sizeof(struct member *), compare_cohorts);
    return true;
}

/* The member's cells hold what its children lend and use; this adds its own part and passes the rest up. */
static void load_member(struct books *books, struct member *member, const struct quota_holder *holder)
{
    const bool has_limits = holder && holder->cohort != SIM_NONE;
    member->weight = holder ? holder->weight : 1;
    memset(member->borrowed, 0, sizeof member->borrowed);
    for (uint32_t at = 0; at < books->cell_count; at++) {
        const uint32_t r = at % books->resource_count, type = books->flavor_types[at / books->resource_count];
        const struct quota *quota = NULL;
        for (uint32_t q = 0; holder && q < holder->quota_count; q++)
            if (holder->quotas[q].type == type)
                quota = &holder->quotas[q];
        const enum sim_resource resource = books->counted[r];
        const int64_t borrow_limit = quota && has_limits ? quota->borrow_limit.of[resource] : SIM_UNLIMITED;
        const int64_t lending_limit = !has_limits ? 0 : quota ? quota->lending_limit.of[resource] : SIM_UNLIMITED;

        struct cell *cell = &member->cells[at];
        cell->nominal = quota ? quota->nominal.of[resource] : 0;
        cell->total += cell->nominal;
        cell->kept = member->parent ? larger(0, cell->total - lending_limit) : 0;
        cell->ceiling = member->parent ? smaller(SIM_UNLIMITED, cell->total + borrow_limit) : cell->total;
        books->allocated[at] += cell->nominal;
        member->borrowed[r] += larger(0, cell->used - cell->total);
        if (member->parent) {
            member->parent->cells[at].total += cell->total - cell->kept;
            member->parent->cells[at].used += larger(0, cell->used - cell->kept);
        }
    }
}

static void sum_lendable(struct books *books)
{
    for (uint32_t i = 0; i < books->cohort_count; i++) {
        struct member *cohort = books->cohorts[i];
        memset(cohort->lendable, 0, sizeof cohort->lendable);
        for (uint32_t at = 0; at < books->cell_count; at++)
            cohort->lendable[at % books->resource_count] += (double)books_most(cohort, at);
    }
}

void books_load(struct books *books, const struct hierarchy *hierarchy)
{
    for (uint32_t at = 0; at < books->cell_count; at++) {
        books->allocated[at] = books->pool[at] = 0;
        for (uint32_t i = 0; i < books->member_count; i++) {
            struct cell *cell = &books->members[i].cells[at];
            *cell = (struct cell){.used = i < books->team_count ? cell->used : 0};
        }
    }
    for (uint32_t i = 0; i < books->team_count; i++)
        load_member(books, &books->members[i], holder_of(hierarchy, i));
    for (uint32_t i = 0; i < books->cohort_count; i++)
        load_member(books, books->cohorts[i], holder_of(hierarchy, books->cohorts[i]->index));
    sum_lendable(books);
}

bool books_set_capacity(struct books *books, uint32_t flavor, const struct sim_amounts *capacity)
{
    struct member *root = books->pool_holder;
    bool changed = false;
    for (uint32_t r = 0; root && r < books->resource_count; r++) {
        const uint32_t at = first_cell(books, flavor) + r;
        const int64_t growth = larger(0, capacity->of[books->counted[r]] - books->allocated[at]) - books->pool[at];
        struct cell *cell = &root->cells[at];
        root->borrowed[r] += larger(0, cell->used - cell->total - growth) - larger(0, cell->used - cell->total);
        books->pool[at] += growth;
        cell->nominal += growth;
        cell->total += growth;
        cell->ceiling += growth;
        changed |= growth != 0;
    }
    if (changed)
        sum_lendable(books);
    return changed;
}

const struct member *books_lender(const struct member *team, uint32_t at, int64_t amount)
{
    const struct member *member = team;
    while (member->parent && member->cells[at].used + amount > member->cells[at].total) {
        amount -= cell_spare(&member->cells[at]);
        member = member->parent;
    }
    return member;
}

uint32_t books_level(const struct books *books, const struct member *team, uint32_t flavor, const int64_t *amounts)
{
    int64_t level = 0;
    for (uint32_t r = 0; r < books->resource_count; r++)
        if (amounts[r])
            level = larger(level, books_lender(team, first_cell(books, flavor) + r, amounts[r])->height);
    return (uint32_t)level;
}

const struct member *books_limiter(const struct member *team, uint32_t at, int64_t amount)
{
    for (const struct member *member = team; member == team || (member && member->parent); member = member->parent) {
        if (member->cells[at].used + amount > member->cells[at].ceiling)
            return member;
        amount -= cell_spare(&member->cells[at]);
    }
    return NULL;
}
