#include "tests/input/trace/reader.h"

#include "base/random.h"
#include "input/trace/swf_row.h"
#include "input/trace/write.h"

#include "base/stream.h"

#include <string.h>

TestSuite(trace_swf, .timeout = 600);

Test(trace_swf, rows_are_cleaned_and_ordered_by_submit_then_id)
{
    const char *swf = "; UnixStartTime: 1000\n\n"
                      "9 10 3 500 2 -1 -1  4 100 -1 1  7  3 -1 -1 -1 -1 -1\n"
                      "8 10 0 50.0 2 1.5 -1 -1 -1 -1 1 -1 -1 -1 -1 -1 -1 -1\n"
                      "5 11 0   0 2 -1 -1  2 100 -1 1  7  3 -1 -1 -1 -1 -1\n"
                      "6 12 0   5 0 -1 -1 -1 100 -1 1  7  3 -1 -1 -1 -1 -1\n"
                      "7 -1 0   5 1 -1 -1  1 100 -1 1  7  3 -1 -1 -1 -1 -1\n";
    expect_jobs("", swf, "id,submit,runtime,time_limit,user,team,tasks\n8,10,50,50,,default,2\n9,10,100,100,7,3,4\n");
    struct trace *trace = read_trace_text("", swf, true, NULL);
    cr_expect(skipped_as(trace, "no runtime") == 1 && skipped_as(trace, "no processors") == 1 &&
              skipped_as(trace, "no submit time") == 1);
    cr_expect(trace->epoch == 1000 && trace->recorded_waits.items[1] == 3000);
    trace_destroy(trace);
}

Test(trace_swf, other_fields_count_when_asked_for)
{
    expect_jobs("column.memory_gib = requested_memory\ncolumn.partition = queue\ncolumn.team = user\n"
                "column.after = preceding_job",
                "1 0 0 5 2 -1 -1 2 9 2097152 1 7 3 -1 4 -1 -1 -1\n2 1 0 5 1 -1 -1 1 9 -1 1 8 3 -1 -1 -1 1 0\n",
                "id,submit,runtime,time_limit,user,after,team,tasks,cpus,memory_gib,partition\n"
                "1,0,5,9,7,,7,2,1,2,4\n2,1,5,9,8,1,8,,,,\n");
    expect_jobs("column.nodes = requested_processors", "1 0 0 5 2 -1 -1 2 9 -1 1 -1 3 -1 4 -1 -1 -1\n",
                "id,submit,runtime,time_limit,team,nodes\n1,0,5,9,3,2\n");
}

Test(trace_swf, damaged_rows_are_refused)
{
    expect_trace_refusal("", "; x\n1 0 0 5 2 -1 -1 2 9 -1 1\n",
                         "trace:2: an SWF row has 18 fields, and this one has 11");
    expect_trace_refusal("format = swf", "1 0 0 5x 2 -1 -1 2 9 -1 1 7 3 -1 4 -1 -1 -1\n", "field 4 (runtime), \"5x\"");
    expect_trace_refusal("", "1 99999999999 0 5 2 -1 -1 2 9 -1 1 7 3 -1 4 -1 -1 -1\n", "limit of 1,000 years");
    expect_trace_refusal("", "1 0 0 5 2 -1 -1 100000001 9 -1 1 7 3 -1 4 -1 -1 -1\n", "limit of 100000000 processors");
}

static void append_random_row(gsl_rng *random, struct text *out)
{
    for (int field = 0; field < SWF_FIELDS; field++) {
        const unsigned long kind = gsl_rng_uniform_int(random, 10);
        unsigned long most = 10;
        for (unsigned long digits =
                 gsl_rng_uniform_int(random, field == SWF_REQUESTED || field == SWF_ALLOCATED ? 7 : 9);
             digits; digits--)
            most *= 10;
        text_printf(out, "%*s", (int)gsl_rng_uniform_int(random, 8), "");
        if (kind == 0 && field != SWF_ID)
            text_printf(out, "-%lu\t", 1 + gsl_rng_uniform_int(random, 2) * 11);
        else
            text_printf(out, "%lu%s ", gsl_rng_uniform_int(random, most), kind == 1 ? ".00" : "");
    }
    text_printf(out, "\n");
}

static struct text random_rows(void)
{
    gsl_rng *random = random_open((struct random_source){.seed = 2, .purpose = "swf", .name = ""});
    struct text swf = {0};
    for (int row = 0; row < 3000; row++)
        append_random_row(random, &swf);
    gsl_rng_free(random);
    return swf;
}

Test(trace_swf, the_fast_scanner_agrees_with_strtod)
{
    static const int wanted[] = {0, 1, 2, 3, 4, 7, 8, 11, 12};
    struct text swf = random_rows();
    struct error error;
    struct stream *stream = stream_open_memory("swf", swf.bytes.items, swf.bytes.count, &error);
    for (struct slice line; stream_next_line(stream, &line, &error);) {
        struct swf_row row;
        int64_t plain[SWF_FIELDS];
        const char *at = line.text;
        for (int field = 0; field < SWF_FIELDS; field++) {
            char *end;
            plain[field] = (int64_t)strtod(at, &end);
            at = end;
        }
        swf_split(line.text, &row);
        bool same = row.count == SWF_FIELDS && swf_read_numbers(&row) == SWF_FIELDS;
        for (size_t i = 0; same && i < COUNT_OF(wanted); i++)
            same = row.numbers[wanted[i]] == plain[wanted[i]];
        cr_assert(same, "%s", line.text);
    }
    cr_expect_eq(stream_where(stream).line, 3000);
    stream_close(stream);
    text_free(&swf);
}

Test(trace_swf, the_direct_path_gives_the_jobs_of_the_general_one)
{
    struct text swf = random_rows();
    struct trace *direct = read_trace_text("", text_string(&swf), true, NULL);
    struct trace *general = read_trace_text("column.qos = none", text_string(&swf), true, NULL);
    char *a = as_csv(direct, false), *b = as_csv(general, false);
    cr_expect(direct->jobs.count > 2000 && strcmp(a, b) == 0);
    cr_expect_eq(trace_skipped_rows(direct), trace_skipped_rows(general));
    free(a), free(b);
    trace_destroy(direct), trace_destroy(general);
    text_free(&swf);
}

Test(trace_swf, writing_numbers_the_names_and_says_what_is_lost)
{
    struct trace *trace = read_trace_text(
        "", "id,submit,runtime,user,team,total_cpus,total_gpus,total_memory_gib,start\nx,3,10,ann,7,4,1,8,5\n", true,
        NULL);
    struct warnings warnings = {0};
    char *text = NULL;
    size_t length;
    FILE *file = open_memstream(&text, &length);
    trace_write_swf(trace, false, file, &warnings);
    fclose(file);
    cr_expect_not_null(strstr(text, "; Note: user 1 is ann\n1 3 2 10 4 -1 -1 4 -1 2097152 -1 1 7 -1 -1 -1 -1 -1\n"));
    cr_expect(warnings.count == 1 && strstr(warnings.lines[0], "no GPUs"));
    free(text);
    warnings_free(&warnings);
    trace_destroy(trace);
}
