/* Adds a seeded random calendar to a drawn scenario and its trace. */
#ifndef TESTS_SUPPORT_DRAWN_CALENDAR_H
#define TESTS_SUPPORT_DRAWN_CALENDAR_H

#include "tests/support/drawn.h"

enum drawn_calendar_part {
    CALENDAR_MAINTENANCE = 1, /* windows, some repeating or announced late, and outages */
    CALENDAR_NAMED = 2,       /* a reservation that some jobs name */
    CALENDAR_TERMS = 4,       /* begin times, cancellations and arrays */
    CALENDAR_CHOICES = 8,     /* features, and jobs in several partitions */
    CALENDAR_ALL = 15
};

/* The partitions are p0, with nodeset n0, and p1, with the last nodeset and a max_time. Nodeset nK has the feature fK.
 */
void drawn_add_calendar(struct drawn *drawn, unsigned parts);

#endif
