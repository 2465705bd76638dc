/* Dates as logs and spreadsheets write them, and the zones that turn them into Unix time. */
#ifndef INPUT_TRACE_DATES_H
#define INPUT_TRACE_DATES_H

#include "base/words.h"

#include <stdint.h>

struct date {
    int year, month, day;
    int64_t clock;  /* milliseconds since midnight */
    int64_t offset; /* milliseconds ahead of UTC, if `zoned` */
    bool zoned;
    bool order_open;     /* written like 03/04/2025: `month` holds the first number, and `day` the second */
    bool has_short_year; /* three numbers, of which the last was taken for a year of two digits */
    bool year_may_lead;  /* and the first could be the year instead, as in 25/03/15 */
};

/* 2025-03-04T10:00:00Z, 2025/03/04 10:00, 20250304T1000, 202503041000, 04.03.2025, 3/4/25 10:00 AM, 4-Mar-2025,
 * Tue Mar 4 10:00:00 UTC 2025 and the like. Checks the form, not whether the day exists. */
bool date_parse(struct slice text, struct date *out);

/* The same for a file in which 25/03/15 is 15 March 2025. */
bool date_parse_year_first(struct slice text, struct date *out);

/* Milliseconds from 1970 to the date, both read on one wall clock. False if there is no such day. */
bool date_wall_time(const struct date *date, int64_t *out);

/* The day of the last date of the form 2025-03-04T10:00:00. Most rows of a log share it with the row before, and not
 * calling strptime and timegm for those reads a sacct export of 200,000 jobs in 25% less time. Starts zeroed. */
struct day_cache {
    char text[sizeof "2025-03-04T" - 1];
    int64_t midnight;
};

/* Keeps the day, if the text has that form. `wall_time` is what date_wall_time gave for it. */
void day_cache_keep(struct day_cache *cache, struct slice text, int64_t wall_time);

/* The wall time of a text of that form on the day that is kept; false for any other. */
bool day_cache_find(const struct day_cache *cache, struct slice text, int64_t *wall_time);

/* Starts zeroed, which is UTC. */
struct zone {
    void **calendar;                /* ICU's, for a zone whose offset changes */
    int64_t offset, offset_quarter; /* the last that was looked up, and its quarter of an hour */
};

/* Europe/Berlin, UTC, CET or +02:00. False if unknown. */
bool zone_open(struct zone *zone, const char *name);
void zone_close(struct zone *zone);

/* A wall time that occurs twice is the first of the two. */
int64_t zone_unix_time(struct zone *zone, int64_t wall_time);

#endif
