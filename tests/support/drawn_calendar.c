#include "tests/support/drawn_calendar.h"

#include "base/random.h"

#include <string.h>

struct calendar_drawer {
    gsl_rng *random;
    unsigned parts, nodesets;
    struct text ini, csv;
};

static unsigned between(const struct calendar_drawer *drawer, unsigned low, unsigned high)
{
    return low + (unsigned)gsl_rng_uniform_int(drawer->random, high - low + 1);
}

static bool one_in(const struct calendar_drawer *drawer, unsigned chances)
{
    return between(drawer, 1, chances) == 1;
}

static void draw_nodes(struct calendar_drawer *drawer, const char *key)
{
    const unsigned set = between(drawer, 0, drawer->nodesets - 1);
    text_printf(&drawer->ini, "%s = n%u%s\n", key, set, one_in(drawer, 2) ? "-0" : "");
}

static void draw_window(struct calendar_drawer *drawer, const char *name, bool may_have_all_nodes)
{
    const unsigned start = 5 * between(drawer, 0, 120), duration = 5 * between(drawer, 1, 40);
    text_printf(&drawer->ini, "[reservation %s]\nstart = %u\nduration = %u\n", name, start, duration);
    if (one_in(drawer, 3))
        text_printf(&drawer->ini, "every = %u\n", duration + 50 * between(drawer, 2, 12));
    if (one_in(drawer, 4))
        text_printf(&drawer->ini, "announced = %u\n", between(drawer, 0, start + 10));
    if (!may_have_all_nodes || one_in(drawer, 2))
        draw_nodes(drawer, "nodes");
}

static void draw_outages(struct calendar_drawer *drawer)
{
    const unsigned at = 5 * between(drawer, 0, 100), until = at + 5 * between(drawer, 1, 60);
    const char *kind = one_in(drawer, 2) ? "down" : "drained";
    if (one_in(drawer, 2)) {
        text_printf(&drawer->ini, "[event out]\nat = %u\nnodeset.n0.%s = %u\n", at, kind, between(drawer, 1, 2));
        text_printf(&drawer->ini, "[event back]\nat = %u\nnodeset.n0.%s = 0\n", until, kind);
    } else {
        text_printf(&drawer->ini, "[event back]\nat = %u\nresume = all\n[event out]\nat = %u\n", until, at);
        draw_nodes(drawer, kind[1] == 'o' ? "down" : "drain");
    }
}

static void draw_sections(struct calendar_drawer *drawer)
{
    static const char *const names[] = {"m0", "m1", "m2"};
    for (unsigned i = drawer->parts & CALENDAR_MAINTENANCE ? between(drawer, 0, 3) : 0; i > 0; i--)
        draw_window(drawer, names[i - 1], true);
    if (drawer->parts & CALENDAR_MAINTENANCE && one_in(drawer, 2))
        draw_outages(drawer);
    if (drawer->parts & CALENDAR_NAMED) {
        draw_window(drawer, "course", false);
        text_printf(&drawer->ini, "teams = g0, g1\n");
    }
    if (drawer->parts & CALENDAR_CHOICES)
        text_printf(&drawer->ini,
                    "[partition all]\n[partition p0]\nnodesets = n0\n[partition p1]\nnodesets = n%u\nmax_time = 240\n",
                    drawer->nodesets - 1);
}

/* eligible,cancelled,array,array_limit,reservation,partition,features */
static void draw_cells(struct calendar_drawer *drawer, unsigned submit)
{
    struct text *csv = &drawer->csv;
    const bool terms = drawer->parts & CALENDAR_TERMS, choices = drawer->parts & CALENDAR_CHOICES;
    for (int time = 0; time < 2; time++) {
        text_printf(csv, ",");
        if (terms && one_in(drawer, 6))
            text_printf(csv, "%u", submit + 5 * between(drawer, 0, 30));
    }
    const unsigned array = terms ? between(drawer, 1, 6) : 0;
    text_printf(csv, "%s", array == 1 ? ",a,1" : array == 2 ? ",b,2" : ",,");
    text_printf(csv, ",%s", drawer->parts & CALENDAR_NAMED && one_in(drawer, 5) ? "course" : "");
    text_printf(csv, ",%s", !choices || one_in(drawer, 2) ? "" : one_in(drawer, 2) ? "p0|p1" : "p1|p0");
    text_printf(csv, ",%s\n", !choices || !one_in(drawer, 4) ? "" : one_in(drawer, 2) ? "f0|f1" : "any&!f1");
}

static void copy_scenario(struct calendar_drawer *drawer, const char *ini)
{
    unsigned set = 0;
    for (struct slice rest = slice_of(ini), line; slice_next(&rest, '\n', &line);) {
        text_printf(&drawer->ini, "%.*s\n", (int)line.length, line.text);
        if (drawer->parts & CALENDAR_CHOICES && !strncmp(line.text, "[nodeset ", strlen("[nodeset ")))
            text_printf(&drawer->ini, "features = any, f%u\n", set++);
    }
}

void drawn_add_calendar(struct drawn *drawn, unsigned parts)
{
    struct calendar_drawer drawer = {
        .random = random_open((struct random_source){drawn->seed, parts, "test", "calendar", 0}), .parts = parts};
    for (const char *at = text_string(&drawn->ini); (at = strstr(at, "[nodeset ")); at++)
        drawer.nodesets++;
    draw_sections(&drawer);
    copy_scenario(&drawer, text_string(&drawn->ini));
    struct slice rows = slice_of(text_string(&drawn->csv)), row;
    slice_next(&rows, '\n', &row);
    text_printf(&drawer.csv, "%.*s,eligible,cancelled,array,array_limit,reservation,partition,features\n",
                (int)row.length, row.text);
    while (slice_next(&rows, '\n', &row) && row.length) {
        text_printf(&drawer.csv, "%.*s", (int)row.length, row.text);
        draw_cells(&drawer, (unsigned)strtoul(strchr(row.text, ',') + 1, NULL, 10));
    }
    gsl_rng_free(drawer.random);
    drawn_free(drawn);
    drawn->ini = drawer.ini;
    drawn->csv = drawer.csv;
}
