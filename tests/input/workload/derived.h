/* The jobs that a scenario gives, without running them. */
#ifndef TESTS_INPUT_WORKLOAD_DERIVED_H
#define TESTS_INPUT_WORKLOAD_DERIVED_H

#include "model/trace.h"

/* `ini` needs no machines; `csv` stands in for its trace file, or is NULL. Any error fails the test. */
struct trace *derived(const char *ini, const char *csv, uint32_t replication);

/* Expects a refusal whose message holds `part`. */
void expect_not_derived(const char *ini, const char *csv, const char *part);

#endif
