#include "tests/input/trace/reader.h"

#include "input/trace/formats.h"
#include "model/limits.h"

#include <string.h>

TestSuite(trace_csv, .timeout = 600);

Test(trace_csv, every_field_survives_writing_and_reading)
{
    const char *csv = "id,submit,runtime,time_limit,user,after,team,priority,nodes,tasks,cpus,memory_gib,gpus,mig,"
                      "total_cpus,total_memory_gib,total_gpus,instance_types,gpu_model,storage,partition,qos,exclusive,"
                      "checkpoint,speed\n"
                      "a,0,1.5,60,ann,,\"x,y\",high,2,,4,3.9062,8,,,,,p4|p5,h100,fsx,gpu,low,1,600,h100: 1|a100: 0.5\n"
                      "b,1,0,,,a,'=1+1,-5,,3,0.5,,0.25,,,,,,,,,,,,\n"
                      "007,2,9,,,a|b,6214e9,,,,,,,1g.10gb: 2,,,,,,,,,,,\n"
                      "7,2,9,,,,007,,,,,,,,12,64,16,,,,,,,,\n";
    expect_jobs("", csv, csv);
}

Test(trace_csv, amounts_are_thousandths_and_mebibytes)
{
    struct trace *trace =
        read_trace_text("", "submit,runtime,nodes,cpus,gpus,memory_gib\n1m,2h,3,500m,0.25,4000M\n", false, NULL);
    const struct job job = trace->jobs.items[0];
    const struct request *request = trace_request(trace, job.request);
    cr_expect(job.submit == 60000 && job.runtime == 7200000 && job.time_limit == SIM_NEVER);
    cr_expect(request->count == 3 && request->flags == REQUEST_DISTINCT_NODES);
    cr_expect(request->each[SIM_CPU] == 500 && request->each[SIM_GPU] == 250 && request->each[SIM_MEMORY] == 4000);
    trace_destroy(trace);
}

Test(trace_csv, jobs_are_sorted_by_submit_and_numbered_by_row)
{
    expect_jobs("", "runtime,submit\n1,9\n2,5\n3,5\n",
                "id,submit,runtime,team\n2,5,2,default\n3,5,3,default\n1,9,1,default\n");
}

Test(trace_csv, columns_are_mapped_defaulted_scaled_and_dropped)
{
    expect_jobs("column.submit = When\ncolumn.runtime = How long\nunit.runtime = 1m\ncolumn.total_gpus = gpus\n"
                "default.team = lab\ncolumn.cpus = none\ndefault.total_gpus = 4",
                "When,How long,gpus,cpus,team\n0,2,16,9,\n1,3,,9,bio\n",
                "id,submit,runtime,team,total_gpus\n1,0,120,lab,16\n2,1,180,bio,4\n");
}

Test(trace_csv, rows_without_a_job_are_counted_by_reason)
{
    struct trace *trace = read_trace_text(
        "running_jobs = skip", "submit,recorded_start,recorded_end\n0,5,30\n1,,\n2,7,\n3,NaN,NaN\n", true, NULL);
    cr_expect(trace->jobs.count == 1 && trace->jobs.items[0].runtime == 25000 &&
              trace->recorded_waits.items[0] == 5000);
    cr_expect(skipped_as(trace, "never started") == 2 && skipped_as(trace, "still running") == 1);
    trace_destroy(trace);
}

Test(trace_csv, a_dependency_on_a_skipped_row_never_completes_also_after_conversion)
{
    const char *written = "id,submit,runtime,after,team\nb,1,5,(never),default\n(never),0,,,\n";
    expect_jobs("", "id,submit,runtime,after\na,0,,\nb,1,5,a\n", written);
    expect_jobs("", written, written);
}

