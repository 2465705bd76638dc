/* What the calendar promises of any run, checked against its records alone. */
#ifndef TESTS_ENGINE_CALENDAR_INVARIANTS_H
#define TESTS_ENGINE_CALENDAR_INVARIANTS_H

#include "tests/support/simulate.h"

/* NULL, or the promise that is broken. The run must have all details. */
const char *broken_calendar_invariant(const struct simulated *run);

#endif
