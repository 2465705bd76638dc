#include "study/variant_diff.h"

#include <string.h>

/* A file is known by its name alone, since a merge sees it at a longer path than the runs did. */
static const char *value_of(const struct setting *setting)
{
    if (!setting)
        return NULL;
    const char *slash = strcmp(setting->name, "file") == 0 ? strrchr(setting->text, '/') : NULL;
    return slash ? slash + 1 : setting->text;
}

static bool same_value(const struct setting *a, const struct setting *b)
{
    return a && b ? a->number == b->number || strcmp(value_of(a), value_of(b)) == 0 : a == b;
}

static void append_path(struct text *out, const struct section *section, const char *name, const char *key)
{
    text_printf(out, "%s%s%s%s%s", section->kind, name ? "." : "", name ? name : "", key ? "." : "", key ? key : "");
}

struct change_list {
    const struct settings *baseline, *settings;
    struct arena *arena;
    struct names starred;   /* the paths with `*` that have been looked at */
    VECTOR(bool) is_listed; /* as `starred` */
    VECTOR(struct changed_setting) changes;
    struct text path;
    bool failed;
};

static const char *keep(struct change_list *list, const char *text)
{
    const char *kept = text ? arena_string(list->arena, text) : NULL;
    list->failed |= text && !kept;
    return kept;
}

static void add_change(struct change_list *list, const char *before, const char *after)
{
    const struct changed_setting change = {keep(list, text_string(&list->path)), keep(list, before), keep(list, after)};
    list->failed |= list->path.failed || !VECTOR_PUSH(list->changes, change);
}

static const struct setting *in_baseline(const struct change_list *list, const struct section *section, const char *key)
{
    return section_setting(settings_section(list->baseline, section->kind, section->name), key);
}

/* Lists the change under `*` if it suits that, the first time. Returns whether it is listed so. */
static bool add_starred(struct change_list *list, const struct section *section, const struct setting *after)
{
    text_clear(&list->path);
    append_path(&list->path, section, "*", after->name);
    const uint32_t index = names_intern(&list->starred, text_string(&list->path), list->path.bytes.count);
    if (index < list->is_listed.count)
        return list->is_listed.items[index];
    uint32_t count, changed = 0;
    const struct section *const *all = settings_of_kind(list->settings, section->kind, &count);
    const struct setting *before = in_baseline(list, section, after->name);
    bool alike = true, were_alike = true;
    for (uint32_t i = 0; alike && i < count; i++) {
        alike = same_value(section_setting(all[i], after->name), after);
        changed += !same_value(in_baseline(list, all[i], after->name), after);
        were_alike &= same_value(in_baseline(list, all[i], after->name), before);
    }
    const bool listed = alike && changed > 1;
    list->failed |= index == NO_NAME || !VECTOR_PUSH(list->is_listed, listed);
    if (listed)
        add_change(list, were_alike ? value_of(before) : "(several)", value_of(after));
    return listed;
}

static void add_plain(struct change_list *list, const struct section *section, const char *key, const char *before,
                      const char *after)
{
    text_clear(&list->path);
    append_path(&list->path, section, section->name, key);
    add_change(list, before, after);
}

static bool is_default(const struct setting *setting)
{
    return setting->key->fallback && strcmp(setting->key->fallback, setting->text) == 0;
}

static void diff_section(struct change_list *list, const struct section *section)
{
    const struct section *old = settings_section(list->baseline, section->kind, section->name);
    for (const struct setting *after = section->settings; after < section->settings + section->setting_count; after++) {
        const struct setting *before = section_setting(old, after->name);
        if (same_value(before, after) || (!before && is_default(after)) || strcmp(after->name, "include") == 0)
            continue;
        if (!section->name || !add_starred(list, section, after))
            add_plain(list, section, after->name, value_of(before), value_of(after));
    }
    for (uint32_t i = 0; old && i < old->setting_count; i++)
        if (!section_setting(section, old->settings[i].name) && !is_default(&old->settings[i]))
            add_plain(list, section, old->settings[i].name, value_of(&old->settings[i]), NULL);
}

static int compare_changes(const void *left, const void *right)
{
    return strcmp(((const struct changed_setting *)left)->path, ((const struct changed_setting *)right)->path);
}