Test(trace_csv, history_start_leaves_the_rest_of_running_jobs)
{
    const char *csv = "id,submit,runtime,time_limit,recorded_start\n"
                      "over,0,50,,10\nwaiting,10,7,,150\nrunning,20,100,200,30\nlater,130,5,,130\n";
    expect_jobs(
        "history_start = 100", csv,
        "id,submit,runtime,time_limit,team\nrunning,0,30,130,default\nwaiting,0,7,,default\nlater,30,5,,default\n");
    struct trace *trace = read_trace_text("history_start = 100", csv, true, NULL);
    cr_expect(trace->running_at_start == 1 && skipped_as(trace, "ended before history_start") == 1);
    cr_expect(trace->recorded_waits.items[0] == -1 && trace->recorded_waits.items[1] == 50000);
    trace_destroy(trace);
}

Test(trace_csv, anonymous_output_has_no_name_of_a_job_user_or_team)
{
    struct trace *trace = read_trace_text(
        "", "id,submit,runtime,user,team,after\nx,0,1,ann,bio,\ny,1,1,bob,bio,x\nz,2,1,ann,eng,\n", false, NULL);
    char *csv = as_csv(trace, true);
    cr_expect_str_eq(csv, "id,submit,runtime,user,after,team\n1,0,1,1,,1\n2,1,1,2,1,1\n3,2,1,1,,2\n");
    free(csv);
    trace_destroy(trace);
}

