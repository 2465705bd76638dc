/* Times that are valid cell by cell, and taken together look like something else. */
#ifndef INPUT_TRACE_TIME_CHECKS_H
#define INPUT_TRACE_TIME_CHECKS_H

#include "input/trace/reading.h"

/* After the last row, while submits are still as the file has them. Fails or warns, naming the key that decides. */
bool check_times(const struct reading *reading);

#endif
