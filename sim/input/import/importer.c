#include "input/import/importer.h"
#include "base/unicode.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_ID = 63, LONGEST_ID_STEM = 56 }; /* a stem leaves room for a number */

static const char *format_list(struct importer *importer, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

static const char *format_list(struct importer *importer, const char *format, va_list arguments)
{
    char *text;
    if (!import_allocated(importer, vasprintf(&text, format, arguments) >= 0))
        return "";
    const char *kept = arena_string(&importer->arena, text);
    free(text);
    return import_allocated(importer, kept) ? kept : "";
}

const char *import_printf(struct importer *importer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = format_list(importer, format, arguments);
    va_end(arguments);
    return text;
}

const char *import_keep(struct importer *importer, struct text *text)
{
    import_allocated(importer, !text->failed);
    const char *kept = import_printf(importer, "%s", text_string(text));
    text_free(text);
    return kept;
}

void import_note(struct importer *importer, enum note_kind kind, struct where where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const struct note note = {.kind = kind, .where = where, .text = format_list(importer, format, arguments)};
    va_end(arguments);
    const uint32_t index = names_intern(&importer->note_texts, note.text, strlen(note.text));
    import_allocated(importer,
                     index != NO_NAME && (index < importer->notes.count || VECTOR_PUSH(importer->notes, note)));
}

void import_not_kept(struct importer *importer, const char *setting)
{
    enum { MOST_NAMED = 200, LONGEST = 100 };
    const size_t length = strcspn(setting, ",;#\r\n\t");
    if (importer->not_kept.texts.count < MOST_NAMED && length <= LONGEST && is_utf8((struct slice){setting, length}))
        import_allocated(importer, names_intern(&importer->not_kept, setting, length) != NO_NAME);
}

const char *import_answer(const struct importer *importer, const char *path)
{
    for (size_t i = importer->request->setting_count; i-- > 0;)
        if (same_word(importer->request->settings[i].path, path))
            return importer->request->settings[i].value;
    return NULL;
}

/* `path` is KIND.NAME.KEY, where the key has no dot. */
static const char *answer_in_variant(struct importer *importer, const char *path)
{
    const char *name = strchr(path, '.'), *key = strrchr(path, '.');
    if (!importer->request->answers || name == key)
        return NULL;
    const struct section *section = settings_section(&importer->request->answers->settings,
                                                     import_printf(importer, "%.*s", (int)(name - path), path),
                                                     import_printf(importer, "%.*s", (int)(key - name - 1), name + 1));
    const char *answer = section_text(section, key + 1);
    if (answer)
        outline_default(&importer->carried,
                        outline_section(&importer->carried, section->kind, section->name, section->where), key + 1,
                        section->where, answer);
    return answer;
}

const char *import_ask(struct importer *importer, struct where where, const char *path, const char *placeholder,
                       const char *question)
{
    const char *answer = import_answer(importer, path);
    if (!answer)
        answer = answer_in_variant(importer, path);
    if (!answer) {
        importer->has_questions = true;
        import_note(importer, NOTE_QUESTION, where, "%s Add --set %s=%s", question, path, placeholder);
    }
    return answer;
}

struct outline_section *import_section(struct importer *importer, const char *kind, const char *name,
                                       struct where where)
{
    return outline_section(&importer->outline, kind, name, where);
}

void import_name_cluster(struct importer *importer, const char *name, struct where where)
{
    struct outline_section *scenario = import_section(importer, "scenario", "", where);
    if (name[0] && !outline_value(&importer->outline, scenario, "name"))
        outline_replace(&importer->outline, scenario, "name", where, import_nodeset_id(importer, name));
}

void import_priority_class(struct importer *importer, const char *name, int64_t weight, struct where where)
{
    const char *entry = import_printf(importer, "%s: %" PRId64, name, weight);
    struct slice classes = slice_of(text_string(&importer->priority_classes)), known, known_name;
    if (strpbrk(name, ",:"))
        fail_at(importer->error, where, "the priority class \"%s\" has a comma or a colon in its name; rename it",
                name);
    while (slice_next(&classes, ',', &known)) {
        struct slice fields = known;
        if (!slice_next(&fields, ':', &known_name) || !slice_equals(known_name, name))
            continue;
        if (!slice_equals(known, entry))
            fail_at(importer->error, where, "the priority class is \"%s\" here, but \"%.*s\" before; keep one", entry,
                    SLICE_ARGUMENTS(known));
        return;
    }
    text_printf(&importer->priority_classes, "%s%s", importer->priority_classes.bytes.count ? ", " : "", entry);
    outline_replace(&importer->outline, import_section(importer, "scheduler", "", where), "priority_classes", where,
                    text_string(&importer->priority_classes));
    import_allocated(importer, !importer->priority_classes.failed);
}

const char *import_nodeset_id(struct importer *importer, const char *name)
{
    char id[LONGEST_ID_STEM + 1];
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-");
    if (!name[length] && length <= LONGEST_ID && islower((unsigned char)name[0]) && name[length - 1] != '-')
        return import_printf(importer, "%s", name);
    length = 0;
    for (const unsigned char *c = (const unsigned char *)name; *c && length < LONGEST_ID_STEM; c++) {
        if (*c < 128 && isalnum(*c))
            id[length++] = (char)tolower(*c);
        else if (length && id[length - 1] != '-')
            id[length++] = '-';
    }
    while (length && id[length - 1] == '-')
        length--;
    const char *prefix = !length ? "nodes" : isdigit((unsigned char)id[0]) ? "n" : "";
    return import_printf(importer, "%s%.*s", prefix, (int)length, id);
}

const char *import_unused_nodeset_id(struct importer *importer, const char *name)
{
    const char *stem = import_nodeset_id(importer, name), *id = stem;
    for (unsigned number = 2; !import_failed(importer) && outline_find(&importer->outline, "nodeset", id); number++)
        id = import_printf(importer, "%.*s-%u", LONGEST_ID_STEM, stem, number);
    return id;
}

const char *import_join(struct importer *importer, const struct value *list, const char *key)
{
    struct text joined = {0};
    FOR_EACH_VALUE (item, list) {
        const char *text = key ? value_required(item, key, importer->error) : item->text;
        if (!text[0])
            fail_at(importer->error, item->where, "each item of %s should be a name", list->key);
        text_printf(&joined, "%s%s", item == list->items ? "" : ", ", text);
    }
    return import_keep(importer, &joined);
}
