/* Reading Slurm's lists of hosts: cpu-[0-3,7],rack[1-2]n[01-16]. */
#ifndef BASE_HOST_LIST_H
#define BASE_HOST_LIST_H

#include "base/words.h"

#include <stdint.h>

/* Takes the next item off a list, at a comma outside brackets. */
bool host_list_next(struct slice *list, struct slice *item);

/* `7` or `04-16`. The width is that of the first number as written. */
struct host_numbers {
    int64_t low, high;
    int width;
};
bool host_numbers_parse(struct slice text, struct host_numbers *out);

enum host_list_result { HOSTS_VISITED, HOSTS_MALFORMED, HOSTS_TOO_MANY, HOSTS_STOPPED };

/* Calls `visit` with each name that one item stands for, until it returns false. A range of more than `most` numbers is
 * too many. */
enum host_list_result host_list_expand(struct slice item, int64_t most, bool (*visit)(void *context, const char *host),
                                       void *context);

#endif
