#include "model/ratio.h"

#include "base/units.h"
#include "model/catalogue.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { MIB_PER_GIB = 1024, INSTANCES = SIM_RESOURCES };

static const char UNLIMITED[] = "unlimited";

struct term {
    struct slice text, number, unit;
    bool unlimited;
};

static struct term split_term(struct slice text)
{
    size_t length = sizeof UNLIMITED - 1;
    const bool unlimited = text.length >= length && strncasecmp(text.text, UNLIMITED, length) == 0;
    if (!unlimited)
        for (length = 0; length < text.length && strchr("0123456789.e+", text.text[length]);)
            length++;
    return (struct term){.text = text,
                         .number = {text.text, length},
                         .unit = slice_trim((struct slice){text.text + length, text.length - length}),
                         .unlimited = unlimited};
}

/* A resource, INSTANCES, or SIM_NONE if the unit is none of these words. */
static uint32_t named_unit(struct slice unit)
{
    static const struct {
        const char *name;
        uint32_t resource;
    } UNITS[] = {
        {"gpu", SIM_GPU},  {"accelerator", SIM_GPU}, {"cpu", SIM_CPU},    {"vcpu", SIM_CPU},
        {"core", SIM_CPU}, {"instance", INSTANCES},  {"node", INSTANCES}, {"gib", SIM_MEMORY},
    };
    if (unit.length && (unit.text[unit.length - 1] == 's' || unit.text[unit.length - 1] == 'S'))
        unit.length--;
    for (size_t i = 0; i < COUNT_OF(UNITS); i++)
        if (slice_is_word(unit, UNITS[i].name))
            return UNITS[i].resource;
    return SIM_NONE;
}

static uint32_t unit_of(const struct term *term, const struct instance_type *type, struct where where,
                        struct error *error)
{
    int64_t mib;
    const uint32_t named = named_unit(term->unit);
    if (named != SIM_NONE)
        return named;
    if (term->unit.length > 3 && strncasecmp(term->unit.text, "mig", 3) == 0) {
        const uint32_t profile = catalogue_mig_profile(type, term->unit, where, error);
        return profile == SIM_NONE ? SIM_NONE : SIM_MIG + profile;
    }
    if (term->unit.length && memory_parse(term->text, MIB_PER_GIB, &mib))
        return SIM_MEMORY;
    error_at(error, where, "\"%.*s\" is not an amount such as 2 instances, 16 gpus, 1.5 cpus, 512 gib or 4 mig-1g.10gb",
             SLICE_ARGUMENTS(term->text));
    return SIM_NONE;
}

static bool amount_of(const struct term *term, uint32_t unit, int64_t *out)
{
    double number;
    if (!number_parse(term->number, &number) || number > (double)MOST_QUOTA)
        return false;
    if (unit == SIM_MEMORY) {
        const struct slice memory = named_unit(term->unit) == SIM_MEMORY ? term->number : term->text;
        return memory_parse(memory, MIB_PER_GIB, out) && *out <= MOST_QUOTA;
    }
    if (unit >= SIM_MIG && unit != INSTANCES)
        return integer_parse(term->number, out) && *out <= MOST_QUOTA / SIM_WHOLE;
    *out = llround(number * SIM_WHOLE);
    return *out <= MOST_QUOTA;
}

static bool add_term(const struct term *term, const struct instance_type *type, struct where where,
                     struct written_amounts *out, struct error *error)
{
    const uint32_t unit = unit_of(term, type, where, error);
    if (unit == SIM_NONE)
        return false;
    bool *given = unit == INSTANCES ? &out->instances_given : &out->given[unit];
    int64_t *amount = unit == INSTANCES ? &out->instances : &out->amounts.of[unit];
    if (*given)
        return error_at(error, where, "\"%.*s\" gives an amount a second time; keep one", SLICE_ARGUMENTS(term->text));
    *given = true;
    if (term->unlimited)
        *amount = SIM_UNLIMITED;
    else if (!amount_of(term, unit, amount))
        return error_at(error, where,
                        "\"%.*s\" must begin with a number from 0 to about 1e10, a whole one for mig partitions",
                        SLICE_ARGUMENTS(term->text));
    if (unit == SIM_GPU && *amount && !term->unlimited && !type->size[SIM_GPU])
        return error_at(error, where, "%s has no GPUs; give instances, cpus or gib", type->name);
    return true;
}

