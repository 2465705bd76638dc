/* Reads traces given as text. `keys` are lines of a [trace] section. */
#ifndef TESTS_INPUT_TRACE_READER_H
#define TESTS_INPUT_TRACE_READER_H

#include "base/text.h"
#include "model/trace.h"

#include <criterion/criterion.h>

/* An error fails the test. `warnings` may be NULL. */
struct trace *read_trace_text(const char *keys, const char *content, bool with_waits, struct warnings *warnings);

/* The trace as `trace convert` writes it; the caller frees it. */
char *as_csv(const struct trace *trace, bool anonymous);

/* The jobs, without recorded waits, must be those of `csv`, which is in the form that `trace convert` writes. */
void expect_jobs(const char *keys, const char *content, const char *csv);

/* The message must hold `part`. */
void expect_trace_refusal(const char *keys, const char *content, const char *part);
void expect_trace_warning(const char *keys, const char *content, const char *part);

uint64_t skipped_as(const struct trace *trace, const char *reason);

#endif
