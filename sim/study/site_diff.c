#include "study/site_diff.h"

#include "base/stream.h"
#include "base/table.h"
#include "export/changes.h"
#include "input/import/import.h"
#include "input/scenario/ini_file.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct diff_side {
    struct imported imported;
    struct scenario *scenario;
    struct variant *variant;
};

struct diff_maker {
    const struct site_diff_request *request;
    struct import_request import;
    const char **paths; /* the side's own, then the shared ones that are no scenarios */
    struct diff_side before, after;
    struct arena arena;
    struct error *error;
};

/* ---- The two imports ---- */

static bool is_scenario(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, ".ini") == 0;
}

/* Notes whether the scenario brings machines or jobs, which the imports then need not make up. */
static bool include_scenario(struct diff_maker *maker, const char *path)
{
    struct import_request *import = &maker->import;
    struct ini_file ini = {0};
    struct stream *stream = stream_open(path, maker->error);
    const bool is_read = stream && ini_file_read(stream, &maker->arena, &ini, maker->error);
    for (size_t i = 0; is_read && i < ini.lines.count; i++) {
        const struct ini_line *line = &ini.lines.items[i];
        import->machines_elsewhere |= line->is_header && same_word(line->key, "nodeset");
        import->jobs_elsewhere |= line->is_header && same_word(line->key, "workload");
    }
    stream_close(stream);
    VECTOR_FREE(ini.lines);
    char *absolute = is_read ? realpath(path, NULL) : NULL;
    if (absolute)
        import->include = arena_printf(&maker->arena, "%s%s%s", import->include ? import->include : "",
                                       import->include ? ", " : "", absolute);
    free(absolute);
    return is_read && (import->include || error_no_memory(maker->error));
}

static bool sort_shared_files(struct diff_maker *maker)
{
    const struct site_diff_request *request = maker->request;
    maker->paths = arena_array(&maker->arena, request->shared_count + 1, sizeof *maker->paths);
    if (!maker->paths)
        return error_no_memory(maker->error);
    maker->import = (struct import_request){
        .paths = maker->paths, .path_count = 1, .with_subfolders = true, .without_variant = true};
    struct override *answers = arena_array(&maker->arena, request->options->override_count, sizeof *answers);
    if (!answers)
        return error_no_memory(maker->error);
    maker->import.settings = answers;
    for (size_t i = 0; i < request->options->override_count; i++)
        if (!strchr(request->options->overrides[i].path, '*'))
            answers[maker->import.setting_count++] = request->options->overrides[i];
    for (size_t i = 0; i < request->shared_count; i++) {
        if (!is_scenario(request->shared[i]))
            maker->paths[maker->import.path_count++] = request->shared[i];
        else if (!include_scenario(maker, request->shared[i]))
            return false;
    }
    return true;
}

static bool read_side(struct diff_maker *maker, const char *path, struct diff_side *side, struct text *notes)
{
    maker->paths[0] = path;
    if (!import_files(&maker->import, &side->imported, maker->error)) {
        text_printf(notes, "%s", text_string(&side->imported.notes));
        return false;
    }
    struct scenario_source source = *maker->request->options;
    source.path = "diff";
    source.text = text_string(&side->imported.scenario);
    side->scenario = scenario_load(&source, maker->error);
    side->variant = side->scenario ? scenario_resolve(side->scenario, 0, NULL, NULL, 0, NULL, maker->error) : NULL;
    return side->variant;
}

static void free_side(struct diff_side *side)
{
    variant_destroy(side->variant);
    scenario_destroy(side->scenario);
    imported_free(&side->imported);
}

/* ---- The variant `after` ---- */

/* Nodes and jobs that were made up follow the quotas, but no change of quota brings new ones. So `after` keeps those
 * of `before`, and gains only those of a type that is new. */
static bool stays_as_before(const struct diff_maker *maker, const char *kind, const char *name)
{
    if (option_listed("scenario, workload", kind))
        return true;
    const struct settings *before = &maker->before.variant->settings;
    if (maker->after.imported.has_machines || maker->import.machines_elsewhere ||
        !option_listed("nodeset, instance", kind))
        return false;
    return settings_section(before, kind, name);
}

static void write_line(struct text *out, const struct section *section, const char *key, const char *value)
{
    struct text path = {0};
    text_printf(&path, "%s%s%s%s%s", section->kind, section->name ? "." : "", section->name ? section->name : "",
                key ? "." : "", key ? key : "");
    ini_write_key(out, text_string(&path), value);
    out->failed |= path.failed;
    text_free(&path);
}

