#include "tests/input/scenario/loaded.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

TestSuite(scenario_files, .fini = unload_all, .timeout = 600);

static const struct variant *load_file(const char *path)
{
    return load_source((struct scenario_source){.path = path});
}

static void expect_same_as_clean(const struct variant *variant)
{
    struct text text = {0};
    struct error error;
    cr_assert(variant_write(variant, &text, &error));
    cr_expect_str_eq(text_string(&text), MACHINES "\n[team 007]\nfair_share_weight = 1.5\n", "%s", text_string(&text));
    text_free(&text);
}

#define SAVED(line_end)                                                                                                \
    "[nodeset gpu]" line_end "instance_types = ml.p5.48xlarge" line_end "static_node_count = 4" line_end               \
    "[team 007]" line_end "fair_share_weight = 1.5"

Test(scenario_files, any_line_end_mark_or_layout_gives_the_clean_result)
{
    static const char *const FORMS[] = {
        SAVED("\n"),
        SAVED("\r\n") "\r\n",
        SAVED("\r"),
        "\xef\xbb\xbf" SAVED("\n"),
        SAVED(" \t\n\n\t  "),
        SAVED(" ; caf\xe9\n# a = b\n"),
        SAVED("\t# note\n"),
        "[ nodeset.gpu ]\nINSTANCE TYPES: ml.p5.48xlarge\nstaticNodeCount=4\n[team \"007\"]\nfair_share_weight=1,5",
        MACHINES "[team\u00a0007]\nfair_share_weight\u00a0=\u00a0\u201c1.5\u201d\n",
    };
    for (size_t i = 0; i < COUNT_OF(FORMS); i++)
        expect_same_as_clean(load_file(scratch_file("s.ini", FORMS[i])));
}

Test(scenario_files, utf16_of_either_order_gives_the_clean_result)
{
    static const char CLEAN[] = SAVED("\r\n");
    for (size_t low = 0; low < 2; low++) {
        char wide[2 * sizeof CLEAN] = {0};
        memcpy(wide, low ? "\xfe\xff" : "\xff\xfe", 3);
        for (size_t i = 0; CLEAN[i]; i++)
            wide[2 + 2 * i + low] = CLEAN[i];
        expect_same_as_clean(load_file(scratch_bytes("s.ini", wide, sizeof wide)));
    }
}

Test(scenario_files, a_name_that_is_not_utf8_is_refused_since_it_would_match_no_team_of_a_trace)
{
    expect_refusal(MACHINES "[team caf\xe9]\n", "s.ini:4:", "UTF-8");
    expect_refusal(MACHINES "[team a]\ncohort = caf\xe9\n", "s.ini:5:", "UTF-8");
}

Test(scenario_files, a_thousands_separator_is_ambiguous)
{
    expect_refusal(MACHINES "weight = 1,000\n", "s.ini:4:", "ambiguous");
    expect_refusal(MACHINES "[instance x]\ncpus = 1\nmemory_gib = 1,024\n", "s.ini:6:", "ambiguous");
    cr_expect_eq(load(MACHINES "[instance ml.p5.48xlarge]\nmemory_gib = 0,5\n")->types[0].size[SIM_MEMORY], 512);
    cr_expect_eq(load(MACHINES "boot_time = 1,5h\n")->nodesets[0].boot_time, SIM_HOUR * 3 / 2);
    cr_expect_eq(load(MACHINES "weight = 66.0\n")->nodesets[0].weight, 66);
}

Test(scenario_files, an_including_file_replaces_keys_and_paths_follow_the_file_that_wrote_them)
{
    const char *jobs = scratch_file("sub/jobs.csv", "");
    scratch_file("sub/site.ini", "[scenario]\nname = site\n[trace]\nfile = jobs.csv\n" MACHINES "boot_time = 1m\n");
    const struct variant *variant = load_file(
        scratch_file("study.ini", "[nodeset gpu]\nstatic_node_count = 9\n[scenario]\ninclude = sub\\site.ini\n"));
    cr_expect(variant->nodesets[0].static_count == 9 && variant->nodesets[0].boot_time == 60000);
    cr_expect_str_eq(value_of(variant, "trace", NULL, "file"), jobs);
    cr_expect_str_eq(variant->scenario_name, "study");
}

Test(scenario_files, a_cycle_of_includes_or_a_missing_one_is_refused)
{
    const char *first = scratch_file("a.ini", "[scenario]\ninclude = sub/b.ini\n");
    expect_source_refusal((struct scenario_source){.path = first}, first, ":2: cannot include");
    const char *second = scratch_file("sub/b.ini", "[scenario]\n\ninclude = ../a.ini\n");
    expect_source_refusal((struct scenario_source){.path = first}, second, "cycle");
}

static struct text resolved_text(void)
{
    struct text text = {0};
    struct error error;
    cr_assert(scenario_write_resolved(last_scenario(), &text, &error), "%s", error.message);
    return text;
}

