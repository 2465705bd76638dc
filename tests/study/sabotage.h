/* Makes one of the project's allocations, or changes to a folder, go wrong. For one thread at a time. */
#ifndef TESTS_STUDY_SABOTAGE_H
#define TESTS_STUDY_SABOTAGE_H

#include <stdbool.h>

enum sabotage {
    SABOTAGE_NONE,
    SABOTAGE_MEMORY,   /* an allocation fails */
    SABOTAGE_SPACE,    /* a change to a folder finds the disk full */
    SABOTAGE_KILL,     /* the process is killed just before a change to a folder */
    SABOTAGE_NO_LINKS, /* no link can be made, as on FAT; from that call on */
};

/* Lets `spared` calls of that kind pass, and strikes the next. */
void sabotage_begin(enum sabotage kind, unsigned spared);

/* Returns whether it struck. */
bool sabotage_end(void);

#endif
