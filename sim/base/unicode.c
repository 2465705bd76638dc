#include "base/unicode.h"

#include <unicode/unorm2.h>
#include <unicode/ustring.h>
#include <unicode/utf8.h>

static bool is_ascii(struct slice text)
{
    unsigned char bits = 0;
    for (size_t at = 0; at < text.length; at++)
        bits |= (unsigned char)text.text[at];
    return bits < 0x80;
}

bool is_utf8(struct slice text)
{
    if (is_ascii(text))
        return true;
    /* With no buffer, ICU only checks and counts. */
    UErrorCode status = U_ZERO_ERROR;
    u_strFromUTF8(NULL, 0, NULL, text.text, (int32_t)text.length, &status);
    return status == U_BUFFER_OVERFLOW_ERROR;
}

void unicode_mask_other_bytes(char *text, size_t length)
{
    for (size_t at = 0; at < length;) {
        const size_t bytes = 1 + (size_t)U8_COUNT_TRAIL_BYTES(text[at]);
        const bool is_character = bytes <= length - at && is_utf8((struct slice){text + at, bytes});
        text[at] = (char)(is_character ? text[at] : '?');
        at += is_character ? bytes : 1;
    }
}

struct slice unicode_composed(struct slice text, struct text *scratch)
{
    /* Composing makes a text at most this much longer, in any encoding. */
    enum { MOST_GROWTH = 3 };
    if (is_ascii(text) || text.length >= INT32_MAX / MOST_GROWTH || !is_utf8(text))
        return text;
    const int32_t room = MOST_GROWTH * (int32_t)text.length + 1;
    UChar *written = calloc(2 * (size_t)room, sizeof *written);
    UErrorCode status =
        written && VECTOR_RESERVE(scratch->bytes, (size_t)room) ? U_ZERO_ERROR : U_MEMORY_ALLOCATION_ERROR;
    int32_t length = 0;
    if (U_SUCCESS(status)) {
        u_strFromUTF8(written, room, &length, text.text, (int32_t)text.length, &status);
        length = unorm2_normalize(unorm2_getNFCInstance(&status), written, length, written + room, room, &status);
        u_strToUTF8(scratch->bytes.items, room, &length, written + room, length, &status);
    }
    free(written);
    scratch->failed |= U_FAILURE(status);
    if (U_FAILURE(status))
        return text;
    scratch->bytes.count = (size_t)length;
    return (struct slice){scratch->bytes.items, (size_t)length};
}
