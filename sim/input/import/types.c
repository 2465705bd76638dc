#include "input/import/types.h"

#include "base/units.h"
#include "model/catalogue.h"
#include "model/limits.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char *ask_about_type(struct importer *importer, const struct imported_type *type, const char *key,
                                  const char *placeholder, const char *question)
{
    return import_ask(importer, type->where, import_printf(importer, "instance.%s.%s", type->type.name, key),
                      placeholder,
                      import_printf(importer, "No file gives the size of %s. %s", type->type.name, question));
}

static int64_t thousandths_of(const char *answer)
{
    double number;
    return number_parse(slice_of(answer), &number) && number > 0 && number < 1e9 ? llround(number * SIM_WHOLE) : 0;
}

/* The texts themselves replace these figures, and are checked, when the scenario is complete. */
static void read_size(const char *cpus, const char *memory, const char *gpus, int64_t size[SIM_BASIC_RESOURCES])
{
    if (cpus)
        size[SIM_CPU] = thousandths_of(cpus);
    if (gpus)
        size[SIM_GPU] = thousandths_of(gpus);
    if (memory)
        memory_parse(slice_of(memory), MIB_IN_GIB, &size[SIM_MEMORY]);
}

static void take_carried_size(struct importer *importer, struct imported_type *type)
{
    const struct outline_section *carried = outline_find(&importer->carried, "instance", type->type.name);
    if (!carried)
        return;
    const char *model = outline_value(&importer->carried, carried, "gpu_model");
    int64_t size[SIM_BASIC_RESOURCES] = {type->type.size[0], type->type.size[1], type->type.size[2]};
    read_size(outline_value(&importer->carried, carried, "cpus"),
              outline_value(&importer->carried, carried, "memory_gib"),
              outline_value(&importer->carried, carried, "gpus"), size);
    if (model)
        type->type.gpu_model = "";
    import_size_type(importer, type, size, model ? model : "", carried->where);
}

struct imported_type *import_type(struct importer *importer, const char *name, struct where where)
{
    const uint32_t index = names_intern(&importer->type_names, name, strlen(name));
    if (index < importer->types.count)
        return importer->types.items[index];
    struct catalogue_entry entry;
    struct imported_type fresh = {.type = {.name = import_printf(importer, "%s", name), .gpu_model = ""},
                                  .where = where};
    importer->discarded = fresh;
    fresh.sized = fresh.in_catalogue = catalogue_find(slice_of(name), &entry);
    if (fresh.sized && !import_allocated(importer, catalogue_instance_type(&entry, &importer->arena, &fresh.type)))
        return &importer->discarded;
    struct imported_type *type = arena_copy(&importer->arena, &fresh, 1, sizeof fresh);
    const bool added = type && index != NO_NAME && VECTOR_PUSH(importer->types, type);
    if (!import_allocated(importer, added))
        return &importer->discarded;
    take_carried_size(importer, type);
    return type;
}

struct imported_type *import_cloud_type(struct importer *importer, const char *name, struct where where)
{
    struct imported_type *type = import_type(importer, name, where);
    if (type->sized)
        return type;
    const char *cpus = ask_about_type(importer, type, "cpus", "COUNT", "How many CPUs has it?");
    const char *memory = ask_about_type(importer, type, "memory_gib", "GIB", "How much memory?");
    const char *gpus = ask_about_type(importer, type, "gpus", "COUNT", "How many GPUs, or 0?");
    int64_t size[SIM_BASIC_RESOURCES] = {0};
    read_size(cpus, memory, gpus, size);
    if (cpus && memory && gpus)
        import_size_type(importer, type, size, "", where);
    return type;
}

void import_limit_type(struct importer *importer, struct imported_type *type, const int64_t usable[SIM_BASIC_RESOURCES],
                       struct where where)
{
    for (int resource = 0; resource < SIM_BASIC_RESOURCES; resource++) {
        static const char *const KEYS[] = {[SIM_GPU] = "gpus", [SIM_CPU] = "cpus", [SIM_MEMORY] = "memory_gib"};
        const bool is_part = resource != SIM_GPU && usable[resource] < type->type.size[resource];
        if (usable[resource] == type->type.size[resource])
            continue;
        outline_replace(&importer->outline, import_section(importer, "instance", type->type.name, where),
                        import_printf(importer, "%s%s", is_part ? "allocatable_" : "", KEYS[resource]), where,
                        resource == SIM_MEMORY
                            ? import_memory(importer, usable[resource])
                            : import_printf(importer, "%s", thousandths_format(usable[resource]).text));
    }
}

