/* The policy against its plain twin, on seeded random scenarios. */
#include "base/random.h"
#include "tests/policy/quota/twin/twin.h"
#include "tests/support/simulate.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

TestSuite(quota_twin, .timeout = 600);

enum feature {
    FAIR_SHARE = 1,
    NESTED = 2,
    HYPERPOD = 4, /* teams keep the default rules, under which the most shortcuts apply */
    CROWDED = 8,  /* more teams, with less each */
    GRACE = 16,
    BY_PLACEMENT = 32,
    CHANGING = 64, /* nodes and quotas */
    EXTRAS = 128,
    STORMY = 256, /* a small loop is a storm */
    REAL_TIMING = 512,
    DEEP = 1024,     /* a few teams with long queues, in which nearly every job has its own request or priority */
    ONE_CELL = 2048, /* one type, on which only GPUs count */
    BY_TOPOLOGY = 1 << 20,
    PARTIAL = 1 << 21,
    READINESS = 1 << 22,    /* timeouts and provisioning requests */
    SHARED_NODES = 1 << 23, /* the quotas are on flavors of one pool */
};

struct draw {
    gsl_rng *random;
    unsigned features, teams, types;
    bool memory_is_counted; /* quotas count a countable resource in place of memory, which must change nothing */
    bool by_ratio;          /* CPUs and memory follow the GPUs everywhere */
    struct text ini, csv;
};

static unsigned below(const struct draw *draw, unsigned bound)
{
    return (unsigned)gsl_rng_uniform_int(draw->random, bound);
}

static const char *one_of(const struct draw *draw, const char *a, const char *b, const char *c)
{
    const unsigned choice = below(draw, c ? 3 : 2);
    return choice == 0 ? a : choice == 1 ? b : c;
}

static void draw_amounts(struct draw *draw, const char *key, unsigned type, unsigned most)
{
    const unsigned gpus = below(draw, most + 1);
    text_printf(&draw->ini, "%s.y%u = %u gpus", key, type, gpus);
    const bool has_cpus = !draw->by_ratio && below(draw, 2);
    const unsigned cpus = has_cpus ? 2 * gpus + below(draw, 12) : 0;
    if (has_cpus)
        text_printf(&draw->ini, ", %u cpus", cpus);
    if (draw->memory_is_counted)
        text_printf(&draw->ini, ", %u tokens", gpus ? 8192 * gpus : 2048 * cpus);
    text_printf(&draw->ini, "\n");
}

static void draw_scheduler(struct draw *draw)
{
    struct text *ini = &draw->ini;
    text_printf(ini, "fair_share = %s\n", draw->features & FAIR_SHARE ? "yes" : "no");
    if (draw->features & REAL_TIMING)
        text_printf(ini, "timing = real\n");
    if (draw->features & (GRACE | REAL_TIMING))
        text_printf(ini, "preemption_grace = %u\n", 1 + below(draw, 20));
    if (draw->features & BY_PLACEMENT)
        text_printf(ini, "admission = placement\n");
    if (draw->features & BY_TOPOLOGY)
        text_printf(ini, "placement = topology\n");
    if (draw->features & CHANGING)
        text_printf(ini, "idle_resource_sharing = %s\n", one_of(draw, "yes", "no", NULL));
    if (draw->features & STORMY)
        text_printf(ini, "eviction_storm_limit = %u\n", 1 + below(draw, 8));
    if (draw->features & READINESS) {
        text_printf(ini, "pods_ready_timeout = %u\n", 3 + below(draw, 20));
        text_printf(ini, "pods_ready_block_admission = %s\n", one_of(draw, "no", "no", "yes"));
        text_printf(ini, "pods_ready_requeue_order = %s\n", one_of(draw, "eviction", "creation", NULL));
        text_printf(ini, "pods_ready_requeue_limit = 4\npods_ready_backoff_base = 4\npods_ready_backoff_max = "
                         "20\nprovisioning_backoff_base = 6\n");
    }
    if (draw->features & EXTRAS) {
        text_printf(ini, "preemption_min_runtime = %s\n", one_of(draw, "0", "15", NULL));
        text_printf(ini, "victim_order = %s\n", one_of(draw, "newest", "least_lost_work", NULL));
        text_printf(ini, "usage_half_life = %s\n", one_of(draw, "0", "40", NULL));
        text_printf(ini, "starvation_limit = %s\n", one_of(draw, "0", "30", NULL));
    }
}

