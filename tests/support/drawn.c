#include "tests/support/drawn.h"

#include "base/random.h"

enum { TYPES = 3, TEAMS = 3 };

struct drawer {
    gsl_rng *random;
    unsigned features;
    struct text *ini, *csv;
};

static unsigned between(const struct drawer *drawer, unsigned low, unsigned high)
{
    return low + (unsigned)gsl_rng_uniform_int(drawer->random, high - low + 1);
}

static bool one_in(const struct drawer *drawer, unsigned chances)
{
    return between(drawer, 1, chances) == 1;
}

static bool has(const struct drawer *drawer, enum drawn_feature feature)
{
    return drawer->features & feature;
}

#define ONE_OF(drawer, ...)                                                                                            \
    ((const char *const[]){__VA_ARGS__}[between(drawer, 0, COUNT_OF(((const char *const[]){__VA_ARGS__})) - 1)])

/* Each draw is a call of its own, since the order in which arguments are evaluated differs between compilers. */
static void put_number(const struct drawer *drawer, struct text *text, const char *before, unsigned low, unsigned high)
{
    text_printf(text, "%s%u", before, between(drawer, low, high));
}

static void maybe_key(const struct drawer *drawer, unsigned chances, const char *key, unsigned low, unsigned high)
{
    if (one_in(drawer, chances))
        text_printf(drawer->ini, "%s = %u\n", key, between(drawer, low, high));
}

static void draw_supply(const struct drawer *drawer)
{
    const unsigned kind = between(drawer, 0, 3);
    if (kind == 1) {
        put_number(drawer, drawer->ini, "available = ", 0, 4);
    } else if (kind == 2) {
        put_number(drawer, drawer->ini, "available = 0: ", 0, 4);
        put_number(drawer, drawer->ini, ", 200: ", 0, 2);
        put_number(drawer, drawer->ini, ", 700: ", 1, 8);
    } else if (kind == 3) {
        text_printf(drawer->ini, "available = shortages(400, 150, %u)", between(drawer, 0, 2));
    }
    text_printf(drawer->ini, "\n");
}

static void draw_types(const struct drawer *drawer)
{
    for (unsigned type = 0; type < TYPES; type++) {
        text_printf(drawer->ini, "[instance t%u]\ngpu_model = h100\nprice = %u\nspot_price = 1\n", type, 9 - type);
        text_printf(drawer->ini, "gpus = %s\n", ONE_OF(drawer, "4", "8"));
        text_printf(drawer->ini, "cpus = %s\n", ONE_OF(drawer, "8", "12"));
        text_printf(drawer->ini, "memory_gib = %s\n", ONE_OF(drawer, "32", "64"));
        text_printf(drawer->ini, "speed = %s\n", ONE_OF(drawer, "1", "1", "0.5", "2"));
        if (has(drawer, DRAWN_ELASTIC))
            draw_supply(drawer);
    }
}

static void draw_elastic_keys(const struct drawer *drawer)
{
    text_printf(drawer->ini, "max_dynamic_node_count = %u\n", between(drawer, 0, 4));
    text_printf(drawer->ini, "boot_time = %s\n", ONE_OF(drawer, "0", "10", "45"));
    text_printf(drawer->ini, "idle_timeout = %s\n", ONE_OF(drawer, "0", "20", "100"));
    maybe_key(drawer, 5, "standby_node_count", 1, 1);
    maybe_key(drawer, 5, "launch_rate", 1, 2);
    maybe_key(drawer, 5, "fallback_wait", 1, 80);
    maybe_key(drawer, 6, "max_duration", 100, 600);
    if (one_in(drawer, 5))
        text_printf(drawer->ini, "move_back = yes\n");
    if (one_in(drawer, 3))
        text_printf(drawer->ini, "mtbf = 1500\nrepair_time = %s\n", ONE_OF(drawer, "0", "30", "200"));
    if (one_in(drawer, 3)) {
        text_printf(drawer->ini, "market = spot\n");
        maybe_key(drawer, 2, "spot_notice", 1, 40);
        maybe_key(drawer, 2, "spot_lifetime", 500, 2000);
    }
}

