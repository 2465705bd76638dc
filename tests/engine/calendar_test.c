#include "tests/support/simulate.h"

#include "base/text.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(calendar, .timeout = 600);

#define NODES                                                                                                          \
    "[instance g]\ncpus = 8\ngpus = 1\n[team default]\nquota.g = 4 instances\n[team other]\nquota.g = 4 instances\n"   \
    "[nodeset n]\ninstance_types = g\nstatic_node_count = 4\n"

static const char *const POLICIES[] = {"fcfs", "easy", "conservative", "quota"};
#define EACH_POLICY(policy)                                                                                            \
    for (const char *const *(policy) = POLICIES; (policy) < POLICIES + COUNT_OF(POLICIES); (policy)++)

static struct simulated under(const char *policy, const char *ini, const char *csv)
{
    struct text text = {0};
    text_printf(&text, "%s[scheduler]\npolicy = %s\n", ini, policy);
    const struct simulated run = simulate(text_string(&text), csv);
    text_free(&text);
    return run;
}

static const char *reason_of(const struct simulated *run, const char *id)
{
    return run->records->reasons.texts.items[job_named(run, id)->reason];
}

static void expect_refusal(const char *ini, const char *part)
{
    const struct error error = simulate_refusal(NULL, ini, "submit,runtime,features\n0,1,\n0,1,a&\n");
    cr_expect(error.kind == ERROR_INPUT && strstr(error.message, part), "%s", error.message);
}

Test(calendar, a_limit_may_end_where_a_window_starts_and_no_later)
{
    EACH_POLICY(policy)
    {
        struct simulated run = under(*policy, NODES "[reservation service]\nstart = 1h\nduration = 2h\n",
                                     "id,submit,runtime,time_limit,nodes\nfits,0,60,1h,1\nlong,1,60,1h,2\n");
        cr_expect(start_of(&run, "fits") == 0 && start_of(&run, "long") == 10800, "%s", *policy);
        cr_expect_eq(run.records->window_waits[1], 3 * SIM_HOUR - SIM_SECOND);
        cr_expect_float_eq(run.records->windows[0].wait_hours, 3 - 1.0 / 3600, 1e-9);
        /* Two GPUs for the hour that the job wants them, less a second, and all four for the window. */
        cr_expect_float_eq(run.records->idle_gpu_hours[IDLE_RESERVED], 2 - 2.0 / 3600 + 8, 1e-9);
        expect_in_story(&run, "long", "The maintenance window service holds 4 nodes for 2h");
        simulated_free(&run);
    }
}

Test(calendar, a_wait_turns_to_the_window_at_the_moment_that_the_job_overlaps_it)
{
    struct simulated run = under("fcfs", NODES "[reservation service]\nstart = 1000\nduration = 500\n",
                                 "id,submit,runtime,time_limit,nodes\na,0,900,900,4\nb,0,10,300,1\n");
    cr_expect_eq(start_of(&run, "b"), 1500);
    cr_expect_eq(run.records->window_waits[1], 800 * SIM_SECOND - 1);
    simulated_free(&run);
}

Test(calendar, backfilling_keeps_clear_of_a_head_that_starts_after_a_window)
{
    const char *ini = NODES "[reservation service]\nstart = 100\nduration = 100\nnodes = n-[0-1]\n";
    const char *csv = "id,submit,runtime,time_limit,nodes\nhead,0,500,500,4\ntoo_long,1,300,300,2\nshort,2,150,150,2\n";
    for (int policy = 1; policy <= 2; policy++) {
        struct simulated run = under(POLICIES[policy], ini, csv);
        cr_expect(start_of(&run, "head") == 200 && start_of(&run, "short") == 2 && start_of(&run, "too_long") == 700);
        simulated_free(&run);
    }
}

Test(calendar, a_window_holds_nothing_back_before_it_is_announced)
{
    EACH_POLICY(policy)
    {
        struct simulated run = under(*policy, NODES "[reservation w]\nstart = 100\nduration = 100\nannounced = 50\n",
                                     "id,submit,runtime,nodes\nearly,0,500,1\nlate,60,500,1\n");
        cr_expect(end_of(&run, "early") == 500 && start_of(&run, "late") == 200, "%s", *policy);
        simulated_free(&run);
    }
}

Test(calendar, a_job_that_no_gap_can_hold_is_rejected_and_blocks_nothing)
{
    EACH_POLICY(policy)
    {
        struct simulated run = under(*policy,
                                     NODES "[reservation am]\nstart = 1h\nduration = 1h\nevery = 1d\n"
                                           "[reservation pm]\nstart = 13h\nduration = 1h\nevery = 1d\n",
                                     "id,submit,runtime,nodes\nlong,0,18h,1\nfits,0,11h,1\n");
        cr_expect_eq(job_named(&run, "long")->state, SIM_JOB_REJECTED);
        cr_expect_str_eq(reason_of(&run, "long"), "too long for the gaps between occurrences of reservation am");
        cr_expect_eq(start_of(&run, "fits"), 7200);
        simulated_free(&run);
    }
}

