#include "analysis/comparison.h"
#include "tests/analysis/analysed.h"

struct compared {
    struct compared_variant variants[3];
    struct comparison *comparison;
    struct text text;
};

static void begin(struct compared *compared, uint32_t variants, uint32_t replications)
{
    static const char *const NAMES[] = {"base", "second", "third"};
    *compared = (struct compared){0};
    for (uint32_t i = 0; i < variants; i++)
        compared->variants[i] =
            (struct compared_variant){.name = NAMES[i], .family = NAMES[i], .replications = replications};
    compared->comparison = comparison_create(
        &(struct comparison_plan){.scenario_name = "test", .variants = compared->variants, .variant_count = variants});
}

static void finish(struct compared *compared)
{
    comparison_destroy(compared->comparison);
    text_free(&compared->text);
}

static void add_run(struct compared *compared, uint32_t variant, const char *ini, const char *csv)
{
    struct analysed run = analyse(ini, csv);
    cr_assert(comparison_add(compared->comparison, variant, run.summary));
    analysed_free(&run);
}

static void add_wait(struct compared *compared, uint32_t variant, uint32_t replication, double wait)
{
    struct run_summary summary = {.replication = replication, .overall = unknown_measures()};
    summary.overall.of[MEASURE_JOBS] = 1;
    summary.overall.of[MEASURE_WAIT_MEAN] = wait;
    cr_assert(comparison_add(compared->comparison, variant, &summary));
}

/* On one line, so that a sentence can be found wherever it was wrapped. */
static const char *sentences(struct compared *compared)
{
    struct text lines = {0};
    comparison_describe(compared->comparison, FORMAT_TEXT, &lines);
    text_clear(&compared->text);
    for (const char *word = text_string(&lines); *(word += strspn(word, " \n")); word += strcspn(word, " \n"))
        text_printf(&compared->text, "%.*s ", (int)strcspn(word, " \n"), word);
    text_free(&lines);
    return text_string(&compared->text);
}

static const char *written(struct compared *compared, bool (*write)(const struct comparison *, FILE *))
{
    char *bytes;
    size_t size;
    FILE *file = open_memstream(&bytes, &size);
    cr_assert(write(compared->comparison, file));
    fclose(file);
    text_clear(&compared->text);
    text_append(&compared->text, bytes, size);
    free(bytes);
    return text_string(&compared->text);
}

Test(comparison, pairs_replications_in_whatever_order_they_come)
{
    const double waits[3][3] = {{100, 200, 300}, {91, 190, 289}, {110, 190, 303}};
    for (uint32_t stride = 1; stride < 9; stride += stride % 3) {
        struct compared compared;
        begin(&compared, 3, 3);
        for (uint32_t i = 1; i <= 9; i++) {
            const uint32_t run = i * stride % 9;
            add_wait(&compared, run % 3, 1 + run / 3, waits[run % 3][run / 3]);
        }
        /* t(0.975, 2) is 4.302653. The variants' own intervals overlap almost wholly. */
        const char *csv = written(&compared, comparison_write_csv);
        EXPECT_HOLDS(csv, "base,run,all,wait_mean,3,200,-48.413771,448.413771,base,0,0,0,baseline\n");
        EXPECT_HOLDS(csv, ",base,-10,-12.484138,-7.515862,lower\n");
        EXPECT_HOLDS(csv, ",within_noise\n");
        const char *text = sentences(&compared);
        EXPECT_HOLDS(text, "second cuts the mean wait from 3m 20s to 3m 10s (-5.0% ±1.2%)");
        EXPECT_HOLDS(text, "third changes the mean wait by +0.5% ±13%, which is within noise");
        finish(&compared);
    }
}

Test(comparison, says_when_replications_cannot_tell)
{
    static const char *const EXPECTED[] = {"One replication cannot tell", "Every replication gave the same result"};
    for (uint32_t replications = 1; replications <= 2; replications++) {
        struct compared compared;
        begin(&compared, 2, replications);
        for (uint32_t run = 0; run < 2 * replications; run++)
            add_wait(&compared, run % 2, 1 + run / 2, run % 2 ? 5 : 10);
        const char *text = sentences(&compared);
        EXPECT_HOLDS(text, EXPECTED[replications - 1]);
        text = written(&compared, comparison_write_csv);
        EXPECT_HOLDS(text, ",untested\n");
        finish(&compared);
    }
}

