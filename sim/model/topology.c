#include "model/topology.h"

#include "base/units.h"
#include "model/limits.h"

#include <string.h>

uint32_t topology_level(const struct topology *topology, struct slice name)
{
    for (uint32_t level = 0; level < topology->level_count; level++)
        if (slice_is_word(name, topology->level_names[level]))
            return level;
    return SIM_NONE;
}

uint32_t level_height(const struct level_list *list, uint32_t level)
{
    for (uint32_t i = 0; i < list->count; i++)
        if (list->levels[i] == level)
            return list->count - i;
    return level == LEVEL_NODE ? 0 : SIM_NONE;
}

/* Takes all up to the first of the separators off the text, and leaves the rest trimmed. */
static struct slice take_until(struct slice *text, const char *separators)
{
    *text = slice_trim(*text);
    size_t length = 0;
    while (length < text->length && !strchr(separators, text->text[length]))
        length++;
    const struct slice word = slice_trim((struct slice){text->text, length});
    length += length < text->length;
    *text = slice_trim((struct slice){text->text + length, text->length - length});
    return word;
}

static bool count_parse(struct slice text, uint32_t *out)
{
    int64_t count;
    if (!integer_parse(text, &count) || count < 1 || count > MOST_TASKS)
        return false;
    *out = (uint32_t)count;
    return true;
}

bool topology_request_parse(struct slice text, struct written_topology *out)
{
    const struct slice mode = take_until(&text, " \t:");
    *out = (struct written_topology){.level = take_until(&text, " \t")};
    if (slice_is_word(mode, "unconstrained"))
        return !out->level.length && !text.length;
    out->mode = slice_is_word(mode, "required") ? TOPOLOGY_REQUIRED : TOPOLOGY_PREFERRED;
    if (!out->level.length || (out->mode == TOPOLOGY_PREFERRED && !slice_is_word(mode, "preferred")))
        return false;
    return !text.length || (out->mode == TOPOLOGY_PREFERRED && slice_is_word(take_until(&text, " \t"), "for") &&
                            duration_parse(text, &out->patience) && out->patience <= MOST_TIME);
}

bool topology_slice_parse(struct slice text, uint32_t *size, struct slice *level)
{
    const bool counted = count_parse(take_until(&text, " \t:"), size);
    *level = take_until(&text, " \t");
    return counted && level->length && !text.length;
}

bool topology_switches_parse(struct slice text, uint32_t *count, sim_time *wait)
{
    *wait = SIM_NEVER;
    int64_t minutes;
    if (!count_parse(take_until(&text, "@"), count))
        return false;
    if (!integer_parse(text, &minutes))
        return !text.length || (duration_parse(text, wait) && *wait <= MOST_TIME);
    /* A bare number is minutes, as in sbatch. */
    if (minutes < 0 || minutes > MOST_TIME / (60 * SIM_SECOND))
        return false;
    *wait = minutes * 60 * SIM_SECOND;
    return true;
}

bool span_speed_next(struct slice *list, struct slice *level, double *speed)
{
    struct slice pair = take_until(list, ",|");
    *level = take_until(&pair, ":");
    return level->length && number_parse(pair, speed) && *speed >= 0.001 && *speed <= 1;
}

bool span_speeds_are_valid(struct slice list)
{
    struct slice level;
    for (double speed; span_speed_next(&list, &level, &speed);)
        if (!list.length)
            return true;
    return false;
}