static void draw_shared_nodes(struct draw *draw)
{
    text_printf(&draw->ini, "[instance box]\ngpus = 4\ncpus = 16\nmemory_gib = 32\n");
    for (unsigned zone = 0; zone < 2; zone++)
        text_printf(&draw->ini, "[nodeset n%u]\ninstance_types = box\nstatic_node_count = %u\nfeatures = zone=%u\n",
                    zone, 2 + below(draw, 3), zone);
    for (unsigned type = 0; type < draw->types; type++)
        text_printf(&draw->ini, "[flavor y%u]\nfeatures = %s\n", type, one_of(draw, "zone=0", "zone=1", "zone"));
}

static void draw_machines(struct draw *draw)
{
    if (draw->memory_is_counted)
        text_printf(&draw->ini, "excluded_resources = memory\n[resource tokens]\nper = task\n");
    for (unsigned type = 0; type < draw->types; type++) {
        text_printf(&draw->ini, "[instance y%u]\ngpus = 4\ncpus = 16\nmemory_gib = 32\nusage_weight = %u\n", type,
                    1 + type);
        const unsigned nodes =
            draw->features & (BY_PLACEMENT | BY_TOPOLOGY | CHANGING | READINESS) ? 2 + below(draw, 4) : 12;
        text_printf(&draw->ini, "[nodeset n%u]\ninstance_types = y%u\nstatic_node_count = %u\n", type, type, nodes);
        /* The twin's placements know no booting nodes, so these change only by drains. */
        if (draw->features & BY_TOPOLOGY)
            text_printf(&draw->ini, "topology = block: 3, rack: %s\n", one_of(draw, "2 1 2", "1 2 1", NULL));
        else if (draw->features & CHANGING)
            text_printf(&draw->ini,
                        "max_dynamic_node_count = %u\nboot_time = 7\nidle_timeout = 9\nmtbf = 900\n"
                        "repair_time = 30\n",
                        below(draw, 3));
    }
}

static void draw_cohorts(struct draw *draw)
{
    for (unsigned cohort = 0; cohort < (draw->features & NESTED ? 4 : 1); cohort++) {
        text_printf(&draw->ini, "[cohort c%u]\nfair_share_weight = %s\n", cohort, one_of(draw, "1", "2", "0.5"));
        if (cohort)
            text_printf(&draw->ini, "parent = c%u\n", below(draw, cohort));
        for (unsigned type = 0; type < draw->types; type++) {
            if (below(draw, 4) == 0)
                draw_amounts(draw, "quota", type, 4);
            if (cohort && below(draw, 4) == 0)
                draw_amounts(draw, one_of(draw, "lending_limit", "absolute_borrow_limit", NULL), type, 4);
        }
    }
}

static void draw_rules(struct draw *draw)
{
    struct text *ini = &draw->ini;
    text_printf(ini, "queueing = %s\n", one_of(draw, "best_effort_fifo", "best_effort_fifo", "strict_fifo"));
    text_printf(ini, "preempt_team_tasks = %s\n",
                one_of(draw, "never", "lower_priority", "lower_or_newer_equal_priority"));
    text_printf(ini, "reclaim = %s\n", one_of(draw, "never", "lower_priority", "any"));
    text_printf(ini, "borrow_within_cohort = %s\n", one_of(draw, "never", "lower_priority", NULL));
    text_printf(ini, "when_can_borrow = %s\n", one_of(draw, "may_stop_search", "try_next_flavor", NULL));
    text_printf(ini, "when_can_preempt = %s\n", one_of(draw, "may_stop_search", "try_next_flavor", NULL));
}

