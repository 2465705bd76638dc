/* Kueue's objects from any number of snapshots and watch streams. Each is kept once, in its latest state. */
#ifndef INPUT_TRACE_KUEUE_HISTORY_H
#define INPUT_TRACE_KUEUE_HISTORY_H

#include "input/document/document.h"
#include "input/trace/reading.h"

struct seen_object {
    struct value *object; /* one allocation */
    int64_t version;      /* its resourceVersion, or -1 */
    sim_time changed_at;  /* the latest time that it shows */
    sim_time seen_until;  /* when it was deleted, or else the latest time of the last file that has it */
    uint32_t file;        /* the last that has it */
    bool is_deleted;
};

/* Starts zeroed. */
struct kueue_history {
    struct names identities;
    VECTOR(struct seen_object) objects; /* in the order first seen */
};

/* Reads reading->stream, and then options->more_files. Free the history after a failure too. */
bool kueue_history_read(struct reading *reading, struct kueue_history *history);
void kueue_history_free(struct kueue_history *history);

/* The time at the path, or NO_TIME. */
sim_time kubernetes_time(const struct value *object, const char *path, struct error *error);

#endif
