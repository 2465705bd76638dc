/* UTF-8 text, through ICU. */
#ifndef BASE_UNICODE_H
#define BASE_UNICODE_H

#include "base/text.h"
#include "base/words.h"

bool is_utf8(struct slice text);

/* Puts a question mark in place of each byte that is no part of a UTF-8 character. */
void unicode_mask_other_bytes(char *text, size_t length);

/* A letter with an accent is written as one character or as two, which look the same. This gives the first form (NFC):
 * the text itself if it is ASCII or not UTF-8, else a copy in *scratch. Out of memory, it sets scratch->failed. */
struct slice unicode_composed(struct slice text, struct text *scratch);

#endif