Test(calendar, a_job_runs_in_the_reservation_that_it_names_and_ends_with_it)
{
    EACH_POLICY(policy)
    {
        struct simulated run = under(
            *policy, NODES "[reservation course]\nstart = 100\nduration = 100\nnodes = n-[2-3]\nteams = default\n",
            "id,submit,runtime,nodes,team,reservation\nhead,0,500,4,other,\nin,1,500,2,,course\n"
            "behind,2,5,1,,course\nwide,3,5,3,,course\nstranger,4,5,1,other,course\ntypo,5,5,1,,cuorse\n");
        cr_expect(start_of(&run, "in") == 100 && end_of(&run, "in") == 200 && start_of(&run, "head") == 200, "%s",
                  *policy);
        cr_expect_eq(job_named(&run, "in")->state, SIM_JOB_TIMEOUT);
        cr_expect_str_eq(reason_of(&run, "behind"), "reservation course is over");
        cr_expect_str_eq(reason_of(&run, "wide"), "needs more nodes than it can use in reservation course");
        cr_expect_str_eq(reason_of(&run, "stranger"), "reservation course is not for its team or user");
        cr_expect_str_eq(reason_of(&run, "typo"), "there is no reservation 'cuorse'");
        expect_in_story(&run, "in", "Killed at the end of its reservation.");
        simulated_free(&run);
    }
}

Test(calendar, a_pending_job_waits_for_the_next_occurrence)
{
    EACH_POLICY(policy)
    {
        struct simulated run = under(
            *policy, NODES "[reservation lab]\nstart = 100\nduration = 50\nevery = 1000\nnodes = n-0\nusers = ada\n",
            "id,submit,runtime,nodes,user,reservation\na,0,50,1,ada,lab\nb,0,50,1,ada,lab\nfree,160,10,4,bob,\n");
        cr_expect(start_of(&run, "a") == 100 && start_of(&run, "b") == 1100 && start_of(&run, "free") == 160, "%s",
                  *policy);
        simulated_free(&run);
    }
}

Test(calendar, dates_and_real_host_names)
{
    struct simulated run = under("easy",
                                 NODES "hosts = gpu[01-04]\n[trace]\ntimezone = Europe/Berlin\n[reservation w]\n"
                                       "start = 2025-03-04T11:00\nend = 2025-03-04T11:00Z\nnodes = gpu[01-02],gpu04\n"
                                       "[event back]\nat = 3h\nresume = gpu03\n"
                                       "[event crash]\nat = 2025-03-04 10:30\ndown = gpu03\n",
                                 "id,submit,runtime,nodes\na,2025-03-04T10:00,4h,1\n");
    const struct attempt_record *attempts = run.records->attempts.items;
    cr_assert_eq(run.records->attempts.count, 2);
    cr_expect(run.records->ranges.items[0].first == 2 && attempts[0].end == SIM_HOUR / 2);
    cr_expect(attempts[0].outcome == OUTCOME_FAILED && attempts[1].start == 2 * SIM_HOUR);
    simulated_free(&run);
}

Test(calendar, the_counts_of_drained_and_down_nodes_overlap)
{
    struct simulated run = under("fcfs",
                                 NODES "[event out]\nat = 10\nnodeset.n.drained = 3\nnodeset.n.down = 2\n"
                                       "[event back]\nat = 500\nnodeset.*.drained = 0\nnodeset.n.down = 0\n",
                                 "id,submit,runtime,nodes\na,0,100,1\nb,0,100,1\nc,0,100,1\nd,0,100,1\n");
    cr_expect(end_of(&run, "b") == 100 && end_of(&run, "c") == 200 && end_of(&run, "d") == 300);
    simulated_free(&run);
}

Test(calendar, begin_times_cancellations_and_array_limits)
{
    EACH_POLICY(policy)
    {
        struct simulated run =
            under(*policy, NODES,
                  "id,submit,runtime,nodes,eligible,cancelled,array,array_limit\nlater,0,10,4,900,,,\n"
                  "t0,0,100,1,,50,s,2\nt1,0,200,1,,,s,2\nt2,0,100,1,,,s,2\ngone,1,10,4,,30,,\n"
                  "next,40,10,1,,,,\n");
        cr_expect(start_of(&run, "later") == 900 && end_of(&run, "t0") == 100 && start_of(&run, "t2") == 100, "%s",
                  *policy);
        cr_expect(job_named(&run, "gone")->state == SIM_JOB_CANCELLED && start_of(&run, "gone") == -1);
        cr_expect(job_named(&run, "gone")->wait == 29 * SIM_SECOND && start_of(&run, "next") == 40, "%s", *policy);
        cr_expect_eq(run.records->waits[0][SIM_WAIT_DEPENDENCY], 900 * SIM_SECOND);
        cr_expect_eq(run.records->waits[3][SIM_WAIT_QUOTA], 100 * SIM_SECOND);
        expect_in_story(&run, "t2", "Its array s may run 2 tasks at once");
        simulated_free(&run);
    }
}

