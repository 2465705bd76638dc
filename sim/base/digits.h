/* Whole numbers as text, for loops where printf would take most of the time. */
#ifndef BASE_DIGITS_H
#define BASE_DIGITS_H

#include <stdint.h>
#include <string.h>

/* Writes a value below 10^19 with no terminator, and returns the end. */
static inline char *write_digits(char *out, uint64_t value)
{
    static const char PAIRS[] = "00010203040506070809101112131415161718192021222324252627282930313233343536373839"
                                "40414243444546474849505152535455565758596061626364656667686970717273747576777879"
                                "8081828384858687888990919293949596979899";
    size_t length = 1;
    for (uint64_t bound = 10; length < 19 && value >= bound; bound *= 10)
        length++;
    char *next = out + length;
    for (; value >= 100; value /= 100)
        memcpy(next -= 2, PAIRS + 2 * (value % 100), 2);
    if (value >= 10)
        memcpy(out, PAIRS + 2 * value, 2);
    else
        *out = (char)('0' + value);
    return out + length;
}

#endif
