#include "model/settings.h"

#include <math.h>
#include <string.h>

const struct section *settings_section(const struct settings *settings, const char *kind, const char *name)
{
    for (uint32_t i = 0; i < settings->section_count; i++) {
        const struct section *section = &settings->sections[i];
        const bool same_name = name && section->name ? strcmp(name, section->name) == 0 : name == section->name;
        if (same_name && strcmp(kind, section->kind) == 0)
            return section;
    }
    return NULL;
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
