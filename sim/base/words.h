/* Comparing the words that people type. */
#ifndef BASE_WORDS_H
#define BASE_WORDS_H

#include <stdbool.h>
#include <stddef.h>

/* A stretch of borrowed text, not NUL-terminated. Print it with "%.*s" and SLICE_ARGUMENTS. */
struct slice {
    const char *text;
    size_t length;
};
#define SLICE_ARGUMENTS(slice) (int)(slice).length, (slice).text

struct slice slice_of(const char *text);
struct slice slice_trim(struct slice slice);
bool slice_equals(struct slice slice, const char *text);

/* Takes the next item, trimmed, off a list. Returns false when the list is used up; an empty list has no items. */
bool slice_next(struct slice *list, char separator, struct slice *item);

/* The same with any of several separators. Empty items are passed over. */
bool slice_next_of(struct slice *list, const char *separators, struct slice *item);

/* Equal when case, blanks, '_' and '-' are ignored, so that staticNodeCount is static_node_count. */
bool same_word(const char *a, const char *b);
bool slice_is_word(struct slice slice, const char *word);

/* Takes the next `name` or `name=value` off a list with commas. Without `=`, value->text is NULL. */
bool option_next(struct slice *list, struct slice *name, struct slice *value);

/* Whether a list with commas holds the word. Accepts NULL. */
bool option_listed(const char *list, const char *word);

/* Edits between two words, compared as above. */
size_t word_distance(const char *a, const char *b);

/* Collects the candidate nearest to a misspelt word: `struct suggestion s = {.typed = word};`, then offer each. */
struct suggestion {
    const char *typed;
    const char *nearest; /* borrowed; NULL while no candidate is near enough to be meant */
    size_t distance;
};
void suggestion_offer(struct suggestion *suggestion, const char *candidate);

#endif
