#include "base/text.h"
#include "tests/support/simulate.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(topology, .timeout = 600);

static const char *const POLICIES[] = {"fcfs", "easy", "conservative", "quota", "slurm"};

#define TYPE "[instance t]\ngpus = 4\ncpus = 4\n[team default]\nquota.t = 100 instances\n"
#define NODES(name, count, topology)                                                                                   \
    "[nodeset " name "]\ninstance_types = t\nstatic_node_count = " #count "\ntopology = " topology "\n"
#define HEADER "id,submit,runtime,nodes,topology,slice,span_speed\n"

static struct simulated run_under(const char *policy, const char *placement, const char *nodes, const char *jobs)
{
    struct text ini = {0};
    text_printf(&ini, TYPE "%s[scheduler]\npolicy = %s\nplacement = %s\n", nodes, policy, placement);
    const struct simulated run = simulate(text_string(&ini), jobs);
    text_free(&ini);
    return run;
}

/* A bit for each node of the job's last attempt. */
static uint64_t nodes_of(const struct simulated *run, const char *id)
{
    const struct records *records = run->records;
    uint64_t nodes = 0;
    for (const struct attempt_record *own = records->attempts.items;
         own < records->attempts.items + records->attempts.count; own++) {
        if (&records->jobs[own->job] != job_named(run, id))
            continue;
        nodes = 0;
        for (uint32_t i = own->first_range; i < own->first_range + own->range_count; i++)
            nodes |= ((UINT64_C(1) << records->ranges.items[i].count) - 1) << records->ranges.items[i].first;
    }
    return nodes;
}

/* Slurm starts a job at its next pass. */
static bool starts_at(const struct simulated *run, const char *id, int64_t second)
{
    const int64_t late = start_of(run, id) - second;
    return late >= 0 && late <= (strcmp(run->variant->policy->name, "slurm") ? 0 : 60);
}

static int64_t topology_wait(const struct simulated *run, const char *id)
{
    return run->records->topology_waits[job_named(run, id) - run->records->jobs] / SIM_SECOND;
}

/* Two nodes are free from the start, but one is in each nodeset. No policy knows of the constraint. */
Test(topology, all_tasks_in_one_nodeset_holds_under_every_policy)
{
    for (size_t i = 0; i < COUNT_OF(POLICIES); i++) {
        struct simulated run = run_under(
            POLICIES[i], "pack", NODES("a", 3, "nodeset: 3") NODES("b", 3, "nodeset: 3"),
            HEADER "x,0,5000,2,required nodeset,,\ny,0,1000,2,required nodeset,,\nz,100,10,2,required nodeset,,\n");
        cr_expect(starts_at(&run, "z", end_of(&run, "y")), "under %s", POLICIES[i]);
        cr_expect_eq(nodes_of(&run, "z") & 07, 0, "under %s", POLICIES[i]);
        cr_expect_eq(topology_wait(&run, "z"), end_of(&run, "y") - 100, "under %s", POLICIES[i]);
        cr_expect_gt(run.records->topology_idle_gpu_hours, 1.9, "under %s", POLICIES[i]);
        expect_in_story(
            &run, "z",
            "The nodeset with the most room is a/nodeset-0, which has room for 1 of its 2 tasks and lacks 1.");
        simulated_free(&run);
    }
}

#define TWO_HALF_RACKS "x,0,5000,2,required rack,,\ny,0,5000,2,required rack,,\n"

#define SLURM_WITH(plugin) NODES("n", 8, "rack: 4") "[slurm]\nTopologyPlugin = topology/" plugin "\n"
/* Until 100, each rack has two free nodes. */
#define HALF_FULL_RACKS                                                                                                \
    "id,submit,runtime,time_limit,nodes,switches,segment_size\na,0,100,120,2,,\nshort,0,10,60,2,,\nb,0,100,120,2,,\n"

Test(topology, slurm_s_tree_holds_out_for_its_switches_until_the_time_is_up)
{
    struct simulated run = run_under("slurm", "pack", SLURM_WITH("tree"), HALF_FULL_RACKS "wide,20,10,60,4,1@5m,\n");
    cr_expect_geq(start_of(&run, "wide"), 100);
    cr_expect_eq(nodes_of(&run, "wide"), 0x0f);
    simulated_free(&run);
    run = run_under("slurm", "pack", SLURM_WITH("tree"), HALF_FULL_RACKS "wide,20,10,60,4,1@30s,\n");
    cr_expect(start_of(&run, "wide") >= 50 && start_of(&run, "wide") < 100);
    cr_expect_eq(nodes_of(&run, "wide"), 0xcc);
    simulated_free(&run);
}

