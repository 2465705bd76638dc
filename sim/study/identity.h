/* A checksum of all that decides a study's results, and of nothing else, such as where its files lie. Work is resumed,
 * and shards are merged, only if theirs are equal. Each function adds to a sum and returns the new one. */
#ifndef STUDY_IDENTITY_H
#define STUDY_IDENTITY_H

#include "model/trace.h"
#include "model/variant.h"
#include "study/goals.h"
#include "study/outputs.h"

uint32_t identity_begin(struct outputs outputs);
uint32_t identity_add_variant(uint32_t sum, const struct variant *variant);
uint32_t identity_add_goals(uint32_t sum, struct goals goals);
uint32_t identity_add_measured(uint32_t sum, const struct summary_request *request);
uint32_t identity_add_trace(uint32_t sum, const struct trace *trace);

/* Covers the file that holds the policy's code, so that rebuilding a plug-in makes a new study. */
uint32_t identity_add_plugin(uint32_t sum, const struct sim_policy *policy);

#endif
