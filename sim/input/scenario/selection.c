/* Which instance types a nodeset may use: filters as AWS Deadline Cloud's fleets have them. */
#include "input/scenario/resolver.h"

#include "base/text.h"
#include "base/units.h"
#include "input/scenario/value.h"
#include "model/limits.h"

#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const char *const RANGE_KEYS[SIM_BASIC_RESOURCES] = {
    [SIM_GPU] = "accelerator_count", [SIM_CPU] = "cpu_count", [SIM_MEMORY] = "memory_gib"};
static const char *const FILTER_KEYS[] = {
    "accelerators",           "accelerator_count",      "cpu_count", "memory_gib", "architecture", "provider",
    "allowed_instance_types", "excluded_instance_types"};

struct filter {
    const char *models, *architecture, *provider, *allowed, *excluded; /* NULL if not given */
    struct amount_range ranges[SIM_BASIC_RESOURCES];
};

struct candidate {
    struct known_type *known;
    double price;
};

struct candidates {
    VECTOR(struct candidate) list;
};

static bool read_filter(const struct section *section, bool listed, struct filter *out, struct error *error)
{
    *out = (struct filter){.models = section_text(section, "accelerators"),
                           .architecture = section_text(section, "architecture"),
                           .provider = section_text(section, "provider"),
                           .allowed = section_text(section, "allowed_instance_types"),
                           .excluded = section_text(section, "excluded_instance_types")};
    for (int resource = 0; resource < SIM_BASIC_RESOURCES; resource++)
        if (!amount_range_read(section_setting(section, RANGE_KEYS[resource]), resource, &out->ranges[resource], error))
            return false;
    /* Unless types are picked by name, GPUs come only when they are asked for, and then whole. */
    if (!listed && !out->allowed && !section_text(section, "accelerator_count"))
        out->ranges[SIM_GPU] =
            out->models ? (struct amount_range){SIM_WHOLE, SIM_UNLIMITED} : (struct amount_range){0, 0};
    return true;
}

static bool matches(struct slice written, const char *name)
{
    char pattern[MOST_NAME_BYTES + 1];
    snprintf(pattern, sizeof pattern, "%.*s", SLICE_ARGUMENTS(written));
    return fnmatch(pattern, name, FNM_NOESCAPE) == 0;
}

static bool matches_any(const char *patterns, const char *name)
{
    for (struct slice list = slice_of(patterns), item; list_next(&list, &item);)
        if (matches(item, name))
            return true;
    return false;
}

static bool is_known_model(const struct resolver *resolver, struct slice name)
{
    for (size_t i = 0; i < resolver->known_types.count; i++)
        if (slice_is_word(name, resolver->known_types.items[i]->type.gpu_model))
            return true;
    return false;
}

/* A name that is no model's own stands for its whole family. */
static bool has_model(const struct resolver *resolver, const char *models, const struct instance_type *type)
{
    for (struct slice list = slice_of(models), item; list_next(&list, &item);)
        if (type->size[SIM_GPU] && (slice_is_word(item, type->gpu_model) ||
                                    (gpu_model_is_of_family(type->gpu_model, item) && !is_known_model(resolver, item))))
            return true;
    return false;
}

static bool qualifies(const struct resolver *resolver, const struct filter *filter, const struct known_type *known)
{
    const struct instance_type *type = &known->type;
    for (int resource = 0; resource < SIM_BASIC_RESOURCES; resource++) {
        int64_t size = type->size[resource];
        /* Part of a GPU that the allow list names passes for one. */
        if (resource == SIM_GPU && filter->allowed && size && size < SIM_WHOLE &&
            filter->ranges[resource].low == SIM_WHOLE)
            size = SIM_WHOLE;
        if (size < filter->ranges[resource].low || size > filter->ranges[resource].high)
            return false;
    }
    return (!filter->models || has_model(resolver, filter->models, type)) &&
           (!filter->architecture || strcmp(filter->architecture, known->architecture) == 0) &&
           (!filter->provider || !known->provider || strcmp(filter->provider, known->provider) == 0) &&
           (!filter->allowed || matches_any(filter->allowed, type->name)) &&
           (!filter->excluded || !matches_any(filter->excluded, type->name));
}

/* By price, unknown ones last, then by name. */
static int cheapest_first(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    if (a->price != b->price)
        return a->price < b->price ? -1 : 1;
    return strcmp(a->known->type.name, b->known->type.name);
}

static bool gather_known(struct resolver *resolver, const struct filter *filter, enum market market,
                         struct candidates *out)
{
    if (!resolver_know_all_types(resolver))
        return false;
    for (size_t i = 0; i < resolver->known_types.count; i++) {
        struct known_type *known = resolver->known_types.items[i];
        const struct instance_type *type = &known->type;
        const double price = market == MARKET_SPOT && !isnan(type->spot_price) ? type->spot_price : type->price;
        if (qualifies(resolver, filter, known) &&
            !VECTOR_PUSH(out->list, (struct candidate){known, isnan(price) ? (double)INFINITY : price}))
            return error_no_memory(resolver->error);
    }
    if (out->list.count)
        qsort(out->list.items, out->list.count, sizeof *out->list.items, cheapest_first);
    return true;
}

