/* Reads libyaml's events rather than its documents, so that the limits hold before anything large is built. An alias
 * shares what it names, and counts as all of it. */
#include "base/names.h"
#include "base/units.h"
#include "input/document/parsers.h"

#include <string.h>
#include <yaml.h>

struct yaml_anchor {
    struct value value;
    size_t value_count, height;
    bool complete;
};

struct yaml_reader {
    struct tree_builder *tree;
    yaml_parser_t parser;
    yaml_event_t event;
    struct names anchor_names;
    VECTOR(struct yaml_anchor) anchors;
    size_t deepest; /* below the value being read */
    struct slice text;
    size_t characters, bytes; /* one place in the text, counted both ways */
    uint32_t last_end;        /* of the last scalar, alias or closing bracket */
    size_t open_anchors;
};

/* libyaml counts characters. Its marks come almost in order, so this walks only a short way. */
static uint32_t offset_of(struct yaml_reader *reader, yaml_mark_t mark)
{
    const unsigned char *text = (const unsigned char *)reader->text.text;
    for (; reader->characters < mark.index && reader->bytes < reader->text.length; reader->characters++)
        while (++reader->bytes < reader->text.length && (text[reader->bytes] & 0xc0) == 0x80)
            continue;
    for (; reader->characters > mark.index; reader->characters--)
        while (--reader->bytes && (text[reader->bytes] & 0xc0) == 0x80)
            continue;
    return (uint32_t)reader->bytes;
}

static bool opens_bracket(const yaml_event_t *event)
{
    return (event->type == YAML_MAPPING_START_EVENT && event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE) ||
           (event->type == YAML_SEQUENCE_START_EVENT && event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE);
}

/* Gives the value on top of the stack its place in the text. The current event is its last. */
static void locate(struct yaml_reader *reader, uint32_t start, bool is_flow)
{
    struct value *value = &reader->tree->stack.items[reader->tree->stack.count - 1];
    if (is_flow || reader->event.type == YAML_SCALAR_EVENT || reader->event.type == YAML_ALIAS_EVENT)
        reader->last_end = offset_of(reader, reader->event.end_mark);
    value->key_start = value->start = start;
    value->end = reader->last_end;
    value->is_flow = is_flow;
    /* The alias of a single value can be replaced without harm to any other. */
    value->is_shared = reader->open_anchors || (reader->event.type == YAML_ALIAS_EVENT && value->kind != VALUE_SCALAR);
}

static uint32_t event_line(const struct yaml_reader *reader)
{
    return (uint32_t)reader->event.start_mark.line + 1;
}

static bool next_event(struct yaml_reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    yaml_event_delete(&reader->event);
    if (yaml_parser_parse(&reader->parser, &reader->event))
        return true;
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        return error_no_memory(reader->tree->error);
    const size_t line = parser->error == YAML_READER_ERROR ? 0 : parser->problem_mark.line + 1;
    return error_at(reader->tree->error, (struct where){reader->tree->file, (uint32_t)line},
                    "not valid YAML: %s%s%s; check the quotes and the indentation, which takes spaces and no tabs",
                    parser->problem, parser->context ? " " : "", parser->context ? parser->context : "");
}

static bool read_scalar(struct yaml_reader *reader)
{
    const struct slice text = {(const char *)reader->event.data.scalar.value, reader->event.data.scalar.length};
    const bool spells_null = !text.length || slice_equals(text, "~") || slice_equals(text, "null") ||
                             slice_equals(text, "Null") || slice_equals(text, "NULL");
    if (spells_null && reader->event.data.scalar.plain_implicit)
        return tree_close(reader->tree, reader->tree->stack.count, VALUE_NULL, event_line(reader));
    return tree_push_scalar(reader->tree, text, event_line(reader));
}

static bool read_alias(struct yaml_reader *reader, size_t depth)
{
    const char *name = (const char *)reader->event.data.alias.anchor;
    const struct where where = {reader->tree->file, event_line(reader)};
    const uint32_t index = names_find(&reader->anchor_names, name, strlen(name));
    if (index >= reader->anchors.count)
        return error_at(reader->tree->error, where, "the alias *%s has no anchor; put &%s before it", name, name);
    const struct yaml_anchor *anchor = &reader->anchors.items[index];
    if (!anchor->complete)
        return error_at(reader->tree->error, where, "the alias *%s is inside its own anchor, which makes a cycle",
                        name);
    if (depth + anchor->height > reader->deepest)
        reader->deepest = depth + anchor->height;
    if (!tree_admit(reader->tree, anchor->value_count, depth + anchor->height, where.line) ||
        !tree_push(reader->tree, anchor->value))
        return false;
    locate(reader, offset_of(reader, reader->event.start_mark), false);
    return true;
}

/* Pushes a member, unless the map has its key already; that is an error unless the member comes from a merge. */
static bool add_member(struct tree_builder *tree, struct names *keys, struct value member, bool merged)
{
    const size_t known = keys->texts.count;
    const uint32_t index = names_intern(keys, member.key, strlen(member.key));
    if (index == NO_NAME)
        return error_no_memory(tree->error);
    if (index < known)
        return merged || error_at(tree->error, member.where,
                                  "the key %s is given twice; remove one, or put --- between two objects", member.key);
    return VECTOR_PUSH(tree->stack, member) || error_no_memory(tree->error);
}

static bool merge_map(struct tree_builder *tree, struct names *keys, const struct value *map)
{
    if (map->kind != VALUE_MAP)
        return error_at(tree->error, map->where, "<< takes a map, or a list of maps");
    FOR_EACH_VALUE (member, map)
        if (!add_member(tree, keys, *member, true))
            return false;
    return true;
}

