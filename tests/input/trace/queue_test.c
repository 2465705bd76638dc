/* A live queue, at 10:10 on the day below. */
#include "tests/input/trace/reader.h"

#include "model/trace_past.h"

#include <string.h>

TestSuite(trace_queue, .timeout = 600);

#define DAY "2024-03-01T"

static const char *const forms[] = {
    "JobId=9 ArrayJobId=9 ArrayTaskId=1-2%1 JobName=a Partition=wrong\n   UserId=ann(7) Account=lab JobState=PENDING "
    "Reason=Dependency Dependency=afterok:4(unfulfilled)\n   RunTime=00:00:00 TimeLimit=00:05:00\n   SubmitTime=" DAY
    "10:08:00 AccrueTime=Unknown\n   Partition=a,b NodeList=(null) NumNodes=1-3 NumCPUs=2 TRES=cpu=2,mem=1G,node=1 "
    "Features=x|y\n\n"
    "JobId=4 JobName=b UserId=bob(8) Account=lab JobState=RUNNING RunTime=00:04:00 TimeLimit=01:00:00 SubmitTime=" DAY
    "10:00:00 StartTime=" DAY "10:06:00 Partition=a NodeList=n[1-2] NumNodes=2 NumCPUs=8 "
    "AllocTRES=cpu=8,mem=2G,node=2,gres/gpu=4 Features=(null) Command=x Account=wrong\n"
    "JobId=5 JobName=c UserId=bob(8) Account=lab JobState=PENDING Reason=JobHeldUser TimeLimit=00:05:00 SubmitTime=" DAY
    "10:01:00 Partition=a NumNodes=1 NumCPUs=2 MinMemoryNode=1G\n"
    "JobId=3 JobName=d UserId=bob(8) JobState=COMPLETED SubmitTime=" DAY "09:00:00 EndTime=" DAY
    "09:10:00 NumNodes=1\n",

    "ACCOUNT|TRES_PER_NODE|FEATURES|JOBID|TIME_LIMIT|MIN_MEMORY|REASON||ST|USER|JOBID|CPUS|NODES|DEPENDENCY|TIME|"
    "NODELIST|PARTITION|START_TIME|SUBMIT_TIME\n"
    "lab|N/A|x|y|9_[1-2%1]|5:00|1G|Dependency||PD|ann|9|2|1|afterok:4(unfulfilled)|0:00||a,b|N/A|" DAY "10:08:00\n"
    "lab|gres/gpu=2|(null)|4|1:00:00|1G|None||R|bob|4|8|2|(null)|4:00|n[1-2]|a|" DAY "10:06:00|" DAY "10:00:00\n"
    "lab|N/A|(null)|5|5:00|1G|JobHeldUser||PD|bob|5|2|1|(null)|0:00||a|N/A|" DAY "10:01:00\n",

    "{\"jobs\": [{\"job_id\": 9, \"array_job_id\": {\"set\": true, \"number\": 9}, \"array_task_string\": \"1-2%1\", "
    "\"user_name\": \"ann\", \"account\": \"lab\", \"job_state\": [\"PENDING\"], \"dependency\": \"afterok:4\", "
    "\"accrue_time\": 0, \"time_limit\": 5, \"submit_time\": 1709287680, \"partition\": \"a,b\", \"features\": "
    "\"x|y\", "
    "\"tres_req_str\": \"cpu=2,mem=1G,node=1\"},\n"
    "{\"job_id\": 4, \"user_name\": \"bob\", \"account\": \"lab\", \"job_state\": \"RUNNING\", \"time_limit\": 60, "
    "\"submit_time\": 1709287200, \"start_time\": 1709287560, \"partition\": \"a\", \"nodes\": \"n[1-2]\", "
    "\"tres_alloc_str\": \"cpu=8,mem=2G,node=2,gres/gpu=4\"},\n"
    "{\"job_id\": 5, \"user_name\": \"bob\", \"account\": \"lab\", \"job_state\": \"PENDING\", \"time_limit\": 5, "
    "\"state_reason\": \"JobHeldUser\", \"submit_time\": 1709287260, \"partition\": \"a\", "
    "\"tres_req_str\": \"cpu=2,mem=1G,node=1\"}], \"last_update\": {\"set\": true, \"number\": 1709287800}}",
};

Test(trace_queue, every_listing_gives_the_same_queue)
{
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        expect_jobs("", forms[i],
                    "id,submit,runtime,time_limit,user,after,array,array_limit,team,nodes,total_cpus,total_memory_gib,"
                    "total_gpus,partition,features\n4,1709287800,3360,3360,bob,,,,lab,2,8,2,4,a,\n"
                    "5,1709287800,300,300,bob,,,,lab,1,2,1,,a,\n9_1,1709287800,300,300,ann,4,9,1,lab,1,2,1,,a|b,x|y\n"
                    "9_2,1709287800,300,300,ann,4,9,1,lab,1,2,1,,a|b,x|y\n");
        struct trace *trace = read_trace_text("", forms[i], false, NULL);
        const struct job_past running = trace_past(trace, 0), held = trace_past(trace, 1), task = trace_past(trace, 2);
        cr_expect(trace->running_at_start == 1 && running.elapsed == 240000 && slice_equals(running.hosts, "n[1-2]"));
        cr_expect(held.flags & PAST_HELD && held.waited == 540000 && held.age == 0, "form %zu", i);
        cr_expect(task.flags == PAST_RUNTIME_UNKNOWN && task.waited == 120000 && task.age == 0, "form %zu", i);
        trace_destroy(trace);
    }
}

Test(trace_queue, a_sacct_export_is_a_queue_at_its_end)
{
    struct trace *trace =
        read_trace_text("replay = queue",
                        "JobID|Submit|Eligible|Start|End|Elapsed|Timelimit|State|NCPUS\n"
                        "1|" DAY "10:00:00|" DAY "10:00:00|" DAY "10:00:00|Unknown|10:00|20:00|RUNNING|1\n"
                        "2|" DAY "10:01:00|" DAY "10:04:00|Unknown|Unknown|00:00|20:00|PENDING|1\n"
                        "3|" DAY "10:00:00|" DAY "10:00:00|" DAY "10:00:00|" DAY "10:01:00|01:00|20:00|FAILED|1\n",
                        false, NULL);
    cr_assert(trace->jobs.count == 2 && trace->running_at_start == 1 && skipped_as(trace, "ended") == 1);
    cr_expect(trace->jobs.items[0].runtime == 600000 && trace_past(trace, 1).age == 360000);
    trace_destroy(trace);
}

Test(trace_queue, what_a_listing_lacks_is_named)
{
    expect_trace_refusal("", "JOBID|ST|SUBMIT_TIME\n1|R|" DAY "10:00:00\n", "scontrol -o show job");
    expect_trace_refusal("", "JobId=1 JobState=RUNNING SubmitTime=" DAY "10:00:00\n", "cut short");
    expect_trace_warning("", "JobId=1 JobState=PENDING TimeLimit=UNLIMITED SubmitTime=" DAY "10:00:00 NumNodes=1\n",
                         "no time limit (1)");
    expect_trace_warning(
        "", "JobId=1 JobState=PENDING Dependency=singleton TimeLimit=5 SubmitTime=" DAY "10:00:00 NumNodes=1\n",
        "count as met");
    expect_trace_warning("replay = queue", "submit,runtime\n0,1\n", "no effect");
}
