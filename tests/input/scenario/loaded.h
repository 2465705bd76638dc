/* Scenarios given as text, under the name s.ini, or as files in a scratch folder. */
#ifndef TESTS_INPUT_SCENARIO_LOADED_H
#define TESTS_INPUT_SCENARIO_LOADED_H

#include "input/scenario/scenario.h"

/* Three lines. */
#define MACHINES "[nodeset gpu]\ninstance_types = ml.p5.48xlarge\nstatic_node_count = 4\n"

/* Each resolves the last named variant, and fails the test on an error. All stays valid until unload_all. */
const struct variant *load(const char *ini);
const struct variant *load_source(struct scenario_source source);
const struct scenario *last_scenario(void);
const struct warnings *last_warnings(void);

/* The message must begin with `place` and hold `words`. */
void expect_refusal(const char *ini, const char *place, const char *words);
void expect_source_refusal(struct scenario_source source, const char *place, const char *words);

/* The value of a key as it is used, or "(absent)". */
const char *value_of(const struct variant *variant, const char *kind, const char *name, const char *key);

/* Writes a file, which may be in the folder "sub", into the scratch folder and returns its path. */
const char *scratch_bytes(const char *name, const char *bytes, size_t length);
const char *scratch_file(const char *name, const char *text);

/* As a suite's .fini. */
void unload_all(void);

#endif
