#include "model/amounts.h"

#include "base/units.h"
#include "model/catalogue.h"

#include <inttypes.h>
#include <string.h>

bool amounts_equal(const struct sim_amounts *a, const struct sim_amounts *b)
{
    return memcmp(a->of, b->of, sizeof a->of) == 0;
}

uint32_t mig_partitions_per_gpu(const struct instance_type *type, uint32_t resource)
{
    uint32_t counts[SIM_MIG_PROFILES] = {0};
    uint32_t *count = &counts[resource - SIM_MIG];
    *count = MIG_SLICES_PER_GPU;
    while (*count > 1 && !catalogue_mig_layout_fits(type->gpu_model, counts))
        --*count;
    return *count;
}

struct sim_amounts amounts_of_node(const struct instance_type *types, const struct nodeset_type *listed)
{
    const struct instance_type *type = &types[listed->type];
    struct sim_amounts capacity = {{type->size[SIM_GPU], type->size[SIM_CPU], type->size[SIM_MEMORY]}};
    for (int profile = 0; profile < SIM_MIG_PROFILES; profile++) {
        capacity.of[SIM_MIG + profile] = (int64_t)listed->mig[profile] * (type->size[SIM_GPU] / SIM_WHOLE);
        if (listed->mig[profile])
            capacity.of[SIM_GPU] = 0;
    }
    return capacity;
}

/* Gives the resources whose bit is set, and always the accelerators that are there. */
static struct written_amounts only(const struct sim_amounts *amounts, unsigned resources)
{
    struct written_amounts written = {0};
    for (int resource = 0; resource < SIM_RESOURCES; resource++) {
        const bool is_accelerator = resource != SIM_CPU && resource != SIM_MEMORY;
        written.given[resource] = is_accelerator ? amounts->of[resource] != 0 : resources >> resource & 1;
        written.amounts.of[resource] = written.given[resource] ? amounts->of[resource] : 0;
    }
    return written;
}

struct written_amounts amounts_in_full(const struct sim_amounts *amounts)
{
    return only(amounts, 1U << SIM_CPU | 1U << SIM_MEMORY);
}

struct written_amounts amounts_shortest(const struct sim_amounts *amounts, const struct instance_type *type)
{
    const int64_t cpus = amounts->of[SIM_CPU];
    const int64_t instances = type->size[SIM_CPU] && cpus < SIM_UNLIMITED ? cpus / type->size[SIM_CPU] : 0;
    const struct written_amounts candidates[] = {
        {.instances = instances * SIM_WHOLE, .instances_given = true},
        only(amounts, 0),
        only(amounts, 1U << SIM_CPU),
        only(amounts, 1U << SIM_MEMORY),
    };
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        const struct sim_amounts filled = ratio_fill(&candidates[i], type);
        if (amounts_equal(&filled, amounts))
            return candidates[i];
    }
    return amounts_in_full(amounts);
}

static void write_term(int64_t amount, int resource, const struct instance_type *type, struct text *out)
{
    static const char *const UNITS[] = {[SIM_GPU] = "gpus", [SIM_CPU] = "cpus", [SIM_MEMORY] = "gib"};
    const char *unit = resource < SIM_MIG ? UNITS[resource] : type->mig_profiles[resource - SIM_MIG].name;
    if (amount >= SIM_UNLIMITED)
        text_printf(out, "unlimited %s%s", resource < SIM_MIG ? "" : "mig-", unit);
    else if (resource >= SIM_MIG)
        text_printf(out, "%" PRId64 " mig-%s", amount, unit);
    else if (resource != SIM_MEMORY)
        text_printf(out, "%s %s", thousandths_format(amount).text, unit);
    else if (amount % MIB_IN_GIB)
        text_printf(out, "%" PRId64 " mib", amount);
    else
        text_printf(out, "%" PRId64 " gib", amount / MIB_IN_GIB);
}

void amounts_write_given(const struct written_amounts *written, const struct instance_type *type, struct text *out)
{
    size_t terms = 0;
    if (written->instances_given && ++terms)
        text_printf(out, "%s instance%s", thousandths_format(written->instances).text,
                    written->instances == SIM_WHOLE ? "" : "s");
    for (int resource = 0; resource < SIM_RESOURCES; resource++) {
        if (!written->given[resource])
            continue;
        text_printf(out, "%s", terms++ ? ", " : "");
        write_term(written->amounts.of[resource], resource, type, out);
    }
    if (!terms)
        text_printf(out, "0");
}
