#include "input/document/document.h"

#include "base/units.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool fail_at(struct error *error, struct where where, const char *format, ...)
{
    if (error->kind != ERROR_NONE)
        return false;
    char message[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    return error_at(error, where, "%s", message);
}

static const struct value *find_member(const struct value *map, struct slice key)
{
    if (!map || map->kind != VALUE_MAP)
        return NULL;
    const struct value *found = NULL;
    FOR_EACH_VALUE (member, map)
        if (slice_equals(key, member->key) || (!found && slice_is_word(key, member->key)))
            found = member;
    return found && found->kind != VALUE_NULL ? found : NULL;
}

const struct value *value_member(const struct value *map, const char *key)
{
    return find_member(map, slice_of(key));
}

const struct value *value_at(const struct value *map, const char *path)
{
    struct slice keys = slice_of(path), key;
    while (slice_next(&keys, '.', &key))
        map = find_member(map, key);
    return map;
}

static bool is_of_kind(const struct value *value, enum value_kind kind, struct error *error)
{
    static const char *const names[] = {"empty", "a single value", "a list", "a map of keys"};
    return value->kind == kind || fail_at(error, value->where, "%s is %s, and should be %s",
                                          value->key[0] ? value->key : "an item", names[value->kind], names[kind]);
}

static const struct value *typed_at(const struct value *value, const char *path, enum value_kind kind,
                                    struct error *error)
{
    struct slice keys = slice_of(path), key;
    while (value && slice_next(&keys, '.', &key))
        value = is_of_kind(value, VALUE_MAP, error) ? find_member(value, key) : NULL;
    return value && is_of_kind(value, kind, error) ? value : NULL;
}

const struct value *value_list(const struct value *map, const char *path, struct error *error)
{
    return typed_at(map, path, VALUE_LIST, error);
}

const struct value *value_map(const struct value *map, const char *path, struct error *error)
{
    return typed_at(map, path, VALUE_MAP, error);
}

const char *value_text(const struct value *map, const char *path, const char *fallback, struct error *error)
{
    const struct value *value = typed_at(map, path, VALUE_SCALAR, error);
    return value ? value->text : fallback;
}

const char *value_required(const struct value *map, const char *path, struct error *error)
{
    const char *text = value_text(map, path, "", error);
    if (!text[0])
        fail_at(error, map ? map->where : (struct where){0}, "%s is missing here; add it", path);
    return text;
}

double value_number(const struct value *map, const char *path, double fallback, struct error *error)
{
    const struct value *value = typed_at(map, path, VALUE_SCALAR, error);
    double number;
    if (!value)
        return fallback;
    if (number_parse(slice_trim(slice_of(value->text)), &number) && number >= 0 && number <= 1e12)
        return number;
    fail_at(error, value->where, "%s is \"%s\", and should be a number from 0 to 1e12", value->key, value->text);
    return fallback;
}

int64_t value_count(const struct value *map, const char *path, int64_t fallback, struct error *error)
{
    const struct value *value = typed_at(map, path, VALUE_SCALAR, error);
    int64_t count;
    if (!value)
        return fallback;
    if (integer_parse(slice_trim(slice_of(value->text)), &count) && count >= 0 && count <= INT32_MAX)
        return count;
    fail_at(error, value->where, "%s is \"%s\", and should be a whole number from 0 to %d", value->key, value->text,
            INT32_MAX);
    return fallback;
}

int value_choice(const struct value *map, const char *path, const char *choices, int fallback, struct error *error)
{
    const struct value *value = typed_at(map, path, VALUE_SCALAR, error);
    if (!value || !value->text[0])
        return fallback;
    struct slice rest = slice_of(choices), choice;
    for (int position = 0; slice_next(&rest, ',', &choice); position++)
        if (slice_is_word(choice, value->text))
            return position;
    fail_at(error, value->where, "%s is \"%s\", and should be one of %s", value->key, value->text, choices);
    return fallback;
}

bool value_flag(const struct value *map, const char *path, bool fallback, struct error *error)
{
    return value_choice(map, path, "false, true, no, yes, off, on", fallback, error) % 2;
}
