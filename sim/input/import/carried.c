#include "input/import/carried.h"

#include "input/import/marks.h"
#include "input/scenario/ini_file.h"

#include <string.h>

static void take_lines(struct importer *importer, const struct ini_file *ini)
{
    struct outline_section *section = NULL;
    for (size_t i = 0; i < ini->lines.count; i++) {
        const struct ini_line *line = &ini->lines.items[i];
        if (line->is_header)
            section = outline_section(&importer->carried, line->key, line->value, line->where);
        else if (section)
            outline_set(&importer->carried, section, line->key, line->where, "%s", line->value);
        else
            fail_at(importer->error, line->where, "this comment's key has no [section] above it; remove the line");
    }
}

void carried_read(struct importer *importer, const char *file, struct slice text)
{
    const size_t mark = strlen(CARRIED_MARK);
    if (!memmem(text.text, text.length, CARRIED_MARK, mark))
        return;
    /* Other lines stay as empty ones, so that each keeps its number. */
    struct text kept = {0};
    for (struct slice line; slice_next(&text, '\n', &line); text_append(&kept, "\n", 1))
        if (line.length > mark && memcmp(line.text, CARRIED_MARK, mark) == 0)
            text_append(&kept, line.text + mark, line.length - mark);
    struct ini_file ini = {0};
    struct stream *stream = import_allocated(importer, !kept.failed)
                                ? stream_open_memory(file, text_string(&kept), kept.bytes.count, importer->error)
                                : NULL;
    if (stream && ini_file_read(stream, &importer->arena, &ini, importer->error))
        take_lines(importer, &ini);
    stream_close(stream);
    VECTOR_FREE(ini.lines);
    text_free(&kept);
}

void carried_read_tags(struct importer *importer, const struct value *object)
{
    FOR_EACH_VALUE (tag, value_list(object, "Tags", importer->error)) {
        const char *path = value_text(tag, "Key", "", importer->error);
        if (strncmp(path, HYPERPOD_TAG_PREFIX, strlen(HYPERPOD_TAG_PREFIX)) != 0)
            continue;
        path += strlen(HYPERPOD_TAG_PREFIX);
        const char *name = strchr(path, ':'), *key = strrchr(path, ':');
        char *value = arena_string(&importer->arena, value_text(tag, "Value", "", importer->error));
        if (name == key)
            fail_at(importer->error, tag->where,
                    "this tag's key should be " HYPERPOD_TAG_PREFIX "KIND:NAME:KEY; remove the tag");
        if (!import_allocated(importer, value) || name == key)
            return;
        for (char *comma = value; (comma = strchr(comma, HYPERPOD_TAG_COMMA));)
            *comma = ',';
        struct outline_section *section =
            outline_section(&importer->carried, import_printf(importer, "%.*s", (int)(name - path), path),
                            import_printf(importer, "%.*s", (int)(key - name - 1), name + 1), tag->where);
        outline_set(&importer->carried, section, key + 1, tag->where, "%s", value);
    }
}

void carried_or_assume(struct importer *importer, struct outline_section *section, const char *key, const char *assumed)
{
    const char *carried = carried_value(importer, section->kind, section->name, key);
    outline_set(&importer->outline, section, key, section->where, "%s", carried ? carried : assumed);
}

const char *carried_value(const struct importer *importer, const char *kind, const char *name, const char *key)
{
    const struct outline_section *section = outline_find(&importer->carried, kind, name);
    return section ? outline_value(&importer->carried, section, key) : NULL;
}

const char *carried_name(const struct importer *importer, const char *kind, const char *name)
{
    const char *own = carried_value(importer, kind, name, CARRIED_NAME_KEY);
    return own ? own : name;
}

/* A nodeset has types or a compute resource. It returns to the latter unless its types were edited since. */
static void choose_source_of_types(struct importer *importer, const struct outline_section *from,
                                   struct outline_section *nodeset)
{
    const char *exported = outline_value(&importer->carried, from, "instance_types");
    const char *now = outline_value(&importer->outline, nodeset, "instance_types");
    if (now && outline_value(&importer->carried, from, "compute_id"))
        outline_unset(&importer->outline, nodeset,
                      exported && strcmp(now, exported) == 0 ? "instance_types" : "compute_id");
}

void carried_apply(struct importer *importer)
{
    const bool has_machines = outline_count(&importer->outline, "nodeset");
    for (size_t i = 0; i < importer->carried.sections.count; i++) {
        const struct outline_section *from = importer->carried.sections.items[i];
        const bool is_machines = strcmp(from->kind, "nodeset") == 0 || strcmp(from->kind, "partition") == 0;
        const bool only_renames = from->name[0] && outline_value(&importer->carried, from, CARRIED_NAME_KEY);
        if (only_renames || (is_machines && has_machines && !outline_find(&importer->outline, from->kind, from->name)))
            continue;
        struct outline_section *to = import_section(importer, from->kind, from->name, from->where);
        for (const struct outline_key *key = from->first; key; key = key->next)
            outline_default(&importer->outline, to, key->name, key->where, key->value);
        choose_source_of_types(importer, from, to);
    }
}