bool ratio_parse(struct slice text, const struct instance_type *type, bool is_limit, struct where where,
                 struct written_amounts *out, struct error *error)
{
    *out = (struct written_amounts){0};
    if (slice_equals(text, "0"))
        return true;
    if (is_limit && slice_is_word(text, UNLIMITED)) {
        for (int resource = 0; resource < SIM_RESOURCES; resource++) {
            out->amounts.of[resource] = SIM_UNLIMITED;
            out->given[resource] = true;
        }
        return true;
    }
    for (struct slice item; slice_next(&text, ',', &item);) {
        const struct term term = split_term(item);
        if (term.unlimited && !is_limit)
            return error_at(error, where, "a quota cannot be unlimited; give an amount, and borrow_limit = unlimited");
        if (!add_term(&term, type, where, out, error))
            return false;
    }
    const struct sim_amounts filled = ratio_fill(out, type);
    for (int resource = 0; resource < SIM_BASIC_RESOURCES; resource++)
        if (!out->given[resource] && filled.of[resource] == MOST_QUOTA)
            return error_at(error, where,
                            "by the ratios of %s, this is past the limit of about 1e10 CPUs, GPUs or GiB in a quota",
                            type->name);
    return true;
}

int64_t ratio_scale(int64_t amount, int64_t numerator, int64_t denominator)
{
    if (amount >= SIM_UNLIMITED || numerator >= SIM_UNLIMITED)
        return SIM_UNLIMITED;
    if (!denominator)
        return 0;
    __extension__ const __int128 scaled = (__int128)amount * numerator / denominator;
    return scaled > MOST_QUOTA ? MOST_QUOTA : (int64_t)scaled;
}

/* What the GPUs and partitions bring of CPUs or memory. Partitions bring whole CPUs and GiB, as in HyperPod's CLI. */
static int64_t brought_by_accelerators(const struct sim_amounts *amounts, int64_t slices,
                                       const struct instance_type *type, int resource)
{
    const int64_t gpus = type->size[SIM_GPU], whole = resource == SIM_CPU ? SIM_WHOLE : MIB_PER_GIB;
    const int64_t by_gpus = ratio_scale(amounts->of[SIM_GPU], type->size[resource], gpus);
    const int64_t by_slices = ratio_scale(slices, (int64_t)type->size[resource] * SIM_WHOLE, gpus * MIG_SLICES_PER_GPU);
    if (by_gpus == SIM_UNLIMITED || by_slices == SIM_UNLIMITED)
        return SIM_UNLIMITED;
    return ratio_scale(by_gpus + by_slices / whole * whole, 1, 1);
}

static int64_t compute_slices(const struct sim_amounts *amounts, const struct instance_type *type)
{
    int64_t slices = 0;
    for (uint32_t i = 0; i < type->mig_profile_count; i++) {
        if (amounts->of[SIM_MIG + i] == SIM_UNLIMITED)
            return SIM_UNLIMITED;
        slices += amounts->of[SIM_MIG + i] * type->mig_profiles[i].compute_slices;
    }
    return slices;
}

static int64_t filled_in(const struct written_amounts *written, const struct instance_type *type, int resource)
{
    const struct sim_amounts *amounts = &written->amounts;
    const int64_t slices = compute_slices(amounts, type);
    if (amounts->of[SIM_GPU] || slices)
        return resource == SIM_GPU ? 0 : brought_by_accelerators(amounts, slices, type, resource);
    const int basis = amounts->of[SIM_CPU] ? SIM_CPU : SIM_MEMORY;
    if (amounts->of[basis])
        return resource == SIM_GPU ? 0 : ratio_scale(amounts->of[basis], type->size[resource], type->size[basis]);
    return ratio_scale(written->instances, type->size[resource], SIM_WHOLE);
}

struct sim_amounts ratio_fill(const struct written_amounts *written, const struct instance_type *type)
{
    struct sim_amounts filled = written->amounts;
    for (int resource = 0; resource < SIM_BASIC_RESOURCES; resource++)
        if (!written->given[resource])
            filled.of[resource] = filled_in(written, type, resource);
    return filled;
}

static void write_amount(struct text *out, int64_t amount, int resource)
{
    if (amount >= SIM_UNLIMITED)
        text_printf(out, "%s", UNLIMITED);
    else if (resource == SIM_MEMORY)
        text_printf(out, "%" PRId64, amount % MIB_PER_GIB ? amount : amount / MIB_PER_GIB);
    else
        text_printf(out, "%s", thousandths_format(resource < SIM_MIG ? amount : amount * SIM_WHOLE).text);
}

void amounts_write(struct text *out, const struct sim_amounts *amounts, const struct instance_type *type)
{
    const int64_t memory = amounts->of[SIM_MEMORY];
    if (type->size[SIM_GPU]) {
        write_amount(out, amounts->of[SIM_GPU], SIM_GPU);
        text_printf(out, " gpus, ");
    }
    write_amount(out, amounts->of[SIM_CPU], SIM_CPU);
    text_printf(out, " cpus, ");
    write_amount(out, memory, SIM_MEMORY);
    text_printf(out, memory < SIM_UNLIMITED && memory % MIB_PER_GIB ? " mib" : " gib");
    for (uint32_t i = 0; i < type->mig_profile_count; i++) {
        if (!amounts->of[SIM_MIG + i])
            continue;
        text_printf(out, ", ");
        write_amount(out, amounts->of[SIM_MIG + i], SIM_MIG);
        text_printf(out, " mig-%s", type->mig_profiles[i].name);
    }
}
