/* Which settings a writer has expressed, and what becomes of the others. */
#include "export/exporter.h"

#include "base/words.h"
#include "input/import/marks.h"
#include "input/scenario/ini_file.h"

#include <string.h>

const struct section *export_section(const struct exporter *exporter, const char *kind, const char *name)
{
    return settings_section(&exporter->variant->settings, kind, name);
}

static void take(struct exporter *exporter, const struct setting *setting)
{
    const uintptr_t address = (uintptr_t)setting;
    exporter->failed |= names_intern(&exporter->taken, &address, sizeof address) == NO_NAME;
}

const struct setting *export_take(struct exporter *exporter, const struct section *section, const char *key)
{
    const struct setting *setting = section_setting(section, key);
    if (setting)
        take(exporter, setting);
    return setting;
}

void export_take_all(struct exporter *exporter, const struct section *section, const char *keys)
{
    for (uint32_t i = 0; section && i < section->setting_count; i++)
        if (option_listed(keys, section->settings[i].key->name))
            take(exporter, &section->settings[i]);
}

void export_carry(struct exporter *exporter, struct carried_line line)
{
    exporter->failed |= !VECTOR_PUSH(exporter->carried, line);
}

void export_carry_setting(struct exporter *exporter, const struct section *section, const char *key)
{
    const struct setting *setting = export_take(exporter, section, key);
    if (setting)
        export_carry(exporter, (struct carried_line){section->kind, section->name, setting->name, setting->text});
}

void export_carry_types(struct exporter *exporter, const struct nodeset *nodeset)
{
    struct text names = {0};
    for (uint32_t i = 0; i < nodeset->type_count; i++)
        text_printf(&names, "%s%s", i ? ", " : "", exporter->variant->types[nodeset->types[i].type].name);
    export_carry(exporter,
                 (struct carried_line){"nodeset", nodeset->name, "instance_types", export_keep(exporter, &names)});
}

bool export_is_left(const struct exporter *exporter, const struct setting *setting)
{
    const uintptr_t address = (uintptr_t)setting;
    return setting->written && names_find(&exporter->taken, &address, sizeof address) == NO_NAME;
}

static bool is_default(const struct setting *setting)
{
    return setting->key->fallback && strcmp(setting->text, setting->key->fallback) == 0;
}

bool export_is_fact(const char *kind, const char *key)
{
    return option_listed("instance, compute, nodeset, resource", kind) ||
           option_listed("restart_overhead, preemption_grace, epoch, nice_from_priority", key);
}

static void account_for(struct exporter *exporter, const struct section *section, struct names *facts)
{
    struct text keys = {0};
    for (uint32_t i = 0; i < section->setting_count; i++) {
        const struct setting *setting = &section->settings[i];
        if (!export_is_left(exporter, setting))
            continue;
        if (export_is_fact(section->kind, setting->key->name)) {
            export_carry_setting(exporter, section, setting->name);
            exporter->failed |= names_intern(facts, setting->name, strlen(setting->name)) == NO_NAME;
        } else if (!is_default(setting)) {
            text_printf(&keys, "%s%s = %s", keys.bytes.count ? "; " : "", setting->name, setting->text);
        }
    }
    const char *left = export_keep(exporter, &keys);
    if (left[0])
        export_note(exporter, NOT_EXPRESSED, section->where, "[%s%s%s] %s", section->kind, section->name ? " " : "",
                    section->name ? section->name : "", left);
}

void export_account_for_rest(struct exporter *exporter)
{
    const struct settings *settings = &exporter->variant->settings;
    struct names facts = {0};
    struct text list = {0};
    for (uint32_t i = 0; i < settings->section_count; i++)
        if (!option_listed("scenario, trace, workload", settings->sections[i].kind))
            account_for(exporter, &settings->sections[i], &facts);
    for (size_t i = 0; i < facts.texts.count; i++)
        text_printf(&list, "%s%s", i ? ", " : "", facts.texts.items[i]);
    names_free(&facts);
    const char *keys = export_keep(exporter, &list);
    if (keys[0])
        export_note(exporter, NOT_EXPRESSED, (struct where){0},
                    "facts about the machines and jobs, which are only kept for a later import: %s", keys);
}

/* The length of a character at `at` that YAML forbids, or takes for the end of a comment's line; else 0. */
static size_t unsafe_length(const char *at)
{
    static const char *const WIDE[] = {"\u2028", "\u2029", "\xef\xbf\xbe", "\xef\xbf\xbf"};
    const unsigned char *bytes = (const unsigned char *)at;
    for (size_t i = 0; i < COUNT_OF(WIDE); i++)
        if (strncmp(at, WIDE[i], strlen(WIDE[i])) == 0)
            return strlen(WIDE[i]);
    return bytes[0] == 0xc2 && bytes[1] >= 0x80 && bytes[1] < 0xa0 ? 2 : bytes[0] < ' ' || bytes[0] == 0x7f;
}

static bool same_section(const struct carried_line *a, const struct carried_line *b)
{
    return strcmp(a->kind, b->kind) == 0 && (!a->name || strcmp(a->name, b->name) == 0);
}

void export_write_carried(struct exporter *exporter, struct text *out)
{
    struct text ini = {0};
    for (size_t i = 0; i < exporter->carried.count; i++) {
        const struct carried_line *line = &exporter->carried.items[i];
        if (!i || !same_section(line, line - 1))
            ini_write_header(&ini, line->kind, line->name);
        ini_write_key(&ini, line->key, line->value);
    }
    struct slice lines = slice_of(export_keep(exporter, &ini));
    if (lines.length)
        text_printf(out, "\n# What has no setting here, for `simcluster import`.\n");
    for (struct slice line; slice_next(&lines, '\n', &line) && line.length; text_append(out, "\n", 1)) {
        text_printf(out, CARRIED_MARK);
        for (size_t at = 0; at < line.length;) {
            const size_t unsafe = unsafe_length(line.text + at);
            text_append(out, unsafe ? " " : line.text + at, 1);
            at += unsafe ? unsafe : 1;
        }
    }
}
