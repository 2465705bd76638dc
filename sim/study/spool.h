/* The CSV files that grow run by run, staged in a result folder, with the journal that makes them resumable. */
#ifndef STUDY_SPOOL_H
#define STUDY_SPOOL_H

#include "study/folder.h"
#include "study/journal.h"
#include "study/outputs.h"

struct spool {
    struct folder *folder; /* borrowed */
    struct shard_id share;
    FILE *files[REPORT_COUNT]; /* NULL for a report that is not wanted */
    FILE *journal;
};

/* Takes in the runs that an earlier writer finished, in order. */
struct run_sink {
    bool (*take)(void *context, const struct journal_entry *entry, struct error *error);
    void *context;
};

/* Claims and opens the files. What an interrupted writer of the same share left is kept, and its runs go to the sink;
 * anything else is dropped, as is everything if the sink has no function. Close the spool even on failure. */
bool spool_open(struct spool *spool, struct outputs outputs, struct run_sink sink, struct error *error);

/* Describes errno as a failure to write that report, and returns false. */
bool spool_write_failed(const struct spool *spool, enum report report, struct error *error);

/* Call when a run's rows are written. Fills in entry->ends. */
bool spool_end_run(struct spool *spool, struct journal_entry *entry, struct error *error);

/* False if something could not be written. Does nothing the second time. */
bool spool_close(struct spool *spool, struct error *error);

#endif
