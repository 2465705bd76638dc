#include "input/import/outline.h"

#include "input/document/document.h"
#include "input/scenario/ini_file.h"
#include "model/limits.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { COMMENT_WIDTH = 110 };

struct lookup_key {
    char bytes[2 * MOST_NAME_BYTES];
    size_t length;
};

static struct lookup_key lookup_key_of(const struct outline_section *section, const char *kind, const char *name)
{
    struct lookup_key identity;
    struct text scratch = {0};
    const struct slice composed = unicode_composed(slice_of(name), &scratch);
    snprintf(identity.bytes, sizeof identity.bytes, "%p %s %.*s", (const void *)section, kind,
             SLICE_ARGUMENTS(composed));
    text_free(&scratch);
    identity.length = strlen(identity.bytes);
    return identity;
}

static void run_out_of_memory(struct outline *outline)
{
    if (outline->error->kind == ERROR_NONE)
        error_no_memory(outline->error);
}

static bool is_plain(const char *text)
{
    for (const char *c = text; *c; c++)
        if ((unsigned char)*c < ' ')
            return false;
    return is_utf8(slice_of(text));
}

static bool check_name(struct outline *outline, const char *name, const char *forbidden, struct where where)
{
    if (strlen(name) > MOST_NAME_BYTES)
        return fail_at(outline->error, where, "the name \"%.40s...\" is longer than %d bytes", name, MOST_NAME_BYTES);
    return (is_plain(name) && !strpbrk(name, forbidden)) ||
           fail_at(outline->error, where, "\"%s\" cannot be a name; it must be UTF-8 with no control character%s%s",
                   name, forbidden[0] ? " and none of " : "", forbidden);
}

struct outline_section *outline_find(const struct outline *outline, const char *kind, const char *name)
{
    const struct lookup_key identity = lookup_key_of(NULL, kind, name);
    const uint32_t index = names_find(&outline->section_names, identity.bytes, identity.length);
    return index < outline->sections.count ? outline->sections.items[index] : NULL;
}

struct outline_section *outline_section(struct outline *outline, const char *kind, const char *name, struct where where)
{
    struct outline_section *section = outline_find(outline, kind, name);
    if (section)
        return section;
    outline->discarded = (struct outline_section){.kind = kind, .name = ""};
    if (outline->sections.count == MOST_SECTIONS)
        fail_at(outline->error, where, "with this there are more than %d sections, which is the limit", MOST_SECTIONS);
    if (outline->error->kind != ERROR_NONE || !check_name(outline, name, "", where))
        return &outline->discarded;
    const struct lookup_key identity = lookup_key_of(NULL, kind, name);
    const struct outline_section fresh = {.kind = kind, .name = arena_string(outline->arena, name), .where = where};
    section = arena_copy(outline->arena, &fresh, 1, sizeof fresh);
    if (section && fresh.name && names_intern(&outline->section_names, identity.bytes, identity.length) != NO_NAME &&
        VECTOR_PUSH(outline->sections, section))
        return section;
    run_out_of_memory(outline);
    return &outline->discarded;
}

struct outline_section *outline_next(const struct outline *outline, const char *kind, size_t *position)
{
    while (*position < outline->sections.count)
        if (strcmp(outline->sections.items[(*position)++]->kind, kind) == 0)
            return outline->sections.items[*position - 1];
    return NULL;
}

size_t outline_count(const struct outline *outline, const char *kind)
{
    size_t count = 0;
    for (size_t i = 0; i < outline->sections.count; i++)
        count += strcmp(outline->sections.items[i]->kind, kind) == 0;
    return count;
}

struct outline_key *outline_key(const struct outline *outline, const struct outline_section *section, const char *key)
{
    const struct lookup_key identity = lookup_key_of(section, "", key);
    const uint32_t index = names_find(&outline->key_names, identity.bytes, identity.length);
    return index < outline->keys.count ? outline->keys.items[index] : NULL;
}

const char *outline_value(const struct outline *outline, const struct outline_section *section, const char *key)
{
    const struct outline_key *found = outline_key(outline, section, key);
    return found ? found->value : NULL;
}

static struct outline_key *add_key(struct outline *outline, struct outline_section *section, const char *name)
{
    const struct lookup_key identity = lookup_key_of(section, "", name);
    const struct outline_key fresh = {.name = arena_string(outline->arena, name), .value = ""};
    struct outline_key *key = arena_copy(outline->arena, &fresh, 1, sizeof fresh);
    if (!key || !fresh.name || names_intern(&outline->key_names, identity.bytes, identity.length) == NO_NAME ||
        !VECTOR_PUSH(outline->keys, key))
        return NULL;
    *(section->last ? &section->last->next : &section->first) = key;
    section->last = key;
    return key;
}

