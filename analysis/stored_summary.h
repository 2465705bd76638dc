/* A run's summary as named arrays, for a journal. Measures and kinds of group are stored by name: one that the stored
 * run lacks reads as unknown, and one that this release lacks is passed over. */
#ifndef ANALYSIS_STORED_SUMMARY_H
#define ANALYSIS_STORED_SUMMARY_H

#include "analysis/run_summary.h"

/* Appends the arrays, as array_encode does. */
void summary_encode(const struct run_summary *summary, struct text *out);

enum decoding { DECODED, DECODING_DAMAGED, DECODING_NO_MEMORY };

/* Both set *out to a summary that the caller destroys, or to NULL if they fail. The second reads the block of raw
 * structs that format 1 stored. */
enum decoding summary_decode(const char *bytes, size_t size, struct run_summary **out);
enum decoding summary_decode_format1(const char *bytes, size_t size, struct run_summary **out);

#endif
