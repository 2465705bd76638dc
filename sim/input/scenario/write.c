/* Scenarios and variants back into scenario files. */
#include "input/scenario/ini_file.h"
#include "input/scenario/scenario_private.h"

#include "input/trace/several_files.h"
#include "model/ratio.h"

#include <string.h>

/* A file that cannot be found keeps its path as it is. */
static void append_absolute(struct text *out, const char *path)
{
    char *absolute = realpath(path, NULL);
    text_printf(out, "%s", absolute ? absolute : path);
    free(absolute);
}

static void append_absolute_files(struct text *out, const char *files)
{
    if (!is_path_list(files)) {
        append_absolute(out, files);
        return;
    }
    struct text path = {0};
    for (struct slice rest = slice_of(files), item; slice_next(&rest, ',', &item);) {
        text_printf(out, "%s", path.bytes.count ? ", " : "");
        text_clear(&path);
        text_append(&path, item.text, item.length);
        append_absolute(out, text_string(&path));
    }
    out->failed |= path.failed;
    text_free(&path);
}

static void write_text_key(struct text *out, const char *key, struct text *value)
{
    ini_write_key(out, key, text_string(value));
    out->failed |= value->failed;
    text_free(value);
}

void setting_write(struct text *out, const struct setting *setting)
{
    if (!key_names_a_file(setting->key)) {
        ini_write_key(out, setting->name, setting->text);
        return;
    }
    struct text path = {0};
    append_absolute_files(&path, setting->text);
    write_text_key(out, setting->name, &path);
}

static bool is_scenario_key(const struct setting *setting, const char *name)
{
    return strcmp(setting->key->section, "scenario") == 0 && strcmp(setting->name, name) == 0;
}

static void write_header(struct text *out, const char *kind, const char *name)
{
    if (out->bytes.count)
        text_printf(out, "\n");
    ini_write_header(out, kind, name);
}

bool variant_write(const struct variant *variant, struct text *out, struct error *error)
{
    for (uint32_t i = 0; i < variant->settings.section_count; i++) {
        const struct section *section = &variant->settings.sections[i];
        if (section->name || (section->setting_count && section->settings[0].written))
            write_header(out, section->kind, section->name);
        for (uint32_t j = 0; j < section->setting_count; j++) {
            const struct setting *setting = &section->settings[j];
            if (setting->written && !is_scenario_key(setting, "include") && !is_scenario_key(setting, "baseline"))
                setting_write(out, setting);
        }
    }
    return !out->failed || error_no_memory(error);
}

struct policy_use {
    const struct sim_policy *base;
    const struct sim_policy **by_variant;
    VECTOR(const struct sim_key *) idle_keys; /* those that only unused policies bring */
};

static bool find_idle_keys(const struct scenario *scenario, struct policy_use *use)
{
    const struct key_table *table = &scenario->table;
    for (size_t i = 0; i < table->policies.count; i++)
        for (const struct sim_key *key = table->policies.items[i]->keys; key && key->name; key++) {
            bool used = false;
            for (size_t j = 0; !used && j < scenario->variants.count; j++)
                used = policy_brings_key(use->by_variant[j], key);
            if (!used && !VECTOR_PUSH(use->idle_keys, key))
                return false;
        }
    return true;
}

static bool is_idle(const struct policy_use *use, const struct sim_key *key)
{
    for (size_t i = 0; i < use->idle_keys.count; i++)
        if (use->idle_keys.items[i] == key)
            return true;
    return false;
}

/* What the ratio rule made of a team's quota lines, as comments: written out, they would not follow an override. */
static void write_quota_notes(struct text *out, const struct variant *variant, const struct quota_holder *holder)
{
    for (uint32_t i = 0; i < holder->quota_count; i++) {
        const struct instance_type *type = &variant->types[holder->quotas[i].type];
        text_printf(out, "; in full, on %s: ", type->name);
        amounts_write(out, &holder->quotas[i].nominal, type);
        countables_write_quota(out, &variant->countables, holder->quotas[i].countables);
        text_printf(out, "\n");
    }
}

