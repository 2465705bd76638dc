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
             hint_of(&suggestion, "add that section, even if empty").text);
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

/* A setting with no text removes the key. Adds to *matches; false when out of memory. */
static bool set_in(struct draft_section *section, const struct setting *setting, size_t *matches)
{
    const bool every_argument = setting->argument && strcmp(setting->argument, "*") == 0;
    const size_t before = *matches;
    size_t kept = 0;
    section->changed = true;
    for (size_t i = 0; i < section->settings.count; i++) {
        struct setting old = section->settings.items[i];
        if (old.key == setting->key && (every_argument || strcmp(old.name, setting->name) == 0)) {
            old.text = setting->text;
            old.number = setting->number;
            old.where = setting->where;
            ++*matches;
        }
        if (old.text)
            section->settings.items[kept++] = old;
    }
    section->settings.count = kept;
    if (*matches > before || every_argument || !setting->text)
        return true;
    ++*matches;
    return VECTOR_PUSH(section->settings, *setting);
}

static bool set_everywhere(struct draft *draft, const struct target *target, size_t *matches, struct error *error)
{
    if (!slice_equals(target->name, "*")) {
        const uint32_t section = draft_open(draft, target->kind, target->name, target->setting.where, error);
        return section != SIM_NONE &&
               (set_in(&draft->sections.items[section], &target->setting, matches) || error_no_memory(error));
    }
    for (size_t i = 0; i < draft->sections.count; i++)
        if (draft->sections.items[i].kind == target->kind &&
            !set_in(&draft->sections.items[i], &target->setting, matches))
            return error_no_memory(error);
    return true;
}

static bool apply(struct draft *draft, const struct override *given, struct error *error)
{
    struct override override = *given;
    const struct slice value = slice_trim(slice_of(given->value));
    override.value = arena_text(draft->arena, value.text, value.length);
    override.where.file = arena_string(draft->arena, given->where.file ? given->where.file : "override");
    if (!override.value || !override.where.file)
        return error_no_memory(error);
    struct target target;
    if (!override_target(draft, &override, &target, error))
        return false;
    const bool removes = !value.length && !target.setting.key->fallback;
    size_t matches = 0;
    if ((!removes && !draft_take_value(draft, &target.setting, override.value, error)) ||
        !set_everywhere(draft, &target, &matches, error))
        return false;
    return matches ||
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
