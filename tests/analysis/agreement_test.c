/* On random scenarios, the reports are read back as a user would read them, and must tell the same story. */
#include "tests/analysis/analysed.h"
#include "tests/support/drawn.h"

#include <string.h>

TestSuite(agreement, .timeout = 600);

enum { SEEDS = 60 };

/* A report with its header, as cells. */
struct sheet {
    char *text;
    const char **cells;
    size_t columns, rows;
};

static struct sheet sheet_of(const struct analysed *analysed, enum report report)
{
    struct sheet sheet = {0};
    size_t size, count = 0;
    FILE *file = open_memstream(&sheet.text, &size);
    cr_assert(report_write_header(report, file) && report_write_rows(report, &analysed->run, file) &&
              fclose(file) == 0);
    sheet.cells = calloc(size + 1, sizeof(const char *));
    cr_assert_not_null(sheet.cells);
    bool quoted = false;
    for (char *at = sheet.text, *cell = at; *at; at++) {
        quoted ^= *at == '"';
        if (quoted || (*at != ',' && *at != '\n'))
            continue;
        sheet.cells[count++] = cell;
        sheet.columns = !sheet.columns && *at == '\n' ? count : sheet.columns;
        *at = '\0';
        cell = at + 1;
    }
    sheet.rows = sheet.columns ? count / sheet.columns - 1 : 0;
    return sheet;
}

static const char *text_at(const struct sheet *sheet, size_t row, const char *name)
{
    size_t column = 0;
    while (column < sheet->columns && strcmp(sheet->cells[column], name) != 0)
        column++;
    if (column == sheet->columns)
        cr_assert_fail("no column %s", name);
    return sheet->cells[(row + 1) * sheet->columns + column];
}

static double number_at(const struct sheet *sheet, size_t row, const char *name)
{
    return strtod(text_at(sheet, row, name), NULL);
}

static double sum_of(const struct sheet *sheet, const char *name)
{
    double sum = 0;
    for (size_t row = 0; row < sheet->rows; row++)
        sum += number_at(sheet, row, name);
    return sum;
}

struct audit {
    const struct drawn *drawn;
    struct analysed run;
    struct sheet sheets[REPORT_COUNT];
    double warmup;
};

static void agree(const struct audit *audit, const char *column, double found, const char *where)
{
    const double told = number_at(&audit->sheets[REPORT_SUMMARY], 0, column);
    if (fabs(found - told) > 1e-4)
        cr_assert_fail("%s is %.9g in summary.csv and %.9g %s; " DRAWN_FORMAT, column, told, found, where,
                       DRAWN_ARGUMENTS(audit->drawn));
}

static bool is_measured(const struct audit *audit, size_t job)
{
    return number_at(&audit->sheets[REPORT_JOBS], job, "submit") >= audit->warmup;
}

static void check_jobs(const struct audit *audit)
{
    static const char *const STATES[] = {"completed", "timeout", "rejected", "unfinished", "cancelled"};
    const struct sheet *jobs = &audit->sheets[REPORT_JOBS];
    double by_state[COUNT_OF(STATES)] = {0}, measured_jobs = 0, preemptions = 0, wait = 0;
    for (size_t job = 0; job < jobs->rows; job++) {
        if (!is_measured(audit, job))
            continue;
        measured_jobs++;
        preemptions += number_at(jobs, job, "preemptions");
        wait += number_at(jobs, job, "wait");
        for (size_t state = 0; state < COUNT_OF(STATES); state++)
            by_state[state] += strcmp(text_at(jobs, job, "state"), STATES[state]) == 0;
    }
    for (size_t state = 0; state < COUNT_OF(STATES); state++)
        agree(audit, STATES[state], by_state[state], "in jobs.csv");
    agree(audit, "jobs", measured_jobs, "in jobs.csv");
    agree(audit, "warmup_jobs", (double)jobs->rows - measured_jobs, "in jobs.csv");
    agree(audit, "preemptions", preemptions, "in jobs.csv");
    if (measured_jobs == by_state[2])
        return;
    agree(audit, "wait_mean", wait / (measured_jobs - by_state[2]), "in jobs.csv");
    agree(audit, "wait_mean", number_at(&audit->sheets[REPORT_WAITS], 0, "wait_mean"), "in waits.csv");
    agree(audit, "jobs", number_at(&audit->sheets[REPORT_WAITS], 0, "jobs") + by_state[2], "in waits.csv");
}

