#include "policy/quota/search.h"

#include <string.h>

bool victims_open(struct quota_run *run)
{
    run->suspects = sim_allocate(run->sim, run->books.member_count, sizeof(struct suspect));
    run->sources = sim_allocate(run->sim, run->books.team_count, sizeof(struct source));
    return run->suspects && run->sources;
}

/* ---- Candidates ---- */

static bool is_too_young(const struct quota_run *run, sim_job job)
{
    return sim_job_state(run->sim, job) == SIM_JOB_RUNNING &&
           run->now < sim_job_attempt(run->sim, job).start + run->options.min_runtime;
}

static bool rule_allows(const struct search *search, enum preemption_rule rule, const struct holding *holding)
{
    const struct job *jobs = search->run->jobs;
    return rule == PREEMPT_ANY || holding->priority < search->priority ||
           (rule == PREEMPT_LOWER_OR_NEWER_EQUAL && holding->priority == search->priority &&
            jobs[holding->job].submit > jobs[search->job].submit);
}

/* Later borrowers give way to a starving job, and may not undo that by evicting it. */
static bool must_give_way(const struct search *search, const struct holding *holding)
{
    return holding->starved && search->borrows && search->job > holding->job;
}

struct holding *search_next(const struct search *search, struct holding *holding)
{
    if (!holding)
        return NULL;
    const bool own = holding->team == search->team->member->index;
    const enum preemption_rule rule = own ? search->team->rules->preempt_own : search->team->rules->reclaim;
    for (const int64_t safe = safe_tier(rule, search->priority); holding && holding->tier < safe;
         holding = holding->next)
        if ((holding->resources & search->lacking) && !holding->removed && !holding->shielded &&
            rule_allows(search, rule, holding) && (own || !must_give_way(search, holding)) &&
            !(search->run->options.min_runtime && is_too_young(search->run, holding->job)))
            return holding;
    return NULL;
}

static void order_by_lost_work(struct quota_run *run, struct shelf *shelf)
{
    for (struct holding *holding = shelf->first; holding; holding = holding->next) {
        const bool runs = sim_job_state(run->sim, holding->job) == SIM_JOB_RUNNING;
        const sim_time unsaved = runs ? sim_job_attempt(run->sim, holding->job).unsaved : 0;
        /* Doubles that are not negative order as their bits do. */
        const double loss = (double)unsaved * sim_job_info(run->sim, holding->job).size;
        memcpy(&holding->loss, &loss, sizeof loss);
    }
    allocated(run, shelf_sort(shelf));
    shelf->sorted_at = run->now + 1;
}

struct holding *search_first(const struct search *search, uint32_t team)
{
    struct quota_run *run = search->run;
    struct shelf *shelf = shelf_at(run, team, search->flavor);
    if (run->options.least_lost_work && shelf->sorted_at != run->now + 1)
        order_by_lost_work(run, shelf);
    return search_next(search, shelf->first);
}

/* ---- Taking victims on paper ---- */

static void move(struct search *search, const struct holding *holding, int sign)
{
    struct quota_run *run = search->run;
    books_add(&run->books, &run->books.members[holding->team], holding->flavor, holding->amounts, sign);
    if (search->needs_room && sim_job_state(run->sim, holding->job) != SIM_JOB_ADMITTED)
        search->has_room = (sign < 0 ? sim_forecast_without : sim_forecast_with)(run->sim, holding->job);
}

static bool request_fits(const struct search *search, bool within_quota)
{
    const struct books *books = &search->run->books;
    const struct member *team = search->team->member;
    for (uint32_t r = 0, at = first_cell(books, search->flavor); r < books->resource_count; r++, at++)
        if (search->amounts[r] &&
            (books_free(team, at) < 0 || (within_quota && team->cells[at].used > team->cells[at].nominal)))
            return false;
    return search->has_room;
}

bool search_take(struct search *search, struct holding *victim, bool within_quota)
{
    struct quota_run *run = search->run;
    if (!allocated(run, VECTOR_PUSH(run->victims, victim)))
        return true;
    move(search, victim, -1);
    if (!request_fits(search, within_quota))
        return false;
    struct holding **victims = run->victims.items;
    size_t kept = run->victims.count - 1;
    for (size_t i = kept; i-- > search->first_victim;) {
        move(search, victims[i], 1);
        if (!request_fits(search, within_quota)) {
            move(search, victims[i], -1);
            victims[--kept] = victims[i];
        }
    }
    memmove(victims + search->first_victim, victims + kept, (run->victims.count - kept) * sizeof(struct holding *));
    run->victims.count -= kept - search->first_victim;
    return true;
}

void victims_restore(struct search *search)
{
    for (size_t i = search->first_victim; i < search->run->victims.count; i++)
        move(search, search->run->victims.items[i], 1);
}

void search_undo(struct search *search)
{
    victims_restore(search);
    search->run->victims.count = search->first_victim;
}

/* ---- The search ---- */

uint32_t victims_find(struct search *search)
{
    struct quota_run *run = search->run;
    search->first_victim = run->victims.count;
    rank_shares(run);
    search->has_room =
        !search->needs_room || sim_forecast_begin(run->sim, search->job, run->books.flavor_types[search->flavor]);
    books_add(&run->books, search->team->member, search->flavor, search->amounts, 1);
    search->borrows = books_in_debt(&run->books, search->team->member, search->flavor, search->lacking);
    if (!(run->options.fair_share ? search_by_share(search) : search_by_priority(search)))
        search_undo(search);
    books_add(&run->books, search->team->member, search->flavor, search->amounts, -1);
    return (uint32_t)(run->victims.count - search->first_victim);
}

bool victims_exist(struct search *search)
{
    const bool found = victims_find(search) > 0;
    search_undo(search);
    return found;
}
