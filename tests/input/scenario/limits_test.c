#include "tests/input/scenario/loaded.h"

#include "model/limits.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

TestSuite(scenario_limits, .fini = unload_all, .timeout = 600);

/* MACHINES, then `count` times `before`, a number and `after`. */
static void expect_too_many(const char *before, const char *after, int count, const char *words)
{
    struct text ini = {0};
    text_printf(&ini, MACHINES);
    for (int i = 0; i < count; i++)
        text_printf(&ini, "%s%d%s\n", before, i, after);
    expect_refusal(text_string(&ini), "s.ini:", words);
    text_free(&ini);
}

Test(scenario_limits, counts_of_sections)
{
    expect_too_many("[team t", "]", MOST_TEAMS + 1, "limit of 100000 teams");
    expect_too_many("[nodeset n", "]", MOST_NODESETS, "limit of 10000 nodesets");
    expect_too_many("[event e", "]\nat = 1", MOST_EVENTS + 1, "too many events");
    expect_too_many("[variant v", "]", MOST_SECTIONS, "limit of 200000 sections");
}

Test(scenario_limits, nodes_and_time)
{
    cr_expect_eq(load(MACHINES "max_dynamic_node_count = 999996\n")->nodesets[0].dynamic_count, MOST_NODES - 4);
    expect_refusal(MACHINES "max_dynamic_node_count = 999997\n", "s.ini:1:", "limit of 1000000 nodes");
    expect_refusal(MACHINES "boot_time = 365001d\n", "s.ini:4:", "365000d");
    expect_refusal(MACHINES "[scenario]\nreplications = 1000001\n", "s.ini:5:", "to 1000000");
}

static void expect_too_long(const char *before, int length, const char *after, const char *words)
{
    struct text ini = {0};
    text_printf(&ini, MACHINES "%s%0*d%s\n", before, length, 0, after);
    expect_refusal(text_string(&ini), "s.ini:4:", words);
    text_free(&ini);
}

Test(scenario_limits, lengths)
{
    expect_too_long(";", MOST_SCENARIO_LINE_BYTES, "", "limit of 65535 bytes");
    expect_too_long("[team ", MOST_NAME_BYTES + 1, "]", "limit of 255 bytes");
    expect_too_long("", MOST_KEY_BYTES + 1, " = 1", "limit of 1000 bytes");
}

Test(scenario_limits, a_value_over_several_lines)
{
    struct text ini = {0};
    text_printf(&ini, MACHINES "storage =\n");
    for (int i = 0; i < MOST_SCENARIO_LINE_BYTES; i++)
        text_printf(&ini, "  s%d\n", i);
    expect_refusal(text_string(&ini), "s.ini:4:", "limit of 65535 bytes");
    text_free(&ini);
}

Test(scenario_limits, the_longest_line_is_read_whole)
{
    struct text ini = {0};
    text_printf(&ini, MACHINES "weight =%*d\n", MOST_SCENARIO_LINE_BYTES - 8, 12);
    cr_expect_eq(load(text_string(&ini))->nodesets[0].weight, 12);
    text_free(&ini);
}

Test(scenario_limits, size_of_a_file)
{
    struct text ini = {0};
    for (int i = 0; i <= MOST_SCENARIO_BYTES >> 15; i++)
        text_printf(&ini, ";%*s\n", (1 << 15) - 2, "");
    expect_refusal(text_string(&ini), "s.ini:2049:", "limit of 64 MiB");
    text_free(&ini);
}

Test(scenario_limits, depth_of_includes)
{
    const char *path = scratch_file("0.ini", MACHINES);
    for (int depth = 1; depth <= MOST_INCLUDE_DEPTH + 1; depth++) {
        char name[20], text[60];
        cr_expect_eq(load_source((struct scenario_source){.path = path})->nodeset_count, 1);
        snprintf(name, sizeof name, "%d.ini", depth);
        snprintf(text, sizeof text, "[scenario]\ninclude = %d.ini\n", depth - 1);
        path = scratch_file(name, text);
    }
    expect_source_refusal((struct scenario_source){.path = path}, "", "limit of 16");
}

Test(scenario_limits, depth_of_cohorts)
{
    struct text ini = {0};
    text_printf(&ini, MACHINES);
    for (int i = 0; i < MOST_COHORT_DEPTH; i++)
        text_printf(&ini, "[cohort c%d]\nparent = c%d\n", i, i + 1);
    expect_refusal(text_string(&ini), "s.ini:5:", "limit of 100");
    text_free(&ini);
}
