/* The nodes that a variant can really have: its nodesets' places, as far as the provider fills them. */
#include "study/overview/overview.h"

#include <stdlib.h>

struct filling {
    struct sim_amounts capacity;
    uint32_t unfilled;
    uint32_t *of_type, *of_compute; /* nodes so far */
};

static uint32_t smaller(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

/* At the best of times. */
static uint32_t most_available(const struct supply *supply)
{
    uint32_t most = !supply->step_count || supply->steps[0].from > 0 ? SIM_NONE : 0;
    for (uint32_t i = 0; i < supply->step_count; i++)
        most = supply->steps[i].count > most ? supply->steps[i].count : most;
    return most;
}

static void fill_places(struct filling *filling, const struct variant *variant, const struct nodeset *nodeset,
                        uint32_t places)
{
    const uint32_t compute = nodeset->compute;
    for (uint32_t i = 0; i < nodeset->type_count; i++) {
        const uint32_t type = nodeset->types[i].type;
        uint32_t nodes = smaller(places, most_available(&variant->types[type].supply) - filling->of_type[type]);
        if (compute != SIM_NONE) {
            nodes = smaller(nodes, variant->computes[compute].capacity - filling->of_compute[compute]);
            filling->of_compute[compute] += nodes;
        }
        filling->of_type[type] += nodes;
        places -= nodes;
        for (int resource = 0; resource < SIM_BASIC_RESOURCES; resource++)
            filling->capacity.of[resource] += (int64_t)nodes * variant->types[type].size[resource];
    }
    filling->unfilled += places;
}

/* Static nodes are served first, as in a run. Out of memory, nothing is filled. */
static struct filling fill(const struct variant *variant, bool with_dynamic)
{
    uint32_t *counts = calloc((size_t)variant->type_count + variant->compute_count + 1, sizeof *counts);
    if (!counts)
        return (struct filling){0};
    struct filling filling = {.of_type = counts, .of_compute = counts + variant->type_count};
    for (uint32_t i = 0; i < variant->nodeset_count; i++)
        fill_places(&filling, variant, &variant->nodesets[i], variant->nodesets[i].static_count);
    for (uint32_t i = 0; with_dynamic && i < variant->nodeset_count; i++)
        fill_places(&filling, variant, &variant->nodesets[i], variant->nodesets[i].dynamic_count);
    free(counts);
    return (struct filling){.capacity = filling.capacity, .unfilled = filling.unfilled};
}

struct sim_amounts overview_capacity(const struct variant *variant, bool with_dynamic)
{
    return fill(variant, with_dynamic).capacity;
}

uint32_t overview_unfilled_places(const struct variant *variant)
{
    return fill(variant, true).unfilled;
}
