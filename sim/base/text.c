#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void text_append(struct text *text, const char *bytes, size_t length)
{
    text->failed = text->failed || !VECTOR_RESERVE(text->bytes, text->bytes.count + length + 1);
    if (text->failed || !length)
        return;
    memcpy(text->bytes.items + text->bytes.count, bytes, length);
    text->bytes.count += length;
    text->bytes.items[text->bytes.count] = '\0';
}

void text_printf(struct text *text, const char *format, ...)
{
    char *formatted = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&formatted, format, arguments);
    va_end(arguments);
    if (length < 0) {
        text->failed = true;
        return;
    }
    text_append(text, formatted, (size_t)length);
    free(formatted);
}

const char *text_string(const struct text *text)
{
    return text->bytes.count ? text->bytes.items : "";
}

void text_clear(struct text *text)
{
    text->bytes.count = 0;
}

void text_free(struct text *text)
{
    VECTOR_FREE(text->bytes);
    text->failed = false;
}
