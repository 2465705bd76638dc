/* The bytes of a file, plain or compressed with gzip, zstd, xz or bzip2. */
#ifndef BASE_UNPACK_H
#define BASE_UNPACK_H

#include "base/error.h"
#include "base/words.h"

/* Logs shrink 5 to 50 times; only a file made to exhaust its reader comes near the ratio, which applies from
 * EXPANSION_FREE_MIB on. */
enum { MOST_EXPANSION = 500, EXPANSION_FREE_MIB = 32, MOST_UNPACKED_GIB = 64 };

struct unpacker;

/* Reads `content` if its text is not NULL, else the file. Both must outlive the unpacker. NULL with *error set on
 * failure. */
struct unpacker *unpacker_open(const char *path, struct slice content, struct error *error);

/* The next bytes, valid until the next call; none at the end. Fails if the file is cut short or corrupt. */
bool unpacker_next(struct unpacker *unpacker, struct slice *bytes, struct error *error);

/* Accepts NULL. */
void unpacker_close(struct unpacker *unpacker);

#endif