Test(calendar, a_job_takes_the_first_of_its_partitions_that_has_room_and_never_spans_them)
{
    EACH_POLICY(policy)
    {
        struct simulated run = under(
            *policy,
            NODES "features = ib, zone=a\n[nodeset m]\ninstance_types = g\nstatic_node_count = 2\nfeatures = zone=b\n"
                  "[partition big]\nnodesets = n\n[partition small]\nnodesets = m\nmax_time = 100\n",
            "id,submit,runtime,time_limit,nodes,partition,features,team\na,0,100,100,3,small|big,,\n"
            "b,0,10,100,1,big|small,zone!=a,other\nc,1,10,100,2,big|small,,other\nd,30,10,200,2,small|big,,other\n"
            "e,30,10,10,1,big,amd,\n");
        cr_expect(start_of(&run, "b") == 0 && start_of(&run, "c") == 10 && start_of(&run, "d") == 100, "%s", *policy);
        cr_expect_str_eq(reason_of(&run, "e"), "no node has the features that it asks for");
        simulated_free(&run);
    }
}

Test(calendar, a_job_whose_nodes_boot_too_slowly_gives_them_back)
{
    struct simulated run = under("easy",
                                 "[instance g]\ncpus = 8\n[nodeset n]\ninstance_types = g\nmax_dynamic_node_count = 1\n"
                                 "boot_time = 60\n[reservation w]\nstart = 100\nduration = 100\n",
                                 "id,submit,runtime\na,0,90\n");
    cr_expect_eq(start_of(&run, "a"), 200);
    simulated_free(&run);
}

Test(calendar, constraints)
{
    const struct node_feature items[] = {{"ib", NULL}, {"zone", "a"}, {"cores", "16"}};
    const struct node_features node = {.items = items, .count = COUNT_OF(items)};
    const char *const met[] = {
        "ib",           "amd|ib",        "ib&zone=a", "zone",    "!amd", "zone!=b", "cores>8, cores<32",
        "amd&(x|y)|ib", "!(amd|zone=b)", "[amd|ib]",  "amd*2&ib"};
    const char *const unmet[] = {"amd", "ib&amd", "zone=b", "!zone", "cores>16", "ib|amd&x", "IB", "ib&", "(ib"};
    for (size_t i = 0; i < COUNT_OF(met); i++)
        cr_expect(features_satisfy(node, met[i]), "%s", met[i]);
    for (size_t i = 0; i < COUNT_OF(unmet); i++)
        cr_expect_not(features_satisfy(node, unmet[i]), "%s", unmet[i]);
    cr_expect(constraint_form("[a|b]") == CONSTRAINT_LOOSENED && constraint_form("a b") == CONSTRAINT_MALFORMED);
}

Test(calendar, mistakes_are_refused_at_their_line)
{
    expect_refusal(NODES "[reservation w]\nduration = 1h\n", "scenario.ini:11: [reservation w] needs a start");
    expect_refusal(NODES "[reservation w]\nstart = 1h\n", "needs either a duration");
    expect_refusal(NODES "[reservation w]\nstart = 2h\nend = 1h\n", "scenario.ini:13: end must be after start");
    expect_refusal(NODES "[reservation w]\nstart = 0\nduration = 1d\nevery = 1d\n", "every must be longer");
    expect_refusal(NODES "[reservation w]\nstart = 2025-03-04\nduration = 1h\n", "the trace has none");
    expect_refusal(NODES "[reservation w]\nstart = 03/04/2025\nduration = 1h\n", "is ambiguous");
    expect_refusal(NODES "[event e]\nat = 0\ndrain = n-[2-4]\n", "names n-4, but nodeset n has 4 nodes");
    expect_refusal(NODES "hosts = gpu[01-04]\n[event e]\nat = 0\ndown = gpu1\n", "there is no such node");
    expect_refusal(NODES "hosts = a,a\n", "the host a is listed twice");
    expect_refusal(NODES "features = a b\n", "is not a feature");
    expect_refusal(NODES "features = a\n", "jobs.csv:3: features \"a&\" is not a constraint");
}
