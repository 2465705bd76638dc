#include "policy/quota/plan.h"

#include "policy/quota/prospects.h"
#include "policy/quota/victims.h"

enum grade { GRADE_NO_FIT, GRADE_BLOCKED, GRADE_PREEMPT, GRADE_RECLAIM, GRADE_FIT };

struct verdict {
    enum grade grade;
    uint32_t level;         /* of the worst resource */
    uint32_t highest_level; /* of any */
};

static struct search search_for(struct quota_run *run, const struct head *head, uint32_t flavor)
{
    return (struct search){.run = run,
                           .team = head->team,
                           .job = head->job,
                           .priority = head->class->priority,
                           .flavor = flavor,
                           .amounts = head->class->demand[flavor],
                           .needs_room = run->options.by_placement};
}

static bool has_room(const struct quota_run *run, sim_job job, uint32_t flavor)
{
    return !run->options.by_placement || sim_fits(run->sim, job, run->books.flavor_types[flavor]);
}

static bool may_preempt_for(const struct search *search, uint32_t at, int64_t amount)
{
    const struct member *team = search->team->member;
    const struct team *rules = search->team->rules;
    return amount <= books_most(team, at) &&
           ((search->run->options.fair_share && rules->reclaim != PREEMPT_NEVER) || amount <= team->cells[at].nominal ||
            rules->borrow_within_cohort != PREEMPT_NEVER || books_lender(team, at, amount)->parent);
}

/* Notes which resources are short: all that are asked for, if only room is. False if no eviction may be tried. */
static bool find_shortage(struct search *search)
{
    const struct books *books = &search->run->books;
    for (uint32_t r = 0, at = first_cell(books, search->flavor); r < books->resource_count; r++, at++) {
        const int64_t amount = search->amounts[r];
        if (amount && amount > books_free(search->team->member, at)) {
            if (!may_preempt_for(search, at, amount))
                return false;
            search->lacking |= 1U << r;
        }
    }
    if (!search->lacking && search->needs_room && !has_room(search->run, search->job, search->flavor))
        search->lacking = books_asked(books, search->amounts);
    return true;
}

static struct verdict grade_by_search(struct search *search)
{
    struct quota_run *run = search->run;
    const struct member *team = search->team->member;
    enum grade grade = victims_find(search) ? GRADE_RECLAIM : GRADE_BLOCKED;
    for (size_t i = search->first_victim; i < run->victims.count; i++)
        if (run->victims.items[i]->team == team->index)
            grade = GRADE_PREEMPT;
    const uint32_t level = books_level(&run->books, team, search->flavor, search->amounts);
    victims_restore(search);
    run->victims.count = search->first_victim;
    return (struct verdict){grade, level, level};
}

static bool ranks_above(struct verdict a, struct verdict b)
{
    return a.grade != b.grade ? a.grade > b.grade : a.level < b.level;
}

/* Kueue judges each resource as if the job asked for it alone. Room on the nodes can be judged only for the whole. */
static struct verdict grade_flavor(struct search *whole, struct job_class *class)
{
    const struct books *books = &whole->run->books;
    if (!find_shortage(whole))
        return (struct verdict){GRADE_NO_FIT, 0, 0};
    if (whole->lacking && (whole->needs_room || books->resource_count == 1)) {
        if (prospects_exist(whole->run, class, whole->flavor))
            return grade_by_search(whole);
        const uint32_t level = books_level(books, whole->team->member, whole->flavor, whole->amounts);
        return (struct verdict){GRADE_BLOCKED, level, level};
    }
    struct verdict worst = {GRADE_FIT, 0, 0};
    uint32_t highest = 0;
    for (uint32_t r = 0, at = first_cell(books, whole->flavor); r < books->resource_count; r++, at++) {
        if (!whole->amounts[r])
            continue;
        struct verdict verdict = {GRADE_FIT, books_lender(whole->team->member, at, whole->amounts[r])->height, 0};
        if (whole->lacking >> r & 1) {
            int64_t alone[SIM_RESOURCES] = {0};
            alone[r] = whole->amounts[r];
            struct search single = *whole;
            single.amounts = alone;
            single.lacking = 1U << r;
            verdict = grade_by_search(&single);
        }
        highest = verdict.level > highest ? verdict.level : highest;
        worst = ranks_above(worst, verdict) ? verdict : worst;
    }
    worst.highest_level = highest;
    return worst;
}