static bool gather_listed(struct resolver *resolver, const struct filter *filter, const struct setting *listed,
                          struct candidates *out)
{
    for (struct slice list = slice_of(listed->text), name; list_next(&list, &name);) {
        struct known_type *known = resolver_find_type(resolver, name, listed->where);
        if (!known)
            return false;
        for (size_t i = 0; i < out->list.count; i++)
            if (out->list.items[i].known == known)
                return error_at(resolver->error, listed->where, "%s is listed twice; keep one", known->type.name);
        if (qualifies(resolver, filter, known) && !VECTOR_PUSH(out->list, (struct candidate){.known = known}))
            return error_no_memory(resolver->error);
    }
    return true;
}

/* One misspelt model among several would otherwise go unnoticed. */
static bool warn_of_unknown_models(struct resolver *resolver, const struct setting *models)
{
    if (!resolver_know_all_types(resolver))
        return false;
    for (struct slice list = slice_of(models->text), item; list_next(&list, &item);) {
        char typed[100];
        snprintf(typed, sizeof typed, "%.*s", SLICE_ARGUMENTS(item));
        struct suggestion suggestion = {.typed = typed};
        for (size_t i = 0; i < resolver->known_types.count; i++)
            if (*resolver->known_types.items[i]->type.gpu_model)
                suggestion_offer(&suggestion, resolver->known_types.items[i]->type.gpu_model);
        if (!suggestion.nearest || suggestion.distance)
            warn_at(resolver->warnings, models->where, "no instance type has the accelerator \"%s\"%s", typed,
                    hint_of(&suggestion, "check its gpu_model").text);
    }
    return true;
}

static bool warn_of_idle_patterns(struct resolver *resolver, const struct setting *patterns)
{
    if (!patterns || !resolver->warnings)
        return true;
    if (!resolver_know_all_types(resolver))
        return false;
    for (struct slice list = slice_of(patterns->text), item; list_next(&list, &item);) {
        size_t i = 0;
        while (i < resolver->known_types.count && !matches(item, resolver->known_types.items[i]->type.name))
            i++;
        if (i == resolver->known_types.count)
            warn_at(resolver->warnings, patterns->where,
                    "no instance type matches \"%.*s\"; a pattern covers the whole name, as g5.* does",
                    SLICE_ARGUMENTS(item));
    }
    return true;
}

static const struct setting *first_filter(const struct section *section)
{
    for (size_t i = 0; i < COUNT_OF(FILTER_KEYS); i++)
        if (section_setting(section, FILTER_KEYS[i]))
            return section_setting(section, FILTER_KEYS[i]);
    return NULL;
}

static bool refuse_empty(const struct section *section, const struct setting *listed, struct error *error)
{
    const struct setting *first = first_filter(section);
    if (!first)
        return error_at(error, section->where, "[%s %s] needs instance_types%s", section->kind, section->name,
                        strcmp(section->kind, "nodeset") == 0 ? ", a compute_id, or a filter such as accelerators"
                                                              : "");
    struct text filters = {0};
    for (size_t i = 0; i < COUNT_OF(FILTER_KEYS); i++)
        if (section_text(section, FILTER_KEYS[i]))
            text_printf(&filters, "%s%s = %s", filters.bytes.count ? " and " : "", FILTER_KEYS[i],
                        section_text(section, FILTER_KEYS[i]));
    error_at(error, first->where, "no %s passes %s; widen the filter%s",
             listed ? "listed instance type" : "instance type", text_string(&filters),
             listed ? " or list other types" : "");
    text_free(&filters);
    return false;
}

static bool use_candidates(struct resolver *resolver, const struct candidates *candidates, struct nodeset_type **types)
{
    *types = resolver_array(resolver, candidates->list.count, sizeof **types);
    for (size_t i = 0; *types && i < candidates->list.count; i++) {
        (*types)[i].type = resolver_use_type(resolver, candidates->list.items[i].known);
        if ((*types)[i].type == SIM_NONE)
            return false;
    }
    return *types;
}

bool resolve_selection(struct resolver *resolver, const struct section *section, const struct setting *listed,
                       enum market market, struct nodeset_type **types, uint32_t *count)
{
    struct filter filter;
    if (!listed && !first_filter(section))
        return refuse_empty(section, NULL, resolver->error);
    if (!read_filter(section, listed, &filter, resolver->error) ||
        (filter.models && !warn_of_unknown_models(resolver, section_setting(section, "accelerators"))) ||
        !warn_of_idle_patterns(resolver, section_setting(section, "allowed_instance_types")) ||
        !warn_of_idle_patterns(resolver, section_setting(section, "excluded_instance_types")))
        return false;
    struct candidates candidates = {0};
    bool done = listed ? gather_listed(resolver, &filter, listed, &candidates)
                       : gather_known(resolver, &filter, market, &candidates);
    *count = (uint32_t)candidates.list.count;
    done = done &&
           (*count ? use_candidates(resolver, &candidates, types) : refuse_empty(section, listed, resolver->error));
    VECTOR_FREE(candidates.list);
    return done;
}
