#include "input/trace/fields.h"

#include "base/units.h"
#include "simcluster/types.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *name, *other_names;
    enum quantity quantity;
} fields[FIELD_COUNT] = {
    [FIELD_ID] = {"id", "job_id", QUANTITY_NONE},
    [FIELD_SUBMIT] = {"submit", "submit_time submission_time arrival_time arrival", QUANTITY_TIME},
    [FIELD_RUNTIME] = {"runtime", "duration", QUANTITY_TIME},
    [FIELD_TIME_LIMIT] = {"time_limit", "", QUANTITY_TIME},
    [FIELD_RECORDED_START] = {"recorded_start", "start_time start", QUANTITY_TIME},
    [FIELD_RECORDED_END] = {"recorded_end", "end_time end", QUANTITY_TIME},
    [FIELD_RECORDED_WAIT] = {"recorded_wait", "", QUANTITY_TIME},
    [FIELD_USER] = {"user", "", QUANTITY_NONE},
    [FIELD_AFTER] = {"after", "", QUANTITY_NONE},
    [FIELD_ELIGIBLE] = {"eligible", "", QUANTITY_TIME},
    [FIELD_CANCELLED] = {"cancelled", "", QUANTITY_TIME},
    [FIELD_ARRAY] = {"array", "", QUANTITY_NONE},
    [FIELD_ARRAY_LIMIT] = {"array_limit", "", QUANTITY_NONE},
    [FIELD_HOSTS] = {"recorded_hosts", "", QUANTITY_NONE},
    [FIELD_TEAM] = {"team", "account", QUANTITY_NONE},
    [FIELD_PRIORITY] = {"priority", "priority_class", QUANTITY_NONE},
    [FIELD_NODES] = {"nodes", "", QUANTITY_NONE},
    [FIELD_TASKS] = {"tasks", "", QUANTITY_NONE},
    [FIELD_MIN_COUNT] = {"min_count", "", QUANTITY_NONE},
    [FIELD_CPUS] = {"cpus", "", QUANTITY_AMOUNT},
    [FIELD_MEMORY] = {"memory_gib", "", QUANTITY_MEMORY},
    [FIELD_GPUS] = {"gpus", "", QUANTITY_AMOUNT},
    [FIELD_GPU_SHARE] = {"gpu_share", "", QUANTITY_AMOUNT},
    [FIELD_MIG] = {"mig", "", QUANTITY_NONE},
    [FIELD_TOTAL_CPUS] = {"total_cpus", "", QUANTITY_AMOUNT},
    [FIELD_TOTAL_MEMORY] = {"total_memory_gib", "", QUANTITY_MEMORY},
    [FIELD_TOTAL_GPUS] = {"total_gpus", "", QUANTITY_AMOUNT},
    [FIELD_INSTANCE_TYPES] = {"instance_types", "instance_type", QUANTITY_NONE},
    [FIELD_GPU_MODEL] = {"gpu_model", "gpu_models", QUANTITY_NONE},
    [FIELD_STORAGE] = {"storage", "", QUANTITY_NONE},
    [FIELD_PARTITION] = {"partition", "", QUANTITY_NONE},
    [FIELD_QOS] = {"qos", "", QUANTITY_NONE},
    [FIELD_EXCLUSIVE] = {"exclusive", "", QUANTITY_NONE},
    [FIELD_CHECKPOINT] = {"checkpoint", "", QUANTITY_TIME},
    [FIELD_SPEED] = {"speed", "", QUANTITY_NONE},
    [FIELD_FEATURES] = {"features", "", QUANTITY_NONE},
    [FIELD_RESERVATION] = {"reservation", "", QUANTITY_NONE},
    [FIELD_TOPOLOGY] = {"topology", "", QUANTITY_NONE},
    [FIELD_SLICE] = {"slice", "", QUANTITY_NONE},
    [FIELD_SPAN_SPEED] = {"span_speed", "", QUANTITY_NONE},
    [FIELD_SWITCHES] = {"switches", "", QUANTITY_NONE},
    [FIELD_SEGMENT_SIZE] = {"segment_size", "", QUANTITY_NONE},
    [FIELD_TOLERATIONS] = {"tolerations", "", QUANTITY_NONE},
    [FIELD_RESOURCES] = {"extra_resources", "", QUANTITY_NONE},
};

const char *field_name(enum field field)
{
    return fields[field].name;
}

enum quantity field_quantity(enum field field)
{
    return fields[field].quantity;
}

int rank_among(const char *names, struct slice header)
{
    struct slice list = slice_of(names), name;
    for (int rank = 0; slice_next(&list, ' ', &name); rank++) {
        struct short_text word = {{0}};
        memcpy(word.text, name.text, name.length < sizeof word.text ? name.length : sizeof word.text - 1);
        if (slice_is_word(header, word.text))
            return rank;
    }
    return NO_MATCH;
}

int field_match(enum field field, struct slice header)
{
    if (slice_is_word(header, fields[field].name))
        return 0;
    const int rank = rank_among(fields[field].other_names, header);
    return rank == NO_MATCH ? NO_MATCH : rank + 1;
}

enum field field_named(struct slice name)
{
    enum field field = 0;
    while (field < FIELD_COUNT && field_match(field, name) == NO_MATCH)
        field++;
    return field;
}

bool field_unit_parse(enum field field, struct slice text, double *out)
{
    /* Memory is read a million at a time, since memory_parse rounds to MiB. */
    enum { MANY = 1 << 20 };
    struct short_text counted;
    const enum quantity quantity = field_quantity(field);
    if (!text.length || text.length > sizeof counted.text / 2 || quantity == QUANTITY_NONE)
        return false;
    if (quantity == QUANTITY_AMOUNT) {
        const bool valid = number_parse(text, out) && *out > 0;
        *out *= SIM_WHOLE;
        return valid;
    }
    if (text.length > 1 && text.text[0] == '1' && !is_digit(text.text[1]) && text.text[1] != '.')
        text = (struct slice){text.text + 1, text.length - 1};
    const int times = is_digit(text.text[0]) ? 0 : quantity == QUANTITY_MEMORY ? MANY : 1;
    snprintf(counted.text, sizeof counted.text, "%.0d%.*s", times, SLICE_ARGUMENTS(text));
    int64_t value = 0;
    const bool valid = quantity == QUANTITY_TIME ? duration_parse(slice_of(counted.text), &value)
                                                 : memory_parse(slice_of(counted.text), 1024, &value);
    *out = (double)value / (times ? times : 1);
    return valid && value > 0;
}
