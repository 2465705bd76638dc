#include "policy/quota/setup.h"

#include "policy/quota/classes.h"
#include "policy/quota/order.h"
#include "policy/quota/prospects.h"
#include "policy/quota/resources.h"
#include "policy/quota/victims.h"
#include "policy/quota/wake.h"

// clang-format off
const struct sim_key quota_keys[] = {
    {"scheduler", "fair_share", SIM_KEY_BOOLEAN, .fallback = "enabled",
     .help = "Under quota, idle compute goes by the teams' weights; disabled, to whoever asks first."},
    {"scheduler", "admission", SIM_KEY_CHOICE, .fallback = "quota", .choices = "quota, placement",
     .help = "Under quota, admit whatever the quota allows, or only what can also be placed now."},
    {"scheduler", "preemption_min_runtime", SIM_KEY_DURATION, .fallback = "0",
     .help = "Under quota, how long a job runs before it can be evicted."},
    {"scheduler", "victim_order", SIM_KEY_CHOICE, .fallback = "newest", .choices = "newest, least_lost_work",
     .help = "Under quota, which of the jobs of one priority are evicted first."},
    {"scheduler", "usage_half_life", SIM_KEY_DURATION, .fallback = "0",
     .help = "Under quota, above 0, a borrower's share also counts its past use, which fades with this half-life."},
    {"scheduler", "starvation_limit", SIM_KEY_DURATION, .fallback = "0",
     .help = "Under quota, above 0, later jobs stop passing a job that was submitted this long ago."},
    {"scheduler", "eviction_storm_limit", SIM_KEY_INTEGER, .fallback = "10000", .high = 1e15,
     .help = "Under quota, once a loop puts evictions this far ahead of arrivals and completions, no evicted job is "
             "evicted again; 0 for no limit."},
    {"instance", "usage_weight", SIM_KEY_NUMBER, .high = 1e9,
     .help = "What past use of this type counts for under usage_half_life. Default: 1."},
    {0},
};
// clang-format on

static struct quota_options read_options(const struct sim *sim)
{
    const sim_time starvation_limit = (sim_time)sim_setting_number(sim, "scheduler", NULL, "starvation_limit");
    return (struct quota_options){
        .fair_share = sim_setting_number(sim, "scheduler", NULL, "fair_share") > 0,
        .by_placement = sim_setting_number(sim, "scheduler", NULL, "admission") > 0,
        .least_lost_work = sim_setting_number(sim, "scheduler", NULL, "victim_order") > 0,
        .min_runtime = (sim_time)sim_setting_number(sim, "scheduler", NULL, "preemption_min_runtime"),
        .starvation_limit = starvation_limit ? starvation_limit : SIM_NEVER,
    };
}

static bool open_teams(struct quota_run *run)
{
    struct books *books = &run->books;
    const size_t pairs = (size_t)books->team_count * books->flavor_count;
    run->teams = sim_allocate(run->sim, books->team_count, sizeof(struct team_state));
    run->trees = sim_allocate(run->sim, books->member_count, sizeof(struct tree));
    uint32_t *tree_of_root = sim_allocate(run->sim, books->member_count, sizeof(uint32_t));
    run->shelves = sim_allocate(run->sim, pairs, sizeof(struct shelf));
    uint32_t *flavors = sim_allocate(run->sim, pairs, sizeof(uint32_t));
    if (sim_has_failed(run->sim))
        return false;
    for (uint32_t i = 0; i < books->member_count; i++) {
        if (!books->members[i].parent) {
            tree_of_root[i] = run->root_count;
            run->trees[run->root_count++].wake = run->last_wake;
        }
    }
    for (uint32_t i = 0; i < books->team_count; i++)
        run->teams[i] = (struct team_state){.member = &books->members[i],
                                            .tree = &run->trees[tree_of_root[books->members[i].root->index]],
                                            .flavors = flavors + (size_t)i * books->flavor_count,
                                            .listed_at = SIM_NONE};
    return true;
}

