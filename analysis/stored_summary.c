/* kind        owner           part       values
 * "run"       a field                    one
 * "group"     a group kind    a name     none; the groups of a kind are in their order
 * "measure"   a kind, or "run" a measure one for each group of the kind
 * Arrays of any other kind are the data of charts. */
#include "analysis/stored_summary.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define RUN "run"
#define GROUP "group"
#define MEASURE "measure"
#define START_LIMITS "start_limits"

struct stored_name {
    char text[80];
};

static struct stored_name stored_name(const struct start_limits *limits, uint32_t measure)
{
    struct stored_name name;
    if (measure < MEASURE_COUNT)
        snprintf(name.text, sizeof name.text, "%s", MEASURES[measure].name);
    else
        snprintf(name.text, sizeof name.text, "%s_%" PRId64 "ms", MEASURES[MEASURE_STARTED_WITHIN].name,
                 limits->of[measure - MEASURE_STARTED_WITHIN]);
    return name;
}

static void encode_field(struct text *out, const char *field, const char *part, double value)
{
    array_encode(out, (struct array_name){RUN, field, part}, &value, 1);
}

static void encode_measures(const struct run_summary *summary, const char *owner, const struct group_list *groups,
                            struct text *out)
{
    double *values = calloc(groups->count + 1, sizeof *values);
    out->failed |= !values;
    for (uint32_t measure = 0; values && measure < MEASURE_COUNT + summary->start_limits.count; measure++) {
        bool any_known = false;
        for (size_t i = 0; i < groups->count; i++) {
            values[i] = groups->items[i].measures.of[measure];
            any_known |= !isnan(values[i]);
        }
        if (any_known)
            array_encode(out, (struct array_name){MEASURE, owner, stored_name(&summary->start_limits, measure).text},
                         values, groups->count);
    }
    free(values);
}

void summary_encode(const struct run_summary *summary, struct text *out)
{
    double limits[MOST_START_LIMITS] = {0};
    for (uint32_t i = 0; i < summary->start_limits.count; i++)
        limits[i] = (double)summary->start_limits.of[i];
    array_encode(out, (struct array_name){RUN, START_LIMITS, NULL}, limits, summary->start_limits.count);
    encode_field(out, "setup", NULL, (double)summary->setup);
    encode_field(out, "replication", NULL, summary->replication);
    encode_field(out, "resource", NULL, summary->resource);
    encode_field(out, "flags", NULL, summary->flags);
    encode_measures(summary, RUN, &(struct group_list){&(struct group_summary){RUN, summary->overall}, 1, 1}, out);
    for (enum group_kind kind = 0; kind < GROUP_KINDS; kind++) {
        const char *owner = GROUP_KIND_INFO[kind].name;
        if (summary->kinds_left_out >> kind & 1)
            encode_field(out, "left_out", owner, 1);
        for (size_t i = 0; i < summary->groups[kind].count; i++)
            array_encode(out, (struct array_name){GROUP, owner, summary->groups[kind].items[i].name}, NULL, 0);
        encode_measures(summary, owner, &summary->groups[kind], out);
    }
    for (size_t i = 0; i < summary->charts.list.count; i++) {
        const struct named_array *array = &summary->charts.list.items[i];
        array_encode(out, array->name, array->values, array->count);
    }
}

/* 0 if it is absent or not from 0 to `most`. */
static uint64_t whole_field(const struct named_arrays *arrays, const char *field, const char *part, uint64_t most)
{
    const double value = arrays_value(arrays, (struct array_name){RUN, field, part}, 0);
    return value >= 0 && value <= (double)most ? (uint64_t)value : 0;
}

static void decode_fields(const struct named_arrays *arrays, struct run_summary *summary)
{
    summary->setup = whole_field(arrays, "setup", NULL, SETUP_BITS);
    summary->replication = (uint32_t)whole_field(arrays, "replication", NULL, UINT32_MAX);
    summary->resource = (uint32_t)whole_field(arrays, "resource", NULL, SIM_CPU);
    summary->flags = (uint32_t)whole_field(arrays, "flags", NULL, UINT32_MAX);
    for (enum group_kind kind = 0; kind < GROUP_KINDS; kind++)
        summary->kinds_left_out |= (uint32_t)whole_field(arrays, "left_out", GROUP_KIND_INFO[kind].name, 1) << kind;
    for (uint32_t i = 0; i < MOST_START_LIMITS; i++) {
        const double *limits = arrays_find(arrays, (struct array_name){RUN, START_LIMITS, NULL}, i + 1);
        if (limits && limits[i] >= 0 && limits[i] <= (double)SIM_NEVER)
            summary->start_limits.of[summary->start_limits.count++] = (sim_time)limits[i];
    }
}

static void decode_measures(const struct named_arrays *arrays, const struct start_limits *limits, const char *owner,
                            const struct group_list *groups)
{
    for (uint32_t measure = 0; groups->count && measure < MEASURE_COUNT + limits->count; measure++) {
        const double *values =
            arrays_find(arrays, (struct array_name){MEASURE, owner, stored_name(limits, measure).text}, groups->count);
        for (size_t i = 0; values && i < groups->count; i++)
            groups->items[i].measures.of[measure] = values[i];
    }
}

static bool decode_group_or_chart(const struct named_array *array, struct run_summary *summary)
{
    if (strcmp(array->name.kind, GROUP) == 0) {
        for (enum group_kind kind = 0; kind < GROUP_KINDS; kind++)
            if (strcmp(array->name.owner, GROUP_KIND_INFO[kind].name) == 0)
                return summary_add_group(summary, kind, array->name.part);
    } else if (strcmp(array->name.kind, RUN) != 0 && strcmp(array->name.kind, MEASURE) != 0) {
        arrays_copy_one(&summary->charts, array);
    }
    return !summary->charts.failed;
}

static enum decoding decode(const struct named_arrays *arrays, struct run_summary *summary)
{
    decode_fields(arrays, summary);
    for (size_t i = 0; i < arrays->list.count; i++)
        if (!decode_group_or_chart(&arrays->list.items[i], summary))
            return DECODING_NO_MEMORY;
    struct group_summary overall = {RUN, summary->overall};
    decode_measures(arrays, &summary->start_limits, RUN, &(struct group_list){&overall, 1, 1});
    summary->overall = overall.measures;
    for (enum group_kind kind = 0; kind < GROUP_KINDS; kind++)
        decode_measures(arrays, &summary->start_limits, GROUP_KIND_INFO[kind].name, &summary->groups[kind]);
    return summary->replication ? DECODED : DECODING_DAMAGED;
}

enum decoding summary_decode(const char *bytes, size_t size, struct run_summary **out)
{
    struct named_arrays arrays = {0};
    enum decoding result = DECODING_NO_MEMORY;
    *out = summary_create_empty();
    if (*out && arrays_decode(&arrays, bytes, size))
        result = decode(&arrays, *out);
    else if (*out && !arrays.failed)
        result = DECODING_DAMAGED;
    arrays_free(&arrays);
    if (result != DECODED) {
        summary_destroy(*out);
        *out = NULL;
    }
    return result;
}
