/* Where and how `trace convert` and `trace generate` write. */
#ifndef CLI_TRACE_OUTPUT_H
#define CLI_TRACE_OUTPUT_H

#include "cli/command.h"

// clang-format off
#define TRACE_OUTPUT_OPTIONS                                                                                           \
    {.name = "output", .letter = 'o', .value = "FILE", .help = "write here, not to standard output"},                  \
    {.name = "format", .value = "csv|swf", .help = "default: swf for a FILE that ends in .swf, else csv"},             \
    {.name = "anonymize", .help = "replace ids, users and teams by numbers"}
// clang-format on

/* Writes the trace as those options say, and returns an exit status. A file appears whole or not at all, and never in
 * place of the one that was read. */
int output_trace(const struct invocation *invocation, const struct trace *trace);

#endif
