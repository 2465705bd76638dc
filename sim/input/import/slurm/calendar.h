/* A site's reservations and the times at which its nodes were out, as sections with dates. */
#ifndef INPUT_IMPORT_SLURM_CALENDAR_H
#define INPUT_IMPORT_SLURM_CALENDAR_H

#include "input/import/slurm/nodes.h"
#include "input/trace/dates.h"

#define UNKNOWN_TIME INT64_MAX

/* Times are in milliseconds from the trace's time 0. */
struct site_calendar {
    struct site_nodes *nodes;
    struct slurm_site *site;
    struct importer *importer;
    struct zone zone;
    sim_time epoch;
    VECTOR(uint32_t) found; /* the nodes of the last list, each once */
    uint32_t *found_in;     /* by node: the number of the last list that had it */
    uint32_t lists;
};

/* After the machines are written. */
void site_write_calendar(struct site_nodes *nodes);

/* The time in the first field of those names; UNKNOWN_TIME if there is none. */
sim_time calendar_time(struct site_calendar *calendar, const struct value *record, const char *names);

/* The date that the scenario reads as that time: on the listings' own clock where that is certain. */
const char *calendar_date(struct site_calendar *calendar, sim_time time);

/* Sets `found` to the scenario's nodes in a host list. Returns whether it has all of them. */
bool calendar_find_nodes(struct site_calendar *calendar, const struct value *list);

void calendar_write_reservations(struct site_calendar *calendar);
void calendar_write_outages(struct site_calendar *calendar);

#endif