void outline_replace(struct outline *outline, struct outline_section *section, const char *key, struct where where,
                     const char *value)
{
    if (outline->error->kind != ERROR_NONE || !check_name(outline, key, "=;#", where))
        return;
    if (!is_plain(value)) {
        fail_at(outline->error, where, "%s is \"%s\", and must be UTF-8 with no control character", key, value);
        return;
    }
    struct outline_key *entry = outline_key(outline, section, key);
    if (!entry)
        entry = add_key(outline, section, key);
    const char *copy = arena_string(outline->arena, value);
    if (!entry || !copy) {
        run_out_of_memory(outline);
        return;
    }
    entry->value = copy;
    entry->where = where;
}

void outline_default(struct outline *outline, struct outline_section *section, const char *key, struct where where,
                     const char *value)
{
    if (!outline_key(outline, section, key))
        outline_replace(outline, section, key, where, value);
}

void outline_unset(struct outline *outline, struct outline_section *section, const char *key)
{
    struct outline_key *entry = outline_key(outline, section, key);
    if (entry)
        entry->value = "";
}

void outline_drop(struct outline_section *section)
{
    section->is_optional = true;
    section->first = section->last = NULL;
}

void outline_append(struct outline *outline, struct outline_section *section, const char *key, struct where where,
                    const char *item)
{
    const char *others = outline_value(outline, section, key);
    const char *list = others ? arena_printf(outline->arena, "%s, %s", others, item) : item;
    if (list)
        outline_replace(outline, section, key, where, list);
    else
        run_out_of_memory(outline);
}

void outline_set(struct outline *outline, struct outline_section *section, const char *key, struct where where,
                 const char *format, ...)
{
    char *value;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&value, format, arguments);
    va_end(arguments);
    if (length < 0) {
        run_out_of_memory(outline);
        return;
    }
    const struct outline_key *earlier = outline_key(outline, section, key);
    if (!earlier)
        outline_replace(outline, section, key, where, value);
    else if (strcmp(earlier->value, value) != 0)
        fail_at(outline->error, where, "%s of [%s%s%s] is \"%s\" here, but \"%s\" at %s:%u; leave one of the two out",
                key, section->kind, section->name[0] ? " " : "", section->name, value, earlier->value,
                earlier->where.file ? earlier->where.file : "", earlier->where.line);
    free(value);
}

void outline_write_comment(const char *text, int hang, struct text *out)
{
    for (int indent = 0; *text; indent = hang) {
        size_t length = strlen(text);
        if (length > COMMENT_WIDTH) {
            const char *blank = memrchr(text + 1, ' ', COMMENT_WIDTH);
            length = blank ? (size_t)(blank - text) : strcspn(text + 1, " ") + 1;
        }
        text_printf(out, "; %*s", indent, "");
        for (size_t i = 0; i < length; i++)
            text_append(out, (unsigned char)text[i] < ' ' ? "?" : text + i, 1);
        text_append(out, "\n", 1);
        text += length + (text[length] == ' ');
    }
}

/* Gives the source to the lines of `out` from byte *noted on. */
static void note_source(struct outline *outline, const struct text *out, size_t *noted, struct where where)
{
    for (; *noted < out->bytes.count; ++*noted)
        if (out->bytes.items[*noted] == '\n' && !VECTOR_PUSH(outline->line_sources, where))
            run_out_of_memory(outline);
}

static void write_section(struct outline *outline, const struct outline_section *section, struct text *out,
                          size_t *noted)
{
    if (!section->first && (!section->name[0] || section->is_optional))
        return;
    text_printf(out, "\n");
    if (section->comment)
        outline_write_comment(section->comment, 0, out);
    ini_write_header(out, section->kind, section->name[0] ? section->name : NULL);
    note_source(outline, out, noted, section->where);
    for (const struct outline_key *key = section->first; key; key = key->next) {
        if (key->value[0])
            ini_write_key(out, key->name, key->value);
        note_source(outline, out, noted, key->where);
    }
}

static size_t rank_of(const char *kind)
{
    static const char *const ORDER[] = {"scenario", "trace",    "instance",    "compute", "nodeset", "partition",
                                        "flavor",   "resource", "scheduler",   "slurm",   "qos",     "cohort",
                                        "team",     "workload", "reservation", "event",   "variant"};
    size_t rank = 0;
    while (rank < COUNT_OF(ORDER) && strcmp(ORDER[rank], kind) != 0)
        rank++;
    return rank;
}

void outline_write(struct outline *outline, struct text *out)
{
    size_t noted = 0;
    outline->line_sources.count = 0;
    note_source(outline, out, &noted, (struct where){0});
    for (size_t rank = 0; rank <= rank_of(""); rank++)
        for (size_t i = 0; i < outline->sections.count; i++)
            if (rank_of(outline->sections.items[i]->kind) == rank)
                write_section(outline, outline->sections.items[i], out, &noted);
    if (out->failed)
        run_out_of_memory(outline);
}

void outline_free(struct outline *outline)
{
    names_free(&outline->section_names);
    names_free(&outline->key_names);
    VECTOR_FREE(outline->sections);
    VECTOR_FREE(outline->keys);
    VECTOR_FREE(outline->line_sources);
}
