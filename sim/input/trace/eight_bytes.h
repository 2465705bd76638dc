/* Scanning text eight bytes at a time, since a loop over bytes mispredicts at the end of nearly every field. */
#ifndef INPUT_TRACE_EIGHT_BYTES_H
#define INPUT_TRACE_EIGHT_BYTES_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* The first in the lowest bits. */
static inline uint64_t eight_bytes(const char *at)
{
    uint64_t bytes;
    memcpy(&bytes, at, sizeof bytes);
    return le64toh(bytes);
}

/* A bit for each of the next 64 bytes that is above `floor` once xored with `flip`. */
static inline uint64_t bytes_above(const char *at, unsigned char flip, unsigned char floor)
{
    uint64_t bits = 0;
#pragma GCC unroll 8
    for (size_t word = 0; word < 8; word++) {
        const uint64_t bytes = eight_bytes(at + 8 * word) ^ EACH_BYTE(flip);
        const uint64_t high = (((bytes & EACH_BYTE(0x7f)) + EACH_BYTE(0x7fU - floor)) | bytes) & EACH_BYTE(0x80);
        bits |= (high * UINT64_C(0x0002040810204081)) >> 56 << (8 * word);
    }
    return bits;
}

static inline uint64_t first_bits(uint64_t bits, size_t count)
{
    return count < 64 ? bits & ((UINT64_C(1) << count) - 1) : bits;
}

#endif
