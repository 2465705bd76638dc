/* jansson parses and keeps members in order, but records no lines. A cursor that steps from one token to the next, in
 * time with the walk over jansson's tree, supplies them, and numbers as they were written. */
#include "input/document/parsers.h"

#include <jansson.h>
#include <string.h>

struct json_cursor {
    const char *first, *at, *end;
    uint32_t line;
    size_t depth;
};

static bool is_between_tokens(char c)
{
    return c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == ',' || c == ':' || c == ']' || c == '}';
}

/* The next key, scalar or opening bracket; empty at the end. */
static struct slice next_token(struct json_cursor *cursor)
{
    const char *at = cursor->at;
    for (; at < cursor->end && is_between_tokens(*at); at++) {
        cursor->line += *at == '\n';
        cursor->depth -= cursor->depth && (*at == ']' || *at == '}');
    }
    const char *start = at;
    if (at < cursor->end && (*at == '{' || *at == '[')) {
        at++;
        cursor->depth++;
    } else if (at < cursor->end && *at == '"') {
        for (at++; at < cursor->end && *at != '"'; at++)
            at += *at == '\\' && at + 1 < cursor->end;
        at += at < cursor->end;
    } else {
        while (at < cursor->end && !is_between_tokens(*at))
            at++;
    }
    cursor->at = at;
    return (struct slice){start, (size_t)(at - start)};
}

/* Before jansson builds anything, as it needs some ten times the memory of the text. */
static bool within_limits(struct tree_builder *tree, struct json_cursor cursor)
{
    while (next_token(&cursor).length)
        if (!tree_admit(tree, 1, cursor.depth, cursor.line))
            return false;
    return true;
}

static bool convert(struct tree_builder *tree, json_t *json, struct json_cursor *cursor);

static bool convert_members(struct tree_builder *tree, json_t *object, struct json_cursor *cursor)
{
    for (void *member = json_object_iter(object); member; member = json_object_iter_next(object, member)) {
        const uint32_t key_start = (uint32_t)(next_token(cursor).text - cursor->first);
        const char *key = arena_string(tree->arena, json_object_iter_key(member));
        if (!key)
            return error_no_memory(tree->error);
        if (!convert(tree, json_object_iter_value(member), cursor))
            return false;
        tree->stack.items[tree->stack.count - 1].key = key;
        tree->stack.items[tree->stack.count - 1].key_start = key_start;
    }
    return true;
}

static bool convert_token(struct tree_builder *tree, json_t *json, struct slice token, struct json_cursor *cursor)
{
    const uint32_t line = cursor->line;
    const size_t first = tree->stack.count;
    switch (json_typeof(json)) {
    case JSON_OBJECT:
        return convert_members(tree, json, cursor) && tree_close(tree, first, VALUE_MAP, line);
    case JSON_ARRAY:
        for (size_t i = 0; i < json_array_size(json); i++)
            if (!convert(tree, json_array_get(json, i), cursor))
                return false;
        return tree_close(tree, first, VALUE_LIST, line);
    case JSON_NULL:
        return tree_close(tree, first, VALUE_NULL, line);
    case JSON_STRING:
        return tree_push_scalar(tree, slice_of(json_string_value(json)), line);
    default:
        return tree_push_scalar(tree, token, line);
    }
}

static bool convert(struct tree_builder *tree, json_t *json, struct json_cursor *cursor)
{
    const struct slice token = next_token(cursor);
    if (!convert_token(tree, json, token, cursor))
        return false;
    struct value *value = &tree->stack.items[tree->stack.count - 1];
    value->key_start = value->start = (uint32_t)(token.text - cursor->first);
    value->end = value->count ? value->items[value->count - 1].end : value->start + (uint32_t)token.length;
    value->is_flow = value->kind == VALUE_LIST || value->kind == VALUE_MAP;
    if (value->is_flow) {
        while (cursor->first[value->end] != (value->kind == VALUE_MAP ? '}' : ']'))
            value->end++;
        value->end++;
    }
    return true;
}

static bool refuse(struct tree_builder *tree, const json_error_t *problem, uint32_t first_line)
{
    if (json_error_code(problem) == json_error_out_of_memory || !problem->text[0])
        return error_no_memory(tree->error);
    const struct where where = {tree->file, first_line + (uint32_t)(problem->line > 0 ? problem->line - 1 : 0)};
    const bool cut_short = json_error_code(problem) == json_error_premature_end_of_input;
    return error_at(tree->error, where, "not valid JSON: %s; %s", problem->text,
                    cut_short ? "the file is cut short, so save it again"
                              : "JSON has double quotes, each key once, no comments and no comma after the last item");
}

/* A shell loop over several replies leaves one document after another. */
bool tree_read_json(struct tree_builder *tree, struct slice text)
{
    struct json_cursor cursor = {
        .first = text.text, .at = text.text, .end = text.text + text.length, .line = tree->first_line};
    if (!within_limits(tree, cursor))
        return false;
    while (slice_trim((struct slice){cursor.at, (size_t)(cursor.end - cursor.at)}).length) {
        json_error_t problem;
        json_t *json = json_loadb(cursor.at, (size_t)(cursor.end - cursor.at),
                                  JSON_REJECT_DUPLICATES | JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &problem);
        if (!json)
            return refuse(tree, &problem, cursor.line);
        struct json_cursor within = {
            .first = text.text, .at = cursor.at, .end = cursor.at + problem.position, .line = cursor.line};
        const bool converted = convert(tree, json, &within);
        json_decref(json);
        if (!converted)
            return false;
        next_token(&within);
        cursor.at = within.end;
        cursor.line = within.line;
    }
    return true;
}
