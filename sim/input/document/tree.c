#include "input/document/parsers.h"

#include <string.h>

bool tree_push(struct tree_builder *tree, struct value value)
{
    value.key = "";
    return VECTOR_PUSH(tree->stack, value) || error_no_memory(tree->error);
}

bool tree_push_scalar(struct tree_builder *tree, struct slice text, uint32_t line)
{
    const struct where where = {tree->file, line};
    if (memchr(text.text, '\0', text.length))
        return error_at(tree->error, where, "a value holds a NUL character; remove it");
    const char *copy = arena_text(tree->arena, text.text, text.length);
    if (!copy)
        return error_no_memory(tree->error);
    return tree_push(tree, (struct value){.kind = VALUE_SCALAR, .text = copy, .where = where});
}

bool tree_close(struct tree_builder *tree, size_t first, enum value_kind kind, uint32_t line)
{
    struct value closed = {
        .kind = kind, .text = "", .count = (uint32_t)(tree->stack.count - first), .where = {tree->file, line}};
    if (closed.count) {
        closed.items = arena_copy(tree->arena, tree->stack.items + first, closed.count, sizeof(struct value));
        if (!closed.items)
            return error_no_memory(tree->error);
    }
    tree->stack.count = first;
    return tree_push(tree, closed);
}

bool tree_admit(struct tree_builder *tree, size_t values, size_t depth, uint32_t line)
{
    const struct where where = {tree->file, line};
    tree->value_count += values;
    if (depth > MOST_DOCUMENT_DEPTH)
        return error_at(tree->error, where, "nested more than %d deep, which is the limit", MOST_DOCUMENT_DEPTH);
    if (tree->value_count > MOST_DOCUMENT_VALUES)
        return error_at(tree->error, where,
                        "more than %d values, which is the limit; an alias counts as what it repeats",
                        MOST_DOCUMENT_VALUES);
    return true;
}

bool document_is_json(struct slice text)
{
    text = slice_trim(text);
    return text.length && (text.text[0] == '{' || text.text[0] == '[');
}

const struct value *document_parse(struct arena *arena, const char *file, struct slice text, struct error *error)
{
    return document_parse_from(arena, (struct where){file, 1}, text, error);
}

const struct value *document_parse_from(struct arena *arena, struct where start, struct slice text, struct error *error)
{
    struct tree_builder tree = {.arena = arena, .file = start.file, .first_line = start.line, .error = error};
    const struct value *documents = NULL;
    if ((document_is_json(text) ? tree_read_json : tree_read_yaml)(&tree, text) &&
        tree_close(&tree, 0, VALUE_LIST, 0)) {
        documents = arena_copy(arena, tree.stack.items, 1, sizeof(struct value));
        if (!documents)
            error_no_memory(error);
    }
    VECTOR_FREE(tree.stack);
    return documents;
}
