/* Building and reading records. */
#include "input/import/slurm/site.h"

#include <string.h>

enum { MOST_FIELDS = 256 };

void site_field(struct slurm_site *site, struct slice key, struct slice text, struct where where)
{
    struct importer *importer = site->importer;
    const struct value field = {.kind = VALUE_SCALAR,
                                .key = import_printf(importer, "%.*s", SLICE_ARGUMENTS(key)),
                                .text = import_printf(importer, "%.*s", SLICE_ARGUMENTS(text)),
                                .where = where};
    for (size_t i = 0; i < site->fields.count; i++)
        if (same_word(site->fields.items[i].key, field.key)) {
            site->fields.items[i] = field;
            return;
        }
    if (site->fields.count == MOST_FIELDS)
        fail_at(importer->error, where, "more than %d keys in one entry, which is the limit", MOST_FIELDS);
    else
        import_allocated(importer, VECTOR_PUSH(site->fields, field));
}

void site_fields(struct slurm_site *site, struct slice line, struct where where)
{
    for (struct slice key, value; !import_failed(site->importer) && assignment_next(&line, ' ', &key, &value);)
        site_field(site, key, value, where);
}

const struct value *site_end_record(struct slurm_site *site, struct where where)
{
    struct arena *arena = &site->importer->arena;
    const struct value record = {.kind = VALUE_MAP,
                                 .key = "",
                                 .text = "",
                                 .where = where,
                                 .count = (uint32_t)site->fields.count,
                                 .items = arena_copy(arena, site->fields.items, site->fields.count, sizeof record)};
    const struct value *kept = arena_copy(arena, &record, 1, sizeof record);
    site->fields.count = 0;
    return import_allocated(site->importer, record.items && kept) ? kept : NULL;
}

void site_add_record(struct slurm_site *site, enum record_kind kind, struct where where)
{
    const struct value *record = site_end_record(site, where);
    if (record)
        import_allocated(site->importer, VECTOR_PUSH(site->records[kind], *record));
}

const char *site_lower_case(struct slurm_site *site, const char *text)
{
    struct text lower = {0};
    for (const char *c = text; *c; c++)
        text_printf(&lower, "%c", *c >= 'A' && *c <= 'Z' ? *c - 'A' + 'a' : *c);
    return import_keep(site->importer, &lower);
}

bool line_next(struct slice *text, struct slice *line)
{
    if (!text->length)
        return false;
    const char *end = memchr(text->text, '\n', text->length);
    const size_t length = end ? (size_t)(end - text->text) + 1 : text->length;
    *line = slice_trim((struct slice){text->text, length});
    *text = (struct slice){text->text + length, text->length - length};
    return true;
}

bool list_has(const char *list, struct slice name)
{
    for (struct slice rest = slice_of(list), item; slice_next(&rest, ',', &item);)
        if (item.length == name.length && memcmp(item.text, name.text, item.length) == 0)
            return true;
    return false;
}

bool is_set(const char *text)
{
    return text[0] && strcmp(text, "(null)") != 0 && strcmp(text, "N/A") != 0 && strcmp(text, "n/a") != 0;
}

const struct value *record_field(const struct value *record, const char *names)
{
    for (struct slice rest = slice_of(names), name; slice_next(&rest, ',', &name);)
        FOR_EACH_VALUE (field, record)
            if (slice_is_word(name, field->key) && is_set(field->text))
                return field;
    return NULL;
}

const char *record_text(const struct value *record, const char *names)
{
    const struct value *field = record_field(record, names);
    return field ? field->text : "";
}

const struct value *site_setting(const struct slurm_site *site, const char *names)
{
    const struct value *field = NULL;
    for (size_t i = 0; !field && i < site->records[RECORD_SETTINGS].count; i++)
        field = record_field(&site->records[RECORD_SETTINGS].items[i], names);
    return field;
}

static bool ends_word(char c, char separator)
{
    return c == separator || (separator == ' ' && c == '\t');
}

static struct slice without_quotes(struct slice text)
{
    const bool quoted =
        text.length >= 2 && (text.text[0] == '"' || text.text[0] == '\'') && text.text[text.length - 1] == text.text[0];
    return quoted ? (struct slice){text.text + 1, text.length - 2} : text;
}

static size_t word_length(struct slice line, char separator)
{
    size_t length = 0;
    for (; length < line.length && !ends_word(line.text[length], separator); length++) {
        const char c = line.text[length];
        const bool opens = (c == '"' || c == '\'') && (!length || line.text[length - 1] == '=');
        const char *close = opens ? memchr(line.text + length + 1, c, line.length - length - 1) : NULL;
        if (close)
            length = (size_t)(close - line.text);
    }
    return length;
}

static struct slice take_word(struct slice *line, char separator)
{
    const struct slice word = {line->text, word_length(*line, separator)};
    const size_t taken = word.length + (word.length < line->length);
    *line = slice_trim((struct slice){line->text + taken, line->length - taken});
    return word;
}

bool assignment_next(struct slice *line, char separator, struct slice *key, struct slice *value)
{
    *line = slice_trim(*line);
    if (!line->length)
        return false;
    const struct slice word = take_word(line, separator);
    const char *equals = memchr(word.text, '=', word.length);
    *key = without_quotes((struct slice){word.text, equals ? (size_t)(equals - word.text) : word.length});
    *value = equals ? without_quotes((struct slice){equals + 1, word.length - (size_t)(equals + 1 - word.text)})
                    : slice_of("");
    /* Slurm allows blanks round the sign. */
    if (!equals && line->length && line->text[0] == '=') {
        *line = slice_trim((struct slice){line->text + 1, line->length - 1});
        *value = without_quotes(take_word(line, separator));
    }
    return true;
}
