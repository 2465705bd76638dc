/* All that a comparison needs from one run, in one block of plain bytes with no pointers. To store it, write its
 * `size` bytes; to load it, read them into memory from malloc and call digest_is_sound. Release it with free. */
#ifndef ANALYSIS_DIGEST_H
#define ANALYSIS_DIGEST_H

#include "analysis/measures.h"
#include "analysis/picture.h"

struct digest_team {
    uint64_t name; /* see digest_team_name */
    struct measures measures;
};

struct digest {
    uint64_t size;    /* of the whole block, in bytes */
    uint64_t picture; /* where its picture begins, or 0 */
    uint64_t setup;   /* a hash of the jobs, nodes and quotas, to find variants that differ only in how they share */
    uint32_t replication;
    uint32_t team_count;
    uint32_t resource; /* SIM_GPU, or SIM_CPU if no job asks for a GPU */
    uint32_t flags;    /* enum digest_flag */
    struct measures overall;
    struct digest_team teams[]; /* as in the variant's hierarchy */
};

enum digest_flag {
    DIGEST_USES_QUOTAS = 1,
    DIGEST_MAY_BORROW = 2, /* some team is allowed to borrow, and there is something on offer */
};

/* What a pictured run must have recorded. */
enum { PICTURE_DETAILS = DETAIL_CAUSES | DETAIL_TIMELINE | DETAIL_BORROWING };

/* `pictured` adds some 60 KB for the charts of report.html: ask for it on the first replication of each named variant
 * when that report is wanted. Warns of unknown prices; `warnings` may be NULL. NULL when out of memory. */
struct digest *digest_create(const struct finished_run *run, bool pictured, struct warnings *warnings);

/* Whether `size` bytes from a file are a digest that is safe to read. */
bool digest_is_sound(const void *bytes, size_t size);

/* Text that the digest holds, by its offset. */
static inline const char *digest_text(const struct digest *digest, uint64_t offset)
{
    return (const char *)digest + offset;
}

static inline const char *digest_team_name(const struct digest *digest, uint32_t team)
{
    return digest_text(digest, digest->teams[team].name);
}

/* NULL if it has none. */
static inline const struct picture *digest_picture(const struct digest *digest)
{
    return digest->picture ? (const void *)digest_text(digest, digest->picture) : NULL;
}

#endif
