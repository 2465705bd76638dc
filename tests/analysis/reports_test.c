#include "analysis/host_list.h"
#include "tests/analysis/analysed.h"

/* b borrows 8 GPUs from a and c, which offer 8 and 16. After an hour a wants its own back, and c all of its own. */
#define SHARING                                                                                                        \
    NODES_OF_G(4)                                                                                                      \
    "[scheduler]\npreemption_grace = 30m\n[team a]\nquota.g = 8 gpus\n"                                                \
    "[team b]\nquota.g = 8 gpus\nborrow_limit = 100\n[team c]\nquota.g = 16 gpus\n"
#define SHARING_JOBS                                                                                                   \
    "id,submit,runtime,nodes,gpus,team,user,priority\n"                                                                \
    "own,0,4h,1,8,b,bo,1\nloan,0,2h,1,8,b,bea,0\nbig,1h,1h,2,8,c,cy,1\nback,1h,1h,1,8,a,al,0\n"

Test(reports, tell_who_lent_who_evicted_and_how_long_the_lender_waited)
{
    struct analysed run = analyse(SHARING, SHARING_JOBS);
    EXPECT_ROWS(&run, REPORT_RUNS,
                "own,0,14400,completed,g,n-0,\n"
                "loan,0,5400,preempted,g,n-1,back\n"
                "big,3600,7200,completed,g,n-[2-3],\n"
                "back,5400,9000,completed,g,n-1,\n"
                "loan,7200,14400,completed,g,n-2,\n");
    EXPECT_ROWS(&run, REPORT_BORROWING, "a,b,g,10.666667,0\nc,b,g,17.333333,0\n");
    EXPECT_ROWS(&run, REPORT_EVICTIONS, "a,b,1,12,0\n");
    EXPECT_ROWS(&run, REPORT_LENDERS, "a,1,1800,1800,1800,10.666667,0\nb,0,0,,0,0,0\nc,0,0,,0,17.333333,0\n");
    EXPECT_CLOSE(measured(&run, "b", MEASURE_BORROWED_GPU_HOURS), 28);
    EXPECT_CLOSE(measured(&run, NULL, MEASURE_COST_LOST), 12);
    EXPECT_HOLDS(rows_of(&run, REPORT_USERS), "b,bea,1,1,0,0,0,1800,1800,1800,1800,1800,2,1,28,0,,,\n");
    analysed_free(&run);
}

Test(reports, group_waits_by_team_size_and_priority)
{
    struct analysed run = analyse(NODES_OF_G(1) "[scheduler]\npolicy = fcfs\npriority_classes = high: 5\n",
                                  "id,submit,runtime,gpus,team,priority\n"
                                  "x,0,1h,4,a,0\ny,0,1h,8,b,high\nz,0,1h,4,b,0\n");
    EXPECT_ROWS(&run, REPORT_WAITS,
                "all,all,3,3600,3600,6840,7128,7200,10800,0,0,0,7200,0,3600,0\n"
                "team,a,1,0,0,0,0,0,0,0,0,0,0,0,0,0\n"
                "team,b,2,5400,5400,7020,7164,7200,10800,0,0,0,7200,0,3600,0\n"
                "size,3-4 GPUs,2,3600,3600,6840,7128,7200,7200,0,0,0,3600,0,3600,0\n"
                "size,5-8 GPUs,1,3600,3600,3600,3600,3600,3600,0,0,0,3600,0,0,0\n"
                "priority,high,1,3600,3600,3600,3600,3600,3600,0,0,0,3600,0,0,0\n"
                "priority,priority 0,2,3600,3600,6840,7128,7200,7200,0,0,0,3600,0,3600,0\n");
    EXPECT_ROWS(&run, REPORT_IDLE,
                "no_demand,4,0.5,0\nlocked_in_quota,0,0,0\nfragmented,0,0,0\nheld_for_waiting_job,4,0.5,0\n");
    analysed_free(&run);
}

Test(reports, keep_a_users_text_as_text)
{
    struct analysed run = analyse(NODES_OF_G(1), "id,submit,runtime,gpus,team,user\n=1+1,0,1.5,0.5,\"a,\"\"b\",@u\n");
    EXPECT_ROWS(&run, REPORT_JOBS,
                "'=1+1,\"a,\"\"b\",0,0,1.5,0,completed,,0,0,0,0,0,0,0,'@u,0,0.5,0,0,(none),(none),0,under-1,g\n");
    analysed_free(&run);
}

Test(reports, name_nodes_as_slurm_does)
{
    struct analysed run =
        analyse(NODES_OF_G(12) "[nodeset o]\ninstance_types = g\nstatic_node_count = 3\n", "submit,runtime\n0,1\n");
    const struct node_range ranges[] = {{0, 2}, {2, 2}, {7, 1}, {10, 2}, {12, 1}};
    struct text list = {0};
    host_list_write(&list, &run.run, ranges, COUNT_OF(ranges));
    cr_expect_str_eq(text_string(&list), "n-[0-3,7,10-11],o-0");
    text_free(&list);
    analysed_free(&run);
}

static char *header_of(enum report report)
{
    char *header;
    size_t size;
    FILE *file = open_memstream(&header, &size);
    cr_assert(report_write_header(report, file));
    fclose(file);
    return header;
}

static size_t cells_in_first_line(const char *text)
{
    size_t cells = 1;
    for (; *text && *text != '\n'; text++)
        cells += *text == ',';
    return cells;
}

Test(reports, have_as_many_cells_as_columns)
{
    struct analysed run = analyse(SHARING, SHARING_JOBS);
    for (enum report report = 0; report < REPORT_COUNT; report++) {
        char *header = header_of(report);
        const char *rows = rows_of(&run, report);
        /* These have no rows without a topology. */
        if (*rows || (report != REPORT_SPANS && report != REPORT_DOMAINS))
            cr_expect_eq(2 + cells_in_first_line(rows), cells_in_first_line(header), "%s", header);
        free(header);
    }
    analysed_free(&run);
}

Test(reports, have_each_column_in_the_manual)
{
    static char manual[1 << 16];
    FILE *file = fopen("docs/reports.md", "r");
    cr_assert_not_null(file);
    cr_assert_gt(fread(manual, 1, sizeof manual - 1, file), 0);
    fclose(file);
    for (enum report report = 0; report < REPORT_COUNT; report++) {
        char quoted[80], *header = header_of(report), *rest = header + strlen("variant,replication,");
        snprintf(quoted, sizeof quoted, " %s.csv", report_info(report)->name);
        const char *section = strstr(manual, quoted);
        cr_assert_not_null(section, "no section for%s", quoted);
        const char *end = strstr(section, "\n## ");
        for (const char *column; (column = strtok_r(NULL, ",\n", &rest));) {
            snprintf(quoted, sizeof quoted, "`%s`", column);
            const char *found = strstr(section, quoted);
            cr_expect(found && found < end, "%s of %s.csv is not in its section", quoted, report_info(report)->name);
        }
        free(header);
    }
}
