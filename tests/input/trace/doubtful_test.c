/* Files that are valid cell by cell, and mean something else than they seem to. */
#include "tests/input/trace/reader.h"

#include "base/random.h"
#include "input/trace/dates.h"

#include <stdio.h>
#include <string.h>

TestSuite(trace_doubtful, .timeout = 600);

static void expect_no_warning(const char *keys, const char *content)
{
    struct warnings warnings = {0};
    trace_destroy(read_trace_text(keys, content, false, &warnings));
    cr_expect_eq(warnings.count, 0, "%s", warnings.count ? warnings.lines[0] : "");
    warnings_free(&warnings);
}

Test(trace_doubtful, a_row_with_no_end_runs_to_the_latest_time)
{
    static const char jobs[] = "id,submit,runtime,team\na,0,95,default\nb,10,80,default\n";
    expect_jobs("", "id,submit,start,end\na,0,5,\nb,10,20,100\n", jobs);
    expect_jobs("", "id,submit,start,end,runtime\nb,10,20,100,80\na,0,5,,\n", jobs);
    expect_jobs("history_start = 50", "id,submit,start,end\na,0,5,\nb,60,60,100\n",
                "id,submit,runtime,team\na,0,50,default\nb,10,40,default\n");
    expect_jobs("running_jobs = skip", "id,submit,start,end\na,0,5,\nb,10,20,100\n",
                "id,submit,runtime,team\nb,10,80,default\n");
    expect_trace_warning("", "id,submit,start,end\na,0,5,\n", "a start and no end (1)");
}

Test(trace_doubtful, a_placeholder_is_no_start_or_end_and_is_named_as_a_submit)
{
    expect_jobs("running_jobs = skip",
                "id,submit,start,end\na,2025-01-01,1970-01-01,2025-01-02\nb,2025-01-01,2025-01-01,9999-12-31\n"
                "c,1735689600,0,1735689700\nd,2025-01-01,2025-01-01,2025-01-01 00:01\n",
                "id,submit,runtime,team\nd,1735689600,60,default\n");
    expect_trace_warning("", "submit,runtime\n2025-01-01,1\n1970-01-01,1\n2025-02-01,1\n", "trace:3: this submit lies");
    expect_trace_warning("", "submit,runtime\n1735689600,1\n1735789600,1\n0,1\n", "trace:4: this submit lies");
    expect_trace_warning("", "submit,runtime\n2025-01-01,1\n2099-12-31,1\n2025-02-01,1\n", "trace:3: this submit lies");
    expect_no_warning("", "submit,runtime\n2010-01-01,1\n2016-01-01,1\n2025-02-01,1\n");
}

Test(trace_doubtful, what_a_spreadsheet_did_to_times_is_named)
{
    static const char days[] = "submit,runtime\n0,0.0625\n2h,0.125\n";
    expect_trace_warning("", days, "unit.runtime = 1s or 1d");
    expect_no_warning("unit.runtime = 1s", days);
    expect_no_warning("", "submit,runtime\n0,0.5\n2h,3600.5\n");
    expect_trace_warning("", "submit,runtime,time_limit\n0,60,0.5\n2h,60,1.5\n", "unit.time_limit = 1s or 1d");
    expect_trace_warning("", "submit,runtime\n59:30.5,60\n", "cut off its day and hour");
    expect_trace_warning("", "submit,runtime\n0,59:30.5\n", "runtime \"59:30.5\"");
}

Test(trace_doubtful, a_short_year_may_come_first)
{
    static const char csv[] = "id,submit,runtime\na,25/03/15 14:00,1\n";
    expect_trace_warning("", csv, "year_first");
    expect_jobs("date_order = year_first", csv, "id,submit,runtime,team\na,1742047200,1,default\n");
    expect_jobs("date_order = day_first", csv, "id,submit,runtime,team\na,1427292000,1,default\n");
    expect_no_warning("date_order = day_first", csv);
    expect_no_warning("", "submit,runtime\n25/03/15,1\n5/04/15,1\n");
    expect_no_warning("", "submit,runtime\n03/15/25,1\n");
}

