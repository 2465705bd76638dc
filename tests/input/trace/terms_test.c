#include "tests/input/trace/reader.h"

TestSuite(trace_terms, .timeout = 600);

Test(trace_terms, they_survive_writing_and_reading)
{
    const char *csv = "id,submit,runtime,eligible,cancelled,array,array_limit,team,partition,features,reservation\n"
                      "1,0,5,,,,,a,x|y,ib&amd,\n"
                      "2,10,5,70,,sweep,2,a,,,course\n"
                      "3,20,5,,90,sweep,2,a,,,\n";
    expect_jobs("", csv, csv);
}

Test(trace_terms, they_stay_with_their_job_when_rows_are_sorted_and_dates_become_times)
{
    struct trace *trace =
        read_trace_text("",
                        "submit,runtime,eligible,cancelled\n2025-03-04T11:00,5,,\n"
                        "2025-03-04T10:00,5,2025-03-04T10:30,2025-03-04T12:00\n2025-03-04T12:00,5,,\n",
                        false, NULL);
    cr_assert_eq(trace->terms.count, 3);
    cr_expect(trace_terms(trace, 0).begin_delay == SIM_HOUR / 2 && trace_terms(trace, 0).cancel_delay == 2 * SIM_HOUR);
    cr_expect(trace_terms(trace, 1).begin_delay == 0 && trace_terms(trace, 2).cancel_delay == SIM_NEVER);
    trace_destroy(trace);
}

Test(trace_terms, a_withdrawn_job_needs_no_runtime)
{
    expect_jobs("", "submit,runtime,cancelled\n5,,9\n", "id,submit,runtime,cancelled,team\n1,5,0,9,default\n");
}

Test(trace_terms, a_column_that_only_says_yes_or_no_still_opens)
{
    expect_trace_warning("", "submit,runtime,cancelled\n5,1,no\n", "yes or no where a time belongs");
    expect_trace_warning("", "submit,runtime,cancelled\n5,1,1\n", "before their job's submit");
    expect_jobs("", "submit,runtime,cancelled\n5,1,true\n", "id,submit,runtime,team\n1,5,1,default\n");
}

Test(trace_terms, mistakes_are_refused)
{
    expect_trace_refusal("", "submit,runtime,array_limit\n5,1,2\n", "needs the id of the job's array");
    expect_trace_refusal("", "submit,runtime,eligible\n5,1,soon\n", "is not a time");
    expect_trace_refusal("", "submit,runtime,eligible\n5,1,2025-03-04\n", "on the same clock");
}

Test(trace_terms, extra_columns_are_kept_as_text)
{
    struct warnings warnings = {0};
    struct trace *trace =
        read_trace_text("extra_columns = project, deadline",
                        "submit,runtime,Deadline,project\n9,1,,\n0,1,2h,\n1,1,,mars\n", false, &warnings);
    cr_expect_eq(warnings.count, 0);
    cr_expect_str_eq(trace_extra_cell(trace, 0, 1), "2h");
    cr_expect_str_eq(trace_extra_cell(trace, 0, 0), "");
    cr_expect_str_eq(trace_extra_cell(trace, 1, 0), "mars");
    cr_expect_str_eq(trace_extra_cell(trace, 2, 1), "");
    trace_destroy(trace);
    warnings_free(&warnings);
}