static void draw_team(struct draw *draw, unsigned team)
{
    struct text *ini = &draw->ini;
    text_printf(ini, "[team t%u]\nborrow_limit = %s\n", team, one_of(draw, "50", "200", "unlimited"));
    text_printf(ini, "fair_share_weight = %s\n", below(draw, 6) ? one_of(draw, "1", "2", "0.3") : "0");
    if (below(draw, 12))
        text_printf(ini, "cohort = c%u\n", draw->features & NESTED ? below(draw, 4) : 0);
    else
        text_printf(ini, "cohort = none\n");
    if (below(draw, 8) == 0)
        text_printf(ini, "strategy = %s\n", one_of(draw, "lend", "dont_lend", NULL));
    for (unsigned i = 0, first = below(draw, draw->types); i < draw->types; i++) {
        if (i && team && below(draw, 5) == 0)
            continue;
        draw_amounts(draw, "quota", (first + i) % draw->types, draw->features & CROWDED ? 3 : 9 - 2 * draw->types);
        if (below(draw, 6) == 0)
            draw_amounts(draw, "lending_limit", (first + i) % draw->types, 2);
    }
    if (draw->features & READINESS && below(draw, 3) == 0)
        text_printf(ini, "provisioning_request = %s\n", one_of(draw, "check_capacity", "atomic_scale_up", "queued"));
    if (!(draw->features & HYPERPOD) && below(draw, 4))
        draw_rules(draw);
}

static void draw_events(struct draw *draw)
{
    for (unsigned event = 0; event < 2; event++) {
        text_printf(&draw->ini, "[event e%u]\nat = %u\n", event, 40 * event + 1 + below(draw, 40));
        text_printf(&draw->ini, "team.t%u.fair_share_weight = 5\n", below(draw, draw->teams));
        text_printf(&draw->ini, "team.t%u.reclaim = %s\n", below(draw, draw->teams),
                    one_of(draw, "never", "any", NULL));
        text_printf(&draw->ini, "nodeset.n0.drained = %u\n", event ? 0 : below(draw, 3));
        draw_amounts(draw, "team.t0.quota", below(draw, draw->types), 8);
    }
}

static void draw_jobs(struct draw *draw)
{
    const unsigned count = draw->features & CROWDED ? 120 : 20 + below(draw, 30);
    const unsigned gap = draw->features & CROWDED ? 2 : 2 + below(draw, 8), burst = 1 + below(draw, 4);
    text_printf(&draw->csv,
                "submit,runtime,team,priority,tasks,gpus,cpus,memory_gib,instance_types,checkpoint,min_count\n");
    for (unsigned job = 0, now = 0; job < count; job++) {
        now += below(draw, burst) ? 0 : below(draw, gap * burst);
        const unsigned gpus = draw->by_ratio || below(draw, 8) ? 1 + below(draw, 2) : 0;
        text_printf(&draw->csv, "%u,%u,", now, 10 * (1 + below(draw, 12)));
        text_printf(&draw->csv, "t%u,", below(draw, draw->teams));
        text_printf(&draw->csv, "%u,", below(draw, 3));
        const unsigned tasks = below(draw, 3) ? 1 : 2 + below(draw, draw->features & PARTIAL ? 3 : 2);
        text_printf(&draw->csv, "%u,%u,", tasks, gpus);
        text_printf(&draw->csv, "%u,%u,", draw->by_ratio ? 4 * gpus : 2 + 4 * below(draw, 2), 8 * gpus);
        if (below(draw, 6) == 0 && !(draw->features & SHARED_NODES))
            text_printf(&draw->csv, "y%u", below(draw, draw->types));
        text_printf(&draw->csv, ",%s,%s\n", draw->features & EXTRAS ? "20" : "",
                    draw->features & PARTIAL && tasks > 1 ? "1" : "");
    }
}

/* CPUs and memory are mostly below the GPUs' ratio, where they seldom decide, and sometimes above it. */
static void draw_deep_queues(struct draw *draw)
{
    const unsigned priorities = below(draw, 2) ? 3 : 1000, cpus = 4 + 3 * below(draw, 2),
                   memory = 8 + 6 * below(draw, 2);
    text_printf(&draw->csv, "submit,runtime,team,priority,tasks,gpus,cpus,memory_gib,extra_resources\n");
    for (unsigned job = 0, now = 0; job < 120; job++) {
        now += below(draw, 3) == 0;
        const unsigned gpus = 1 + below(draw, 2);
        text_printf(&draw->csv, "%u,%u,", now, 5 + below(draw, 60));
        text_printf(&draw->csv, "t%u,", below(draw, draw->teams));
        text_printf(&draw->csv, "%u,", below(draw, priorities));
        text_printf(&draw->csv, "%u,%u,", below(draw, 3) ? 1 : 2 + below(draw, 2), gpus);
        text_printf(&draw->csv, "%u,", 1 + below(draw, cpus * gpus));
        const unsigned gib = 1 + below(draw, memory * gpus);
        text_printf(&draw->csv, "%u,tokens: %u\n", gib, draw->memory_is_counted ? 1024 * gib : 0);
    }
}

