#include "analysis/named_arrays.h"

#include <stdio.h>
#include <string.h>

static void append_name(struct text *out, struct array_name name)
{
    const char *const words[] = {name.kind, name.owner ? name.owner : "", name.part ? name.part : ""};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        text_append(out, words[i], strlen(words[i]) + 1);
}

static struct array_name name_in(const char *key)
{
    const char *owner = key + strlen(key) + 1;
    return (struct array_name){key, owner, owner + strlen(owner) + 1};
}

double *arrays_add(struct named_arrays *arrays, struct array_name name, size_t count)
{
    struct text key = {0};
    append_name(&key, name);
    const uint32_t index =
        key.failed || arrays->failed ? NO_NAME : names_intern(&arrays->keys, key.bytes.items, key.bytes.count);
    text_free(&key);
    if (index < arrays->list.count)
        return arrays->list.items[index].values;
    double *values = index == NO_NAME ? NULL : arena_array(&arrays->arena, count, sizeof *values);
    if (values &&
        VECTOR_PUSH(arrays->list, (struct named_array){name_in(arrays->keys.texts.items[index]), values, count}))
        return values;
    arrays->failed = true;
    return NULL;
}

void arrays_add_to(struct named_arrays *arrays, struct array_name name, double amount)
{
    double *value = arrays_add(arrays, name, 1);
    if (value)
        *value += amount;
}

static bool has_name(const struct named_array *array, struct array_name name)
{
    return !strcmp(array->name.kind, name.kind) && !strcmp(array->name.owner, name.owner ? name.owner : "") &&
           !strcmp(array->name.part, name.part ? name.part : "");
}

/* Allocates nothing, so that a lack of memory cannot read as a lack of the array. Long names are searched in turn. */
static size_t index_of(const struct named_arrays *arrays, struct array_name name)
{
    char key[512];
    const int length = snprintf(key, sizeof key, "%s%c%s%c%s", name.kind, 0, name.owner ? name.owner : "", 0,
                                name.part ? name.part : "");
    if (length >= 0 && (size_t)length < sizeof key)
        return names_find(&arrays->keys, key, (size_t)length + 1);
    size_t index = 0;
    while (index < arrays->list.count && !has_name(&arrays->list.items[index], name))
        index++;
    return index;
}

const double *arrays_find(const struct named_arrays *arrays, struct array_name name, size_t count)
{
    const size_t index = index_of(arrays, name);
    return index < arrays->list.count && arrays->list.items[index].count >= count ? arrays->list.items[index].values
                                                                                  : NULL;
}

double arrays_value(const struct named_arrays *arrays, struct array_name name, double otherwise)
{
    const double *value = arrays_find(arrays, name, 1);
    return value ? *value : otherwise;
}

void arrays_copy_one(struct named_arrays *arrays, const struct named_array *array)
{
    const size_t before = arrays->list.count;
    double *values = arrays_add(arrays, array->name, array->count);
    if (values && arrays->list.count > before)
        memcpy(values, array->values, array->count * sizeof *values);
}

void arrays_free(struct named_arrays *arrays)
{
    VECTOR_FREE(arrays->list);
    names_free(&arrays->keys);
    arena_free(&arrays->arena);
    *arrays = (struct named_arrays){0};
}

void array_encode(struct text *out, struct array_name name, const double *values, size_t count)
{
    const uint32_t stored_count = (uint32_t)count;
    append_name(out, name);
    text_append(out, (const char *)&stored_count, sizeof stored_count);
    text_append(out, (const char *)values, count * sizeof *values);
}

/* NULL if the bytes end before the three names do. */
static const char *skip_name(const char *at, const char *end)
{
    for (int word = 0; at && word < 3; word++) {
        const char *nul = memchr(at, '\0', (size_t)(end - at));
        at = nul ? nul + 1 : NULL;
    }
    return at;
}

bool arrays_decode(struct named_arrays *arrays, const char *bytes, size_t size)
{
    for (const char *end = bytes + size; bytes < end;) {
        const char *at = skip_name(bytes, end);
        uint32_t count;
        if (!at || (size_t)(end - at) < sizeof count)
            return false;
        memcpy(&count, at, sizeof count);
        at += sizeof count;
        if (count > (size_t)(end - at) / sizeof(double))
            return false;
        const size_t before = arrays->list.count;
        double *values = arrays_add(arrays, name_in(bytes), count);
        if (!values || arrays->list.count == before)
            return false;
        memcpy(values, at, count * sizeof *values);
        bytes = at + count * sizeof *values;
    }
    return true;
}
