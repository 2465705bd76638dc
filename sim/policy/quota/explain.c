#include "policy/quota/explain.h"

#include "base/text.h"
#include "base/units.h"
#include "policy/quota/readiness.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { NAMED_BORROWERS = 3, MIB_PER_GIB = 1024 };

/* How near a flavor is to taking a job, from the farthest. */
enum quota_fit { QUOTA_NOT_APPLICABLE, QUOTA_OVER_LIMIT, QUOTA_NOTHING_TO_LEND, QUOTA_FITS };

struct quota_obstacle {
    enum quota_fit fit;
    uint32_t resource;                /* the first in the way */
    const struct quota_node *limiter; /* with QUOTA_OVER_LIMIT */
};

static struct quota_obstacle obstacle_to(const struct quota_run *run, const struct equivalence_class *class,
                                         uint32_t flavor, const int64_t *amounts)
{
    const struct quota_cache *cache = &run->cache;
    const struct quota_node *team = &cache->nodes[class->team];
    struct quota_obstacle obstacle = {.fit = amounts ? QUOTA_FITS : QUOTA_NOT_APPLICABLE};
    for (uint32_t r = 0, at = first_cell(cache, flavor); amounts && r < cache->resource_count; r++, at++) {
        if (!amounts[r] || amounts[r] <= cache_available(team, at))
            continue;
        const struct quota_node *limiter = cache_limiter(team, at, amounts[r]);
        if (limiter)
            return (struct quota_obstacle){QUOTA_OVER_LIMIT, r, limiter};
        if (obstacle.fit == QUOTA_FITS)
            obstacle = (struct quota_obstacle){QUOTA_NOTHING_TO_LEND, r, NULL};
    }
    return obstacle;
}

static struct quota_obstacle find_obstacle(const struct quota_run *run, const struct equivalence_class *class,
                                           uint32_t flavor)
{
    return obstacle_to(run, class, flavor, class->demand[flavor]);
}

static enum quota_fit fit_of(const struct quota_run *run, const struct equivalence_class *class, uint32_t flavor,
                             const struct other_size *size)
{
    if (!size || !class->demand[flavor])
        return find_obstacle(run, class, flavor).fit;
    int64_t amounts[QUOTA_RESOURCES];
    for (uint32_t r = 0; r < run->cache.resource_count; r++) {
        const uint32_t resource = run->cache.counted[r];
        amounts[r] = resource == SIM_CPU      ? size->cpus
                     : resource == SIM_MEMORY ? size->memory
                                              : class->demand[flavor][r];
    }
    return obstacle_to(run, class, flavor, amounts).fit;
}

bool explain_hold(const struct quota_run *run, sim_job job, const struct other_size *size, struct sim_hold *hold)
{
    const struct equivalence_class *class = class_of(run, job);
    const struct cluster_queue *team = &run->teams[class->team];
    if (run->readiness && run->readiness[job].backs_off) {
        hold->over_limit = true;
        return true;
    }
    enum quota_fit best = QUOTA_NOT_APPLICABLE;
    bool best_obtainable = false;
    for (uint32_t i = 0; i < team->flavor_count; i++) {
        const uint32_t flavor = team->flavors[i], type = run->cache.flavor_types[flavor];
        const enum quota_fit fit = fit_of(run, class, flavor, size);
        const bool obtainable = run->obtainable[flavor];
        /* The nodes would break this tie, and differently for each size. */
        if (size && fit == QUOTA_FITS && best == QUOTA_FITS)
            return false;
        const bool better = obtainable != best_obtainable ? obtainable
                            : fit != best                 ? fit > best
                                                          : best == QUOTA_FITS && sim_fits(run->sim, job, type);
        if (fit != QUOTA_NOT_APPLICABLE && better) {
            best = fit;
            best_obtainable = obtainable;
            hold->type = type;
        }
    }
    hold->over_limit = best <= QUOTA_OVER_LIMIT;
    hold->nothing_to_lend = best == QUOTA_NOTHING_TO_LEND && best_obtainable;
    return true;
}

/* ---- In words ---- */