Test(topology, slurm_s_blocks_hold_a_job_but_not_its_segments)
{
    struct simulated run = run_under("slurm", "pack", SLURM_WITH("block"), HALF_FULL_RACKS "wide,20,10,60,4,,\n");
    cr_expect_geq(start_of(&run, "wide"), 100);
    simulated_free(&run);
    run = run_under("slurm", "pack", SLURM_WITH("block"), HALF_FULL_RACKS "wide,20,10,60,4,,2\n");
    cr_expect_lt(start_of(&run, "wide"), 30);
    cr_expect_eq(nodes_of(&run, "wide"), 0xcc);
    simulated_free(&run);
}

Test(topology, a_preference_for_a_time_waits_and_then_spreads)
{
    static const char *const placements[] = {"pack", "topology"};
    for (size_t i = 0; i < 2 * COUNT_OF(POLICIES); i++) {
        struct simulated run = run_under(POLICIES[i / 2], placements[i % 2], NODES("a", 6, "rack: 3"),
                                         HEADER TWO_HALF_RACKS "z,100,900,2,preferred rack for 10m,,rack: 0.9\n");
        cr_expect(starts_at(&run, "z", 700), "under %s", POLICIES[i / 2]);
        cr_expect_eq(end_of(&run, "z") - start_of(&run, "z"), 1000);
        cr_expect_eq(topology_wait(&run, "z"), 600, "under %s", POLICIES[i / 2]);
        simulated_free(&run);
    }
}

Test(topology, a_job_that_no_rack_could_hold_does_not_wait_for_one)
{
    struct simulated run =
        run_under("easy", "pack", NODES("a", 6, "rack: 3"), HEADER "z,0,10,4,preferred rack for 1h,,\n");
    cr_expect_eq(start_of(&run, "z"), 0);
    simulated_free(&run);
}

Test(topology, the_lowest_speed_of_the_spanned_levels_counts_and_a_job_s_own_goes_before_its_team_s)
{
    struct simulated run = simulate(
        "[instance t]\ncpus = 4\n" NODES("a", 8, "block: 4, rack: 2") "[team slow]\nspan_speed = rack: 0.5, block: "
                                                                      "0.25\n[scheduler]\nplacement = topology\n",
        "id,submit,runtime,nodes,team,topology,span_speed\nrack,0,100,2,slow,preferred "
        "rack,\nblock,1000,100,3,slow,preferred rack,\n"
        "both,2000,100,5,slow,preferred rack,\nown,3000,100,5,slow,preferred rack,rack: "
        "0.8\nother,4000,100,5,fast,preferred rack,\n");
    cr_expect_eq(end_of(&run, "rack"), 100);
    cr_expect_eq(end_of(&run, "block"), 1200);
    cr_expect_eq(end_of(&run, "both"), 2400);
    cr_expect_eq(end_of(&run, "own"), 3125);
    cr_expect_eq(end_of(&run, "other"), 4100);
    simulated_free(&run);
}

/* `head` will fit in the first rack at 100. `late` would fit there now, and leaves nodes enough, but not in one rack.
 */
Test(topology, a_reservation_is_for_a_whole_placement)
{
    static const char *const policies[] = {"easy", "conservative"};
    for (size_t i = 0; i < COUNT_OF(policies); i++) {
        struct simulated run = run_under(policies[i], "first_fit", NODES("a", 6, "rack: 3"),
                                         HEADER "x,0,100,2,required rack,,\ny,0,5000,2,required "
                                                "rack,,\nhead,10,100,3,required rack,,\nlate,20,5000,1,,,\n");
        cr_expect_eq(start_of(&run, "head"), 100, "under %s", policies[i]);
        simulated_free(&run);
    }
}

Test(topology, domains_may_be_uneven_and_named_ones_may_span_nodesets)
{
    struct simulated run =
        run_under("fcfs", "topology", NODES("a", 5, "leaf: p=2 q=1 p=1 r=1") NODES("b", 4, "leaf: r=1 q=3"),
                  HEADER "two,0,9,2,required leaf,,\nthree,0,9,3,required leaf,,\nfour,0,9,4,required "
                         "leaf,,\nfive,0,9,5,required leaf,,\n");
    cr_expect_eq(nodes_of(&run, "two"), 0x30);
    cr_expect_eq(nodes_of(&run, "three"), 0xb);
    cr_expect_eq(nodes_of(&run, "four"), 0x1c4);
    cr_expect_eq(job_named(&run, "five")->state, SIM_JOB_REJECTED);
    simulated_free(&run);
}

/* The provider has 8 nodes. Taken in order they would be one rack of 5 and a part of the next. */
Test(topology, a_short_supply_of_dynamic_nodes_goes_to_whole_slices)
{
    static const char *const policies[] = {"fcfs", "easy", "quota"};
    for (size_t i = 0; i < COUNT_OF(policies); i++) {
        struct text ini = {0};
        text_printf(&ini,
                    "[instance t]\ngpus = 4\ncpus = 4\navailable = 8\n[team default]\nquota.t = 9 instances\n[nodeset "
                    "a]\ninstance_types = t\n"
                    "max_dynamic_node_count = 10\nboot_time = 60\ntopology = rack: 5\n[scheduler]\npolicy = "
                    "%s\nplacement = topology\n",
                    policies[i]);
        struct simulated run = simulate(text_string(&ini), HEADER "z,0,10,8,,4 rack,\n");
        cr_expect_eq(start_of(&run, "z"), 60, "under %s", policies[i]);
        cr_expect_eq(nodes_of(&run, "z"), 0x1ef);
        simulated_free(&run);
        text_free(&ini);
    }
}