Test(scenario_files, the_resolved_scenario_has_defaults_and_overrides_and_resolves_to_itself_elsewhere)
{
    scratch_file("jobs.csv", "");
    const struct override set = {"nodeset.gpu.boot_time", "9m", {.file = "--set"}};
    const char *path = scratch_file("s.ini", MACHINES "[trace]\nfile = jobs.csv\n[team \"a ;b\"]\n"
                                                      "quota.ml.p5.48xlarge = 4 gpus\n[event e]\nat = 1h\n"
                                                      "team.*.strategy = lend\n[variant v]\ntrace.file = jobs.csv\n"
                                                      "[sweep]\nteam.*.borrow_limit = 1 | 2\n");
    load_source((struct scenario_source){.path = path, .overrides = &set, .override_count = 1});
    struct text first = resolved_text();
    static const char *const LINES[] = {"\nname = s\n",       "\nboot_time = 9m\n",        "\nidle_timeout = 5m\n",
                                        "\npolicy = quota\n", "4 gpus, 96 cpus, 1024 gib", "\nfile = /",
                                        "\ntrace.file = /",   "borrow_limit = 1 | 2\n"};
    for (size_t i = 0; i < COUNT_OF(LINES); i++)
        cr_expect(strstr(text_string(&first), LINES[i]), "%s", LINES[i]);
    const struct variant *again = load_file(scratch_file("sub/other.ini", text_string(&first)));
    cr_expect_str_eq(again->hierarchy.teams[0].holder.name, "a ;b");
    struct text second = resolved_text();
    cr_expect_str_eq(text_string(&second), text_string(&first));
    text_free(&first);
    text_free(&second);
}

Test(scenario_files, the_resolved_scenario_keeps_each_variants_default_policy)
{
    load(MACHINES "[team a]\n[variant v]\nteam.a.quota.ml.p5.48xlarge = 1 gpu\n");
    struct text text = resolved_text();
    cr_expect_str_eq(load(text_string(&text))->policy->name, "quota");
    text_free(&text);
}

Test(scenario_files, a_list_goes_on_over_lines_that_are_indented_further)
{
    static const char *const FORMS[] = {
        MACHINES "[scheduler]\npriority_classes = a: 3,\n    b: 2, ; x = y\n\n    ; note\n    c: 1\nplacement = spread",
        MACHINES "[scheduler]\n  priority_classes =\n    a: 3\n    b: 2\n    c: 1\n  placement: spread",
        MACHINES "[scheduler]\npriority_classes = a: 3, b: 2,\n\tc: 1\n\tplacement = spread\n",
        "[scheduler]\nplacement = spread\npriority_classes = a: 3,\n b: 2, c: 1\n " MACHINES,
        MACHINES "[scheduler]\nplacement = spread\npriority_classes = a: 3,\n b: 2, c: 1",
    };
    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        const struct variant *variant = load(FORMS[i]);
        cr_expect_str_eq(value_of(variant, "scheduler", NULL, "priority_classes"), "a: 3, b: 2, c: 1", "form %zu", i);
        cr_expect_str_eq(value_of(variant, "scheduler", NULL, "placement"), "spread", "form %zu", i);
    }
    size_t count;
    load(MACHINES "[sweep]\nscenario.seed = 1 |\n  2\n  | 3\n");
    cr_expect_str_eq(scenario_lines(last_scenario(), "sweep", &count)->value, "1 | 2 | 3");
}

Test(scenario_files, a_list_with_another_separator_is_not_read_as_one_item)
{
    expect_refusal(MACHINES "[scheduler]\npriority_classes = a: 3; b: 2\n", "s.ini:5:", "not a priority class");
    expect_refusal(MACHINES "storage = a: /a b: /b\n", "s.ini:4:", "not an ID and an absolute path");
    load(MACHINES "excluded_instance_types = g5.* g6.*\n");
    cr_assert_eq(last_warnings()->count, 1);
    cr_expect(strstr(last_warnings()->lines[0], "no instance type matches \"g5.* g6.*\""));
}

Test(scenario_files, a_path_may_begin_at_the_home_folder)
{
    setenv("HOME", "/home/someone", 1);
    cr_expect_str_eq(value_of(load(MACHINES "[trace]\nfile = ~/jobs.csv\n"), "trace", NULL, "file"),
                     "/home/someone/jobs.csv");
}

Test(scenario_files, a_key_ends_at_an_equals_sign_or_at_a_colon_that_is_not_part_of_it)
{
    const struct variant *variant = load(MACHINES "[scenario]\nname: a=b\nseed:7\n[trace]\nfrom = 10:00\f\n"
                                                  "[team a:b]\n[variant v]\nteam.a:b.borrow_limit = 5\n");
    cr_expect_str_eq(variant->scenario_name, "a=b");
    cr_expect_eq(variant->seed, 7);
    cr_expect_str_eq(value_of(variant, "trace", NULL, "from"), "10:00");
    cr_expect_str_eq(value_of(variant, "team", "a:b", "borrow_limit"), "5");
    expect_refusal(MACHINES "= 4\n", "s.ini:4", "neither a [section] nor key = value");
}
