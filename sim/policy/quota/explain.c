#include "policy/quota/explain.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { NAMED_BORROWERS = 3, MIB_PER_GIB = 1024 };

/* How near a flavor is to taking a job, from the farthest. */
enum prospect { PROSPECT_NONE, PROSPECT_OVER_LIMIT, PROSPECT_NOTHING_TO_LEND, PROSPECT_FITS };

struct obstacle {
    enum prospect prospect;
    uint32_t resource;            /* the first in the way */
    const struct member *limiter; /* with PROSPECT_OVER_LIMIT */
};

static struct obstacle find_obstacle(const struct quota_run *run, const struct job_class *class, uint32_t flavor)
{
    const struct books *books = &run->books;
    const struct member *team = &books->members[class->team];
    const int64_t *amounts = class->demand[flavor];
    struct obstacle obstacle = {.prospect = amounts ? PROSPECT_FITS : PROSPECT_NONE};
    for (uint32_t r = 0, at = first_cell(books, flavor); amounts && r < books->resource_count; r++, at++) {
        if (!amounts[r] || amounts[r] <= books_free(team, at))
            continue;
        const struct member *limiter = books_limiter(team, at, amounts[r]);
        if (limiter)
            return (struct obstacle){PROSPECT_OVER_LIMIT, r, limiter};
        if (obstacle.prospect == PROSPECT_FITS)
            obstacle = (struct obstacle){PROSPECT_NOTHING_TO_LEND, r, NULL};
    }
    return obstacle;
}

void explain_hold(const struct quota_run *run, sim_job job, struct sim_hold *hold)
{
    const struct job_class *class = run->classes[run->jobs[job].request];
    const struct team_state *team = &run->teams[class->team];
    enum prospect best = PROSPECT_NONE;
    bool best_obtainable = false;
    for (uint32_t i = 0; i < team->flavor_count; i++) {
        const uint32_t flavor = team->flavors[i], type = run->books.flavor_types[flavor];
        const enum prospect prospect = find_obstacle(run, class, flavor).prospect;
        const bool obtainable = run->obtainable[flavor];
        const bool better = obtainable != best_obtainable ? obtainable
                            : prospect != best            ? prospect > best
                                                          : best == PROSPECT_FITS && sim_fits(run->sim, job, type);
        if (prospect != PROSPECT_NONE && better) {
            best = prospect;
            best_obtainable = obtainable;
            hold->type = type;
        }
    }
    hold->over_limit = best <= PROSPECT_OVER_LIMIT;
    hold->nothing_to_lend = best == PROSPECT_NOTHING_TO_LEND && best_obtainable;
}

/* ---- In words ---- */

struct subject {
    struct quota_run *run;
    const struct job_class *class;
    uint32_t flavor, resource;
    struct text *text;
};

static const struct instance_type *type_of(const struct subject *subject)
{
    return &inspect_variant(subject->run->sim)->types[subject->run->books.flavor_types[subject->flavor]];
}

static const struct cell *cell_of(const struct subject *subject, const struct member *member)
{
    return &member->cells[first_cell(&subject->run->books, subject->flavor) + subject->resource];
}

/* Writes `before`, then the amount with its unit. */
static void write_amount(const struct subject *subject, const char *before, int64_t amount)
{
    const enum sim_resource resource = subject->run->books.counted[subject->resource];
    if (resource >= SIM_MIG)
        text_printf(subject->text, "%s%" PRId64 " mig-%s", before, amount,
                    type_of(subject)->mig_profiles[resource - SIM_MIG].name);
    else if (resource == SIM_MEMORY)
        text_printf(subject->text, "%s%.10g GiB", before, floor((double)amount * 100 / MIB_PER_GIB) / 100);
    else
        text_printf(subject->text, "%s%s %s%s", before, thousandths_format(amount).text,
                    resource == SIM_GPU ? "GPU" : "CPU", amount == SIM_WHOLE ? "" : "s");
}

static void write_member(const struct subject *subject, const struct member *member)
{
    const struct hierarchy *hierarchy = subject->run->hierarchy;
    if (member->index < hierarchy->team_count)
        text_printf(subject->text, "team %s", hierarchy->teams[member->index].holder.name);
    else
        text_printf(subject->text, "cohort %s", hierarchy->cohorts[member->index - hierarchy->team_count].name);
}

static void write_limit(const struct subject *subject, const struct member *limiter)
{
    const struct cell *cell = cell_of(subject, limiter);
    text_printf(subject->text, ", and ");
    write_member(subject, limiter);
    write_amount(subject, " already holds ", cell->used);
    write_amount(subject, " against a quota of ", cell->total);
    if (cell->ceiling > cell->total)
        write_amount(subject, " and a borrow limit of ", cell->ceiling - cell->total);
    else
        text_printf(subject->text, " with no borrowing");
    text_printf(subject->text, ".");
}

