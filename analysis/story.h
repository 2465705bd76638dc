/* One job's course through a run, in plain sentences. */
#ifndef ANALYSIS_STORY_H
#define ANALYSIS_STORY_H

#include "base/text.h"
#include "engine/run.h"

/* The run must have watched the job, with DETAIL_CAUSES and DETAIL_ATTEMPTS. Unless `whole`, a long story loses its
 * shortest stretches of waiting, and a very long one its middle. */
void story_tell(const struct run_request *run, const struct records *records, bool whole, struct text *out);

#endif