const char *import_memory(struct importer *importer, int64_t mib)
{
    return mib % MIB_IN_GIB ? import_printf(importer, "%" PRId64 "Mi", mib)
                            : import_printf(importer, "%" PRId64, mib / MIB_IN_GIB);
}

void import_set_gpu_model(struct importer *importer, struct imported_type *type, const char *model, struct where where)
{
    struct outline *outline = &importer->outline;
    if (!model[0] || type->type.gpu_model[0])
        return;
    type->type.gpu_model = model;
    import_allocated(importer, catalogue_set_mig_profiles(&type->type, &importer->arena));
    outline_set(outline, import_section(importer, "instance", type->type.name, where), "gpu_model", where, "%s", model);
}

void import_size_type(struct importer *importer, struct imported_type *type, const int64_t size[SIM_BASIC_RESOURCES],
                      const char *gpu_model, struct where where)
{
    static const struct {
        const char *key;
        int resource;
        int64_t most;
    } PARTS[] = {{"cpus", SIM_CPU, (int64_t)MOST_NODE_CPUS * SIM_WHOLE},
                 {"memory_gib", SIM_MEMORY, (int64_t)MOST_NODE_GIB * MIB_IN_GIB},
                 {"gpus", SIM_GPU, (int64_t)MOST_NODE_GPUS * SIM_WHOLE}};
    struct outline *outline = &importer->outline;
    for (size_t i = 0; i < COUNT_OF(PARTS); i++) {
        const int resource = PARTS[i].resource;
        const char *value = resource == SIM_MEMORY
                                ? import_memory(importer, size[resource])
                                : import_printf(importer, "%s", thousandths_format(size[resource]).text);
        if (size[resource] > PARTS[i].most)
            fail_at(importer->error, where, "%s = %s is more than one node may have", PARTS[i].key, value);
        else if (size[resource] != type->type.size[resource])
            outline_set(outline, import_section(importer, "instance", type->type.name, where), PARTS[i].key, where,
                        "%s", value);
        type->type.size[resource] = size[resource] > PARTS[i].most ? 0 : (int32_t)size[resource];
    }
    type->sized = true;
    import_set_gpu_model(importer, type, gpu_model, where);
}

const char *import_gpu_model(struct importer *importer, const char *product)
{
    static const char *const MODELS[] = {"h100", "h200", "gb200", "b200", "b300", "l40s", "l4", "a10g", "t4"};
    if (!product[0])
        return "";
    const char *words = import_printf(importer, "-%s-", import_nodeset_id(importer, product));
    if (strstr(words, "-a100-") && strstr(words, "-80gb-"))
        return "a100-80gb";
    if (strstr(words, "-a100-") && (strstr(words, "-40gb-") || strstr(words, "-tesla-")))
        return "a100-40gb";
    for (size_t i = 0; i < COUNT_OF(MODELS); i++)
        if (strstr(words, import_printf(importer, "-%s-", MODELS[i])))
            return MODELS[i];
    return import_nodeset_id(importer, product);
}

static bool has_mig_model(struct importer *importer, struct imported_type *type, struct where where)
{
    if (type->in_catalogue || type->type.gpu_model[0])
        return true;
    const char *model = ask_about_type(importer, type, "gpu_model", "MODEL",
                                       "Which GPU do its MIG partitions cut, such as a100-40gb or h100?");
    import_set_gpu_model(importer, type, model ? model : "", where);
    return model;
}

bool import_has_mig_profile(const struct imported_type *type, const char *profile)
{
    struct error ignored;
    return catalogue_mig_profile(&type->type, slice_of(profile), type->where, &ignored) != SIM_NONE;
}

uint32_t import_mig_resource(struct importer *importer, struct imported_type *type, const char *profile,
                             struct where where)
{
    if (!has_mig_model(importer, type, where) || import_failed(importer))
        return SIM_NONE;
    struct instance_type with_gpus = type->type;
    if (!type->sized)
        with_gpus.size[SIM_GPU] = SIM_WHOLE;
    const uint32_t index = catalogue_mig_profile(&with_gpus, slice_of(profile), where, importer->error);
    return index == SIM_NONE ? SIM_NONE : SIM_MIG + index;
}