static void check_attempts(const struct audit *audit)
{
    const struct sheet *runs = &audit->sheets[REPORT_RUNS];
    double preempted = 0, interrupted = 0;
    for (size_t row = 0; row < runs->rows; row++) {
        const char *outcome = text_at(runs, row, "outcome");
        if (!is_measured(audit, audit->run.run.records->attempts.items[row].job))
            continue;
        preempted += strcmp(outcome, "preempted") == 0;
        interrupted += strcmp(outcome, "interrupted") == 0 || strcmp(outcome, "failed") == 0;
    }
    agree(audit, "preemptions", preempted, "in runs.csv");
    agree(audit, "interruptions", interrupted, "in runs.csv");
    agree(audit, "preemptions", sum_of(&audit->sheets[REPORT_EVICTIONS], "preemptions"), "in evictions.csv");
}

static void check_parts(const struct audit *audit)
{
    static const char *const OF_USERS[] = {"jobs", "completed", "timeout", "rejected", "unfinished", "preemptions"};
    static const char *const OF_TEAMS[] = {"interruptions", "warmup_jobs", "gpu_hours", "period_gpu_utilization",
                                           "period_cpu_utilization"};
    for (size_t i = 0; i < COUNT_OF(OF_USERS); i++)
        agree(audit, OF_USERS[i], sum_of(&audit->sheets[REPORT_USERS], OF_USERS[i]), "in users.csv");
    for (size_t i = 0; i < COUNT_OF(OF_TEAMS); i++)
        agree(audit, OF_TEAMS[i], sum_of(&audit->sheets[REPORT_TEAMS], OF_TEAMS[i]), "in teams.csv");
    agree(audit, "cost", sum_of(&audit->sheets[REPORT_COST], "cost"), "in cost.csv");
    agree(audit, "gpu_hours", sum_of(&audit->sheets[REPORT_COST], "gpu_hours"), "in cost.csv");
    agree(audit, "borrowed_gpu_hours", sum_of(&audit->sheets[REPORT_BORROWING], "gpu_hours"), "in borrowing.csv");
}

static void check_groups(const struct audit *audit)
{
    static const enum measure SUMMED[] = {
        MEASURE_JOBS,          MEASURE_COMPLETED,           MEASURE_TIMEOUT,
        MEASURE_REJECTED,      MEASURE_UNFINISHED,          MEASURE_PREEMPTIONS,
        MEASURE_STUCK,         MEASURE_PERIOD_WAITING_JOBS, MEASURE_PERIOD_WAITING_GPU_HOURS,
        MEASURE_LOST_GPU_HOURS};
    for (enum group_kind kind = GROUP_TEAM; kind < GROUP_SIZE_RANGE; kind++) {
        const struct group_list *groups = &audit->run.summary->groups[kind];
        for (size_t i = 0; i < COUNT_OF(SUMMED); i++) {
            /* A job may lose work on one type and end on another. */
            if (kind == GROUP_INSTANCE_TYPE && SUMMED[i] == MEASURE_LOST_GPU_HOURS)
                continue;
            double sum = 0;
            for (size_t group = 0; group < groups->count; group++)
                sum += fmax(0, groups->items[group].measures.of[SUMMED[i]]);
            agree(audit, MEASURES[SUMMED[i]].name, sum, GROUP_KIND_INFO[kind].name);
        }
    }
}