static bool stops_scan(const struct team *rules, struct verdict verdict)
{
    return verdict.grade > GRADE_BLOCKED && (verdict.grade == GRADE_FIT || !rules->preempt_tries_next_type) &&
           (verdict.level == 0 || !rules->borrow_tries_next_type);
}

static uint32_t cursor_after(const struct team_state *team, uint32_t position)
{
    return position + 1 < team->flavor_count ? position + 1 : 0;
}

/* `only` is a flavor or SIM_NONE. */
static void scan(struct quota_run *run, struct head *head, uint32_t only)
{
    const struct team_state *team = head->team;
    struct verdict best = {GRADE_NO_FIT, 0, 0};
    struct search chosen = {0};
    head->cursor = head->victim_count = 0;
    for (uint32_t position = only == SIM_NONE ? head->scan_from : 0; position < team->flavor_count; position++) {
        const uint32_t flavor = team->flavors[position];
        if (!usable_demand(run, head->class, flavor) || (only != SIM_NONE && flavor != only))
            continue;
        struct search search = search_for(run, head, flavor);
        const struct verdict verdict = grade_flavor(&search, head->class);
        const bool stops = stops_scan(team->rules, verdict);
        if (stops || ranks_above(verdict, best)) {
            best = verdict;
            chosen = search;
        }
        if (stops) {
            head->cursor = cursor_after(team, position);
            break;
        }
    }
    head->mode = best.grade == GRADE_FIT ? PLAN_FIT : best.grade == GRADE_NO_FIT ? PLAN_NONE : PLAN_PREEMPT;
    head->flavor = chosen.flavor;
    head->level = best.highest_level;
    if (head->mode == PLAN_PREEMPT && prospects_exist(run, head->class, head->flavor)) {
        head->first_victim = (uint32_t)run->victims.count;
        head->victim_count = victims_find(&chosen);
        victims_restore(&chosen);
    }
}

/* A flavor that fits ranks above all that need evictions, so those need no grade. */
static bool scan_for_fit(const struct quota_run *run, struct head *head)
{
    const struct team_state *team = head->team;
    bool found = false;
    for (uint32_t position = head->scan_from; position < team->flavor_count; position++) {
        const uint32_t flavor = team->flavors[position];
        const int64_t *amounts = usable_demand(run, head->class, flavor);
        if (!amounts || !books_fit(&run->books, team->member, flavor, amounts) || !has_room(run, head->job, flavor))
            continue;
        const uint32_t level = books_level(&run->books, team->member, flavor, amounts);
        const bool stops = stops_scan(team->rules, (struct verdict){GRADE_FIT, level, level});
        if (stops || !found || level < head->level) {
            head->flavor = flavor;
            head->level = level;
        }
        found = true;
        if (stops) {
            head->cursor = cursor_after(team, position);
            break;
        }
    }
    return found;
}

static bool can_evict_anywhere(struct quota_run *run, const struct head *head)
{
    for (uint32_t position = head->scan_from; position < head->team->flavor_count; position++) {
        const uint32_t flavor = head->team->flavors[position];
        if (!prospects_exist(run, head->class, flavor))
            continue;
        struct search search = search_for(run, head, flavor);
        if (find_shortage(&search) && victims_exist(&search))
            return true;
    }
    return false;
}

void quota_plan_make(struct quota_run *run, struct head *head, bool may_give_up)
{
    head->cursor = head->victim_count = 0;
    const bool tries_all = plan_tries_all_before_evicting(head->team);
    if (tries_all && scan_for_fit(run, head))
        head->mode = PLAN_FIT;
    else if (tries_all && may_give_up && !can_evict_anywhere(run, head))
        head->mode = PLAN_HOPELESS;
    else
        scan(run, head, SIM_NONE);
}

void plan_again(struct quota_run *run, struct head *head)
{
    scan(run, head, head->flavor);
}