static void draw_nodesets(const struct drawer *drawer)
{
    const unsigned count = has(drawer, DRAWN_UNIFORM) ? 1 : between(drawer, 1, 3);
    if (has(drawer, DRAWN_ELASTIC))
        text_printf(drawer->ini, "[compute pool]\ninstance_types = t1, t2\ncapacity = %u\n", between(drawer, 2, 6));
    for (unsigned set = 0; set < count; set++) {
        text_printf(drawer->ini, "[nodeset n%u]\nstatic_node_count = %u\n", set, between(drawer, 1, 4));
        const unsigned first = between(drawer, 0, TYPES - 1);
        if (!has(drawer, DRAWN_ELASTIC))
            text_printf(drawer->ini, "instance_types = t%u\n", first);
        else if (one_in(drawer, 4))
            text_printf(drawer->ini, "compute_id = pool\n");
        else
            text_printf(drawer->ini, "instance_types = t%u, t%u\n", first, (first + 1) % TYPES);
        maybe_key(drawer, 4, "weight", 1, 3);
        if (has(drawer, DRAWN_GPU_PARTS) && set && one_in(drawer, 3))
            text_printf(drawer->ini, "mig = 3g.40gb: 1, 1g.10gb: 4\n");
        if (has(drawer, DRAWN_ELASTIC))
            draw_elastic_keys(drawer);
    }
    if (has(drawer, DRAWN_ELASTIC) && one_in(drawer, 4))
        text_printf(drawer->ini, "[event drain]\nat = 150\nnodeset.n0.drained = 1\n"
                                 "[event resume]\nat = 500\nnodeset.n0.drained = 0\n");
}

static void draw_teams(const struct drawer *drawer)
{
    for (unsigned team = 0; team < TEAMS; team++) {
        text_printf(drawer->ini, "[team g%u]\n", team);
        for (unsigned type = 0; type < TYPES; type++)
            text_printf(drawer->ini, "quota.t%u = %u instances\n", type, between(drawer, 1, 2));
        text_printf(drawer->ini, "borrow_limit = %s\n", ONE_OF(drawer, "0", "50", "200", "unlimited"));
        text_printf(drawer->ini, "strategy = %s\n", ONE_OF(drawer, "lend_and_borrow", "lend_and_borrow", "dont_lend"));
    }
}

static void draw_queue_rules(const struct drawer *drawer)
{
    struct text *ini = drawer->ini;
    text_printf(ini, "order = %s\n", ONE_OF(drawer, "weighted", "weighted", "weighted", "submit", "priority"));
    text_printf(ini, "size_weight = %s\n", ONE_OF(drawer, "0", "-0.05", "0.1"));
    text_printf(ini, "expansion_weight = %s\n", ONE_OF(drawer, "0", "1"));
    text_printf(ini, "past_use_weight = %s\npast_use_half_life = 10s\n", ONE_OF(drawer, "0", "0.05"));
    if (one_in(drawer, 3))
        text_printf(ini, "backfill_order = %s\n", ONE_OF(drawer, "submit", "shortest", "largest", "weighted"));
    text_printf(ini, "head_reservation = %s\n", one_in(drawer, 6) ? "no" : "yes");
    maybe_key(drawer, 3, "max_jobs_per_user", 1, 3);
    maybe_key(drawer, 4, "max_cpus_per_user", 2, 20);
    maybe_key(drawer, 4, "max_gpus_per_user", 1, 8);
}

static void draw_scheduler(const struct drawer *drawer)
{
    struct text *ini = drawer->ini;
    text_printf(ini, "[scheduler]\n");
    if (has(drawer, DRAWN_QUEUE_RULES))
        draw_queue_rules(drawer);
    else
        text_printf(ini, "order = %s\n",
                    ONE_OF(drawer, "submit", "submit", "priority", "shortest", "smallest", "largest"));
    const bool least = has(drawer, DRAWN_GPU_PARTS) && one_in(drawer, 4);
    text_printf(ini, "placement = %s\n", least ? "least_fragmentation" : ONE_OF(drawer, "pack", "spread", "first_fit"));
    text_printf(ini, "fair_share = %s\n", ONE_OF(drawer, "enabled", "disabled"));
    text_printf(ini, "idle_resource_sharing = %s\n", ONE_OF(drawer, "enabled", "disabled"));
    text_printf(ini, "admission = %s\n", ONE_OF(drawer, "quota", "placement"));
    if (has(drawer, DRAWN_LINKS)) {
        maybe_key(drawer, 3, "preemption_grace", 1, 20);
        maybe_key(drawer, 3, "restart_overhead", 1, 10);
    }
}

