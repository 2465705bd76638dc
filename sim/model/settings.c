#include "model/settings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int compare_title(const struct section *section, const char *kind, const char *name)
{
    const int by_kind = strcmp(section->kind, kind);
    return by_kind ? by_kind : strcmp(section->name ? section->name : "", name ? name : "");
}

static int compare_sections(const void *left, const void *right)
{
    const struct section *const *a = left, *const *b = right;
    return compare_title(*a, (*b)->kind, (*b)->name);
}

bool settings_index(struct settings *settings, struct arena *arena)
{
    const struct section **sorted = arena_array(arena, settings->section_count, sizeof(const struct section *));
    if (!sorted)
        return false;
    for (uint32_t i = 0; i < settings->section_count; i++)
        sorted[i] = &settings->sections[i];
    qsort(sorted, settings->section_count, sizeof(const struct section *), compare_sections);
    settings->sorted = sorted;
    return true;
}

static uint32_t first_not_before(const struct settings *settings, const char *kind, const char *name)
{
    uint32_t low = 0, high = settings->section_count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (compare_title(settings->sorted[middle], kind, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct section *const *settings_of_kind(const struct settings *settings, const char *kind, uint32_t *count)
{
    const uint32_t first = first_not_before(settings, kind, NULL);
    for (*count = 0; first + *count < settings->section_count; ++*count)
        if (strcmp(settings->sorted[first + *count]->kind, kind) != 0)
            break;
    return settings->sorted + first;
}

const struct section *settings_section(const struct settings *settings, const char *kind, const char *name)
{
    const uint32_t at = first_not_before(settings, kind, name);
    return at < settings->section_count && !compare_title(settings->sorted[at], kind, name) ? settings->sorted[at]
                                                                                            : NULL;
}

const struct setting *section_setting(const struct section *section, const char *key)
{
    for (uint32_t i = 0; section && i < section->setting_count; i++)
        if (section->settings[i].name[0] == key[0] && strcmp(section->settings[i].name, key) == 0)
            return &section->settings[i];
    return NULL;
}

const char *section_text(const struct section *section, const char *key)
{
    const struct setting *setting = section_setting(section, key);
    return setting ? setting->text : NULL;
}

double section_number(const struct section *section, const char *key)
{
    const struct setting *setting = section_setting(section, key);
    return setting ? setting->number : NAN;
}

sim_time section_duration(const struct section *section, const char *key)
{
    const double milliseconds = section_number(section, key);
    return milliseconds < (double)SIM_NEVER ? (sim_time)milliseconds : SIM_NEVER;
}