static bool merge(struct tree_builder *tree, struct names *keys, const struct value *source)
{
    if (source->kind != VALUE_LIST)
        return merge_map(tree, keys, source);
    FOR_EACH_VALUE (map, source)
        if (!merge_map(tree, keys, map))
            return false;
    return true;
}

/* Between braces, `{cpu: 1,5}` is valid: it sets cpu to 1, and has a key 5. */
static bool is_split_number(const struct value *before, const struct value *key, const struct value *member)
{
    return member->kind == VALUE_NULL && is_digit(key->text[0]) && is_digit(before->text[0]) &&
           before->where.line == key->where.line;
}

/* Turns the keys and values that alternate on the stack, from `first` on, into members. */
static bool pair_up(struct tree_builder *tree, size_t first)
{
    const size_t end = tree->stack.count;
    struct names keys = {0};
    struct value merged = {.kind = VALUE_LIST};
    bool ok = true;
    tree->stack.count = first;
    for (size_t i = first; ok && i < end; i += 2) {
        const struct value key = tree->stack.items[i];
        struct value member = tree->stack.items[i + 1];
        member.key = key.text;
        member.key_start = key.start;
        if (key.kind == VALUE_LIST || key.kind == VALUE_MAP)
            ok = error_at(tree->error, key.where, "a key must be plain text; if this is a template, render it first");
        else if (i > first && is_split_number(&tree->stack.items[i - 1], &key, &member))
            ok = error_at(
                tree->error, key.where,
                "a comma before \"%s\" splits a number in two; write it with a decimal point and no separators",
                key.text);
        else if (strcmp(key.text, "<<") == 0 && merged.kind == VALUE_LIST && !merged.count)
            merged = member;
        else if (strcmp(key.text, "<<") == 0)
            ok = error_at(tree->error, key.where, "<< is given twice; write <<: [*first, *second]");
        else
            ok = add_member(tree, &keys, member, false);
    }
    ok = ok && merge(tree, &keys, &merged);
    names_free(&keys);
    return ok;
}

static bool read_value(struct yaml_reader *reader, size_t depth);

static bool read_container(struct yaml_reader *reader, enum value_kind kind, size_t depth)
{
    const yaml_event_type_t end = kind == VALUE_MAP ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT;
    const size_t first = reader->tree->stack.count;
    const uint32_t line = event_line(reader);
    while (next_event(reader)) {
        if (reader->event.type == end)
            return (kind != VALUE_MAP || pair_up(reader->tree, first)) && tree_close(reader->tree, first, kind, line);
        if (!read_value(reader, depth + 1))
            return false;
    }
    return false;
}

/* Sets *index to the anchor that the current event defines, or to NO_NAME. */
static bool open_anchor(struct yaml_reader *reader, uint32_t *index)
{
    const yaml_event_t *event = &reader->event;
    const yaml_char_t *name = event->type == YAML_SCALAR_EVENT          ? event->data.scalar.anchor
                              : event->type == YAML_MAPPING_START_EVENT ? event->data.mapping_start.anchor
                                                                        : event->data.sequence_start.anchor;
    *index = NO_NAME;
    if (!name)
        return true;
    *index = names_intern(&reader->anchor_names, name, strlen((const char *)name));
    if (*index == NO_NAME ||
        (*index == reader->anchors.count && !VECTOR_PUSH(reader->anchors, (struct yaml_anchor){0})))
        return error_no_memory(reader->tree->error);
    reader->anchors.items[*index].complete = false;
    return true;
}

static bool read_value(struct yaml_reader *reader, size_t depth)
{
    struct tree_builder *tree = reader->tree;
    const yaml_event_type_t type = reader->event.type;
    if (type == YAML_ALIAS_EVENT)
        return read_alias(reader, depth);
    const size_t values_before = tree->value_count, deepest_before = reader->deepest;
    uint32_t anchor;
    reader->deepest = depth;
    if (!tree_admit(tree, 1, depth, event_line(reader)) || !open_anchor(reader, &anchor))
        return false;
    const enum value_kind container = type == YAML_MAPPING_START_EVENT ? VALUE_MAP : VALUE_LIST;
    const uint32_t start = offset_of(reader, reader->event.start_mark);
    const bool is_flow = opens_bracket(&reader->event);
    reader->open_anchors += anchor != NO_NAME;
    if (!(type == YAML_SCALAR_EVENT ? read_scalar(reader) : read_container(reader, container, depth)))
        return false;
    locate(reader, start, is_flow);
    reader->open_anchors -= anchor != NO_NAME;
    if (anchor != NO_NAME)
        reader->anchors.items[anchor] = (struct yaml_anchor){
            tree->stack.items[tree->stack.count - 1], tree->value_count - values_before, reader->deepest - depth, true};
    if (deepest_before > reader->deepest)
        reader->deepest = deepest_before;
    return true;
}

static bool read_documents(struct yaml_reader *reader)
{
    while (next_event(reader)) {
        if (reader->event.type == YAML_STREAM_END_EVENT)
            return true;
        if (reader->event.type == YAML_DOCUMENT_START_EVENT && !(next_event(reader) && read_value(reader, 1)))
            return false;
    }
    return false;
}

bool tree_read_yaml(struct tree_builder *tree, struct slice text)
{
    struct yaml_reader reader = {.tree = tree, .text = text};
    if (!yaml_parser_initialize(&reader.parser))
        return error_no_memory(tree->error);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text.text, text.length);
    const bool ok = read_documents(&reader);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    names_free(&reader.anchor_names);
    VECTOR_FREE(reader.anchors);
    return ok;
}
