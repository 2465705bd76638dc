/* What a trace holds, before any cluster runs it. */
#ifndef ANALYSIS_TRACE_SUMMARY_H
#define ANALYSIS_TRACE_SUMMARY_H

#include "base/text.h"
#include "model/trace.h"

/* Appends the totals, the spread of times and sizes, and the largest teams. A lack of memory shows in out->failed. */
void trace_summary_write(const struct trace *trace, struct text *out);

#endif