Test(trace_csv, mistakes_name_the_line_and_the_cause)
{
    static const char *const cases[][3] = {
        {"", "", "trace:1: the file is empty"},
        {"", "id,runtime\n1,2\n", "trace:1: there is no submit column"},
        {"", "0,5,1\n1,5,1\n", "header ="},
        {"", "submit,runtime\n0,1\n\n1,soon\n", "trace:4: runtime \"soon\" is not a duration"},
        {"", "submit,runtime\n0,-1\n", "trace:2: runtime \"-1\" is negative"},
        {"", "submit,runtime,gpus\n0,1,1.5\n", "whole GPUs"},
        {"", "submit,runtime,nodes\n0,1,0\n", "must be 1 or more"},
        {"", "submit,runtime,nodes,tasks\n0,1,2,2\n", "give nodes or tasks"},
        {"", "submit,runtime,speed\n0,1,h100\n", "h100: 1|a100: 0.5"},
        {"", "submit,runtime,gpus\n0,1,1\n1,1\n", "trace:3: the row has 2 cells and the header has 3"},
        {"", "submit,runtime\n0,1,5\n", "must be in quotes"},
        {"", "submit,runtime,team\n0,1,\"a\n1,1,b\n", "trace:2: a quote opens here"},
        {"", "submit,runtime,Runtime\n0,1,2\n", "both called"},
        {"", "submit,runtime\n0,1\n,7\n", "row of totals"},
        {"", "id,submit,runtime\n7,0,1\nz,0,1\nab,0,1\nz,1,1\n", "trace:5: id \"z\" was already used on line 3"},
        {"", "id,submit,runtime\na,0,1\na,1,1\n", "trace:3: id \"a\" was already used on line 2"},
        {"", "id,submit,runtime,after\na,0,1,b\n", "not in the trace"},
        {"", "id,submit,runtime,after\na,0,1,b\nb,0,1,a\n", "cycle"},
        {"", "submit,runtime\n2025-03-04,1\n7,1\n", "trace:3: submit is not a date"},
        {"", "submit,runtime\n2025-02-30,1\n", "not a day of the calendar"},
        {"", "submit,runtime,team\n0,1,caf\xe9\n", "encoding = windows-1252"},
        {"column.runtime = Secs", "submit,seconds\n0,1\n", "test.ini:2: column.runtime: trace has no column \"Secs\""},
        {"column.runtim = x", "submit,x\n0,1\n", "did you mean runtime?"},
        {"timezone = Mars/Olympus", "submit,runtime\n0,1\n", "test.ini:2: timezone"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_trace_refusal(cases[i][0], cases[i][1], cases[i][2]);
    expect_trace_warning("", "submit,runtime,gpu\n0,1,8\n", "gpu (did you mean gpus?)");
}

Test(trace_csv, input_past_a_limit_is_refused)
{
    expect_trace_refusal("", "submit,runtime\n0,1001y\n", "limit of 1,000 years");
    expect_trace_refusal("", "submit,runtime\n4050-01-01,1\n2025-01-01,1\n", "trace:2: submit is past the limit");
    expect_jobs("", "submit,runtime\n6395-03-01,1\n", "id,submit,runtime,team\n1,0,1,default\n");
    expect_trace_refusal("", "submit,runtime,tasks\n0,1,100000001\n", "past the limit");
    expect_trace_refusal("", "submit,runtime,cpus\n0,1,1e300\n", "past the limit");
    struct text csv = {0};
    text_printf(&csv, "submit,runtime,team\n0,1,%0*d\n", MOST_LINE_BYTES, 1);
    expect_trace_refusal("", text_string(&csv), "trace:2: the line is longer than the limit");
    text_clear(&csv);
    text_printf(&csv, "submit,runtime\n0,1");
    for (int i = 0; i < MOST_COLUMNS; i++)
        text_printf(&csv, ",");
    expect_trace_refusal("", text_string(&csv), "limit of 16384 cells");
    text_clear(&csv);
    text_printf(&csv, "submit,runtime,team\n");
    for (int i = 0; i <= MOST_TEAMS; i++)
        text_printf(&csv, "0,1,%d\n", i);
    expect_trace_refusal("", text_string(&csv), "more than 100000 teams");
    text_free(&csv);
}

Test(trace_csv, the_job_past_the_limit_is_refused)
{
    struct trace_builder builder;
    struct error error;
    cr_assert(trace_builder_start(&builder, (struct trace_options){.file = "many.csv"}, &error));
    builder.trace->jobs.count = MOST_JOBS;
    cr_expect_not(trace_builder_add(&builder, &(struct job){.line = 7}, NO_RECORDED_WAIT, &error));
    cr_expect_not_null(strstr(error.message, "many.csv:7: there are more than 100000000 jobs"));
    trace_builder_abandon(&builder);
}

Test(trace_csv, public_layouts_need_no_mapping)
{
    expect_jobs("", "timestamp,duration,num_gpus,gpu_time,cluster\n2020-01-01 00:00:09,5.0,16,80.0,12e3\n",
                "id,submit,runtime,team,total_gpus\n1,1577836809,5,12e3,16\n");
    expect_jobs("",
                "name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,qos,pod_phase,creation_time,deletion_time,"
                "scheduled_time\np,1500,2048,1,250,A|B,BE,Running,3,50,10\nq,1000,1,0,0,,BE,Pending,4,9,\n",
                "id,submit,runtime,team,cpus,memory_gib,gpus,gpu_model,qos\np,3,40,default,1.5,2,0.25,A|B,BE\n");
    expect_jobs("format = eagle",
                "job_id,account,wallclock_req,nodes_req,processors_req,gpus_req,submit_time,run_time\n"
                "5,a,60.0,2,72,0,2020-01-01 00:00:00,7.0\n",
                "id,submit,runtime,time_limit,team,nodes,total_cpus\n5,1577836800,7,60,a,2,72\n");
}

Test(trace_csv, formats_are_told_apart_by_content)
{
    static const struct {
        const char *text;
        enum trace_format format;
    } cases[] = {
        {"Report\n\njob_id;submit;runtime\n", FORMAT_CSV},
        {"job_id,submit,elapsed,gpus\n", FORMAT_CSV},
        {"; header\n1 0 -1 5 1 -1 -1 1 9 -1 1 1 1 -1 -1 -1 -1 -1\n", FORMAT_SWF},
        {"JobID|JobName|AllocCPUS|State\n", FORMAT_SACCT},
        {"{\"meta\": {}, \"jobs\": []}", FORMAT_SACCT},
        {"{\"ClusterName\": \"x\"}", FORMAT_AUTO},
        {"name,cpus,gpus,memory_gib\n", FORMAT_AUTO},
        {"Cluster|Account|User|Partition|Share|QOS\n", FORMAT_AUTO},
        {"NodeName=a CPUs=4\n", FORMAT_AUTO},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_eq(trace_recognize(slice_of(cases[i].text), NULL), cases[i].format, "%s", cases[i].text);
}
