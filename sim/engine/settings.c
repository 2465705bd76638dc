#include "engine/settings.h"

#include "model/limits.h"
#include "model/version1.h"

#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

void settings_apply_event(struct sim *sim, const struct change *change)
{
    struct settings *settings = &sim->settings;
    if (!sim->own_sections) {
        sim->own_sections =
            arena_copy(&sim->arena, settings->sections, settings->section_count, sizeof *settings->sections);
        if (!got_memory(sim, sim->own_sections))
            return;
        settings->sections = sim->own_sections;
        got_memory(sim, settings_index(settings, &sim->arena));
    }
    for (uint32_t i = 0; i < change->section_count; i++)
        sim->own_sections[change->sections[i].index] = change->sections[i].section;
}

struct where settings_where(const struct sim *sim, const char *section, const char *name, const char *key)
{
    const struct section *found = settings_section(&sim->settings, section, name);
    const struct setting *setting = key ? section_setting(found, key) : NULL;
    if (setting)
        return setting->where;
    return found ? found->where : (struct where){0};
}

/* Whether the policy's key of that name was set apart; see model/version1.h. */
static bool is_set_apart(const struct sim_policy *policy, const char *section, const char *key)
{
    for (const struct sim_key *own = policy->keys; own && own->name; own++) {
        const char *declared = version1_declared_name(own->name);
        if (declared && !strcmp(own->section, section) && !fnmatch(declared, key, 0))
            return true;
    }
    return false;
}

static const struct setting *find_setting(const struct sim *sim, const char *section, const char *name, const char *key)
{
    const struct section *found = settings_section(&sim->settings, section, name);
    if (sim->policy->version != 1)
        return section_setting(found, key);
    char renamed[4 * MOST_NAME_BYTES];
    snprintf(renamed, sizeof renamed, VERSION1_PREFIX "%s", section);
    const struct section *own = settings_section(&sim->settings, renamed, name);
    snprintf(renamed, sizeof renamed, VERSION1_PREFIX "%s", key);
    return own ? section_setting(own, key)
               : section_setting(found, is_set_apart(sim->policy, section, key) ? renamed : key);
}

const char *sim_setting_text(const struct sim *sim, const char *section, const char *name, const char *key)
{
    const struct setting *setting = find_setting(sim, section, name, key);
    return setting ? setting->text : NULL;
}

double sim_setting_number(const struct sim *sim, const char *section, const char *name, const char *key)
{
    const struct setting *setting = find_setting(sim, section, name, key);
    return setting ? setting->number : NAN;
}

static struct sim_setting public_view(const struct setting *setting)
{
    if (!setting)
        return (struct sim_setting){.number = NAN};
    return (struct sim_setting){.key = setting->name,
                                .pattern = setting->key->name,
                                .argument = setting->argument,
                                .text = setting->text,
                                .number = setting->number,
                                .written = setting->written};
}

struct sim_setting sim_setting(const struct sim *sim, const char *section, const char *name, const char *key)
{
    return public_view(section_setting(settings_section(&sim->settings, section, name), key));
}

bool sim_next_section(const struct sim *sim, const char *section, uint32_t *cursor, const char **name)
{
    while (*cursor < sim->settings.section_count) {
        const struct section *next = &sim->settings.sections[(*cursor)++];
        if (strcmp(next->kind, section) == 0) {
            *name = next->name;
            return true;
        }
    }
    return false;
}

bool sim_next_setting(const struct sim *sim, const char *section, const char *name, uint32_t *cursor,
                      struct sim_setting *setting)
{
    const struct section *found = settings_section(&sim->settings, section, name);
    if (!found || *cursor >= found->setting_count)
        return false;
    *setting = public_view(&found->settings[(*cursor)++]);
    return true;
}
