/* A small study in a scratch folder, which becomes the current one, and ways to compare what is written there. */
#ifndef TESTS_STUDY_EXAMPLE_H
#define TESTS_STUDY_EXAMPLE_H

#include "simcluster/simcluster.h"
#include "tests/docs/session.h"

/* study.ini: 2 variants, each as written and at 2 points of a sweep, on 3 replications. */
enum { EXAMPLE_RUNS = 18 };

/* For a suite's .init; its .fini is session_end. $PROJECT is the folder that the tests were started in. */
void example_begin(void);

/* Runs study.ini through the library, on one thread unless the options say more. `error` may be NULL. */
bool example_run(const char *seed, struct simcluster_options options, struct simcluster_error *error);

/* A checksum of the names and contents of the files that a user sees in a folder and can read. */
uint32_t folder_checksum(const char *path);

bool path_exists(const char *path);

/* Runs a shell command, which must end with that status and print those words. */
void expect_command(const char *command, int status, const char *words);

#endif