Test(topology, a_lost_node_leaves_a_hole)
{
    for (size_t i = 0; i < COUNT_OF(POLICIES); i++) {
        struct simulated run = run_under(
            POLICIES[i], "topology",
            NODES("a", 6, "rack: 3") "[event lost]\nat = 50\ndown = a-[1,4]\n[event back]\nat = 1000\nresume = a-4\n",
            HEADER "first,0,1,1,,,\nz,100,10,3,required rack,,\n");
        cr_expect(starts_at(&run, "z", 1000), "under %s", POLICIES[i]);
        cr_expect_eq(nodes_of(&run, "z"), 070);
        simulated_free(&run);
    }
}

Test(topology, a_job_that_can_never_be_placed_is_rejected_with_the_reason)
{
    static const char *const cases[][2] = {{"required row,", "topology level that it names"},
                                           {"required rack,2 block", "above its own"},
                                           {",3 rack", "does not divide"},
                                           {"required rack,", "too small"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct text jobs = {0};
        text_printf(&jobs, HEADER "z,0,10,4,%s,\n", cases[i][0]);
        struct simulated run = run_under("easy", "pack", NODES("a", 12, "block: 6, rack: 3"), text_string(&jobs));
        cr_expect(strstr(run.records->reasons.texts.items[job_named(&run, "z")->reason], cases[i][1]), "%s",
                  cases[i][0]);
        simulated_free(&run);
        text_free(&jobs);
    }
}

Test(topology, mistakes_are_refused_with_their_cause)
{
    static const char *const cases[][3] = {
        {NODES("a", 8, "block: 6, rack: 4"), "", "multiple of the next"},
        {NODES("a", 8, "block: 3 5, rack: 2"), "", "before node a-3"},
        {NODES("a", 8, "rack: 4, rack: 2"), "", "given twice"},
        {NODES("a", 8, "rack: 4, node: 1"), "", "always the lowest"},
        {NODES("a", 8, "rack"), "", "not a level and its size"},
        {NODES("a", 8, "rack: 4 0"), "", "\"0\" is not one"},
        {NODES("a", 8, "rack: x=4 y=3"), "", "name the rest too"},
        {NODES("a", 8, "block: 4, rack: x=4 x=4"), "", "two different domains"},
        {NODES("a", 8, "rack: 4") NODES("b", 8, "row: 4"), "", "must name the same levels"},
        {NODES("a", 8, "rack: 4") "[team x]\nspan_speed = rack: 2\n", "", "speeds from 0.001 to 1"},
        {NODES("a", 8, "rack: 4"), "z,0,1,1,require rack,,\n", "required rack"},
        {NODES("a", 8, "rack: 4"), "z,0,1,1,required rack for 5m,,\n", "required rack"},
        {NODES("a", 8, "rack: 4"), "z,0,1,1,,rack,\n", "as in 2 rack"},
        {NODES("a", 8, "rack: 4"), "z,0,1,1,,,0.9\n", "as in rack: 0.9"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct text ini = {0}, jobs = {0};
        text_printf(&ini, TYPE "%s", cases[i][0]);
        text_printf(&jobs, HEADER "y,0,1,1,,,\n%s", cases[i][1]);
        const struct error error = simulate_refusal(NULL, text_string(&ini), text_string(&jobs));
        cr_expect(strstr(error.message, cases[i][2]), "%s", error.message);
        text_free(&ini);
        text_free(&jobs);
    }
}

/* The newest job is the first candidate, but shares its rack with a job that is safe. So it is spared. */
Test(topology, kueue_evicts_for_room_and_spares_those_that_do_not_help)
{
    struct simulated run = run_under("quota", "topology", NODES("a", 4, "rack: 2"),
                                     "id,submit,runtime,nodes,priority,topology\n"
                                     "safe,0,1000,1,9,\n"
                                     "brief,1,5,1,1,\n"
                                     "old,2,1000,1,1,\n"
                                     "new,10,1000,1,1,\n"
                                     "z,100,10,2,5,required rack\n");
    cr_expect_eq(start_of(&run, "z"), 100);
    cr_expect_eq(nodes_of(&run, "z"), 0xc);
    cr_expect_eq(job_named(&run, "old")->preemptions, 1);
    cr_expect_eq(job_named(&run, "new")->preemptions, 0);
    simulated_free(&run);
}