/* The tree's other teams that borrow most of the cell. Returns how many there are in `top`. */
static uint32_t find_borrowers(const struct subject *subject, const struct member *top[NAMED_BORROWERS + 1])
{
    const struct books *books = &subject->run->books;
    const struct member *own = &books->members[subject->class->team];
    uint32_t count = 0;
    for (const struct member *team = books->members; team < books->members + books->team_count; team++) {
        const int64_t debt = cell_of(subject, team)->used - cell_of(subject, team)->total;
        if (team == own || team->root != own->root || debt <= 0)
            continue;
        uint32_t at = count;
        for (; at > 0 && cell_of(subject, top[at - 1])->used - cell_of(subject, top[at - 1])->total < debt; at--)
            top[at] = top[at - 1];
        top[at] = team;
        count += count < NAMED_BORROWERS;
    }
    return count;
}

static void write_shortage(const struct subject *subject)
{
    const struct books *books = &subject->run->books;
    const struct member *own = &books->members[subject->class->team], *top[NAMED_BORROWERS + 1];
    write_amount(subject, ", and the unused quota within its reach is ",
                 larger(0, books_free(own, first_cell(books, subject->flavor) + subject->resource)));
    write_amount(subject, "; its team holds ", cell_of(subject, own)->used);
    write_amount(subject, " against a quota of ", cell_of(subject, own)->total);
    for (uint32_t i = 0, count = find_borrowers(subject, top); i < count; i++) {
        text_printf(subject->text, i ? ", " : "; ");
        write_member(subject, top[i]);
        write_amount(subject, " borrows ", cell_of(subject, top[i])->used - cell_of(subject, top[i])->total);
    }
    text_printf(subject->text, ".");
}

static void write_flavor(struct subject *subject)
{
    const struct obstacle obstacle = find_obstacle(subject->run, subject->class, subject->flavor);
    if (obstacle.prospect == PROSPECT_NONE)
        return;
    text_printf(subject->text, "%sOn %s", subject->text->bytes.count ? " " : "", type_of(subject)->name);
    if (!subject->run->obtainable[subject->flavor]) {
        text_printf(subject->text, " there is no node, and none can be had.");
    } else if (obstacle.prospect == PROSPECT_FITS) {
        const bool room =
            sim_fits(subject->run->sim, subject->class->example, subject->run->books.flavor_types[subject->flavor]);
        text_printf(subject->text, " there is quota for it%s.", room ? "" : ", but no room on the nodes");
    } else {
        subject->resource = obstacle.resource;
        write_amount(subject, " it needs ", subject->class->demand[subject->flavor][obstacle.resource]);
        if (obstacle.limiter)
            write_limit(subject, obstacle.limiter);
        else
            write_shortage(subject);
    }
}

static void write_turn(struct quota_run *run, const struct team_state *team, sim_job job, struct text *text)
{
    uint32_t awaited = 0;
    for (size_t i = 0; i < team->awaited.count; i++)
        awaited += team->awaited.items[i]->evicted_for == job;
    struct queue queue = team->queue;
    const sim_job head = team->sleep.wake ? SIM_NONE : queue_head(&queue, team->tree->wake).job;
    if (awaited)
        text_printf(text, " It waits out the grace period of %" PRIu32 " job%s that it evicted.", awaited,
                    awaited == 1 ? "" : "s");
    else if (head != SIM_NONE && head != job && run->classes[run->jobs[job].request]->parked_in != team->tree->wake)
        text_printf(text, " It stands behind job %s in its team's queue.", sim_job_name(run->sim, head));
}

void explain_in_words(struct quota_run *run, sim_job job, char *words, size_t size)
{
    struct text text = {0};
    struct subject subject = {.run = run, .class = run->classes[run->jobs[job].request], .text = &text};
    const struct team_state *team = &run->teams[subject.class->team];
    for (uint32_t i = 0; i < team->flavor_count; i++) {
        subject.flavor = team->flavors[i];
        write_flavor(&subject);
    }
    if (!text.bytes.count)
        text_printf(&text, "Its team has no quota now on a type that it can run on.");
    write_turn(run, team, job, &text);
    snprintf(words, size, "%s", text_string(&text));
    text_free(&text);
}

/* Finds the team's first type that could hold the job, and a resource of which the team can never get enough. */
static bool find_excess(struct subject *subject)
{
    const struct books *books = &subject->run->books;
    const struct team_state *team = &subject->run->teams[subject->class->team];
    for (uint32_t i = 0; i < team->flavor_count; i++) {
        const int64_t *amounts = subject->class->demand[subject->flavor = team->flavors[i]];
        for (subject->resource = 0; amounts && subject->resource < books->resource_count; subject->resource++)
            if (amounts[subject->resource] >
                books_most(team->member, first_cell(books, subject->flavor) + subject->resource))
                return true;
    }
    return false;
}

const char *explain_rejection(struct quota_run *run, const struct job_class *class)
{
    const struct team_state *team = &run->teams[class->team];
    struct text text = {0};
    struct subject subject = {.run = run, .class = class, .text = &text};
    write_member(&subject, team->member);
    if (find_excess(&subject)) {
        write_amount(&subject, " can get at most ",
                     books_most(team->member, first_cell(&run->books, subject.flavor) + subject.resource));
        text_printf(&text, " of %s from its quota and by borrowing", type_of(&subject)->name);
    } else {
        text_printf(&text, " has no quota%s", team->flavor_count ? " on a type that the job can run on" : "");
    }
    snprintf(run->reason, sizeof run->reason, "%s", text_string(&text));
    text_free(&text);
    return run->reason;
}