static void draw_topology_requests(struct draw *draw)
{
    static const char *const REQUESTS[] = {",",
                                           ",",
                                           "required rack,",
                                           "required block,",
                                           "preferred rack,",
                                           "required node,",
                                           "preferred block,1 rack",
                                           ",2 node"};
    struct text csv = {0};
    for (const char *line = text_string(&draw->csv), *end; (end = strchr(line, '\n')); line = end + 1)
        text_printf(&csv, "%.*s,%s\n", (int)(end - line), line,
                    csv.bytes.count ? REQUESTS[below(draw, COUNT_OF(REQUESTS))] : "topology,slice");
    text_free(&draw->csv);
    draw->csv = csv;
}

/* The scenario goes on from within its [scheduler] section. */
static struct draw draw_scenario(unsigned features, unsigned seed, bool memory_is_counted)
{
    struct draw draw = {.features = features, .memory_is_counted = memory_is_counted};
    draw.random = random_open_small((struct random_source){seed, 1, "twin", "quota", features});
    draw.teams = features & CROWDED ? 24 : 2 + below(&draw, 4);
    draw.types = 1 + below(&draw, features & SHARED_NODES ? 2 : 3);
    draw.by_ratio = below(&draw, 2) || features & ONE_CELL;
    draw.types = features & ONE_CELL ? 1 : draw.types;
    draw_scheduler(&draw);
    (features & SHARED_NODES ? draw_shared_nodes : draw_machines)(&draw);
    draw_cohorts(&draw);
    for (unsigned team = 0; team < draw.teams; team++)
        draw_team(&draw, team);
    if (features & CHANGING)
        draw_events(&draw);
    (features & DEEP ? draw_deep_queues : draw_jobs)(&draw);
    if (features & BY_TOPOLOGY)
        draw_topology_requests(&draw);
    gsl_rng_free(draw.random);
    return draw;
}

static struct simulated run_under(const char *policy, unsigned details, const struct draw *draw)
{
    struct text ini = {0};
    text_printf(&ini, "[scheduler]\npolicy = %s\n%s", policy, text_string(&draw->ini));
    struct simulated run = simulate_with(&quota_twin, details, text_string(&ini), text_string(&draw->csv));
    text_free(&ini);
    return run;
}

/* Each scenario has all of `always`, and its seed picks from `sometimes`. TWIN_ROUNDS multiplies their number. */
static void expect_as_the_twin(unsigned always, unsigned sometimes, unsigned count)
{
    const char *rounds = getenv("TWIN_ROUNDS");
    count *= rounds ? (unsigned)strtoul(rounds, NULL, 10) : 1;
    uint64_t evictions = 0;
    for (unsigned seed = 0; seed < count; seed++) {
        struct draw draw = draw_scenario(always | (seed * 1381 & sometimes), seed, false);
        struct simulated fast = run_under("quota", DETAIL_ATTEMPTS | (seed % 3 ? 0 : DETAIL_CAUSES), &draw);
        struct simulated plain = run_under("twin", DETAIL_ATTEMPTS, &draw);
        if (!same_schedule(&fast, &plain) || fast.records->eviction_loops != plain.records->eviction_loops ||
            fast.records->eviction_storm != plain.records->eviction_storm)
            cr_assert_fail("seed %u, %s:\n[scheduler]\n%s\n%s", seed, first_difference(&fast, &plain).message,
                           text_string(&draw.ini), text_string(&draw.csv));
        for (size_t job = 0; job < fast.trace->jobs.count; job++)
            evictions += fast.records->jobs[job].preemptions;
        simulated_free(&fast);
        simulated_free(&plain);
        text_free(&draw.ini);
        text_free(&draw.csv);
    }
    cr_expect_gt(evictions, count, "the scenarios must call for evictions");
}

Test(quota_twin, with_fair_share)
{
    expect_as_the_twin(FAIR_SHARE, NESTED | HYPERPOD, 1000);
}

Test(quota_twin, without_fair_share)
{
    expect_as_the_twin(0, NESTED | HYPERPOD, 1000);
}

Test(quota_twin, with_many_teams)
{
    expect_as_the_twin(CROWDED, FAIR_SHARE | NESTED | HYPERPOD, 16);
}