/* nodes,tasks,gpus,cpus,memory_gib,total_gpus,mig,exclusive */
static void draw_size(const struct drawer *drawer, bool whole_nodes)
{
    struct text *csv = drawer->csv;
    const unsigned kind = between(drawer, 0, has(drawer, DRAWN_GPU_PARTS) ? 9 : 6);
    if (has(drawer, DRAWN_UNIFORM) && !whole_nodes) {
        text_printf(csv, ",,%u,,,,,,", between(drawer, 1, 14));
    } else if (has(drawer, DRAWN_UNIFORM) || kind == 0) {
        text_printf(csv, ",%u,,,,,,,", between(drawer, 1, 3));
    } else if (kind <= 6) {
        put_number(drawer, csv, kind <= 3 ? "," : ",,", 1, kind <= 3 ? 3 : 5);
        text_printf(csv, "%s,%s", kind <= 3 ? "," : "", ONE_OF(drawer, "0", "1", "1", "2", "4", "8"));
        text_printf(csv, ",%s", ONE_OF(drawer, "1", "2", "5"));
        text_printf(csv, ",%s,,,", ONE_OF(drawer, "1", "8", "20"));
        text_printf(csv, "%s", one_in(drawer, 12) ? "yes" : "");
    } else if (kind == 7) {
        put_number(drawer, csv, ",,", 1, 3);
        text_printf(csv, ",%s,1,1,,,", ONE_OF(drawer, "0.25", "0.5", "0.7"));
    } else if (kind == 8) {
        text_printf(csv, ",,,,1,1,%u,,", between(drawer, 3, 13));
    } else {
        text_printf(csv, ",1,,,1,1,,%s,", ONE_OF(drawer, "1g.10gb", "1g.10gb: 3", "3g.40gb"));
    }
}

static void draw_jobs(const struct drawer *drawer)
{
    struct text *csv = drawer->csv;
    text_printf(csv, "id,submit,runtime,time_limit,team,priority,nodes,tasks,gpus,cpus,memory_gib,total_gpus,mig,"
                     "exclusive,instance_types,checkpoint,after,user\n");
    const unsigned count = between(drawer, 5, 50), gap = between(drawer, 1, 6);
    const bool whole_nodes = one_in(drawer, 2);
    for (unsigned job = 0, submit = 0; job < count; job++, submit += 5 * between(drawer, 0, gap)) {
        const unsigned runtime = one_in(drawer, 25) ? 0 : 10 * between(drawer, 1, 20);
        text_printf(csv, "j%u,%u,%u,", job, submit, runtime);
        if (!one_in(drawer, 3))
            text_printf(csv, "%u", one_in(drawer, 8) ? 30 : runtime + 10 * between(drawer, 1, 10));
        put_number(drawer, csv, ",g", 0, TEAMS - 1);
        put_number(drawer, csv, ",", 0, 2);
        draw_size(drawer, whole_nodes);
        text_printf(csv, ",%s,", !has(drawer, DRAWN_UNIFORM) && one_in(drawer, 6) ? ONE_OF(drawer, "t0", "t1|t2") : "");
        if (has(drawer, DRAWN_LINKS) && one_in(drawer, 2))
            text_printf(csv, "%u", between(drawer, 5, 60));
        text_printf(csv, ",");
        if (has(drawer, DRAWN_LINKS) && job && one_in(drawer, 8))
            text_printf(csv, "j%u", between(drawer, 0, job - 1));
        text_printf(csv, ",%s\n", has(drawer, DRAWN_QUEUE_RULES) ? ONE_OF(drawer, "u0", "u0", "u1", "u2", "") : "");
    }
}

struct drawn drawn_create(uint32_t seed, unsigned features)
{
    struct drawn drawn = {.seed = seed};
    const struct drawer drawer = {random_open((struct random_source){seed, features, "test", "scenario", 0}), features,
                                  &drawn.ini, &drawn.csv};
    text_printf(&drawn.ini, "[scenario]\nseed = %u\n", seed);
    if (features & DRAWN_LINKS)
        maybe_key(&drawer, 8, "until", 100, 900);
    draw_types(&drawer);
    draw_nodesets(&drawer);
    draw_teams(&drawer);
    draw_scheduler(&drawer);
    draw_jobs(&drawer);
    gsl_rng_free(drawer.random);
    return drawn;
}

void drawn_free(struct drawn *drawn)
{
    text_free(&drawn->ini);
    text_free(&drawn->csv);
}

struct simulated drawn_simulate(const struct drawn *drawn, const char *policy, const struct sim_policy *plugin,
                                unsigned details)
{
    struct text ini = {0};
    text_printf(&ini, "%spolicy = %s\n", text_string(&drawn->ini), policy);
    const struct simulated run = simulate_with(plugin, details, text_string(&ini), text_string(&drawn->csv));
    text_free(&ini);
    return run;
}
