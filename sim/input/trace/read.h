/* Reading a trace file without a scenario: `trace_read_with(&(struct read_options){.file = path}, ...)`. */
#ifndef INPUT_TRACE_READ_H
#define INPUT_TRACE_READ_H

#include "input/trace/options.h"
#include "model/trace.h"

/* Reads `content` if its text is not NULL, else the file. NULL with *error set on failure. Sets options->format to the
 * one that was read. */
struct trace *trace_read_with(struct read_options *options, struct slice content, bool with_recorded_waits,
                              struct warnings *warnings, struct error *error);

#endif