static void write_full_section(struct text *out, const struct variant *base, const struct section *section,
                               const struct policy_use *use)
{
    uint32_t shown = section->name != NULL;
    for (uint32_t i = 0; i < section->setting_count; i++)
        shown += section->settings[i].written || !is_idle(use, section->settings[i].key);
    if (shown)
        write_header(out, section->kind, section->name);
    if (strcmp(section->kind, "scenario") == 0 && !section_setting(section, "name"))
        ini_write_key(out, "name", base->scenario_name);
    if (strcmp(section->kind, "scheduler") == 0 && !section_setting(section, "policy"))
        ini_write_key(out, "policy", base->policy->name);
    for (uint32_t i = 0; i < section->setting_count; i++) {
        const struct setting *setting = &section->settings[i];
        if ((setting->written || !is_idle(use, setting->key)) && !is_scenario_key(setting, "include"))
            setting_write(out, setting);
    }
}

static bool path_is(const struct override *line, const char *path)
{
    return same_word(line->path, path);
}

/* With `alternatives`, the value is a list with | between its items. */
static void write_line(struct text *out, const struct draft *draft, const struct override *line, bool alternatives)
{
    if (!path_is(line, "trace.file")) {
        ini_write_key(out, line->path, line->value);
        return;
    }
    struct text paths = {0};
    for (struct slice list = slice_of(line->value), item; slice_next(&list, alternatives ? '|' : '\n', &item);) {
        const char *path = draft_locate(draft, item, line->where);
        text_printf(&paths, "%s", paths.bytes.count ? " | " : "");
        append_absolute(&paths, path ? path : "");
        paths.failed |= !path;
    }
    write_text_key(out, line->path, &paths);
}

static void write_studies(struct text *out, const struct scenario *scenario, const struct policy_use *use)
{
    struct arena scratch = {0};
    const struct draft paths = {.path = scenario->draft.path, .arena = &scratch};
    for (size_t i = 1; i < scenario->variants.count; i++) {
        const struct study_section *variant = &scenario->variants.items[i];
        bool names_policy = false;
        write_header(out, "variant", variant->name);
        for (size_t j = 0; j < variant->line_count; j++) {
            write_line(out, &paths, &variant->lines[j], false);
            names_policy |= path_is(&variant->lines[j], "scheduler.policy");
        }
        if (!names_policy && use->by_variant[i] != use->base)
            ini_write_key(out, "scheduler.policy", use->by_variant[i]->name);
    }
    for (size_t i = 0; i < scenario->studies.count; i++) {
        const struct study_section *study = &scenario->studies.items[i];
        if (study->line_count)
            write_header(out, study->name, NULL);
        for (size_t j = 0; j < study->line_count; j++)
            write_line(out, &paths, &study->lines[j], true);
    }
    arena_free(&scratch);
}

static bool find_policy_use(const struct scenario *scenario, struct variant *base, struct policy_use *use)
{
    use->base = base->policy;
    use->by_variant = arena_array(&base->arena, scenario->variants.count, sizeof(const struct sim_policy *));
    for (size_t i = 0; use->by_variant && i < scenario->variants.count; i++) {
        /* A variant that is wrong is reported if it is run. */
        struct error cause = {0};
        struct variant *variant = i ? scenario_resolve(scenario, i, NULL, NULL, 0, NULL, &cause) : NULL;
        if (cause.kind == ERROR_SYSTEM)
            return false;
        use->by_variant[i] = variant ? variant->policy : base->policy;
        variant_destroy(variant);
    }
    return use->by_variant && find_idle_keys(scenario, use);
}

bool scenario_write_resolved(const struct scenario *scenario, struct text *out, struct error *error)
{
    struct variant *base = scenario_resolve(scenario, 0, NULL, NULL, 0, NULL, error);
    if (!base)
        return false;
    struct policy_use use = {0};
    out->failed |= !find_policy_use(scenario, base, &use);
    text_printf(out, "; Every key as it was used. This file runs as it is, from any folder.\n");
    for (uint32_t i = 0, team = 0; !out->failed && i < base->settings.section_count; i++) {
        const struct section *section = &base->settings.sections[i];
        write_full_section(out, base, section, &use);
        if (strcmp(section->kind, "team") == 0)
            write_quota_notes(out, base, &base->hierarchy.teams[team++].holder);
    }
    if (!out->failed)
        write_studies(out, scenario, &use);
    VECTOR_FREE(use.idle_keys);
    variant_destroy(base);
    return !out->failed || error_no_memory(error);
}
