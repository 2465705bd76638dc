#include "export/export.h"
#include "tests/input/import/imported.h"
#include "tests/support/simulate.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

static struct exported exported;
static struct text jobs, original;

static void free_all(void)
{
    exported_free(&exported);
    text_free(&jobs);
    text_free(&original);
    forget_import();
}

TestSuite(export, .fini = free_all, .timeout = 600);

static const char *export_as(const char *target, const struct variant *variant)
{
    struct error error;
    exported_free(&exported);
    cr_assert(export_variant(target, variant, &exported, &error), "%s", error.message);
    return text_string(&exported.joined);
}

static void expect_in(const struct text *text, const char *const *words)
{
    for (; *words; words++)
        cr_expect(strstr(text_string(text), *words), "no \"%s\" in\n%s", *words, text_string(text));
}

/* More than the fixtures' clusters can run at once, for all of their teams. */
static void make_jobs(bool for_slurm)
{
    static const char *const TEAMS[] = {"\"=SUM(A1) $(x) \"\"it's\"\": #1\"", "007", "no"};
    unsigned short seed[3] = {1, 2, 3};
    text_printf(&jobs, "submit,runtime,time_limit,team,user,gpus,cpus,%s\n", for_slurm ? "partition" : "priority");
    for (int i = 0; i < 300; i++) {
        const long runtime = 60 + nrand48(seed) % 7200, team = nrand48(seed) % 3, gpus = 1 + nrand48(seed) % 4;
        const bool is_high = nrand48(seed) % 4 == 0;
        text_printf(&jobs, "%d,%ld,%ld,%s,%s,%ld,2,%s\n", i * 200, runtime, runtime / 60 * 120, TEAMS[team],
                    i % 2 ? "Ann.Lee" : "bob", gpus,
                    for_slurm ? (is_high ? "Urgent" : "default")
                    : is_high ? "Very High"
                              : "low");
    }
}

static void expect_same_after_import(const struct simulated *before, const char *const *paths)
{
    struct simulated after = simulate(import_paths(paths), NULL);
    cr_expect(same_schedule(before, &after), "%s", text_string(&exported.joined));
    simulated_free(&after);
}

/* Each variant, through the one file and through the separate ones. */
static void expect_round_trips(const char *target, const char *fixture)
{
    struct error error;
    make_jobs(strcmp(target, "slurm") == 0);
    load_source((struct scenario_source){.path = fixture});
    const struct scenario *scenario = last_scenario();
    const char *trace = scratch_file("jobs.csv", text_string(&jobs));
    for (size_t i = 0; i < scenario_variant_count(scenario); i++) {
        struct variant *variant = scenario_resolve(scenario, i, NULL, NULL, 0, NULL, &error);
        text_clear(&original);
        cr_assert(variant && variant_write(variant, &original, &error), "%s", error.message);
        struct simulated before = simulate(text_string(&original), text_string(&jobs));
        size_t waited = 0;
        for (size_t job = 0; job < before.trace->jobs.count; job++)
            waited += before.records->jobs[job].start >= 0 && before.records->jobs[job].wait > 0;
        cr_assert_gt(waited, 50);
        expect_same_after_import(&before, TEXTS(scratch_file("joined", export_as(target, variant)), trace));
        const char *paths[16] = {trace};
        for (size_t file = 0; file < exported.files.count; file++)
            paths[file + 1] =
                scratch_file(exported.files.items[file].name, text_string(&exported.files.items[file].content));
        expect_same_after_import(&before, paths);
        simulated_free(&before);
        variant_destroy(variant);
    }
}

Test(export, hyperpod_then_import_gives_the_same_schedule)
{
    expect_round_trips("hyperpod", "tests/export/fixtures/quotas.ini");
}

Test(export, kueue_then_import_gives_the_same_schedule)
{
    expect_round_trips("kueue", "tests/export/fixtures/quotas.ini");
}

Test(export, kueue_then_import_keeps_cohorts)
{
    expect_round_trips("kueue", "tests/export/fixtures/cohorts.ini");
}

Test(export, slurm_then_import_gives_the_same_schedule)
{
    expect_round_trips("slurm", "tests/export/fixtures/site.ini");
}

