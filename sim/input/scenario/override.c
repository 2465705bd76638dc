#include "input/scenario/override.h"

#include "input/scenario/value.h"
#include "model/catalogue.h"
#include "model/limits.h"

#include <stdio.h>
#include <string.h>

/* A type of the catalogue can be amended though no section names it. */
static bool name_exists(const struct draft *draft, const struct section_kind *kind, struct slice name)
{
    struct catalogue_entry entry;
    return slice_equals(name, "*") || draft_find(draft, kind, name) != SIM_NONE ||
           (strcmp(kind->name, "instance") == 0 && catalogue_find(name, &entry));
}

static void refuse_name(const struct draft *draft, const struct override *override, const struct section_kind *kind,
                        const char *rest, struct error *error)
{
    const char *dot = strcmp(kind->name, "instance") == 0 ? strrchr(rest, '.') : strchr(rest, '.');
    if (!dot) {
        error_at(error, override->where, "\"%s\" lacks a name or a key; write %s.NAME.KEY, with * for every name",
                 override->path, kind->name);
        return;
    }
    char name[MOST_NAME_BYTES + 1];
    snprintf(name, sizeof name, "%.*s", (int)(dot - rest), rest);
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < draft->sections.count; i++)
        if (draft->sections.items[i].kind == kind)
            suggestion_offer(&suggestion, draft->sections.items[i].name);
    error_at(error, override->where, "\"%s\" matches nothing: there is no [%s %s]%s", override->path, kind->name, name,
             hint_of(&suggestion, "write that section, or add it with KIND.NAME = add").text);
}

/* Names may hold dots, so the longest one that exists and leaves a key is meant. */
static bool find_named(const struct draft *draft, const struct override *override, const char *rest, struct target *out,
                       struct error *error)
{
    struct error later;
    struct error *mistake = error;
    for (size_t length = strlen(rest); length-- > 1;) {
        out->name = (struct slice){rest, length};
        if (rest[length] != '.' || !name_exists(draft, out->kind, out->name))
            continue;
        if (key_table_name_setting(draft->table, out->kind, slice_of(rest + length + 1), override->where, draft->arena,
                                   &out->setting, mistake))
            return true;
        mistake = &later;
    }
    if (mistake == error)
        refuse_name(draft, override, out->kind, rest, error);
    return false;
}

bool override_target(const struct draft *draft, const struct override *override, struct target *out,
                     struct error *error)
{
    const char *path = override->path, *dot = strchr(path, '.');
    *out = (struct target){.name = slice_of("")};
    if (!dot || strlen(path) > MOST_KEY_BYTES) {
        error_at(error, override->where,
                 "\"%.200s\" is not a path; write section.key or section.name.key, as in scheduler.policy", path);
        return false;
    }
    out->kind = key_table_kind(draft->table, (struct slice){path, (size_t)(dot - path)}, override->where, error);
    if (!out->kind)
        return false;
    if (out->kind->is_study) {
        error_at(error, override->where, "[%s] cannot be overridden; change it in the file", out->kind->name);
        return false;
    }
    if (out->kind->named)
        return find_named(draft, override, dot + 1, out, error);
    if (!key_table_name_setting(draft->table, out->kind, slice_of(dot + 1), override->where, draft->arena,
                                &out->setting, error))
        return false;
    return strcmp(out->kind->name, "scenario") != 0 || strcmp(out->setting.name, "include") != 0 ||
           error_at(error, override->where, "include cannot be overridden; change it in the file");
}

struct override_tally {
    size_t matches, changes;
};

static bool same_value(const struct setting *setting, const struct setting *other)
{
    return setting->text && (setting->number == other->number || strcmp(setting->text, other->text) == 0);
}

static bool is_default(const struct section_kind *kind, const struct setting *setting)
{
    for (size_t i = 0; i < kind->defaults.count; i++)
        if (kind->defaults.items[i].key == setting->key)
            return same_value(setting, &kind->defaults.items[i]);
    return false;
}

/* A setting with no text removes the key. False when out of memory. */
static bool set_in(struct draft_section *section, const struct setting *setting, struct override_tally *tally)
{
    const bool every_argument = setting->argument && strcmp(setting->argument, "*") == 0;
    const size_t before = tally->matches;
    size_t kept = 0;
    section->changed = true;
    for (size_t i = 0; i < section->settings.count; i++) {
        struct setting old = section->settings.items[i];
        if (old.key == setting->key && (every_argument || strcmp(old.name, setting->name) == 0)) {
            tally->changes += !same_value(setting, &old);
            old.text = setting->text;
            old.number = setting->number;
            old.where = setting->where;
            tally->matches++;
        }
        if (old.text)
            section->settings.items[kept++] = old;
    }
    section->settings.count = kept;
    if (tally->matches > before || every_argument || !setting->text)
        return true;
    tally->matches++;
    tally->changes += !is_default(section->kind, setting);
    return VECTOR_PUSH(section->settings, *setting);
}