#define TEAMS(terms) NODES_OF_G(2) "[team a]\nquota.g = 8 gpus\n" terms "[team b]\nquota.g = 8 gpus\n" terms

Test(comparison, answers_whether_anyone_is_worse_off_for_sharing)
{
    const char *jobs = "submit,runtime,gpus,team,priority\n0,2h,8,a,1\n0,1h,4,a,0\n30m,1h,8,b,0\n";
    struct compared compared;
    begin(&compared, 3, 1);
    add_run(&compared, 0, TEAMS("strategy = dont_lend\n"), jobs);
    add_run(&compared, 1, TEAMS(""), jobs);
    add_run(&compared, 2, TEAMS("reclaim = never\n"), jobs);
    const char *text = sentences(&compared);
    EXPECT_HOLDS(text, "Is anyone worse off for sharing? By mean wait, against base:");
    EXPECT_HOLDS(text, "second: no; a (-30m) waits less.");
    EXPECT_HOLDS(text, "third: yes; b (+30m) waits longer; a (-1h) waits less.");
    EXPECT_HOLDS(text, "a lender waited for its own quota was 30m in third (b)");
    text = written(&compared, comparison_write_html);
    EXPECT_HOLDS(text, "third: yes; b (+30m) waits longer");
    EXPECT_HOLDS(text, "Who lent to whom");
    finish(&compared);
}

Test(comparison, does_not_take_other_quotas_for_the_same_without_sharing)
{
    const char *jobs = "submit,runtime,gpus,team\n0,2h,8,a\n0,1h,4,a\n";
    struct compared compared;
    begin(&compared, 2, 1);
    add_run(&compared, 0, NODES_OF_G(2) "[team a]\nquota.g = 16 gpus\nstrategy = dont_lend\n", jobs);
    add_run(&compared, 1, TEAMS(""), jobs);
    const char *text = sentences(&compared);
    EXPECT_HOLDS(text, "run a variant with team.*.strategy = dont_lend");
    finish(&compared);
}

#define CLASSES(order) NODES_OF_G(1) "[scheduler]\npriority_classes = urgent: 9, bulk: 1\norder = " order "\n"

Test(comparison, shows_waits_by_priority_with_the_highest_first)
{
    const char *jobs = "submit,runtime,gpus,priority\n0,1h,8,bulk\n0,1h,8,5\n0,10m,8,urgent\n";
    struct compared compared;
    begin(&compared, 2, 1);
    add_run(&compared, 0, CLASSES("submit"), jobs);
    add_run(&compared, 1, CLASSES("priority"), jobs);
    const char *text = sentences(&compared);
    EXPECT_HOLDS(text, "Mean wait by priority base second urgent 2h 0s -100% priority 5 1h 10m -83% bulk 0s 1h 10m ");
    text = written(&compared, comparison_write_html);
    EXPECT_HOLDS(text, ">by priority<");
    finish(&compared);
}

Test(comparison, says_which_findings_rest_on_one_of_several_replications)
{
    struct compared compared;
    begin(&compared, 1, 2);
    add_run(&compared, 0, NODES_OF_G(1), "submit,runtime,gpus\n0,1h,8\n0,1h,8\n");
    add_wait(&compared, 0, 2, 5);
    const char *text = sentences(&compared);
    EXPECT_HOLDS(text, "is capacity (100% of all wait), in the first replication.");
    cr_expect_null(strstr(text, "by priority"));
    finish(&compared);
}

Test(comparison, keeps_names_as_text_on_the_page_and_the_terminal)
{
    struct compared compared;
    begin(&compared, 1, 1);
    add_run(&compared, 0, NODES_OF_G(1),
            "submit,runtime,team\n0,9,<b>&\n0,9,\xC2\x9B"
            "2J\n");
    const char *text = written(&compared, comparison_write_html);
    EXPECT_HOLDS(text, "&#60;b&#62;&#38;");
    cr_expect_null(strstr(text, "<b>"));
    text = sentences(&compared);
    EXPECT_HOLDS(text, " ?2J ");
    finish(&compared);
}
