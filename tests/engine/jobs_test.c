#include "tests/support/simulate.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(jobs, .timeout = 600);

#define BOXES(count)                                                                                                   \
    "[instance box]\ncpus = 8\nmemory_gib = 64\ngpus = 8\ngpu_model = h100\n[nodeset n]\ninstance_types = "            \
    "box\nstatic_node_count = " #count "\n"
#define QUOTA(keys) BOXES(1) "[team default]\nquota.box = 1 instances\n[scheduler]\n" keys

static const char *reason_for(const struct simulated *run, const char *id)
{
    return run->records->reasons.texts.items[job_named(run, id)->reason];
}

Test(jobs, each_rejection_has_its_reason)
{
    struct simulated run = simulate(BOXES(2) "[partition p]\nmax_time = 1h\n",
                                    "id,submit,runtime,nodes,gpus,gpu_model,storage,partition,time_limit,mig,after\n"
                                    "nodes,0,1,3,,,,,,,\nlarger,0,1,1,9,,,,,,\nmodel,0,1,1,1,t4,,,,,\n"
                                    "storage,0,1,1,1,,home,,,,\npartition,0,1,1,1,,,q,,,\nlimit,0,1,1,1,,,,2h,,\n"
                                    "MIG,0,1,1,,,,,,1g.10gb,\nafter,0,1,1,1,,,,,,nodes\n");
    for (sim_job job = 0; job < run.trace->jobs.count; job++) {
        struct short_text scratch;
        const char *id = trace_job_id(run.trace, job, &scratch);
        cr_expect_eq(job_named(&run, id)->state, SIM_JOB_REJECTED, "%s", id);
        cr_expect(strstr(reason_for(&run, id), id), "%s: %s", id, reason_for(&run, id));
    }
    simulated_free(&run);
}

Test(jobs, a_timeout_rejects_the_whole_chain_behind_it)
{
    struct simulated run =
        simulate(BOXES(1), "id,submit,runtime,time_limit,after\na,0,50,10,\nb,1,5,,a\nc,2,5,,b\nd,99,5,,c\n");
    cr_expect_eq(job_named(&run, "a")->state, SIM_JOB_TIMEOUT);
    cr_expect_eq(job_named(&run, "c")->state, SIM_JOB_REJECTED);
    cr_expect_eq(job_named(&run, "d")->state, SIM_JOB_REJECTED);
    cr_expect_eq(run.records->end, 10 * SIM_SECOND);
    simulated_free(&run);
}

Test(jobs, until_leaves_running_waiting_and_future_jobs_unfinished)
{
    struct simulated run = simulate("[scenario]\nuntil = 100\n" BOXES(1),
                                    "id,submit,runtime,nodes\nrunning,0,500,1\nwaiting,40,5,1\nfuture,101,5,1\n");
    cr_expect_eq(run.records->end, 100 * SIM_SECOND);
    cr_expect_eq(run.records->attempts.items[0].outcome, OUTCOME_UNFINISHED);
    cr_expect_eq(job_named(&run, "waiting")->wait, 60 * SIM_SECOND);
    cr_expect_eq(job_named(&run, "future")->wait, 0);
    cr_expect_str_eq(reason_for(&run, "running"), "cut off by until");
    simulated_free(&run);
}

Test(jobs, a_victim_runs_through_its_grace_and_resumes_from_its_checkpoint)
{
    struct simulated run = simulate(QUOTA("preemption_grace = 20\nrestart_overhead = 7\n"),
                                    "id,submit,runtime,gpus,priority,checkpoint\nlow,0,200,8,0,30\nhigh,50,10,8,9,\n");
    cr_expect_eq(start_of(&run, "high"), 70);
    cr_expect_eq(end_of(&run, "low"), 80 + 7 + (200 - 60));
    cr_expect_eq(job_named(&run, "low")->wait, 10 * SIM_SECOND);
    cr_expect_eq(job_named(&run, "low")->preemptions, 1);
    simulated_free(&run);
}

Test(jobs, a_victim_that_ends_within_its_grace_completes)
{
    struct simulated run =
        simulate(QUOTA("preemption_grace = 20\n"), "id,submit,runtime,gpus,priority\nlow,0,60,8,0\nhigh,50,10,8,9\n");
    cr_expect_eq(end_of(&run, "low"), 60);
    cr_expect_eq(job_named(&run, "low")->preemptions, 0);
    simulated_free(&run);
}

Test(jobs, one_that_spans_types_runs_at_the_slowest_speed)
{
    struct simulated run = simulate(BOXES(1) "[instance old]\ncpus = 8\nmemory_gib = 64\nspeed = 0.7\n"
                                             "[nodeset o]\ninstance_types = old\nstatic_node_count = 1\n",
                                    "id,submit,runtime,nodes\nboth,0,700,2\n");
    cr_expect_eq(job_named(&run, "both")->end, 1000 * SIM_SECOND);
    cr_expect_str_eq(run.records->type_lists.texts.items[run.records->attempts.items[0].types], "box|old");
    simulated_free(&run);
}

Test(jobs, fractions_must_fit_on_one_gpu)
{
    struct simulated run =
        simulate(BOXES(1), "id,submit,runtime,tasks,gpus\nmost,0,100,8,0.6\nhalf,1,10,1,0.5\nsmall,2,10,1,0.4\n");
    cr_expect_eq(start_of(&run, "small"), 2);
    cr_expect_eq(run.records->waits[1][SIM_WAIT_FRAGMENTATION], 99 * SIM_SECOND);
    simulated_free(&run);
}

Test(jobs, idle_gpus_have_causes)
{
    struct simulated run = simulate(BOXES(2) "[scheduler]\npolicy = fcfs\nplacement = spread\n",
                                    "submit,runtime,gpus\n0,3h,4\n0,3h,4\n1h,1h,8\n");
    cr_expect_float_eq(run.records->idle_gpu_hours[IDLE_NO_DEMAND], 8 + 8, 1e-9);
    cr_expect_float_eq(run.records->idle_gpu_hours[IDLE_FRAGMENTED], 16, 1e-9);
    simulated_free(&run);
    run = simulate(BOXES(2) "[team default]\nquota.box = 1 instances\nborrow_limit = 0\n",
                   "submit,runtime,gpus\n0,1h,8\n0,1h,6\n");
    cr_expect_float_eq(run.records->idle_gpu_hours[IDLE_LOCKED_IN_QUOTA], 6, 1e-9);
    simulated_free(&run);
    run = simulate(BOXES(2), "submit,runtime,nodes\n0,1h,1\n0,1h,2\n");
    cr_expect_float_eq(run.records->idle_gpu_hours[IDLE_HELD], 8, 1e-9);
    simulated_free(&run);
}