static bool set_everywhere(struct draft *draft, const struct target *target, struct override_tally *tally,
                           struct error *error)
{
    if (!slice_equals(target->name, "*")) {
        const uint32_t section = draft_open(draft, target->kind, target->name, target->setting.where, error);
        return section != SIM_NONE &&
               (set_in(&draft->sections.items[section], &target->setting, tally) || error_no_memory(error));
    }
    for (size_t i = 0; i < draft->sections.count; i++)
        if (draft->sections.items[i].kind == target->kind &&
            !set_in(&draft->sections.items[i], &target->setting, tally))
            return error_no_memory(error);
    return true;
}

/* NULL unless the path begins with a kind that takes names. */
static const struct section_kind *named_kind_of(const struct draft *draft, const struct override *override)
{
    const char *dot = strchr(override->path, '.');
    struct error ignored;
    const struct section_kind *kind =
        dot && dot[1] ? key_table_kind(draft->table, (struct slice){override->path, (size_t)(dot - override->path)},
                                       override->where, &ignored)
                      : NULL;
    return kind && kind->named && !kind->is_study ? kind : NULL;
}

bool override_is_of_section(const struct draft *draft, const struct override *override)
{
    struct target target;
    struct error ignored;
    return (same_word(override->value, "add") || same_word(override->value, "remove")) &&
           named_kind_of(draft, override) && !override_target(draft, override, &target, &ignored);
}

static bool apply_to_section(struct draft *draft, const struct override *override, struct error *error)
{
    const struct section_kind *kind = named_kind_of(draft, override);
    const struct slice name = slice_of(strchr(override->path, '.') + 1);
    const bool adds = same_word(override->value, "add");
    if (!adds && draft_find(draft, kind, name) == SIM_NONE)
        return error_at(error, override->where, "there is no [%s %.200s] to remove", kind->name, name.text);
    const uint32_t section = draft_open(draft, kind, name, override->where, error);
    if (section != SIM_NONE && adds)
        draft->sections.items[section].settings.count = 0;
    return section != SIM_NONE && (adds || draft_remove(draft, section, error));
}

static bool apply(struct draft *draft, const struct override *given, struct error *error)
{
    struct override override = *given;
    const struct slice value = slice_trim(slice_of(given->value));
    override.value = arena_text(draft->arena, value.text, value.length);
    override.where.file = arena_string(draft->arena, given->where.file ? given->where.file : "override");
    if (!override.value || !override.where.file)
        return error_no_memory(error);
    if (override_is_of_section(draft, &override))
        return apply_to_section(draft, &override, error);
    struct target target;
    if (!override_target(draft, &override, &target, error))
        return false;
    const bool removes = !value.length && !target.setting.key->fallback;
    struct override_tally tally = {0};
    if ((!removes && !draft_take_value(draft, &target.setting, override.value, error)) ||
        !set_everywhere(draft, &target, &tally, error))
        return false;
    const struct applied_override applied = {arena_string(draft->arena, given->path), override.where, tally.changes,
                                             removes};
    if (!applied.path || !VECTOR_PUSH(draft->applied, applied))
        return error_no_memory(error);
    return tally.matches ||
           error_at(error, override.where, "\"%s\" matches nothing: the scenario has no [%s] %s", override.path,
                    target.kind->name, removes || target.setting.argument ? "with such a key" : "section");
}

bool overrides_apply(struct draft *draft, const struct override *overrides, size_t count, struct error *error)
{
    for (size_t i = 0; i < count; i++)
        if (!apply(draft, &overrides[i], error))
            return false;
    return true;
}

void override_warn_if_unused(const struct applied_override *override, bool survives, const char *replaced,
                             struct warnings *warnings)
{
    if (!survives && !override->removes)
        warn_at(warnings, override->where, "%s has no effect: %s", override->path, replaced);
    else if (!override->changes)
        warn_at(warnings, override->where,
                "%s has no effect: the scenario has this value already; give another, or leave the override out",
                override->path);
}

static bool survives(const struct draft *draft, const struct applied_override *override)
{
    for (size_t i = 0; i < draft->sections.count; i++)
        for (size_t j = 0; j < draft->sections.items[i].settings.count; j++)
            if (override_wrote(override, &draft->sections.items[i].settings.items[j]))
                return true;
    return false;
}

void overrides_warn_of_unused(const struct draft *draft, struct warnings *warnings)
{
    for (size_t i = 0; warnings && i < draft->applied.count; i++)
        override_warn_if_unused(&draft->applied.items[i], survives(draft, &draft->applied.items[i]),
                                "a later line of the variant replaces it; put the line with * first", warnings);
}
