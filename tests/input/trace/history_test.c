/* A whole sacct history. Times are Unix seconds from T. */
#include "tests/input/trace/reader.h"

#include "model/trace_past.h"

#include <string.h>

TestSuite(trace_history, .timeout = 600);

#define WHOLE "replay = history"
#define T "170000"
#define HEADER "JobID|User|Submit|Eligible|Start|End|Timelimit|State|NCPUS\n"

Test(trace_history, attempts_are_one_job_and_all_count_in_the_totals)
{
    static const char psv[] = HEADER "1|u|" T "0000|" T "0000|" T "0010|" T "0110|10:00|PREEMPTED|2\n"
                                     "1|u|" T "0300|" T "0421|" T "0500|" T "0560|20:00|COMPLETED|2\n"
                                     "2|u|" T "0001|" T "0001|" T "0001|" T "0002|10:00|COMPLETED|1\n"
                                     "1|u|" T "0110|" T "0231|" T "0270|" T "0300|10:00|NODE_FAIL|2\n";
    struct trace *trace = read_trace_text(WHOLE, psv, true, NULL);
    const struct job_past past = trace_past(trace, 0);
    cr_assert(trace->jobs.count == 2 && past.run_count == 1);
    cr_expect(trace->jobs.items[0].runtime == 60000 && trace->jobs.items[0].time_limit == 1200000);
    cr_expect(past.runs[0].length == 30000 && past.runs[0].hold == 121000 && past.runs[0].node_lost);
    cr_expect_eq(trace->recorded_waits.items[0], 10000);
    cr_expect(trace->recorded.runs == 4 && trace->recorded.cpu_seconds == 2 * (100 + 30 + 60) + 1);
    cr_expect(trace->recorded.seconds_from_submit == 10 + 160 + 200);
    cr_expect(trace->recorded.seconds_from_eligible == 10 + 39 + 79);
    trace_destroy(trace);
    trace = read_trace_text("", psv, false, NULL);
    cr_expect_eq(trace->jobs.count, 4);
    trace_destroy(trace);
}

Test(trace_history, an_id_that_returns_is_another_job)
{
    struct trace *trace = read_trace_text(WHOLE,
                                          HEADER "1|u|" T "0000|" T "0000|" T "0000|" T "0010|10:00|PREEMPTED|2\n"
                                                 "1|u|" T "9000|" T "9000|" T "9000|" T "9010|10:00|COMPLETED|2\n"
                                                 "1|u|" T "9010|" T "9010|" T "9010|" T "9020|10:00|COMPLETED|2\n",
                                          false, NULL);
    cr_expect_eq(trace->jobs.count, 3);
    trace_destroy(trace);
}

Test(trace_history, cancelled_and_late_jobs_keep_their_times)
{
    expect_jobs(WHOLE,
                HEADER "1|u|" T "0000|" T "0050|" T "0060|" T "0070|10:00|COMPLETED|2\n"
                       "2_[0-2:2%5]|u|" T "0001|" T "0001|None|" T "0030|10:00|CANCELLED by 7|1\n"
                       "3|u|" T "0002|Unknown|None|" T "0030|10:00|CANCELLED by 7|1\n",
                "id,submit,runtime,time_limit,user,eligible,cancelled,array,array_limit,team,total_cpus\n"
                "1," T "0000,10,600,u," T "0050,,,,default,2\n"
                "2_0," T "0001,0,600,u,," T "0030,2,5,default,1\n"
                "2_2," T "0001,0,600,u,," T "0030,2,5,default,1\n");
    expect_trace_refusal(WHOLE, HEADER "2_[0,5,9...|u|" T "0001|" T "0001|None|" T "0030|10:00|CANCELLED|1\n",
                         "SLURM_BITSTR_LEN");
}

Test(trace_history, a_dependency_replaces_the_eligible_time_that_it_explains)
{
    expect_jobs(WHOLE,
                "JobID|User|SubmitLine|Submit|Eligible|Start|End|State|NCPUS|Reason\n"
                "1|u|sbatch a.sh -d afterok:4|" T "0000|" T "0000|" T "0000|" T "0100|COMPLETED|1|None\n"
                "2|u|sbatch -J x -d afterany:1:99 b.sh|" T "0001|" T "0100|" T "0100|" T "0200|COMPLETED|1|None\n"
                "3|u|sbatch --dependency=afterok:1 c|" T "0002|" T "0900|" T "0900|" T "0910|COMPLETED|1|None\n"
                "4|u|sbatch d.sh|" T "0003|" T "0201|" T "0201|" T "0210|COMPLETED|1|Dependency\n"
                "5|v|sbatch -dsingleton e|" T "0004|" T "0201|" T "0201|" T "0210|COMPLETED|1|Dependency\n",
                "id,submit,runtime,user,after,eligible,team,total_cpus\n1," T "0000,100,u,,,default,1\n"
                "2," T "0001,100,u,1,,default,1\n3," T "0002,10,u,1," T "0900,default,1\n"
                "4," T "0003,9,u,2,,default,1\n5," T "0004,9,v,," T "0201,default,1\n");
}

Test(trace_history, the_command_gives_partitions_and_a_throttle)
{
    expect_jobs(WHOLE,
                "JobID|Partition|SubmitLine|Submit|Eligible|Elapsed|NCPUS|Reservation|Constraints\n"
                "1_0|b|sbatch -p a,b --array 0-1%1 x|" T "0000|" T "0000|5|1|class|amd|intel\n"
                "1_1|b|sbatch -p a,b --array 0-1%1 x|" T "0000|" T "0005|5|1|class|amd|intel\n",
                "id,submit,runtime,array,array_limit,team,total_cpus,partition,features,reservation\n"
                "1_0," T "0000,5,1,1,default,1,a|b,amd|intel,class\n"
                "1_1," T "0000,5,1,1,default,1,a|b,amd|intel,class\n");
}

Test(trace_history, a_key_corrects_one_job)
{
    static const char csv[] = "id,submit,runtime\na,0,1\nb,0,1\n";
    expect_jobs("job.a.partition = gpu", csv, "id,submit,runtime,team,partition\na,0,1,default,gpu\nb,0,1,default,\n");
    expect_trace_warning("job.c.partition = gpu", csv, "no such job");
    expect_trace_refusal("job.a.colour = red", csv, "names no job and field");
}

Test(trace_history, a_first_line_may_state_the_start)
{
    struct trace *trace = read_trace_text(WHOLE,
                                          "# history_start = 2023-11-14T22:14\n" HEADER "1|u|" T "0000|" T "0000|" T
                                          "0010|" T "0110|10:00|FAILED|2\n",
                                          false, NULL);
    cr_expect(trace->running_at_start == 1 && trace_past(trace, 0).elapsed == 30000);
    trace_destroy(trace);
}