/* Returns how many jobs never started. */
static size_t check_period(const struct audit *audit)
{
    const struct sheet *jobs = &audit->sheets[REPORT_JOBS], *summary = &audit->sheets[REPORT_SUMMARY];
    const struct trace *trace = audit->run.run.trace;
    const sim_time until = audit->run.run.variant->until;
    const double end =
        (double)(until == SIM_NEVER ? trace->jobs.items[trace->jobs.count - 1].submit : until) / SIM_SECOND;
    size_t never_started = 0;
    agree(audit, "period_end", end, "by the scenario");
    for (size_t job = 0; job < jobs->rows; job++) {
        const double submit = number_at(jobs, job, "submit");
        const bool waits_on = !*text_at(jobs, job, "start") && strcmp(text_at(jobs, job, "state"), "unfinished") == 0;
        never_started += waits_on;
        if (submit > end || (waits_on && submit + number_at(jobs, job, "wait") < end - 1e-6))
            cr_assert_fail("%s does not fit the period; " DRAWN_FORMAT, text_at(jobs, job, "id"),
                           DRAWN_ARGUMENTS(audit->drawn));
    }
    cr_assert(end <= audit->warmup || number_at(summary, 0, "period_waiting_jobs") >= (double)never_started);
    cr_assert_leq(number_at(summary, 0, "period_gpu_utilization"), 1 + 1e-6, DRAWN_FORMAT,
                  DRAWN_ARGUMENTS(audit->drawn));
    if (end > audit->warmup && until == audit->run.run.records->end)
        agree(audit, "period_cost", number_at(summary, 0, "cost"), "over the run, which is the period");
    return never_started;
}

/* Two seeds in three get a warm-up, and one in three gets `until`, besides those that drew one. */
static void hold_agreement(const char *policy)
{
    size_t never_started = 0;
    double preemptions = 0;
    for (uint32_t seed = 1; seed <= SEEDS; seed++) {
        struct drawn drawn = drawn_create(seed, DRAWN_GPU_PARTS | DRAWN_LINKS | (seed % 2 ? DRAWN_ELASTIC : 0U));
        struct audit audit = {.drawn = &drawn, .warmup = seed % 3 ? 20 + seed : 0};
        struct text ini = {0};
        const char *rest = text_string(&drawn.ini) + strlen("[scenario]\n");
        text_printf(&ini, "[scenario]\nwarmup = %g\n%s%spolicy = %s\n", audit.warmup,
                    seed % 3 == 1 && !strstr(rest, "\nuntil") ? "until = 200\n" : "", rest, policy);
        text_free(&drawn.ini);
        drawn.ini = ini;
        audit.run = analyse(text_string(&ini), text_string(&drawn.csv));
        for (enum report report = 0; report < REPORT_COUNT; report++)
            audit.sheets[report] = sheet_of(&audit.run, report);
        check_jobs(&audit);
        check_attempts(&audit);
        check_parts(&audit);
        check_groups(&audit);
        never_started += check_period(&audit);
        preemptions += measured(&audit.run, NULL, MEASURE_PREEMPTIONS);
        for (enum report report = 0; report < REPORT_COUNT; report++) {
            free(audit.sheets[report].text);
            free((void *)audit.sheets[report].cells);
        }
        analysed_free(&audit.run);
        drawn_free(&drawn);
    }
    cr_expect_gt(never_started, SEEDS / 4);
    cr_expect(preemptions > 0 || strcmp(policy, "quota") != 0);
}

#define AGREEMENT(policy)                                                                                              \
    Test(agreement, of_all_reports_under_##policy)                                                                     \
    {                                                                                                                  \
        hold_agreement(#policy);                                                                                       \
    }

AGREEMENT(fcfs)
AGREEMENT(easy)
AGREEMENT(conservative)
AGREEMENT(quota)
AGREEMENT(slurm)
