#include "tests/input/trace/reader.h"

TestSuite(trace_sacct, .timeout = 600);

#define T0 "2024-03-01T10:00:00"
#define T1 "2024-03-01T10:01:00"
#define T2 "2024-03-01T10:03:00"

static const char one_job[] = "id,submit,runtime,time_limit,user,team,nodes,total_cpus,total_memory_gib,total_gpus\n"
                              "7_1,1709287200,120,600,ann,lab,2,8,16,4\n";

Test(trace_sacct, every_form_gives_the_same_job)
{
    static const char *const forms[] = {
        "JobID|JobName|User|Account|Submit|Start|End|Timelimit|AllocTRES|\n"
        "7_1|\"a|b|ann|lab|" T0 "|" T1 "|" T2
        "|00:10:00|cpu=8,gres/gpu:a100=4,gres/gpu=4,gres/gpumem=9G,mem=16G,node=2|\n"
        "7_1.0|step||lab|" T1 "|" T1 "|" T2 "||cpu=8,mem=16G,node=2|\n",
        "JobID,User,Account,Submit,ElapsedRaw,TimelimitRaw,NodeList,ReqTRES,AllocTRES\n"
        "7_1,ann,lab,1709287200,120,10,n[1,3],cpu=2,mem=1G,node=2,cpu=8,gres/gpu:a=1,gres/gpu:b=3,mem=16384M,node=2\n",
        "JobID;User;Account;Submit;Elapsed;Timelimit;AllocTRES;;;;\n"
        "7_1;ann;lab;" T0 ";00:02:00;00:10:00;cpu=8;gres/gpu=4;mem=16G;node=2;\n",
        "JobID,User,Account,Submit,Elapsed,Timelimit,AllocTRES\n"
        "\"7_1\",ann,lab," T0 ",00:02:00,00:10:00,\"cpu=8\",\"gres/gpu=4\",\"mem=16G\",\"node=2\"\n",
        "JobID;User;Account;Submit;Elapsed;Timelimit;AllocTRES\n"
        "7_1;ann;lab;01.03.2024 10:00;00:02:00;00:10:00;\"cpu=8,gres/gpu=4,mem=16G,node=2\"\n",
        "JobID|User|Account|Submit|Elapsed|Timelimit|NNodes|NCPUS|ReqMem|ReqGRES\n"
        "7_1|ann|lab|" T0 "|02:00|10:00|2|8|2Gc|gpu:2\n",
        "JobID|SubmitLine|User|Account|Submit|Elapsed|Timelimit|NNodes|NCPUS|ReqMem|AllocGRES\n"
        "7_1|sbatch --wrap a\n\nb | c|ann|lab|" T0 "|02:00|10:00|2|8|8Gn|gpu:4\n",
        "JobID    JobName User Account              Submit  Elapsed Timelimit                       AllocTRES \n"
        "-------- ------- ---- ------- ------------------- -------- --------- ------------------------------- \n"
        "7_1      a long+  ann     lab " T0 " 00:02:00  00:10:00 cpu=8,gres/gpu=4,mem=16G,node=2 \n"
        "7_1.bat+   batch          lab " T0 " 00:02:00                      cpu=8,mem=16G,node=2\n",
        "{\"meta\": {\"jobs\": 1},\n \"jobs\": [{\"job_id\": 9, \"user\": \"ann\", \"account\": \"lab\",\n"
        "  \"array\": {\"job_id\": 7, \"task_id\": {\"set\": true, \"infinite\": false, \"number\": 1}},\n"
        "  \"state\": {\"current\": [\"COMPLETED\"]}, \"required\": {\"memory\": 9223372036854777856},\n"
        "  \"time\": {\"submission\": 1709287200, \"start\": 1709287260, \"end\": 1709287380, \"elapsed\": 120,\n"
        "           \"limit\": {\"set\": true, \"infinite\": false, \"number\": 10}},\n"
        "  \"tres\": {\"allocated\": [{\"type\": \"cpu\", \"name\": \"\", \"count\": 8}, {\"type\": \"mem\", "
        "\"count\": 16384},\n"
        "    {\"type\": \"node\", \"count\": 2}, {\"type\": \"gres\", \"name\": \"gpu\", \"count\": 4}]}}], "
        "\"errors\": []}",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        expect_jobs("", forms[i], one_job);
    expect_jobs("header = JobID,User,Account,Submit,Elapsed,Timelimit,AllocTRES",
                "7_1|ann|lab|" T0 "|02:00|10:00|cpu=8,gres/gpu=4,mem=16G,node=2|\n", one_job);
}

#define HEADER "JobID|Submit|Start|End|Elapsed|Timelimit|State|NCPUS|NodeList\n"

Test(trace_sacct, each_run_is_a_job_and_other_records_are_counted)
{
    const char *psv = HEADER "1|" T0 "|" T0 "|" T2 "|00:01:00|UNLIMITED|REQUEUED|2K|a\n"
                             "1.batch|" T0 "|" T0 "|" T2 "|00:01:00||CANCELLED|2|a\n"
                             "2|" T0 "|None|" T1 "|00:00:00|10:00|CANCELLED by 5|2|None assigned\n"
                             "3|" T0 "|" T1 "|" T1 "|00:00:00|10:00|CANCELLED by 5|2|None assigned\n"
                             "4_[1-9]|" T0 "|Unknown|Unknown|00:00:00|Partition_Limit|PENDING|2|None assigned\n"
                             "5|" T1 "|" T1 "|" T1 "|00:00:00|10:00|FAILED|2|a\n"
                             "1|" T2 "|" T2 "|Unknown|00:00:09|UNLIMITED|RUNNING|2|a\n";
    expect_jobs("", psv,
                "id,submit,runtime,time_limit,team,total_cpus\n1,1709287200,60,,default,2048\n"
                "5,1709287260,0,600,default,2\n1#2,1709287380,9,,default,2\n");
    expect_trace_warning("", psv, "still running (1)");
    struct trace *trace = read_trace_text("running_jobs = skip", psv, false, NULL);
    cr_expect(trace->jobs.count == 2 && skipped_as(trace, "job step") == 1 && skipped_as(trace, "never started") == 3 &&
              skipped_as(trace, "still running") == 1);
    trace_destroy(trace);
}

Test(trace_sacct, a_job_in_two_joined_exports_counts_once)
{
#define ROW "1|" T0 "|" T0 "|" T1 "|00:01:00|10:00|COMPLETED|2|a\n"
    struct trace *trace = read_trace_text("", HEADER ROW HEADER ROW, false, NULL);
    cr_expect(trace->jobs.count == 1 && skipped_as(trace, "repeated in a joined export") == 1);
    trace_destroy(trace);
}

Test(trace_sacct, a_gpu_type_binds_a_job_that_asked_for_it)
{
    const char *psv = "JobID|Submit|Elapsed|ReqTRES|AllocTRES\n1|0|5|gres/gpu:v100=1|gres/gpu:v100=1\n"
                      "2|0|5|gres/gpu=1|gres/gpu:a100=1\n";
    expect_jobs("", psv, "id,submit,runtime,team,total_gpus,gpu_model\n1,0,5,default,1,v100\n2,0,5,default,1,\n");
    expect_jobs("column.gpu_model = AllocTRES", psv,
                "id,submit,runtime,team,total_gpus,gpu_model\n1,0,5,default,1,v100\n2,0,5,default,1,a100\n");
}

/* A job of a minute is submitted each minute from `first` on, beside one that ran for three days from time 0. */
static struct trace *read_busy_history(const char *keys, int first)
{
    enum { ZERO = 1700000000 };
    struct text psv = {0};
    text_printf(&psv, "JobID|Submit|Start|Elapsed|NCPUS\n1|%d|%d|3-00:00:00|1\n", ZERO, ZERO);
    for (int i = 0; i < 200; i++)
        text_printf(&psv, "%d|%d|%d|01:00|1\n", i + 2, ZERO + first + 60 * i, ZERO + first + 60 * i);
    struct trace *trace = read_trace_text(keys, text_string(&psv), false, NULL);
    text_free(&psv);
    return trace;
}

Test(trace_sacct, an_export_from_a_date_begins_with_its_running_jobs)
{
    struct trace *cut = read_busy_history("", 2 * 86400), *whole = read_busy_history("", 60);
    struct trace *told = read_busy_history("history_start = first_submit", 2 * 86400);
    cr_expect(cut->running_at_start == 2 && cut->jobs.count == 201 && cut->epoch == 1700000000 + 2 * 86400 + 59);
    cr_expect_eq(cut->jobs.items[0].runtime, (86400 - 59) * SIM_SECOND);
    cr_expect(whole->running_at_start == 0 && told->running_at_start == 0 && told->epoch == 1700000000);
    trace_destroy(cut), trace_destroy(whole), trace_destroy(told);
}

Test(trace_sacct, what_cannot_be_read_names_the_cause)
{
    static const char *const cases[][2] = {
        {"JobID|JobName|Account|AllocCPUS|State\n1|x|a|2|COMPLETED\n", "lacks the times of its jobs"},
        {"JobID|JobName|Account|AllocCPUS|State\n", "sacct -a -X -D -P"},
        {"JobID|Submit|Elapsed\n1|0|5\n", "lacks the sizes"},
        {"JobID|JobName|User|Comment|Submit|Elapsed|NCPUS\n1|a|b|c|d|" T0 "|5|1\n", "trace:2: the row has 8 cells"},
        {HEADER "1|" T0 "|" T0 "\n", "cut short"},
        {"JobID|Submit|Elapsed|AllocTRES\n1|0|5|cpu\n", "should be like cpu=8"},
        {"JobID Submit Elapsed NCPUS\n----- ------ ------- -----\n1          0 1-00:0+     1\n", "cut Elapsed short"},
        {"{\"jobs\": [\n{\"time\": {\"submission\": 1}},\n", "trace:3: this is not valid JSON"},
        {"{\"jobs\": [{\"job_id\": 1}]}", "no time.submission"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_trace_refusal("", cases[i][0], cases[i][1]);
    expect_trace_warning("",
                         "JobID Submit Elapsed NCPUS AllocTRES\n----- ------ ------- ----- ---------\n"
                         "1          0   01:00     1 billing=+\n",
                         "GPUs of jobs may be missing");
}

Test(trace_sacct, json_numbers_that_a_script_made_text_are_read_or_refused)
{
#define JOB(start, cpus)                                                                                               \
    "{\"jobs\": [{\"job_id\": \"7\", \"time\": {\"submission\": \"2025-03-15T14:00:00Z\", \"start\": \"" start         \
    "\", \"end\": \"1742047209\", \"elapsed\": \"3\"}, \"tres\": {\"allocated\": [{\"type\": \"cpu\", \"count\": "     \
    "\"" cpus "\"}]}}]}"
    expect_jobs("", JOB("1742047206", "4"), "id,submit,runtime,team,total_cpus\n7,1742047200,3,default,4\n");
    expect_trace_warning("", JOB("0", "4"), "has no jobs");
    expect_trace_refusal("", JOB("soon", "4"), "\"soon\" is not a time");
    expect_trace_refusal("", JOB("1742047206", "four"), "four");
#undef JOB
}

Test(trace_sacct, a_json_record_may_outgrow_the_window_but_not_the_limit)
{
    struct text json = {0};
    text_printf(&json,
                "{\"jobs\": [{\"name\": \"%0*d\", \"job_id\": 1, \"time\": {\"submission\": 5, \"start\": 6, "
                "\"end\": 9, \"elapsed\": 3}}]}",
                300000, 0);
    expect_jobs("", text_string(&json), "id,submit,runtime,team\n1,5,3,default\n");
    text_clear(&json);
    text_printf(&json, "{\"jobs\": [{%*s}]}", 16 << 20, "");
    expect_trace_refusal("", text_string(&json), "limit of 16 MiB");
    text_free(&json);
}
