#include "input/scenario/files.h"

#include "input/scenario/ini_file.h"
#include "model/limits.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* The same under any of a file's names. */
struct file_identity {
    uint64_t device, inode;
};

struct reader {
    struct draft *draft;
    struct error *error;
    struct names files;                     /* of struct file_identity: each is read once */
    uint32_t chain[MOST_INCLUDE_DEPTH + 1]; /* the files that include one another down to the current one */
    struct names keys;                      /* a section's index and a key's name */
    VECTOR(size_t) positions;               /* by `keys`: where in its section the setting is */
};

static bool check_name(const struct section_kind *kind, const struct ini_line *header, struct error *error)
{
    const char *name = header->value;
    if (!kind->named)
        return !*name || error_at(error, header->where, "[%s] takes no name; leave out \"%.80s\"", kind->name, name);
    if (!*name)
        return error_at(error, header->where, "[%s] needs a name, as in [%s main]", kind->name, kind->name);
    if (strlen(name) > MOST_NAME_BYTES)
        return error_at(error, header->where, "the name is longer than the limit of %d bytes%s", MOST_NAME_BYTES,
                        strcmp(kind->name, "nodeset") == 0 ? ", and a nodeset's has at most 63" : "");
    if (strcmp(name, "*") == 0)
        return error_at(error, header->where, "* stands for every name only in an override; name the %s", kind->name);
    for (; *name; name++)
        if ((unsigned char)*name < ' ')
            return error_at(error, header->where, "the name holds a tab or another control character; remove it");
    return true;
}

static uint32_t open_section(struct reader *reader, const struct ini_line *header)
{
    struct draft *draft = reader->draft;
    const struct section_kind *kind = key_table_kind(draft->table, slice_of(header->key), header->where, reader->error);
    if (!kind || !check_name(kind, header, reader->error))
        return SIM_NONE;
    if (draft->sections.count < MOST_SECTIONS)
        return draft_open(draft, kind, slice_of(header->value), header->where, reader->error);
    error_at(reader->error, header->where, "the scenario has more than the limit of %d sections", MOST_SECTIONS);
    return SIM_NONE;
}

/* A key replaces the same key of a file that was read earlier, in its place. */
static bool store(struct reader *reader, uint32_t section_index, const struct setting *setting)
{
    struct draft_section *section = &reader->draft->sections.items[section_index];
    char name[MOST_KEY_BYTES + 100];
    snprintf(name, sizeof name, "%u %s", section_index, setting->name);
    const uint32_t key = names_intern(&reader->keys, name, strlen(name));
    if (key == NO_NAME)
        return error_no_memory(reader->error);
    if (key == reader->positions.count)
        return (VECTOR_PUSH(reader->positions, section->settings.count) && VECTOR_PUSH(section->settings, *setting)) ||
               error_no_memory(reader->error);
    struct setting *earlier = &section->settings.items[reader->positions.items[key]];
    if (earlier->where.file == setting->where.file)
        return error_at(reader->error, setting->where, "%s is given twice in [%s%s%s], first on line %u; keep one",
                        setting->name, section->kind->name, section->name ? " " : "",
                        section->name ? section->name : "", earlier->where.line);
    *earlier = *setting;
    return true;
}

static bool add_setting(struct reader *reader, uint32_t section, const struct ini_line *line, bool is_included)
{
    const struct draft *draft = reader->draft;
    if (section == SIM_NONE)
        return error_at(reader->error, line->where,
                        "\"%.80s\" comes before any section; put a header such as [scenario] above it", line->key);
    if (strlen(line->key) > MOST_KEY_BYTES)
        return error_at(reader->error, line->where, "the key is longer than the limit of %d bytes", MOST_KEY_BYTES);
    const struct section_kind *kind = draft->sections.items[section].kind;
    struct setting setting;
    if (!key_table_name_setting(draft->table, kind, slice_of(line->key), line->where, draft->arena, &setting,
                                reader->error))
        return false;
    /* With the name of a file that it includes, a scenario would replace that file's results. */
    if (is_included && strcmp(kind->name, "scenario") == 0 && strcmp(setting.name, "name") == 0)
        return true;
    setting.text = line->value;
    const bool is_override = kind->is_study || (setting.argument && strcmp(kind->name, "event") == 0);
    return (is_override || draft_take_value(draft, &setting, line->value, reader->error)) &&
           store(reader, section, &setting);
}