/* A team tries its types in the order of its lines, so keys that come, go or move need a fresh section. */
static bool has_same_keys(const struct section *a, const struct section *b)
{
    bool same = a->setting_count == b->setting_count;
    for (uint32_t i = 0; same && i < a->setting_count; i++)
        same =
            a->settings[i].written == b->settings[i].written && strcmp(a->settings[i].name, b->settings[i].name) == 0;
    return same;
}

static void write_section(struct text *out, const struct section *before, const struct section *after)
{
    const bool is_fresh = after->name && (!before || !has_same_keys(before, after));
    if (is_fresh)
        write_line(out, after, NULL, "add");
    for (const struct setting *own = after->settings; own && own < after->settings + after->setting_count; own++) {
        const char *old = section_text(before, own->name);
        if (is_fresh ? own->written : !old || strcmp(old, own->text) != 0)
            write_line(out, after, own->name, own->text);
    }
    for (uint32_t i = 0; !is_fresh && i < before->setting_count; i++)
        if (!section_setting(after, before->settings[i].name))
            write_line(out, after, before->settings[i].name, "");
}

static void write_scenario(const struct diff_maker *maker, struct text *out)
{
    const struct settings *before = &maker->before.variant->settings, *after = &maker->after.variant->settings;
    text_printf(out, "%s\n[variant " BEFORE_VARIANT "]\n\n[variant " AFTER_VARIANT "]\n",
                text_string(&maker->before.imported.scenario));
    for (const struct section *own = before->sections; own < before->sections + before->section_count; own++)
        if (!stays_as_before(maker, own->kind, own->name) && !settings_section(after, own->kind, own->name))
            write_line(out, own, NULL, "remove");
    for (const struct section *own = after->sections; own < after->sections + after->section_count; own++)
        if (!stays_as_before(maker, own->kind, own->name))
            write_section(out, settings_section(before, own->kind, own->name), own);
}

/* ---- For the reader ---- */

static const char *side_text(const struct setting_change *change, const struct change_side *side)
{
    return !change->key ? side->section ? "present" : "absent" : side->text ? side->text : "not set";
}

static bool list_changes(const struct diff_maker *maker, struct text *out)
{
    struct setting_changes changes = {0};
    struct table table = {.alignment = "lll"};
    size_t count = 0;
    const bool found = changes_find(maker->before.variant, maker->after.variant, &changes);
    table_cells(&table, "setting\t" BEFORE_VARIANT "\t" AFTER_VARIANT);
    for (size_t i = 0; found && i < changes.all.count; i++) {
        const struct setting_change *change = &changes.all.items[i];
        if (stays_as_before(maker, change->kind, change->name))
            continue;
        table_cell(&table, "%s", change->path);
        table_cell(&table, "%s", side_text(change, &change->before));
        table_cell(&table, "%s", side_text(change, &change->after));
        count++;
    }
    if (count)
        table_finish(&table, out);
    else
        table_free(&table);
    changes_free(&changes);
    return found;
}

/* A note without its file and line, which differ between the two sides. */
static struct slice gist_of(struct slice note)
{
    static const char *const HEADINGS[] = {"warning: ", "assumed: ", "not modelled: "};
    for (size_t i = 0; i < COUNT_OF(HEADINGS); i++) {
        const char *at = memmem(note.text, note.length, HEADINGS[i], strlen(HEADINGS[i]));
        if (at)
            return (struct slice){at, note.length - (size_t)(at - note.text)};
    }
    return note;
}

static void list_notes(const struct diff_maker *maker, struct site_diff *out)
{
    const char *earlier = text_string(&maker->before.imported.notes);
    text_printf(&out->notes, "%s", earlier);
    for (struct slice rest = slice_of(text_string(&maker->after.imported.notes)), note;
         slice_next_of(&rest, "\n", &note);)
        if (!memmem(earlier, strlen(earlier), gist_of(note).text, gist_of(note).length))
            text_printf(&out->new_notes, "  %.*s\n", SLICE_ARGUMENTS(note));
}

bool site_diff_make(const struct site_diff_request *request, struct site_diff *out, struct error *error)
{
    struct diff_maker maker = {.request = request, .error = error};
    bool made = sort_shared_files(&maker) && read_side(&maker, request->old_path, &maker.before, &out->notes) &&
                read_side(&maker, request->new_path, &maker.after, &out->notes);
    if (made) {
        write_scenario(&maker, &out->scenario);
        list_notes(&maker, out);
        made = (list_changes(&maker, &out->changes) && !out->scenario.failed && !out->changes.failed &&
                !out->new_notes.failed) ||
               error_no_memory(error);
    }
    free_side(&maker.before);
    free_side(&maker.after);
    arena_free(&maker.arena);
    return made;
}

void site_diff_free(struct site_diff *diff)
{
    text_free(&diff->scenario);
    text_free(&diff->changes);
    text_free(&diff->notes);
    text_free(&diff->new_notes);
}
