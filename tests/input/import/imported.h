/* Imports of files given as texts, which are named f1, f2 and so on. Suites end with forget_import. */
#ifndef TESTS_INPUT_IMPORT_IMPORTED_H
#define TESTS_INPUT_IMPORT_IMPORTED_H

#include "tests/input/scenario/loaded.h"

#define TEXTS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Holds for all later imports of the test. */
void answer_question(const char *path, const char *value);

/* Each fails the test on an error, and returns the scenario's text. */
const char *import_texts(const char *const *texts);
const char *import_paths(const char *const *paths);

/* The message, or else the questions, must hold `place` and `words`. */
void expect_import_refusal(const char *const *texts, const char *place, const char *words);

/* These look at the last import, and the variant `base` of its scenario. A note must also be in the comments. */
const struct variant *imported_variant(void);
void expect_key(const char *kind, const char *name, const char *key, const char *value);
void expect_note(const char *words);
void expect_no_note(const char *words);

/* Amounts are GPUs, CPUs and GiB. */
void expect_amounts(const struct sim_amounts *amounts, double gpus, double cpus, double gib);
const struct quota *quota_of(const char *team, const char *type);

void forget_import(void);

#endif
