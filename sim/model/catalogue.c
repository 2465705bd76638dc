#include "model/catalogue.h"

#include "base/text.h"
#include "base/units.h"
#include "model/limits.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { MEMORY_SLICES_PER_GPU = 8 };

static const char INSTANCE_TYPES[] = {
#include "sim/model/catalogue/instance-types.csv.inc"
};

static const char MIG_PROFILES[] = {
#include "sim/model/catalogue/mig-profiles.csv.inc"
};

/* A partition takes some adjacent memory slices, beginning at one of a few places. */
struct mig_shape {
    struct slice name;
    uint32_t compute_slices, memory_slices;
    uint32_t starts; /* a bit for each slice at which it may begin */
};

static struct slice rows_of(const char *table, size_t length)
{
    struct slice rows = {table, length}, header;
    slice_next(&rows, '\n', &header);
    return rows;
}

static struct slice take_field(struct slice *row)
{
    struct slice field = {"", 0};
    slice_next(row, ',', &field);
    return field;
}

static double take_number(struct slice *row)
{
    double number = NAN;
    number_parse(take_field(row), &number);
    return number;
}

static void take_text(struct slice *row, char *out, size_t size)
{
    const struct slice field = take_field(row);
    snprintf(out, size, "%.*s", SLICE_ARGUMENTS(field));
}

struct slice catalogue_rows(void)
{
    return rows_of(INSTANCE_TYPES, sizeof INSTANCE_TYPES);
}

bool catalogue_next(struct slice *rows, struct catalogue_entry *out)
{
    struct slice row;
    if (!slice_next(rows, '\n', &row))
        return false;
    take_text(&row, out->name, sizeof out->name);
    take_text(&row, out->provider, sizeof out->provider);
    take_text(&row, out->architecture, sizeof out->architecture);
    out->size[SIM_CPU] = (int32_t)lround(take_number(&row) * SIM_WHOLE);
    out->size[SIM_MEMORY] = (int32_t)ceil(take_number(&row) * 1024);
    out->size[SIM_GPU] = (int32_t)lround(take_number(&row) * SIM_WHOLE);
    take_text(&row, out->gpu_model, sizeof out->gpu_model);
    out->price = take_number(&row);
    return true;
}

bool catalogue_find(struct slice name, struct catalogue_entry *out)
{
    struct slice rows = catalogue_rows(), row;
    while (slice_next(&rows, '\n', &row)) {
        struct slice fields = row;
        const struct slice found = take_field(&fields);
        if (found.length == name.length && memcmp(found.text, name.text, name.length) == 0)
            return catalogue_next(&row, out);
    }
    return false;
}

static uint32_t mig_shapes(const char *gpu_model, struct mig_shape shapes[SIM_MIG_PROFILES])
{
    uint32_t count = 0;
    struct slice rows = rows_of(MIG_PROFILES, sizeof MIG_PROFILES), row, start;
    while (count < SIM_MIG_PROFILES && slice_next(&rows, '\n', &row)) {
        if (!slice_is_word(take_field(&row), gpu_model))
            continue;
        struct mig_shape *shape = &shapes[count++];
        *shape = (struct mig_shape){.name = take_field(&row)};
        shape->compute_slices = (uint32_t)take_number(&row);
        shape->memory_slices = (uint32_t)take_number(&row);
        while (slice_next(&row, ' ', &start))
            shape->starts |= 1U << (start.text[0] - '0');
    }
    return count;
}

bool catalogue_set_mig_profiles(struct instance_type *type, struct arena *arena)
{
    struct mig_shape shapes[SIM_MIG_PROFILES];
    type->mig_profile_count = mig_shapes(type->gpu_model, shapes);
    for (uint32_t i = 0; i < type->mig_profile_count; i++) {
        type->mig_profiles[i].name = arena_text(arena, shapes[i].name.text, shapes[i].name.length);
        type->mig_profiles[i].compute_slices = shapes[i].compute_slices;
        if (!type->mig_profiles[i].name)
            return false;
    }
    return true;
}

bool catalogue_instance_type(const struct catalogue_entry *entry, struct arena *arena, struct instance_type *out)
{
    *out = (struct instance_type){.name = arena_string(arena, entry->name),
                                  .gpu_model = arena_string(arena, entry->gpu_model),
                                  .price = entry->price,
                                  .spot_price = NAN,
                                  .speed = 1};
    memcpy(out->size, entry->size, sizeof out->size);
    memcpy(out->allocatable, entry->size, sizeof out->allocatable);
    return out->name && out->gpu_model && catalogue_set_mig_profiles(out, arena);
}

uint32_t catalogue_mig_profile(const struct instance_type *type, struct slice name, struct where where,
                               struct error *error)
{
    struct slice bare = name;
    if (bare.length > 3 && strncasecmp(bare.text, "mig", 3) == 0)
        bare = (struct slice){bare.text + 3, bare.length - 3};
    if (!type->mig_profile_count || type->size[SIM_GPU] < SIM_WHOLE) {
        error_at(error, where,
                 "%s has no GPU that mig can cut; its gpu_model must be a100-40gb, a100-80gb, h100, h200, b200, gb200 "
                 "or b300",
                 type->name);
        return SIM_NONE;
    }
    for (uint32_t i = 0; i < type->mig_profile_count; i++)
        if (slice_is_word(bare, type->mig_profiles[i].name))
            return i;
    struct text known = {0};
    for (uint32_t i = 0; i < type->mig_profile_count; i++)
        text_printf(&known, "%s%s", i ? ", " : "", type->mig_profiles[i].name);
    error_at(error, where, "\"%.*s\" is not a mig profile of the %s in %s, which has %s", SLICE_ARGUMENTS(name),
             type->gpu_model, type->name, text_string(&known));
    text_free(&known);
    return SIM_NONE;
}

/* Whether the partitions that are left can all go at or after the slice `at`. */
static bool arrange(const struct mig_shape *shapes, uint32_t shape_count, uint32_t *left, uint32_t at)
{
    bool done = true;
    for (uint32_t i = 0; i < shape_count; i++) {
        if (!left[i])
            continue;
        done = false;
        if (!(shapes[i].starts >> at & 1))
            continue;
        left[i]--;
        const bool arranged = arrange(shapes, shape_count, left, at + shapes[i].memory_slices);
        left[i]++;
        if (arranged)
            return true;
    }
    return done || (at < MEMORY_SLICES_PER_GPU && arrange(shapes, shape_count, left, at + 1));
}

bool catalogue_mig_layout_fits(const char *gpu_model, const uint32_t counts[SIM_MIG_PROFILES])
{
    struct mig_shape shapes[SIM_MIG_PROFILES];
    uint32_t left[SIM_MIG_PROFILES];
    memcpy(left, counts, sizeof left);
    const uint32_t shape_count = mig_shapes(gpu_model, shapes);
    return shape_count && arrange(shapes, shape_count, left, 0);
}

bool gpu_model_is_of_family(const char *model, struct slice name)
{
    char family[MOST_NAME_BYTES];
    for (const char *end = model; (end = strpbrk(end, "-_ ")); end++) {
        snprintf(family, sizeof family, "%.*s", (int)(end - model), model);
        if (*family && slice_is_word(name, family))
            return true;
    }
    return false;
}