static bool add_lines(struct reader *reader, const struct ini_file *file, bool is_included)
{
    uint32_t section = SIM_NONE;
    for (size_t i = 0; i < file->lines.count; i++) {
        const struct ini_line *line = &file->lines.items[i];
        if (line->is_header ? (section = open_section(reader, line)) == SIM_NONE
                            : !add_setting(reader, section, line, is_included))
            return false;
    }
    return true;
}

static uint32_t identify(struct reader *reader, const struct stat *status)
{
    const struct file_identity identity = {status->st_dev, status->st_ino};
    return names_intern(&reader->files, &identity, sizeof identity);
}

static bool read_stream(struct reader *reader, struct stream *stream, uint32_t depth);

static bool include(struct reader *reader, struct slice name, struct where where, uint32_t depth)
{
    struct error *error = reader->error;
    if (depth > MOST_INCLUDE_DEPTH)
        return error_at(error, where, "includes are nested deeper than the limit of %d", MOST_INCLUDE_DEPTH);
    const char *path = draft_locate(reader->draft, name, where);
    struct stat status;
    if (!path)
        return error_no_memory(error);
    if (stat(path, &status) != 0)
        return error_at(error, where, "cannot include %s: %s", path, strerror(errno));
    const size_t files_read = reader->files.texts.count;
    const uint32_t file = reader->chain[depth] = identify(reader, &status);
    if (file == NO_NAME)
        return error_no_memory(error);
    for (uint32_t i = 0; i < depth; i++)
        if (reader->chain[i] == file)
            return error_at(error, where, "including %s makes a cycle, since it includes this file; remove one", path);
    return file < files_read || read_stream(reader, stream_open(path, error), depth);
}

static bool read_includes(struct reader *reader, const struct ini_file *file, uint32_t depth)
{
    bool in_scenario = false;
    for (size_t i = 0; i < file->lines.count; i++) {
        const struct ini_line *line = &file->lines.items[i];
        if (line->is_header)
            in_scenario = same_word(line->key, "scenario");
        else if (in_scenario && same_word(line->key, "include"))
            for (struct slice names = slice_of(line->value), name; slice_next(&names, ',', &name);)
                if (name.length && !include(reader, name, line->where, depth + 1))
                    return false;
    }
    return true;
}

/* Closes the stream, which is NULL if it could not be opened. */
static bool read_stream(struct reader *reader, struct stream *stream, uint32_t depth)
{
    struct ini_file file = {0};
    bool done = stream && ini_file_read(stream, reader->draft->arena, &file, reader->error);
    stream_close(stream);
    done = done && read_includes(reader, &file, depth) && add_lines(reader, &file, depth > 0);
    VECTOR_FREE(file.lines);
    return done;
}

static bool add_unnamed_sections(struct draft *draft, struct error *error)
{
    for (size_t i = 0; i < draft->table->kinds.count; i++) {
        const struct section_kind *kind = &draft->table->kinds.items[i];
        if (!kind->named && draft_open(draft, kind, slice_of(""), (struct where){draft->path, 0}, error) == SIM_NONE)
            return false;
    }
    return true;
}

bool draft_read_files(struct draft *draft, const char *text, struct error *error)
{
    struct reader reader = {.draft = draft, .error = error, .chain = {NO_NAME}};
    struct stat status;
    if (!text && stat(draft->path, &status) == 0)
        reader.chain[0] = identify(&reader, &status);
    struct stream *stream =
        text ? stream_open_memory(draft->path, text, strlen(text), error) : stream_open(draft->path, error);
    const bool done = read_stream(&reader, stream, 0) && add_unnamed_sections(draft, error);
    names_free(&reader.files);
    names_free(&reader.keys);
    VECTOR_FREE(reader.positions);
    return done;
}
