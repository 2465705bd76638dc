/* Edits of JSON and YAML that change only the bytes of one value, and write new ones in the style around them. */
#include "export/onto/patcher.h"

#include "base/units.h"
#include "export/targets.h"

#include <string.h>

static bool is_json(const struct site_file *file)
{
    return document_is_json(site_text(file));
}

static bool needs_no_quotes(const char *text)
{
    static const char SAFE[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._/-";
    const size_t digits = strspn(text, "0123456789");
    const bool is_quantity = digits && text[digits] && strstr(" m Ki Mi Gi Ti ", text + digits) && strpbrk(text, "mi");
    return !text[strspn(text, SAFE)] && (is_quantity || yaml_stays_text(text));
}

static int append_bytes(const char *bytes, size_t length, void *out)
{
    text_append(out, bytes, length);
    return 0;
}

/* On one line. JSON is also YAML, but people write that with fewer quotes. */
static void write_flow(json_t *value, bool as_json, struct text *out)
{
    enum { DIGITS = 15 };
    if (!as_json && json_is_string(value) && needs_no_quotes(json_string_value(value))) {
        text_printf(out, "%s", json_string_value(value));
    } else if (!as_json && json_is_object(value)) {
        text_printf(out, "{");
        for (void *first = json_object_iter(value), *at = first; at; at = json_object_iter_next(value, at)) {
            text_printf(out, "%s%s: ", at == first ? "" : ", ", json_object_iter_key(at));
            write_flow(json_object_iter_value(at), false, out);
        }
        text_printf(out, "}");
    } else if (!as_json && json_is_array(value)) {
        text_printf(out, "[");
        for (size_t i = 0; i < json_array_size(value); i++) {
            text_printf(out, "%s", i ? ", " : "");
            write_flow(json_array_get(value, i), false, out);
        }
        text_printf(out, "]");
    } else {
        out->failed |= json_dump_callback(value, append_bytes, out, JSON_ENCODE_ANY | JSON_REAL_PRECISION(DIGITS)) != 0;
    }
}

static const char *flow_text(struct patcher *patcher, json_t *value, bool as_json)
{
    struct text text = {0};
    write_flow(value, as_json, &text);
    return export_keep(&patcher->exporter, &text);
}

/* Begins where the text stands, which is at the column `indent`. `key` is NULL for an item of a list. */
static void write_block_member(const char *key, json_t *value, int indent, struct text *out)
{
    const bool is_list = json_array_size(value), is_map = json_object_size(value);
    const int inner = key && is_list ? indent : indent + 2;
    text_printf(out, "%s%s", key ? key : "-", key ? ":" : "");
    if (key && (is_list || is_map))
        text_printf(out, "\n%*s", inner, "");
    else
        text_printf(out, " ");
    for (size_t i = 0; i < json_array_size(value); i++) {
        text_printf(out, "%s%*s", i ? "\n" : "", i ? inner : 0, "");
        write_block_member(NULL, json_array_get(value, i), inner, out);
    }
    for (void *first = json_object_iter(value), *at = first; at; at = json_object_iter_next(value, at)) {
        text_printf(out, "%s%*s", at == first ? "" : "\n", at == first ? 0 : inner, "");
        write_block_member(json_object_iter_key(at), json_object_iter_value(at), inner, out);
    }
    if (!is_list && !is_map)
        write_flow(value, false, out);
}

static bool begins_its_line(const struct site_file *file, size_t offset)
{
    const size_t start = line_start(file, offset);
    return start + strspn(text_string(&file->text) + start, " \t") >= offset;
}

/* The last in the text; a YAML merge adds members that stand elsewhere. */
static const struct value *last_member(const struct value *container)
{
    const struct value *last = NULL;
    FOR_EACH_VALUE (member, container)
        if (member->key_start >= container->start && (!last || member->key_start > last->key_start))
            last = member;
    return last;
}

/* A new member of a map goes before the last one if that has its own line, so that no other line needs a comma. */
static struct text_edit flow_insertion(struct patcher *patcher, struct site_value container, const char *key,
                                       json_t *value)
{
    struct exporter *exporter = &patcher->exporter;
    const struct site_file *file = container.file;
    const struct value *last = last_member(container.value);
    const char *quote = is_json(file) ? "\"" : "", *text = flow_text(patcher, value, is_json(file));
    if (key)
        text = export_printf(exporter, "%s%s%s: %s", quote, key, quote, text);
    if (!last)
        return (struct text_edit){.start = container.value->start + 1,
                                  .text = export_printf(exporter, "%s%s", text, container.value->count ? ", " : "")};
    if (!begins_its_line(file, last->key_start))
        return (struct text_edit){.start = last->end, .text = export_printf(exporter, ", %s", text)};
    const size_t start = line_start(file, last->key_start);
    const struct slice indent = {text_string(&file->text) + start, last->key_start - start};
    return key ? (struct text_edit){.start = last->key_start,
                                    .text = export_printf(exporter, "%s,\n%.*s", text, SLICE_ARGUMENTS(indent))}
               : (struct text_edit){.start = last->end,
                                    .text = export_printf(exporter, ",\n%.*s%s", SLICE_ARGUMENTS(indent), text)};
}

/* A block scalar ends after its last line, and all else within one. */
static size_t end_of_last_line(const struct site_file *file, const struct value *value)
{
    const char *text = text_string(&file->text);
    size_t end = value->end;
    while (end > value->start && strchr(" \r\n", text[end - 1]))
        end--;
    return line_end(file, end);
}

static struct text_edit block_insertion(struct patcher *patcher, struct site_value container, const char *key,
                                        json_t *value)
{
    const int indent = (int)(container.value->start - line_start(container.file, container.value->start));
    struct text text = {0};
    text_printf(&text, "\n%*s", indent, "");
    write_block_member(key, value, indent, &text);
    return (struct text_edit){.start = end_of_last_line(container.file, container.value),
                              .text = export_keep(&patcher->exporter, &text)};
}

static bool may_edit(struct patcher *patcher, const struct value *value)
{
    if (value->is_shared)
        patch_refuse(patcher, "%s:%u is in a YAML anchor, so other values may change with it; write it out in full",
                     value->where.file, value->where.line);
    return !value->is_shared;
}

static void insert(struct patcher *patcher, struct site_value container, const char *key, json_t *value,
                   struct text_edit row)
{
    if (!may_edit(patcher, container.value))
        return;
    const struct text_edit place =
        (container.value->is_flow ? flow_insertion : block_insertion)(patcher, container, key, value);
    row.start = row.end = place.start;
    row.text = place.text;
    row.container = container.value;
    site_edit(patcher, container.file, row);
}

static void replace(struct patcher *patcher, struct site_value old, json_t *value, struct text_edit row)
{
    struct exporter *exporter = &patcher->exporter;
    const char *text = text_string(&old.file->text), first = text[old.value->start];
    const bool is_empty = old.value->start == old.value->end;
    const bool keeps_quotes = !is_empty && (first == '"' || first == '\'') && !strpbrk(row.after, "\"'\\{[");
    if (!is_empty && (first == '|' || first == '>' || (old.value->count && !old.value->is_flow)))
        patch_refuse(patcher, "the value at %s:%u takes several lines", old.value->where.file, old.value->where.line);
    else if (may_edit(patcher, old.value)) {
        row.start = old.value->start;
        row.end = old.value->end;
        row.before = old.value->kind == VALUE_SCALAR ? export_printf(exporter, "%s", old.value->text) : NULL;
        row.text = keeps_quotes ? export_printf(exporter, "%c%s%c", first, row.after, first)
                                : export_printf(exporter, "%s%s", is_empty ? " " : "",
                                                flow_text(patcher, value, is_json(old.file)));
        site_edit(patcher, old.file, row);
    }
}

/* Unlike value_member, it also finds a member that is null. */
static const struct value *member_named(const struct value *map, const char *key)
{
    const struct value *found = value_member(map, key);
    FOR_EACH_VALUE (member, map)
        found = !found && same_word(member->key, key) ? member : found;
    return found;
}

/* {a: {b: value}} for the path a.b. */
static json_t *nested(struct patcher *patcher, const char *path, json_t *value)
{
    const size_t length = strcspn(path, ".");
    if (!length)
        return json_incref(value);
    return json_pack("{s%o}", path, length, nested(patcher, path + length + (path[length] == '.'), value));
}

static void set_below(struct patcher *patcher, struct site_value map, const char *path, json_t *value,
                      struct text_edit row)
{
    const size_t length = strcspn(path, ".");
    const char *key = export_printf(&patcher->exporter, "%.*s", (int)length, path);
    const char *rest = path + length + (path[length] == '.');
    const struct site_value member = {map.file, member_named(map.value, key)};
    if (rest[0] && member.value && member.value->kind == VALUE_MAP) {
        set_below(patcher, member, rest, value, row);
        return;
    }
    if (!rest[0] && member.value && member.value->kind == VALUE_SCALAR && strcmp(member.value->text, row.after) == 0)
        return;
    json_t *whole = nested(patcher, rest, value);
    const bool is_merged = member.value && member.value->key_start < map.value->start;
    patcher->exporter.failed |= !whole;
    if (is_merged)
        row.before = export_printf(&patcher->exporter, "%s", member.value->text);
    if (whole && (!member.value || is_merged))
        insert(patcher, map, key, whole, row);
    else if (whole)
        replace(patcher, member, whole, row);
    json_decref(whole);
}

void document_set(struct patcher *patcher, struct site_value map, const char *path, json_t *value)
{
    patcher->exporter.failed |= !value;
    if (value && map.value && map.value->kind == VALUE_MAP) {
        const char *shown = json_is_string(value) ? export_printf(&patcher->exporter, "%s", json_string_value(value))
                                                  : flow_text(patcher, value, false);
        set_below(patcher, map, path, value, (struct text_edit){.what = path, .after = shown});
    }
    json_decref(value);
}

void document_append(struct patcher *patcher, struct site_value list, json_t *value)
{
    patcher->exporter.failed |= !value;
    if (value && list.value && list.value->kind == VALUE_LIST)
        insert(patcher, list, NULL, value,
               (struct text_edit){.what = list.value->key, .after = flow_text(patcher, value, false)});
    json_decref(value);
}

/* Sets the bytes to remove, so that the commas, dashes and indentation of the others stay right. */
static void find_removal(struct site_value container, const struct value *member, struct text_edit *edit)
{
    const struct site_file *file = container.file;
    const struct value *next = value_next(container.value, member);
    const bool has_own_lines =
        !container.value->is_flow && (container.value->kind == VALUE_LIST || begins_its_line(file, member->key_start));
    if (has_own_lines) {
        edit->start = line_start(file, member->key_start);
        edit->end = next_line_start(file, end_of_last_line(file, member));
    } else if (next && next->key_start > member->key_start) {
        edit->start = member->key_start;
        edit->end = next->key_start;
    } else {
        edit->start = member == container.value->items ? member->key_start : member[-1].end;
        edit->end = member->end;
    }
}

void document_remove(struct patcher *patcher, struct site_value container, const struct value *member)
{
    if (!member || !may_edit(patcher, container.value) || !may_edit(patcher, member))
        return;
    const struct value *name = member->kind == VALUE_SCALAR ? member : value_next(member, NULL);
    struct text_edit edit = {
        .text = "",
        .container = container.value,
        .what = member->key[0] ? member->key : container.value->key,
        .before = export_printf(&patcher->exporter, "%s%s", name ? name->text : "", name == member ? "" : " ...")};
    find_removal(container, member, &edit);
    site_edit(patcher, container.file, edit);
}
