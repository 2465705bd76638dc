/* What a scenario plans for its nodes: reservations, and the outages that events bring. */
#ifndef MODEL_CALENDAR_H
#define MODEL_CALENDAR_H

#include "base/error.h"
#include "simcluster/types.h"

/* A time as a scenario wrote it. A date becomes a time of the run once the trace is known. */
struct written_time {
    sim_time value; /* since time 0, or since 1970 if it is a date */
    bool is_date;
    struct where where;
};

/* Nodes in a row. They are numbered by nodeset, in order of name. */
struct host_range {
    uint32_t first, count;
};

struct reservation {
    const char *name;
    struct where where;
    struct written_time written_start, written_announcement;
    sim_time start;     /* of its first occurrence; below 0 if that began before the trace */
    sim_time announced; /* no policy knows of it sooner */
    sim_time duration;
    sim_time every;                  /* 0 if it does not repeat, else above the duration */
    const struct host_range *ranges; /* ascending and apart */
    uint32_t range_count, node_count;
    bool lists_nodes;          /* false if it has all nodes by default */
    const char *teams, *users; /* lists with commas, or NULL; with neither, it is a maintenance window */
};

static inline bool reservation_is_maintenance(const struct reservation *reservation)
{
    return !reservation->teams && !reservation->users;
}

/* One thing that an [event] does to nodes. A node is out while a count or its name says so. */
struct node_change {
    enum node_change_kind { SET_DRAINED_COUNT, SET_DOWN_COUNT, DRAIN_HOSTS, DOWN_HOSTS, RESUME_HOSTS } kind;
    uint32_t nodeset;        /* for a count */
    struct host_range nodes; /* for a count, only `count` */
};

#endif
