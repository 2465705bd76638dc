#include "tests/support/drawn_topology.h"

#include "base/random.h"

#include <assert.h>
#include <criterion/criterion.h>
#include <string.h>

static const char *const LEVELS[] = {"node", "rack", "block"};

static uint32_t up_to(gsl_rng *random, uint32_t most)
{
    return 1 + (uint32_t)gsl_rng_uniform_int(random, most);
}

static uint32_t number_after(const char *section, const char *key)
{
    assert(section);
    const char *found = strstr(section, key), *next = strchr(section + 1, '[');
    return found && (!next || found < next) ? (uint32_t)strtoul(found + strlen(key), NULL, 10) : 0;
}

static void draw_domains(struct drawn_topology *out, gsl_rng *random, uint32_t count, struct text *ini)
{
    struct text racks = {0};
    uint32_t *rack_of = out->domain_of[DRAWN_RACK], *block_of = out->domain_of[DRAWN_BLOCK];
    text_printf(ini, "topology = block:");
    for (const uint32_t end = out->node_count + count; out->node_count < end;) {
        const uint32_t first = out->node_count, block = first ? block_of[first - 1] + 1 : 0;
        for (uint32_t left = up_to(random, 3); left && out->node_count < end; left--) {
            const uint32_t rack = out->node_count ? rack_of[out->node_count - 1] + 1 : 0, drawn = up_to(random, 4);
            const uint32_t size = drawn < end - out->node_count ? drawn : end - out->node_count;
            text_printf(&racks, " %u", size);
            for (uint32_t i = 0; i < size; i++, out->node_count++) {
                out->domain_of[DRAWN_NODE][out->node_count] = out->node_count;
                rack_of[out->node_count] = rack;
                block_of[out->node_count] = block;
            }
        }
        text_printf(ini, " %u", out->node_count - first);
    }
    text_printf(ini, ", rack:%s\n", text_string(&racks));
    text_free(&racks);
}

/* Each nodeset gets twice its static nodes, so that there is a choice of domains. */
static struct text with_domains(struct drawn_topology *out, gsl_rng *random, bool by_topology)
{
    struct text ini = {0};
    const char *section = NULL;
    for (const char *line = text_string(&out->drawn.ini), *end; (end = strchr(line, '\n')); line = end + 1) {
        section = *line == '[' ? line : section;
        if (!strncmp(line, "static_node_count", strlen("static_node_count"))) {
            const uint32_t statics = 2 * number_after(section, "static_node_count = ");
            text_printf(&ini, "static_node_count = %u\n", statics);
            draw_domains(out, random, statics + number_after(section, "max_dynamic_node_count = "), &ini);
        } else if (by_topology && !strncmp(line, "placement = ", strlen("placement = "))) {
            text_printf(&ini, "placement = topology\n");
        } else {
            text_printf(&ini, "%.*s\n", (int)(end - line), line);
        }
    }
    return ini;
}

static void draw_constraint(struct drawn_constraint *job, gsl_rng *random, struct text *csv)
{
    const uint32_t kind = up_to(random, 5);
    *job = (struct drawn_constraint){.required = kind <= 2, .preferred = kind == 3 || kind == 4};
    job->level = up_to(random, 8) == 1 ? DRAWN_NODE : (enum drawn_level)up_to(random, 2);
    text_printf(csv, ",");
    if (kind < 5)
        text_printf(csv, "%s %s%s", job->required ? "required" : "preferred", LEVELS[job->level],
                    kind == 4 ? " for 40" : "");
    text_printf(csv, ",");
    if (up_to(random, 3) == 1) {
        job->slice_size = up_to(random, 2);
        job->slice_level = (enum drawn_level)(up_to(random, job->level + 1) - 1);
        text_printf(csv, "%u %s", job->slice_size, LEVELS[job->slice_level]);
    }
    text_printf(csv, ",%s\n", up_to(random, 3) == 1 ? "rack: 0.8|block: 0.5" : "");
}

struct drawn_topology drawn_topology_create(uint32_t seed, unsigned features, bool by_topology)
{
    struct drawn_topology out = {.drawn = drawn_create(seed, features)};
    gsl_rng *random = random_open((struct random_source){seed, features, "test", "topology", 0});
    struct text ini = with_domains(&out, random, by_topology), csv = {0};
    uint32_t rows = 0;
    for (const char *line = text_string(&out.drawn.csv), *end; (end = strchr(line, '\n')); line = end + 1) {
        cr_assert_leq(rows, DRAWN_MOST_JOBS);
        text_printf(&csv, "%.*s", (int)(end - line), line);
        if (rows++)
            draw_constraint(&out.jobs[rows - 2], random, &csv);
        else
            text_printf(&csv, ",topology,slice,span_speed\n");
    }
    gsl_rng_free(random);
    drawn_free(&out.drawn);
    out.drawn.ini = ini;
    out.drawn.csv = csv;
    return out;
}
