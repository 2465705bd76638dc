/* The runs finished so far, one entry each: what resuming a study and merging shards read. The first entry has no run
 * and marks the ends of the CSV headers. Numbers are in the byte order of the machine that wrote them. */
#ifndef STUDY_JOURNAL_H
#define STUDY_JOURNAL_H

#include "analysis/reports.h"
#include "base/text.h"

#define JOURNAL_FILE "shard.journal"

/* Of a journal and a shard's label. Format 1 held raw structs. Format 2 holds everything by name, so a new measure,
 * chart or report does not change it. */
enum { SHARD_FORMAT = 2 };

/* What format 1 counted by position: the CSV reports of a journal, and then the other outputs of a label. */
enum { FORMAT1_REPORTS = 13, FORMAT1_OUTPUTS = 18 };
extern const char *const FORMAT1_OUTPUT_NAMES[FORMAT1_OUTPUTS];

/* Which runs a journal holds: those whose place in the plan is `index` modulo `count`. */
struct shard_id {
    uint32_t identity; /* of the study; see identity.h */
    uint32_t index, count;
};

struct journal_entry {
    int64_t ends[REPORT_COUNT];  /* the size of each CSV file once it has this run's rows */
    struct run_summary *summary; /* NULL in the first entry */
    struct text warnings;        /* one a line */
};

/* False, with errno set, after a write error. */
bool journal_append(FILE *file, struct shard_id share, const struct journal_entry *entry);

enum journal_status {
    JOURNAL_READ,
    JOURNAL_ENDED, /* also at an entry that is cut short, damaged, or of another share */
    JOURNAL_NO_MEMORY
};

/* Replaces *entry, which starts zeroed, with the next one. */
enum journal_status journal_read(FILE *file, int format, struct shard_id share, struct journal_entry *entry);

void journal_entry_free(struct journal_entry *entry);

#endif
