#include "input/trace/corrections.h"

#include <string.h>

struct correction {
    const struct setting *setting;
    enum field field;
    uint32_t next; /* for the same id, or NO_NAME */
    bool used;
};

struct corrections {
    struct names ids;
    VECTOR(uint32_t) first; /* by id */
    VECTOR(struct correction) all;
    struct slice own_cells[FIELD_COUNT];
};

static bool add_correction(struct corrections *corrections, const struct setting *setting, struct error *error)
{
    const char *point = strrchr(setting->argument, '.');
    const enum field field = point ? field_named(slice_of(point + 1)) : FIELD_COUNT;
    if (field == FIELD_COUNT)
        return error_at(error, setting->where, "%s names no job and field; write it as job.1234.partition",
                        setting->name);
    const uint32_t id = names_intern(&corrections->ids, setting->argument, (size_t)(point - setting->argument));
    if (id == NO_NAME || (id == corrections->first.count && !VECTOR_PUSH(corrections->first, NO_NAME)) ||
        !VECTOR_PUSH(corrections->all, (struct correction){setting, field, corrections->first.items[id], false}))
        return error_no_memory(error);
    corrections->first.items[id] = (uint32_t)corrections->all.count - 1;
    return true;
}

bool corrections_open(struct reading *reading)
{
    const struct section *section = reading->options->corrections;
    if (!section)
        return true;
    reading->corrections = calloc(1, sizeof *reading->corrections);
    if (!reading->corrections)
        return error_no_memory(reading->error);
    for (uint32_t i = 0; i < section->setting_count; i++)
        if (strcmp(section->settings[i].key->name, "job.*") == 0 && section->settings[i].text &&
            !add_correction(reading->corrections, &section->settings[i], reading->error))
            return false;
    return true;
}

static void apply_for(struct reading *reading, struct slice id)
{
    struct corrections *corrections = reading->corrections;
    const uint32_t known = id.length ? names_find(&corrections->ids, id.text, id.length) : NO_NAME;
    for (uint32_t at = known == NO_NAME ? NO_NAME : corrections->first.items[known]; at != NO_NAME;) {
        struct correction *correction = &corrections->all.items[at];
        reading->cells[correction->field] = slice_of(correction->setting->text);
        correction->used = true;
        at = correction->next;
    }
}

void corrections_apply(struct reading *reading)
{
    struct slice *own = reading->corrections->own_cells;
    memcpy(own, reading->cells, sizeof reading->cells);
    apply_for(reading, own[FIELD_ARRAY]);
    apply_for(reading, own[FIELD_ID]);
}

void corrections_undo(struct reading *reading)
{
    memcpy(reading->cells, reading->corrections->own_cells, sizeof reading->cells);
}

void corrections_close(struct reading *reading, bool complete)
{
    struct corrections *corrections = reading->corrections;
    if (!corrections)
        return;
    for (size_t i = 0; complete && i < corrections->all.count; i++)
        if (!corrections->all.items[i].used)
            warn_at(reading->warnings, corrections->all.items[i].setting->where,
                    "%s has no effect, since the trace has no such job", corrections->all.items[i].setting->name);
    names_free(&corrections->ids);
    VECTOR_FREE(corrections->first);
    VECTOR_FREE(corrections->all);
    free(corrections);
    reading->corrections = NULL;
}
