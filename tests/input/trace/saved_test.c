/* Traces as spreadsheets, scripts and editors save them. */
#include "tests/input/trace/reader.h"

#include "base/random.h"
#include "input/trace/sheet.h"

#include <string.h>

TestSuite(trace_saved, .timeout = 600);

static const char clean[] = "id,submit,runtime,time_limit,team,memory_gib\n1,0,1.5,7200,007,16\n2,60,66,,6214e9,0.5\n";

Test(trace_saved, each_way_gives_the_clean_jobs)
{
    static const char *const files[] = {
        "\xef\xbb\xbf\"id\",submit,runtime,time_limit,team,memory_gib\r\n1,0,1.5,7200,007,16\r\n2,60,66,,6214e9,0.5",
        "id,submit,runtime,time_limit,team,memory_gib\r1,0,1.5,7200,007,16\r2,60,66,,6214e9,0.5\r",
        "sep=;\nid;submit;runtime;time_limit;team;memory_gib\n1;0;1,5;7.200;007;16\n2;60;66;;6214e9;0,5\n",
        "id\tsubmit\truntime\ttime_limit\tteam\tmemory_gib\n1\t0\t1.5\t7200\t007\t16\n2\t60\t66\t\t6214e9\t0.5\n",
        "\"Jobs, by submit\",,,\n\n,,,\nID, Submit ,Run Time,TIME-LIMIT,Account,Memory GiB,\n,,,\n"
        "1, 0, 1.5, \"7,200\", 007, 16Gi,,\n\n# a note\n2,1m,00:01:06,UNLIMITED,6214e9,512M\n,,,,,\n",
        ",id,submit,runtime,time_limit,team,memory_gib\n0,1.0,0.0,1.5,7200.0,007,1.6e1\n1,2.0,60.0,66.0,NaN,6214e9,."
        "5\n",
        "id,submit (min),runtime [s],Time limit (h),team,memory (MiB)\n1,0,1.5,2,007,16384\n2,1,66,,6214e9,512\n",
        "# id submit runtime time_limit team memory_gib\n1  0 1.5 7200 007 16\n2 60  66 - 6214e9 0.5\n",
        "id,submit,runtime,time_limit,team,memory_gib,note\n1,0,1.5,7200,007,16,\"two\nlines, \"\"quoted\"\"\"\n"
        "id,submit,runtime,time_limit,team,memory_gib,note\n2,60,66,,6214e9,0.5,\n",
        "\"job\nid\",submit,\"runtime\n(s)\",time_limit "
        "(hh:mm),team,memory_gib\n1.00,0,1.5,2:00,007,16\n2.000,60,66,,6214e9,0.5\n",
        "id,submit,runtime,time\u00a0limit,team,memory_gib,note\n1,0,PT1.5S,P0DT2H,007\u00a0,16,5\" "
        "disk\n2,60,66\u00a0,,6214e9,0.5,\n",
        "\ufeffid,submit,runtime,time_limit,team,memory_gib\n1,0,1.5,7200,007,16\n"
        "\ufeffid,submit,runtime,time_limit,team,memory_gib\n2,60,66,,6214e9,0.5\n\x1a",
        "id;submit;runtime;time_limit;team;memory_gib;user;priority;qos;exclusive\n"
        "1,00;0;1,5;7200;007;16;NULL;0,00;\\N;FALSCH\n2,00;60;66;NULL;6214e9;0,5;#N/A;NaN;NA;0,00\n",
        "#TYPE Job\nid,submit,runtime,time_limit,team,memory_gib\n"
        "1,0,00:00:01.5000000,0.02:00:00,=\"007\",16\n2,60,66,,\"=\"\"6214e9\"\"\",0.5\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        expect_jobs("", files[i], clean);
    expect_jobs("header = id, submit, runtime, time_limit, team, memory_gib", strchr(clean, '\n') + 1, clean);
    expect_jobs("encoding = windows-1252", "submit,runtime,team\n0,1,caf\xe9\n",
                "id,submit,runtime,team\n1,0,1,café\n");
}

Test(trace_saved, names_of_columns_in_a_cell_do_not_make_its_row_the_header)
{
    expect_jobs("", "submit,runtime,team,note\n0,1,a,x|id|submit|runtime|user|team\n",
                "id,submit,runtime,team\n1,0,1,a\n");
}

Test(trace_saved, a_team_may_be_called_anything)
{
    expect_jobs("", "submit,runtime,team,user\n0,1,NaN,nan\n", "id,submit,runtime,user,team\n1,0,1,nan,NaN\n");
}

Test(trace_saved, a_row_of_totals_is_no_job)
{
    expect_trace_refusal("", "id,submit,runtime\na,5,10\nb,6,20\nTotal,11,30\n", "trace:4: this row holds the totals");
    expect_trace_refusal("", "team;submit;runtime\na;5;10\nb;6;20\nGrand Total;11;30\nMean;5,5;15\n", "trace:4: this");
    static const char *const jobs[] = {"id,submit,runtime,team\na,5,10,x\nb,6,20,x\ntotal,11,31,x\n",
                                       "id,submit,runtime,team\na,5,10,x\nb,6,20,x\nc,11,30,x\n"};
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        expect_jobs("", jobs[i], jobs[i]);
}

Test(trace_saved, a_reading_that_may_surprise_is_announced)
{
    expect_trace_warning("", "submit,runtime\n0,1:30\n", "unit.runtime = 1s");
    expect_jobs("", "submit,runtime\n0,1:30\n", "id,submit,runtime,team\n1,0,90,default\n");
    expect_jobs("unit.runtime = 1m", "submit,runtime\n0,1:30\n0,0:01:30\n",
                "id,submit,runtime,team\n1,0,5400,default\n2,0,90,default\n");
    expect_trace_warning("", "id,submit,runtime\n#4,0,1\n", "trace:2: a row that begins with #");
    expect_trace_warning("", "submit,runtime\n1.74205E+09,1\n", "rounded to hours");
    expect_trace_refusal("", "submit,runtime\n0,P1M\n", "not a duration");
}

static void expect_moment(const char *keys, const char *written, int64_t unix_time)
{
    struct text csv = {0};
    text_printf(&csv, "submit,runtime\n\"%s\",1\n", written);
    struct trace *trace = read_trace_text(keys, text_string(&csv), false, NULL);
    cr_expect(trace->epoch == unix_time && trace->jobs.items[0].submit == 0, "%s", written);
    trace_destroy(trace);
    text_free(&csv);
}

Test(trace_saved, the_usual_spellings_of_a_date_are_one_moment)
{
    enum { MOMENT = 1742047200 }; /* 2025-03-15T14:00:00Z */
    static const char *const spellings[] = {
        "2025-03-15T14:00:00",
        "2025-03-15 14:00:00.000000+00:00",
        "2025-03-15T15:00+01:00",
        "2025/03/15 14:00",
        "20250315T140000Z",
        "20250315140000",
        "202503151400",
        "2025-03-15T15:00+01:00[Europe/Berlin]",
        "Sat Mar 15 2025 15:00:00 GMT+0100 (Central European Standard Time)",
        "15.03.2025 14:00",
        "3/15/25 2:00 PM",
        "15/03/2025 14:00:00",
        "15-Mar-2025 14:00",
        "Sat Mar 15 14:00:00 UTC 2025",
        "March 15, 2025 7:00 am PDT",
        "Sat., 15Mar2025 15:00:00,000 GMT+1",
        "2025-Mar-15_19:30 UTC+5:30",
        "Mar. 15, 25 2:00 PM",
        "1742047200",
        "1742047200000",
        "1742047200000000000",
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        expect_moment("", spellings[i], MOMENT);
    expect_moment("timezone = Europe/Berlin", "2025-03-15 15:00", MOMENT);
    expect_moment("timezone = -05:00", "2025-03-15 09:00", MOMENT);
}

Test(trace_saved, a_zone_makes_the_night_of_a_clock_change_short)
{
    expect_jobs("timezone = Europe/Berlin", "submit,start,end\n2025-03-30 01:00,2025-03-30 01:00,2025-03-30 04:00\n",
                "id,submit,runtime,team\n1,1743292800,7200,default\n");
}

Test(trace_saved, a_later_row_settles_how_earlier_ones_are_read)
{
    expect_jobs("", "submit,runtime\n01/02/2025,1\n13/02/2025,1\n",
                "id,submit,runtime,team\n1,1738368000,1,default\n2,1739404800,1,default\n");
    expect_jobs("", "submit;runtime\n0;1.234\n1;2,5\n", "id,submit,runtime,team\n1,0,1234,default\n2,1,2.5,default\n");
}

Test(trace_saved, what_stays_ambiguous_names_the_key_that_settles_it)
{
    expect_trace_refusal("", "submit,runtime\n03/04/2025,1\n", "trace:2: \"03/04/2025\" is ambiguous");
    expect_moment("date_order = day_first", "03/04/2025", 1743638400);
    expect_moment("date_order = month_first", "03/04/2025", 1741046400);
    expect_trace_refusal("", "submit,runtime\n0,\"1,234\"\n", "decimal_mark");
    expect_jobs("decimal_mark = comma", "submit,runtime\n0,\"1,234\"\n", "id,submit,runtime,team\n1,0,1.234,default\n");
    expect_trace_refusal("", "submit,runtime\n13/02/2025,1\n02/13/2025,1\n", "the other way from line 2");
    expect_trace_refusal("", "submit,runtime\n2025-03-04T10:00Z,1\n2025-03-04T11:00,1\n", "set timezone");
    expect_trace_refusal("", "submit,runtime\n20250315,1\n20250401,1\n", "dates such as 20250315");
    expect_jobs("unit.submit = 1s", "submit,runtime\n20250315,1\n20250401,1\n",
                "id,submit,runtime,team\n1,20250315,1,default\n2,20250401,1,default\n");
    expect_trace_refusal("", "submit,runtime\n45720.5,1\n45721.25,1\n", "unit.submit");
}

static void expect_same_cells(const char *plain, const char *quoted)
{
    struct error error;
    struct sheet sheets[2];
    for (int i = 0; i < 2; i++) {
        const char *text = i ? quoted : plain;
        sheets[i] = (struct sheet){.stream = stream_open_memory("row", text, strlen(text), &error), .separator = ','};
        cr_assert(sheet_next_row(&sheets[i], &error));
    }
    cr_assert_eq(sheets[0].cells.count, sheets[1].cells.count, "%s", plain);
    for (size_t i = 0; i < sheets[0].cells.count; i++) {
        const struct slice a = sheets[0].cells.items[i], b = sheets[1].cells.items[i];
        cr_assert(a.length == b.length && memcmp(a.text, b.text, a.length) == 0, "%s", plain);
    }
    for (int i = 0; i < 2; i++) {
        stream_close(sheets[i].stream);
        sheet_free(&sheets[i]);
    }
}

Test(trace_saved, rows_without_quotes_split_as_libcsv_splits_them)
{
    static const char alphabet[] = ",,,  \tab1;\xc3\xac";
    gsl_rng *random = random_open((struct random_source){.seed = 1, .purpose = "rows", .name = ""});
    for (int round = 0; round < 500; round++) {
        char plain[200] = "x,", quoted[204];
        for (size_t at = 2, end = gsl_rng_uniform_int(random, sizeof plain); at < end; at++)
            plain[at] = alphabet[gsl_rng_uniform_int(random, sizeof alphabet - 1)];
        snprintf(quoted, sizeof quoted, "\"x\"%s", plain + 1);
        expect_same_cells(plain, quoted);
    }
    gsl_rng_free(random);
}