Test(export, hyperpod_reports_what_it_cannot_hold)
{
    export_as(
        "hyperpod",
        load(MACHINES
             "[scheduler]\npriority_classes = a: 500, b: -1\nadmission = placement\n"
             "[team a]\nquota.ml.p5.48xlarge = 1.5 gpus\nborrow_limit = unlimited\nfair_share_weight = 400\n"
             "queueing = strict_fifo\nreclaim = any\n"
             "[team b]\nquota.ml.p5.48xlarge = 8 gpus\nfair_share_weight = 100\nlending_limit.ml.p5.48xlarge = 1 gpus\n"
             "[event later]\nat = 1h\nteam.a.strategy = lend\n"));
    expect_in(&exported.notes, TEXTS("s.ini:5: out of range: a priority class", "admission = placement",
                                     "the quota of a on ml.p5.48xlarge is written as 1 gpus",
                                     "s.ini:9: out of range: the borrow_limit of a", "scaled by 0.25",
                                     "s.ini:7: not expressed: [team a] queueing = strict_fifo\n",
                                     "lending_limit.ml.p5.48xlarge", "[event later]"));
    expect_in(&exported.joined, TEXTS("\"BorrowLimit\": 10000", "\"FairShareWeight\": 25", "\"Weight\": 2"));
}

Test(export, hyperpod_holds_one_cohort_of_any_name)
{
    export_as("hyperpod",
              load(MACHINES "[cohort x]\nfair_share_weight = 5\n[team a]\ncohort = x\n[team b]\ncohort = x\n"));
    cr_expect_null(strstr(text_string(&exported.notes), "cohort"), "%s", text_string(&exported.notes));
    export_as("hyperpod", load(MACHINES "[team a]\ncohort = x\n[team b]\n"));
    expect_in(&exported.notes, TEXTS("not expressed: [team a] cohort = x"));
}

Test(export, an_edited_type_replaces_the_compute_resource)
{
    export_as("hyperpod", load("[compute c]\ninstance_types = ml.g5.xlarge\n"
                               "[nodeset n]\ncompute_id = c\nstatic_node_count = 1\n"));
    import_texts(TEXTS(text_string(&exported.joined)));
    expect_key("nodeset", "n", "compute_id", "c");
    strstr(exported.joined.bytes.items, "g5.xlarge")[1] = '6';
    import_texts(TEXTS(text_string(&exported.joined)));
    expect_key("nodeset", "n", "instance_types", "ml.g6.xlarge");
}

Test(export, machines_without_teams_come_back_from_kueue)
{
    import_texts(
        TEXTS(export_as("kueue", load("[nodeset n]\ninstance_types = ml.g5.xlarge\nstatic_node_count = 3\n"))));
    expect_key("nodeset", "n", "static_node_count", "3");
}

Test(export, kueue_gets_nothing_that_it_would_refuse)
{
    const char *yaml = export_as("kueue", load(MACHINES "[team a]\nquota.ml.p5.48xlarge = 1 gpus\ncohort = none\n"
                                                        "reclaim = never\nborrow_within_cohort = lower_priority\n"
                                                        "[team b]\nquota.ml.p5.48xlarge = 1 gpus\nborrow_limit = "
                                                        "unlimited\nlending_limit.ml.p5.48xlarge = 2 gpus\n"));
    cr_expect(!strstr(yaml, "borrowingLimit") && !strstr(yaml, "lendingLimit") &&
                  !strstr(yaml, "policy: LowerPriority"),
              "%s", yaml);
    expect_in(&exported.notes, TEXTS("[team a] borrow_within_cohort = lower_priority"));
}

Test(export, slurm_reports_what_it_cannot_hold)
{
    export_as("slurm",
              load(MACHINES "[partition p]\nmax_time = 100s\n[team a]\nquota.ml.p5.48xlarge = 1 gpus\nshares = 2.5\n"));
    expect_in(&exported.notes, TEXTS("the policy quota", "s.ini:5: out of range: max_time",
                                     "s.ini:8: out of range: shares", "[team a] quota.ml.p5.48xlarge = 1 gpus"));
    expect_in(&exported.joined, TEXTS("MaxTime=2\n", "Fairshare=3\n"));
}

Test(export, names_stay_text)
{
    const struct variant *variant =
        load(MACHINES "[team 007]\n[team 6214e9]\n[team no]\n[team a\u2028kind: `x` $(y)]\n");
    const char *yaml = export_as("kueue", variant);
    expect_in(&exported.joined, TEXTS("name: \"007\"", "name: \"6214e9\"", "name: \"no\"", "name: a-kind-x-y\n"));
    cr_expect_null(strstr(yaml, "\u2028"));
    export_as("hyperpod", variant);
    expect_in(&exported.joined, TEXTS("\"TeamName\": \"007\"", "\"TeamName\": \"a-kind-x-y\""));
    export_as("slurm", variant);
    const char *commands = strstr(text_string(&exported.files.items[1].content), "\nsacctmgr");
    cr_expect_null(strpbrk(commands, "`$();\"'"), "%s", commands);
    expect_in(&exported.notes, TEXTS("s.ini:7: renamed"));
}
