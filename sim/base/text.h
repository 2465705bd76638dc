/* A growing string. Starts zeroed. After running out of memory it takes nothing more and `failed` stays set. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/error.h"
#include "base/vector.h"

struct text {
    VECTOR(char) bytes;
    bool failed;
};

void text_append(struct text *text, const char *bytes, size_t length);
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2);

/* Never NULL; valid until the text changes. */
const char *text_string(const struct text *text);

void text_clear(struct text *text);
void text_free(struct text *text);

#endif