struct explanation {
    struct quota_run *run;
    const struct equivalence_class *class;
    uint32_t flavor, resource;
    struct text *text;
};

static uint32_t type_of(const struct explanation *about)
{
    return about->run->cache.flavor_types[about->flavor];
}

static const struct quota_cell *cell_of(const struct explanation *about, const struct quota_node *node)
{
    return &node->cells[first_cell(&about->run->cache, about->flavor) + about->resource];
}

/* Writes `before`, then the amount with its unit. */
static void write_amount(const struct explanation *about, const char *before, int64_t amount)
{
    const uint32_t resource = about->run->cache.counted[about->resource];
    if (resource >= SIM_RESOURCES)
        text_printf(about->text, "%s%" PRId64 " %s", before, amount,
                    sim_countable_name(about->run->sim, resource - SIM_RESOURCES));
    else if (resource >= SIM_MIG)
        text_printf(about->text, "%s%" PRId64 " mig-%s", before, amount,
                    sim_mig_profile_name(about->run->sim, type_of(about), resource - SIM_MIG));
    else if (resource == SIM_MEMORY)
        text_printf(about->text, "%s%.10g GiB", before, floor((double)amount * 100 / MIB_PER_GIB) / 100);
    else
        text_printf(about->text, "%s%s %s%s", before, thousandths_format(amount).text,
                    resource == SIM_GPU ? "GPU" : "CPU", amount == SIM_WHOLE ? "" : "s");
}

static void write_node(const struct explanation *about, const struct quota_node *node)
{
    text_printf(about->text, "%s %s", is_team(&about->run->cache, node) ? "team" : "cohort",
                sim_quota_holder(about->run->sim, 0, node->index).name);
}

static void write_limit(const struct explanation *about, const struct quota_node *limiter)
{
    const struct quota_cell *cell = cell_of(about, limiter);
    text_printf(about->text, ", and ");
    write_node(about, limiter);
    write_amount(about, " already holds ", cell->usage);
    write_amount(about, " against a quota of ", cell->subtree_quota);
    if (cell->limit > cell->subtree_quota)
        write_amount(about, " and a borrow limit of ", cell->limit - cell->subtree_quota);
    else
        text_printf(about->text, " with no borrowing");
    text_printf(about->text, ".");
}

/* The tree's other teams that borrow most of the cell. Returns how many there are in `top`. */
static uint32_t find_borrowers(const struct explanation *about, const struct quota_node *top[NAMED_BORROWERS + 1])
{
    const struct quota_cache *cache = &about->run->cache;
    const struct quota_node *own = &cache->nodes[about->class->team];
    uint32_t count = 0;
    for (const struct quota_node *team = cache->nodes; team < cache->nodes + cache->team_count; team++) {
        const int64_t borrowed = cell_of(about, team)->usage - cell_of(about, team)->subtree_quota;
        if (team == own || team->root != own->root || borrowed <= 0)
            continue;
        uint32_t at = count;
        for (; at > 0 && cell_of(about, top[at - 1])->usage - cell_of(about, top[at - 1])->subtree_quota < borrowed;
             at--)
            top[at] = top[at - 1];
        top[at] = team;
        count += count < NAMED_BORROWERS;
    }
    return count;
}

static void write_shortage(const struct explanation *about)
{
    const struct quota_cache *cache = &about->run->cache;
    const struct quota_node *own = &cache->nodes[about->class->team], *top[NAMED_BORROWERS + 1];
    write_amount(about, ", and the unused quota within its reach is ",
                 larger(0, cache_available(own, first_cell(cache, about->flavor) + about->resource)));
    write_amount(about, "; its team holds ", cell_of(about, own)->usage);
    write_amount(about, " against a quota of ", cell_of(about, own)->subtree_quota);
    for (uint32_t i = 0, count = find_borrowers(about, top); i < count; i++) {
        text_printf(about->text, i ? ", " : "; ");
        write_node(about, top[i]);
        write_amount(about, " borrows ", cell_of(about, top[i])->usage - cell_of(about, top[i])->subtree_quota);
    }
    text_printf(about->text, ".");
}