Test(trace_doubtful, hints_for_unused_columns_are_near_or_usual)
{
    expect_trace_warning("", "job,submit,runtime,mem,cpu_limit,partiton\na,0,1,1,1,p\n",
                         "job (did you mean id?), mem (did you mean memory_gib?), cpu_limit, partiton (did you mean "
                         "partition?);");
}

Test(trace_doubtful, a_markdown_fence_is_named)
{
    expect_trace_refusal("", "\n```csv\nsubmit,runtime\n0,1\n```\n", "trace:2: this line is a Markdown fence");
}

Test(trace_doubtful, both_forms_of_an_accent_are_one_name)
{
    struct trace *trace =
        read_trace_text("", "submit,runtime,team,user\n0,1,\u00e9,\u00e9\n0,1,e\u0301,e\u0301\n", false, NULL);
    cr_expect(trace->teams.texts.count == 1 && trace->users.texts.count == 1);
    cr_expect_str_eq(trace->teams.texts.items[0], "\u00e9");
    trace_destroy(trace);
}

Test(trace_doubtful, the_parts_of_an_swf_job_count_once)
{
#define ROW(id, submit, runtime, status)                                                                               \
    id " " submit " 0 " runtime " 4 -1 -1 4 400 -1 " status " -1 -1 -1 1 -1 -1 -1\n"
    static const char job[] = "id,submit,runtime,time_limit,team,tasks\n1,0,300,400,default,4\n";
    expect_jobs("", ROW("1", "0", "200", "2") ROW("1", "0", "300", "1") ROW("1", "-1", "100", "3"), job);
    expect_jobs("", ROW("1", "0", "200", "2") ROW("1", "-1", "100", "4"), job);
}

Test(trace_doubtful, a_json_name_need_not_be_utf8)
{
    expect_jobs(
        "",
        "{\"jobs\": [{\"name\": \"caf\xe9\", \"user\": \"zo\u00eb\", \"job_id\": 1, \"time\": {\"submission\": 5, "
        "\"start\": 6, \"end\": 9, \"elapsed\": 3, \"limit\": \"Infinity\"}}]}",
        "id,submit,runtime,user,team\n1,5,3,zo\u00eb,default\n");
}

Test(trace_doubtful, a_recorded_wait_gives_the_start)
{
    struct trace *trace = read_trace_text("", "submit,runtime,recorded_wait\n10,1,2m\n20,1,-1\n30,1,\n", true, NULL);
    const sim_time *waits = trace->recorded_waits.items;
    cr_expect(waits[0] == 120 * SIM_SECOND && waits[1] == -1 && waits[2] == -1);
    trace_destroy(trace);
}

Test(trace_doubtful, the_day_cache_agrees_with_the_parser)
{
    gsl_rng *random = random_open((struct random_source){.seed = 1, .purpose = "dates", .name = ""});
    struct day_cache cache = {0};
    int hits = 0;
    for (int i = 0; i < 20000; i++) {
        char text[32];
        snprintf(text, sizeof text, "2024-02-%02d%c%02d:%02d:%02d", 28 + (int)gsl_rng_uniform_int(random, 3),
                 "T T_"[gsl_rng_uniform_int(random, 4)], (int)gsl_rng_uniform_int(random, 26),
                 (int)gsl_rng_uniform_int(random, 62), (int)gsl_rng_uniform_int(random, 63));
        struct date date;
        int64_t parsed = 0, cached = 0;
        const bool is_date = date_parse(slice_of(text), &date) && date_wall_time(&date, &parsed);
        if (day_cache_find(&cache, slice_of(text), &cached)) {
            cr_assert(is_date && cached == parsed, "%s", text);
            hits++;
        } else if (is_date) {
            day_cache_keep(&cache, slice_of(text), parsed);
        }
    }
    cr_expect_gt(hits, 1000);
    gsl_rng_free(random);
}
