/* The jobs that run and wait now: as the scenario's jobs, or as a source of what a history does not record. */
#ifndef INPUT_IMPORT_LIVE_QUEUE_H
#define INPUT_IMPORT_LIVE_QUEUE_H

#include "input/import/sources.h"

/* After history_choose. The queue becomes the trace if there is no history or the request asks for it, and the history
 * then gives the runtimes. Of several listings, it takes the one that says most. */
void live_queue_choose(struct importer *importer, const struct source *queues, size_t count);

#endif