static void load_hierarchy(struct quota_run *run, const struct hierarchy *hierarchy)
{
    run->hierarchy = hierarchy;
    books_load(&run->books, hierarchy);
    for (uint32_t i = 0; i < hierarchy->team_count; i++) {
        struct team_state *team = &run->teams[i];
        team->rules = &hierarchy->teams[i];
        team->flavor_count = team->rules->holder.quota_count;
        for (uint32_t q = 0; q < team->flavor_count; q++)
            team->flavors[q] = run->books.type_flavors[team->rules->holder.quotas[q].type];
        team->queue.cursors.count = 0;
        if (team->rules->strict_fifo)
            team->queue.sticky.class = NULL;
    }
}

void quota_run_refresh(struct quota_run *run)
{
    struct books *books = &run->books;
    bool rules_changed = inspect_hierarchy(run->sim) != run->hierarchy, pool_changed = false;
    if (rules_changed)
        load_hierarchy(run, inspect_hierarchy(run->sim));
    for (uint32_t flavor = 0; flavor < books->flavor_count; flavor++) {
        const bool obtainable = sim_type_obtainable(run->sim, books->flavor_types[flavor]);
        rules_changed |= obtainable != run->obtainable[flavor];
        run->obtainable[flavor] = obtainable;
        if (books->pool_holder) {
            const struct sim_amounts ready = sim_type_ready(run->sim, books->flavor_types[flavor]);
            pool_changed |= books_set_capacity(books, flavor, &ready);
        }
    }
    if (rules_changed || pool_changed) {
        run->shares.all_outdated = true;
        note_change_for_all(run);
    }
    if (rules_changed || pool_changed || run->options.by_placement)
        wake_all_trees(run);
    for (uint32_t i = 0; rules_changed && i < books->team_count; i++)
        wake_team(run, &run->teams[i]);
    run->cluster_changed = false;
}

static bool open_run(struct quota_run *run)
{
    struct sim *sim = run->sim;
    const struct variant *variant = inspect_variant(sim);
    run->holdings = sim_allocate(sim, sim_job_count(sim), sizeof(struct holding *));
    run->loops.counts = sim_allocate(sim, sim_job_count(sim), sizeof(uint8_t));
    run->obtainable = sim_allocate(sim, variant->type_count, sizeof(bool));
    return !sim_has_failed(sim) && books_list_flavors(&run->books, sim, variant) && classes_form(run) &&
           books_open(&run->books, sim, variant, resources_that_count(run)) && classes_measure(run) &&
           shares_open(&run->shares, sim, &run->books) && history_open(&run->history, sim, &run->books) &&
           victims_open(run) && heads_open(run) && open_teams(run) && prospects_open(run);
}

struct quota_run *quota_run_create(struct sim *sim)
{
    struct quota_run *run = sim_allocate(sim, 1, sizeof *run);
    if (!run)
        return NULL;
    run->sim = sim;
    run->jobs = inspect_trace(sim)->jobs.items;
    run->options = read_options(sim);
    run->loops.storm_limit = (uint64_t)sim_setting_number(sim, "scheduler", NULL, "eviction_storm_limit");
    run->last_wake = run->settled_wake = 1;
    if (!open_run(run)) {
        VECTOR_FREE(run->distinct_classes);
        return NULL;
    }
    load_hierarchy(run, inspect_hierarchy(sim));
    note_change_for_all(run);
    run->cluster_changed = true;
    return run;
}

void quota_run_destroy(struct quota_run *run)
{
    for (struct team_state *team = run->teams; team < run->teams + run->books.team_count; team++) {
        queue_free(&team->queue);
        VECTOR_FREE(team->awaited);
        for (uint32_t flavor = 0; flavor < run->books.flavor_count; flavor++)
            VECTOR_FREE(shelf_at(run, team->member->index, flavor)->bands);
    }
    for (uint32_t i = 0; i < run->root_count; i++) {
        VECTOR_FREE(run->trees[i].awake);
        VECTOR_FREE(run->trees[i].dozing);
    }
    VECTOR_FREE(run->woken);
    for (size_t i = 0; i < run->distinct_classes.count; i++)
        VECTOR_FREE(run->distinct_classes.items[i]->jobs);
    VECTOR_FREE(run->distinct_classes);
    VECTOR_FREE(run->loops.evictions);
    VECTOR_FREE(run->ripenings);
    VECTOR_FREE(run->active);
    VECTOR_FREE(run->victims);
    VECTOR_FREE(run->bookings);
    VECTOR_FREE(run->evictions);
    VECTOR_FREE(run->admissions);
    names_free(&run->spun);
}