static void write_flavor(struct explanation *about)
{
    const struct quota_obstacle obstacle = find_obstacle(about->run, about->class, about->flavor);
    if (obstacle.fit == QUOTA_NOT_APPLICABLE)
        return;
    text_printf(about->text, "%sOn %s", about->text->bytes.count ? " " : "",
                sim_type_name(about->run->sim, type_of(about)));
    if (!about->run->obtainable[about->flavor]) {
        text_printf(about->text, " there is no node, and none can be had.");
    } else if (obstacle.fit == QUOTA_FITS) {
        const bool room =
            sim_fits(about->run->sim, about->class->example, about->run->cache.flavor_types[about->flavor]);
        text_printf(about->text, " there is quota for it%s.", room ? "" : ", but no room on the nodes");
    } else {
        about->resource = obstacle.resource;
        write_amount(about, " it needs ", about->class->demand[about->flavor][obstacle.resource]);
        if (obstacle.limiter)
            write_limit(about, obstacle.limiter);
        else
            write_shortage(about);
    }
}

static void write_turn(struct quota_run *run, const struct cluster_queue *team, sim_job job, struct text *text)
{
    uint32_t awaited = 0;
    for (size_t i = 0; i < team->awaited.count; i++)
        awaited += team->awaited.items[i]->evicted_for == job;
    const sim_job head = team->skip.requeue ? SIM_NONE : queue_head(&team->queue).queued.job;
    if (awaited)
        text_printf(text, " It waits out the grace period of %" PRIu32 " job%s that it evicted.", awaited,
                    awaited == 1 ? "" : "s");
    else if (head != SIM_NONE && head != job && class_tree_is_active(&team->queue.classes, class_of(run, job)))
        text_printf(text, " It stands behind job %s in its team's queue.", sim_job_name(run->sim, head));
}

void explain_in_words(struct quota_run *run, sim_job job, char *words, size_t size)
{
    struct text text = {0};
    struct explanation about = {.run = run, .class = class_of(run, job), .text = &text};
    const struct cluster_queue *team = &run->teams[about.class->team];
    const bool is_held = run->readiness && readiness_explain(run, job, &text);
    for (uint32_t i = 0; !is_held && i < team->flavor_count; i++) {
        about.flavor = team->flavors[i];
        write_flavor(&about);
    }
    if (!text.bytes.count)
        text_printf(&text, "Its team has no quota now on a type that it can run on.");
    if (!is_held)
        write_turn(run, team, job, &text);
    snprintf(words, size, "%s", text_string(&text));
    text_free(&text);
}

/* Finds the team's first type that could hold the job, and a resource of which the team can never get enough. */
static bool find_excess(struct explanation *about)
{
    const struct quota_cache *cache = &about->run->cache;
    const struct cluster_queue *team = &about->run->teams[about->class->team];
    for (uint32_t i = 0; i < team->flavor_count; i++) {
        const int64_t *amounts = about->class->demand[about->flavor = team->flavors[i]];
        for (about->resource = 0; amounts && about->resource < cache->resource_count; about->resource++)
            if (amounts[about->resource] >
                cache_potential(team->node, first_cell(cache, about->flavor) + about->resource))
                return true;
    }
    return false;
}

const char *explain_rejection(struct quota_run *run, const struct equivalence_class *class)
{
    const struct cluster_queue *team = &run->teams[class->team];
    struct text text = {0};
    struct explanation about = {.run = run, .class = class, .text = &text};
    write_node(&about, team->node);
    if (find_excess(&about)) {
        write_amount(&about, " can get at most ",
                     cache_potential(team->node, first_cell(&run->cache, about.flavor) + about.resource));
        text_printf(&text, " of %s from its quota and by borrowing", sim_type_name(run->sim, type_of(&about)));
    } else {
        text_printf(&text, " has no quota%s", team->flavor_count ? " on a type that the job can run on" : "");
    }
    snprintf(run->reason, sizeof run->reason, "%s", text_string(&text));
    text_free(&text);
    return run->reason;
}
