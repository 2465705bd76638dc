/* Slurm's lists of hosts: cpu-[0-3,7],rack[1-2]n[01-16]. */
#ifndef INPUT_IMPORT_SLURM_HOSTS_H
#define INPUT_IMPORT_SLURM_HOSTS_H

#include "base/host_list.h"
#include "input/import/slurm/site.h"

typedef void host_visitor(void *context, const char *host);

/* Counts nodes that a list stands for against the limit on all lists; false past it. */
bool site_count_hosts(struct slurm_site *site, size_t count, struct where where);

/* Calls `visit` with each name in turn, until the import fails. */
void host_list_visit(struct slurm_site *site, struct slice list, struct where where, host_visitor *visit,
                     void *context);

/* The name less its closing number: `r1n` of `r1n04`, `gpu` of `gpu-3`. */
struct slice host_stem(struct slice name);

/* The start of `a` that stands for both stems: `r` of `r10n` and `r11n`. */
struct slice host_shared_stem(struct slice a, struct slice b);

#endif
