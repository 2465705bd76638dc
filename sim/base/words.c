#include "base/words.h"

#include <string.h>

enum { LONGEST_COMPARED = 96 };

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

static bool is_ignored(char c)
{
    return c == '_' || c == '-' || is_blank(c);
}

/* Not tolower: a program that embeds the library may have set any locale. */
static int lower(char c)
{
    const int code = (unsigned char)c;
    return code >= 'A' && code <= 'Z' ? code - 'A' + 'a' : code;
}

struct slice slice_of(const char *text)
{
    return (struct slice){text, strlen(text)};
}

struct slice slice_trim(struct slice slice)
{
    while (slice.length && is_blank(slice.text[0]))
        slice.text++, slice.length--;
    while (slice.length && is_blank(slice.text[slice.length - 1]))
        slice.length--;
    return slice;
}

bool slice_equals(struct slice slice, const char *text)
{
    return strlen(text) == slice.length && (!slice.length || memcmp(slice.text, text, slice.length) == 0);
}

bool slice_next(struct slice *list, char separator, struct slice *item)
{
    *list = slice_trim(*list);
    if (!list->length)
        return false;
    const char *end = memchr(list->text, separator, list->length);
    const size_t length = end ? (size_t)(end - list->text) : list->length;
    const size_t used = end ? length + 1 : length;
    *item = slice_trim((struct slice){list->text, length});
    *list = (struct slice){list->text + used, list->length - used};
    return true;
}

bool slice_is_word(struct slice slice, const char *word)
{
    for (size_t at = 0;; at++, word++) {
        while (at < slice.length && is_ignored(slice.text[at]))
            at++;
        while (is_ignored(*word))
            word++;
        if (at == slice.length || !*word)
            return at == slice.length && !*word;
        if (lower(slice.text[at]) != lower(*word))
            return false;
    }
}

bool same_word(const char *a, const char *b)
{
    return slice_is_word(slice_of(a), b);
}

static size_t fold(const char *word, int folded[LONGEST_COMPARED])
{
    size_t length = 0;
    for (; *word && length < LONGEST_COMPARED; word++)
        if (!is_ignored(*word))
            folded[length++] = lower(*word);
    return length;
}

bool option_next(struct slice *list, struct slice *name, struct slice *value)
{
    struct slice item;
    do {
        if (!slice_next(list, ',', &item))
            return false;
    } while (item.length == 0);
    const char *equals = memchr(item.text, '=', item.length);
    const size_t length = equals ? (size_t)(equals - item.text) : item.length;
    *name = slice_trim((struct slice){item.text, length});
    *value = equals ? slice_trim((struct slice){equals + 1, item.length - length - 1}) : (struct slice){0};
    return true;
}

bool option_listed(const char *list, const char *word)
{
    struct slice rest = slice_of(list ? list : ""), name, value;
    while (option_next(&rest, &name, &value))
        if (slice_is_word(name, word))
            return true;
    return false;
}

size_t word_distance(const char *a, const char *b)
{
    int left[LONGEST_COMPARED], right[LONGEST_COMPARED];
    const size_t left_length = fold(a, left), right_length = fold(b, right);
    size_t edits[LONGEST_COMPARED + 1];
    for (size_t j = 0; j <= right_length; j++)
        edits[j] = j;
    for (size_t i = 0; i < left_length; i++) {
        size_t diagonal = edits[0]++;
        for (size_t j = 0; j < right_length; j++) {
            const size_t replaced = diagonal + (left[i] != right[j]);
            const size_t added = 1 + (edits[j] < edits[j + 1] ? edits[j] : edits[j + 1]);
            diagonal = edits[j + 1];
            edits[j + 1] = replaced < added ? replaced : added;
        }
    }
    return edits[right_length];
}

void suggestion_offer(struct suggestion *suggestion, const char *candidate)
{
    const size_t distance = word_distance(suggestion->typed, candidate);
    if (distance > 1 + strlen(suggestion->typed) / 3 || (suggestion->nearest && distance >= suggestion->distance))
        return;
    suggestion->nearest = candidate;
    suggestion->distance = distance;
}

bool slice_next_of(struct slice *list, const char *separators, struct slice *item)
{
    while (list->length) {
        size_t length = 0;
        while (length < list->length && !strchr(separators, list->text[length]))
            length++;
        *item = slice_trim((struct slice){list->text, length});
        length += length < list->length;
        *list = (struct slice){list->text + length, list->length - length};
        if (item->length)
            return true;
    }
    return false;
}