/* NVIDIA's all-balanced: two of the smallest profile, one of two slices and one of three. */
static void write_balanced(const struct instance_type *type, struct text *layout)
{
    for (uint32_t slices = 1; slices <= 3; slices++)
        for (uint32_t i = 0; i < type->mig_profile_count; i++)
            if (type->mig_profiles[i].compute_slices == slices) {
                text_printf(layout, "%s%s: %d", slices > 1 ? ", " : "", type->mig_profiles[i].name, slices > 1 ? 1 : 2);
                break;
            }
}

/* "2-1g.10gb-1-3g.40gb": counts and profiles in turn. */
static void write_mixed(struct slice terms, struct text *layout)
{
    int64_t number;
    for (struct slice count, profile; slice_next(&terms, '-', &count);) {
        if (!integer_parse(count, &number) || !slice_next(&terms, '-', &profile)) {
            text_clear(layout);
            return;
        }
        text_printf(layout, "%s%.*s: %" PRId64, layout->bytes.count ? ", " : "", SLICE_ARGUMENTS(profile), number);
    }
}

const char *import_mig_layout(struct importer *importer, struct imported_type *type, const char *label,
                              const char *nodeset, struct where where)
{
    struct text layout = {0};
    if (!label[0] || same_word(label, "all-disabled") || !has_mig_model(importer, type, where))
        return "";
    if (same_word(label, "all-balanced")) {
        write_balanced(&type->type, &layout);
    } else if (strncmp(label, "mixed-", strlen("mixed-")) == 0) {
        write_mixed(slice_of(label + strlen("mixed-")), &layout);
    } else if (strncmp(label, "all-", strlen("all-")) == 0 && is_digit(label[strlen("all-")])) {
        const char *profile = label + strlen("all-");
        const uint32_t resource = import_mig_resource(importer, type, profile, where);
        if (resource != SIM_NONE)
            text_printf(&layout, "%s: %u", profile, mig_partitions_per_gpu(&type->type, resource));
    }
    const char *known = import_keep(importer, &layout);
    if (!known[0])
        known = import_ask(importer, where, import_printf(importer, "nodeset.%s.mig", nodeset), "'PROFILE: COUNT'",
                           import_printf(importer, "How does the MIG layout \"%s\" cut each GPU?", label));
    return known ? known : "";
}

void import_count_quota(struct importer *importer, struct imported_type *type, const struct sim_amounts *quota)
{
    for (int resource = 0; resource < SIM_RESOURCES; resource++)
        type->quotas.of[resource] = ratio_scale(type->quotas.of[resource] + quota->of[resource], 1, 1);
    importer->has_quotas = type->is_listed = true;
}

void import_write_amounts(struct importer *importer, struct outline_section *holder, const char *prefix,
                          const struct imported_type *type, const struct written_amounts *amounts, struct where where)
{
    struct text text = {0};
    amounts_write_given(amounts, &type->type, &text);
    outline_set(&importer->outline, holder, import_printf(importer, "%s.%s", prefix, type->type.name), where, "%s",
                import_keep(importer, &text));
}

void import_amounts(struct importer *importer, struct outline_section *holder, const char *prefix,
                    struct imported_type *type, const struct written_amounts *amounts, struct where where)
{
    const struct sim_amounts filled = ratio_fill(amounts, &type->type);
    if (strcmp(prefix, "quota") == 0 &&
        !outline_value(&importer->outline, holder, import_printf(importer, "quota.%s", type->type.name)))
        import_count_quota(importer, type, &filled);
    import_write_amounts(importer, holder, prefix, type, amounts, where);
}

struct outline_section *import_nodeset(struct importer *importer, const char *id, struct imported_type *type,
                                       int64_t static_count, struct where where)
{
    struct outline *outline = &importer->outline;
    struct outline_section *nodeset = import_section(importer, "nodeset", id, where);
    outline_set(outline, nodeset, "instance_types", where, "%s", type->type.name);
    if (static_count)
        outline_set(outline, nodeset, "static_node_count", where, "%" PRId64, static_count);
    return nodeset;
}
