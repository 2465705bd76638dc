/* What must hold of any run, checked from its records alone. */
#ifndef TESTS_ENGINE_INVARIANTS_H
#define TESTS_ENGINE_INVARIANTS_H

#include "tests/support/simulate.h"

/* The first rule that the run breaks, or NULL. It must have every detail, no warm-up, and a price for each type. */
const char *broken_invariant(const struct simulated *run);

#endif
