#include "input/scenario/draft.h"

#include "base/text.h"
#include "input/scenario/value.h"
#include "input/trace/several_files.h"
#include "model/limits.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct title {
    char text[2 * MOST_NAME_BYTES];
    size_t length;
};

static struct title title_of(const struct section_kind *kind, struct slice name)
{
    struct title title;
    snprintf(title.text, sizeof title.text, "%s %.*s", kind->name, SLICE_ARGUMENTS(name));
    title.length = strlen(title.text);
    return title;
}

uint32_t draft_find(const struct draft *draft, const struct section_kind *kind, struct slice name)
{
    const struct title title = title_of(kind, name);
    return names_find(&draft->titles, title.text, title.length);
}

uint32_t draft_open(struct draft *draft, const struct section_kind *kind, struct slice name, struct where where,
                    struct error *error)
{
    const struct title title = title_of(kind, name);
    const uint32_t index = names_intern(&draft->titles, title.text, title.length);
    if (index < draft->sections.count)
        return index;
    const char *copy = kind->named ? arena_text(draft->arena, name.text, name.length) : NULL;
    if (index != NO_NAME && (copy || !kind->named) &&
        VECTOR_PUSH(draft->sections, (struct draft_section){.kind = kind, .name = copy, .where = where}))
        return index;
    error_no_memory(error);
    return SIM_NONE;
}

bool draft_remove(struct draft *draft, uint32_t section, struct error *error)
{
    struct draft_section *gone = &draft->sections.items[section];
    VECTOR_FREE(gone->settings);
    memmove(gone, gone + 1, (--draft->sections.count - section) * sizeof *gone);
    names_free(&draft->titles);
    draft->titles = (struct names){0};
    for (size_t i = 0; i < draft->sections.count; i++) {
        const struct draft_section *own = &draft->sections.items[i];
        const struct title title = title_of(own->kind, slice_of(own->name ? own->name : ""));
        if (names_intern(&draft->titles, title.text, title.length) == NO_NAME)
            return error_no_memory(error);
    }
    return true;
}

bool draft_copy(struct draft *copy, const struct draft *original, struct arena *arena, struct error *error)
{
    *copy = (struct draft){.table = original->table, .path = original->path, .arena = arena};
    for (size_t i = 0; i < original->sections.count; i++) {
        const struct draft_section *from = &original->sections.items[i];
        if (draft_open(copy, from->kind, slice_of(from->name ? from->name : ""), from->where, error) == SIM_NONE)
            return false;
        for (size_t j = 0; !from->kind->is_study && j < from->settings.count; j++)
            if (!VECTOR_PUSH(copy->sections.items[i].settings, from->settings.items[j]))
                return error_no_memory(error);
    }
    return true;
}

void draft_free(struct draft *draft)
{
    for (size_t i = 0; i < draft->sections.count; i++)
        VECTOR_FREE(draft->sections.items[i].settings);
    VECTOR_FREE(draft->sections);
    names_free(&draft->titles);
    VECTOR_FREE(draft->applied);
}

bool key_names_a_file(const struct sim_key *key)
{
    return strcmp(key->name, "file") == 0 && strcmp(key->section, "trace") == 0;
}

static char *beside(struct arena *arena, const char *file, struct slice path)
{
    const char *slash = path.text[0] == '/' ? NULL : strrchr(file, '/');
    return arena_printf(arena, "%.*s%.*s", slash ? (int)(slash + 1 - file) : 0, file, SLICE_ARGUMENTS(path));
}

const char *draft_locate(const struct draft *draft, struct slice path, struct where where)
{
    const char *home = getenv("HOME");
    if (home && path.length > 1 && strncmp(path.text, "~/", 2) == 0)
        return arena_printf(draft->arena, "%s%.*s", home, (int)path.length - 1, path.text + 1);
    char *located = beside(draft->arena, where.line ? where.file : draft->path, path);
    if (!located || access(located, F_OK) == 0)
        return located;
    /* A path on the command line may begin at the working folder, and one from Windows has backslashes. */
    const char *as_typed = arena_text(draft->arena, path.text, path.length);
    if (!as_typed || (!where.line && access(as_typed, F_OK) == 0))
        return as_typed;
    for (char *at = located + strlen(located) - path.length; (at = strchr(at, '\\'));)
        *at = '/';
    return located;
}

static const char *locate_files(const struct draft *draft, const char *text, struct where where)
{
    const char *whole = draft_locate(draft, slice_of(text), where);
    if (!whole || !strchr(text, ',') || !is_path_list(whole))
        return whole;
    struct text list = {0};
    for (struct slice rest = slice_of(text), item; slice_next(&rest, ',', &item);) {
        const char *path = item.length ? draft_locate(draft, item, where) : "";
        list.failed |= !path;
        if (path && *path)
            text_printf(&list, "%s%s", list.bytes.count ? ", " : "", path);
    }
    const char *located = list.failed ? NULL : arena_string(draft->arena, text_string(&list));
    text_free(&list);
    return located;
}

bool draft_take_value(const struct draft *draft, struct setting *setting, const char *text, struct error *error)
{
    if (!setting_take_value(setting, text, draft->arena, error))
        return false;
    if (key_names_a_file(setting->key))
        setting->text = locate_files(draft, text, setting->where);
    return setting->text || error_no_memory(error);
}

static bool is_written(const struct draft_section *section, const struct sim_key *key)
{
    for (size_t i = 0; i < section->settings.count; i++)
        if (section->settings.items[i].key == key)
            return true;
    return false;
}

bool draft_finish_section(const struct draft *draft, const struct draft_section *section, struct section *out)
{
    const struct section_kind *kind = section->kind;
    struct setting *settings =
        arena_array(draft->arena, section->settings.count + kind->defaults.count, sizeof *settings);
    if (!settings)
        return false;
    uint32_t count = 0;
    for (; count < section->settings.count; count++)
        settings[count] = section->settings.items[count];
    for (size_t i = 0; i < kind->defaults.count; i++) {
        if (is_written(section, kind->defaults.items[i].key))
            continue;
        settings[count] = kind->defaults.items[i];
        settings[count++].where = section->where;
    }
    *out = (struct section){.kind = kind->name,
                            .name = section->name,
                            .where = section->where,
                            .settings = settings,
                            .setting_count = count};
    return true;
}

bool draft_finish(const struct draft *draft, struct settings *out)
{
    struct section *sections = arena_array(draft->arena, draft->sections.count, sizeof *sections);
    if (!sections)
        return false;
    *out = (struct settings){.sections = sections};
    for (size_t i = 0; i < draft->sections.count; i++)
        if (!draft->sections.items[i].kind->is_study &&
            !draft_finish_section(draft, &draft->sections.items[i], &sections[out->section_count++]))
            return false;
    return settings_index(out, draft->arena);
}
