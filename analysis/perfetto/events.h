/* What the parts of the Perfetto timeline share. Nodesets are its processes from 1, and teams follow them. */
#ifndef ANALYSIS_PERFETTO_EVENTS_H
#define ANALYSIS_PERFETTO_EVENTS_H

#include "analysis/perfetto/perfetto.h"

#include <jansson.h>

struct events {
    const struct finished_run *run;
    struct window window;
    FILE *file;
    bool begun, failed;
};

/* Takes the event. NULL stands for a lack of memory. */
void put_event(struct events *events, json_t *event);

void name_process(struct events *events, uint32_t process, const char *kind, const char *name);

void put_nodes(struct events *events);
void put_teams(struct events *events);

static inline json_int_t microseconds(sim_time time)
{
    return time * 1000;
}

static inline sim_time attempt_end(const struct finished_run *run, const struct attempt_record *attempt)
{
    return attempt->end < 0 ? run->records->end : attempt->end;
}

/* A stretch of no length is inside if its instant is. */
static inline bool in_window(struct window window, sim_time from, sim_time to)
{
    return from < window.to && (to > window.from || from >= window.from);
}

static inline sim_time cut_to_window(struct window window, sim_time time)
{
    return time < window.from ? window.from : time > window.to ? window.to : time;
}

#endif
