/* Trees of maps, lists, texts and whole numbers as YAML, through libyaml's emitter. */
#include "export/targets.h"

#include "base/words.h"

#include <stdio.h>
#include <string.h>
#include <yaml.h>

// NOLINTNEXTLINE(readability-non-const-parameter): libyaml fixes the signature.
static int append(void *out, unsigned char *bytes, size_t length)
{
    text_append(out, (const char *)bytes, length);
    return !((struct text *)out)->failed;
}

/* The emitter quotes what would break the syntax, but not what this rules out. */
bool yaml_stays_text(const char *text)
{
    const char first = (char)(text[0] | ' ');
    return first >= 'a' && first <= 'z' && !option_listed("y, n, yes, no, on, off, true, false, null", text);
}

static int add_scalar(yaml_document_t *document, const char *text, bool plain)
{
    return yaml_document_add_scalar(document, NULL, (const yaml_char_t *)text, (int)strlen(text),
                                    plain ? YAML_PLAIN_SCALAR_STYLE : YAML_DOUBLE_QUOTED_SCALAR_STYLE);
}

static int add_value(yaml_document_t *document, json_t *value);

static int add_map(yaml_document_t *document, json_t *object)
{
    const int map = yaml_document_add_mapping(document, NULL, YAML_BLOCK_MAPPING_STYLE);
    for (void *member = json_object_iter(object); map && member; member = json_object_iter_next(object, member)) {
        const int key = add_scalar(document, json_object_iter_key(member), true);
        const int value = add_value(document, json_object_iter_value(member));
        if (!key || !value || !yaml_document_append_mapping_pair(document, map, key, value))
            return 0;
    }
    return map;
}

static int add_list(yaml_document_t *document, json_t *array)
{
    const bool of_texts = json_is_string(json_array_get(array, 0));
    const int list =
        yaml_document_add_sequence(document, NULL, of_texts ? YAML_FLOW_SEQUENCE_STYLE : YAML_BLOCK_SEQUENCE_STYLE);
    for (size_t i = 0; list && i < json_array_size(array); i++) {
        const int item = add_value(document, json_array_get(array, i));
        if (!item || !yaml_document_append_sequence_item(document, list, item))
            return 0;
    }
    return list;
}

/* The node's number, or 0 when out of memory. */
static int add_value(yaml_document_t *document, json_t *value)
{
    char number[32];
    if (json_is_object(value))
        return add_map(document, value);
    if (json_is_array(value))
        return add_list(document, value);
    if (json_is_string(value))
        return add_scalar(document, json_string_value(value), yaml_stays_text(json_string_value(value)));
    snprintf(number, sizeof number, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    return add_scalar(document, number, true);
}

static bool write_document(yaml_emitter_t *emitter, json_t *root)
{
    yaml_document_t document;
    if (!yaml_document_initialize(&document, NULL, NULL, NULL, false, true))
        return false;
    if (add_value(&document, root))
        return yaml_emitter_dump(emitter, &document);
    yaml_document_delete(&document);
    return false;
}

void yaml_write_documents(json_t *documents, struct text *out)
{
    yaml_emitter_t emitter;
    if (!yaml_emitter_initialize(&emitter)) {
        out->failed = true;
        return;
    }
    yaml_emitter_set_output(&emitter, append, out);
    yaml_emitter_set_width(&emitter, -1);
    for (size_t i = 0; !out->failed && i < json_array_size(documents); i++)
        out->failed = !write_document(&emitter, json_array_get(documents, i));
    yaml_emitter_delete(&emitter);
}