bool list_changes(const struct settings *baseline, const struct settings *settings, struct arena *arena,
                  struct compared_variant *out)
{
    struct change_list list = {.baseline = baseline, .settings = settings, .arena = arena};
    for (uint32_t i = 0; i < settings->section_count; i++)
        diff_section(&list, &settings->sections[i]);
    for (const struct section *old = baseline->sections; old < baseline->sections + baseline->section_count; old++)
        if (old->name && !settings_section(settings, old->kind, old->name))
            add_plain(&list, old, NULL, "(a section)", NULL);
    if (!list.failed && list.changes.count)
        qsort(list.changes.items, list.changes.count, sizeof *list.changes.items, compare_changes);
    out->changes = arena_copy(arena, list.changes.items, list.changes.count, sizeof *list.changes.items);
    out->change_count = (uint32_t)list.changes.count;
    names_free(&list.starred);
    VECTOR_FREE(list.is_listed);
    VECTOR_FREE(list.changes);
    text_free(&list.path);
    return out->changes && !list.failed;
}

uint32_t intern_load(struct names *loads, const struct settings *settings)
{
    static const char *const KEYS[][2] = {{"trace", "file"},        {"trace", "load"},        {"trace", "from"},
                                          {"trace", "to"},          {"workload", "arrivals"}, {"workload", "jobs"},
                                          {"workload", "duration"}, {"scenario", "seed"},     {"scenario", "warmup"},
                                          {"scenario", "until"},    {"trace", "demand"},      {"team", "demand"},
                                          {"trace", "extend_to"}};
    struct text lines = {0};
    for (size_t k = 0; k < COUNT_OF(KEYS); k++) {
        uint32_t count;
        const struct section *const *sections = settings_of_kind(settings, KEYS[k][0], &count);
        for (uint32_t i = 0; i < count; i++) {
            const struct setting *setting = section_setting(sections[i], KEYS[k][1]);
            if (!setting)
                continue;
            append_path(&lines, sections[i], sections[i]->name, setting->name);
            if (setting->key->type == SIM_KEY_NUMBER)
                text_printf(&lines, " = %.12g\n", setting->number);
            else
                text_printf(&lines, " = %s\n", value_of(setting));
        }
    }
    const uint32_t index = lines.failed ? NO_NAME : names_intern(loads, text_string(&lines), lines.bytes.count);
    text_free(&lines);
    return index;
}

/* Counts, for each line, the loads that have it. */
struct line_counts {
    struct names lines;
    VECTOR(size_t) loads;
};

static bool count_lines(const struct names *loads, struct line_counts *counts)
{
    for (size_t load = 0; load < loads->texts.count; load++) {
        struct slice rest = slice_of(loads->texts.items[load]);
        for (struct slice line; slice_next(&rest, '\n', &line);) {
            const uint32_t index = names_intern(&counts->lines, line.text, line.length);
            if (index == NO_NAME || (index == counts->loads.count && !VECTOR_PUSH(counts->loads, 0)))
                return false;
            counts->loads.items[index]++;
        }
    }
    return true;
}

const char *const *describe_loads(const struct names *loads, struct arena *arena)
{
    struct line_counts counts = {0};
    struct text text = {0};
    const char **names = count_lines(loads, &counts) ? arena_array(arena, loads->texts.count, sizeof *names) : NULL;
    for (size_t load = 0; names && load < loads->texts.count; load++) {
        struct slice rest = slice_of(loads->texts.items[load]);
        text_clear(&text);
        for (struct slice line; slice_next(&rest, '\n', &line);)
            if (line.length && counts.loads.items &&
                counts.loads.items[names_find(&counts.lines, line.text, line.length)] < loads->texts.count)
                text_printf(&text, "%s%.*s", text.bytes.count ? ", " : "", SLICE_ARGUMENTS(line));
        names[load] =
            text.failed ? NULL : arena_string(arena, text.bytes.count ? text_string(&text) : "the jobs as written");
        names = names[load] ? names : NULL;
    }
    names_free(&counts.lines);
    VECTOR_FREE(counts.loads);
    text_free(&text);
    return names;
}