Test(quota_twin, with_eviction_storms)
{
    expect_as_the_twin(STORMY | FAIR_SHARE, NESTED | HYPERPOD | GRACE, 300);
    expect_as_the_twin(STORMY | FAIR_SHARE | HYPERPOD | CROWDED, 0, 8);
}

Test(quota_twin, with_real_timing)
{
    expect_as_the_twin(REAL_TIMING, FAIR_SHARE | NESTED | HYPERPOD | BY_PLACEMENT | CHANGING | EXTRAS, 200);
}

Test(quota_twin, with_deep_queues_of_many_shapes)
{
    expect_as_the_twin(DEEP, FAIR_SHARE | NESTED | HYPERPOD | GRACE, 24);
    expect_as_the_twin(DEEP | FAIR_SHARE | HYPERPOD, REAL_TIMING | CHANGING, 24);
}

Test(quota_twin, with_one_cell_and_teams_of_equal_share)
{
    expect_as_the_twin(ONE_CELL | FAIR_SHARE, NESTED | HYPERPOD | GRACE | EXTRAS, 300);
    expect_as_the_twin(ONE_CELL | FAIR_SHARE | CROWDED, HYPERPOD, 8);
    expect_as_the_twin(ONE_CELL | FAIR_SHARE | DEEP, HYPERPOD, 8);
}

Test(quota_twin, with_partial_admission)
{
    expect_as_the_twin(PARTIAL, FAIR_SHARE | NESTED | HYPERPOD | BY_PLACEMENT | CHANGING, 150);
}

Test(quota_twin, with_timeouts_and_provisioning_requests)
{
    expect_as_the_twin(READINESS, FAIR_SHARE | NESTED | HYPERPOD | GRACE | CHANGING, 150);
}

Test(quota_twin, with_flavors_that_share_nodes)
{
    expect_as_the_twin(SHARED_NODES, FAIR_SHARE | NESTED | HYPERPOD | BY_PLACEMENT | GRACE, 120);
}

Test(quota_twin, counts_any_resource_as_the_twin_counts_memory)
{
    for (unsigned seed = 0; seed < 16; seed++) {
        const unsigned features = DEEP | (seed & (FAIR_SHARE | NESTED | HYPERPOD));
        struct draw draws[] = {draw_scenario(features, seed, true), draw_scenario(features, seed, false)};
        struct simulated runs[] = {run_under("quota", DETAIL_ATTEMPTS, &draws[0]),
                                   run_under("twin", DETAIL_ATTEMPTS, &draws[1])};
        for (size_t job = 0; job < runs[0].trace->jobs.count; job++)
            runs[0].records->jobs[job].reason = runs[1].records->jobs[job].reason;
        cr_assert(same_schedule(&runs[0], &runs[1]), "seed %u, %s:\n%s", seed,
                  first_difference(&runs[0], &runs[1]).message, text_string(&draws[0].ini));
        for (size_t i = 0; i < COUNT_OF(draws); i++) {
            simulated_free(&runs[i]);
            text_free(&draws[i].ini);
            text_free(&draws[i].csv);
        }
    }
}

Test(quota_twin, with_grace_periods)
{
    expect_as_the_twin(GRACE, FAIR_SHARE | NESTED | HYPERPOD, 120);
}

Test(quota_twin, with_admission_by_placement)
{
    expect_as_the_twin(BY_PLACEMENT, FAIR_SHARE | NESTED | HYPERPOD | GRACE, 120);
}

Test(quota_twin, with_topology)
{
    expect_as_the_twin(BY_TOPOLOGY, FAIR_SHARE | NESTED | HYPERPOD, 120);
    expect_as_the_twin(BY_TOPOLOGY, FAIR_SHARE | NESTED | HYPERPOD | GRACE | CHANGING | REAL_TIMING, 80);
    expect_as_the_twin(BY_TOPOLOGY | DEEP, FAIR_SHARE | HYPERPOD, 4);
}

Test(quota_twin, with_changing_nodes_and_quotas)
{
    expect_as_the_twin(CHANGING, FAIR_SHARE | NESTED | HYPERPOD | GRACE | BY_PLACEMENT, 120);
}

Test(quota_twin, with_the_options_that_kueue_lacks)
{
    expect_as_the_twin(EXTRAS, FAIR_SHARE | NESTED | HYPERPOD | GRACE | BY_PLACEMENT | CHANGING, 200);
}
