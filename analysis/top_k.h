/* Choosing the few teams, types or points that there is room to show. */
#ifndef ANALYSIS_TOP_K_H
#define ANALYSIS_TOP_K_H

#include <stdint.h>

/* Fills `chosen` with the indices, ascending, of at most `most` of the heaviest, and returns how many. Ties go to the
 * earlier; what weighs nothing is not chosen. */
uint32_t choose_top_k(const double *weights, uint32_t count, uint32_t most, uint32_t *chosen);

#endif
