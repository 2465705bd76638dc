/* A user's shell in a scratch folder that looks like a built clone: build/simcluster, scenarios/ and traces/. */
#ifndef TESTS_DOCS_SESSION_H
#define TESTS_DOCS_SESSION_H

#include "base/text.h"

/* For a suite's .init and .fini. */
void session_begin(void);
void session_end(void);

void session_write(const char *file, const char *content);

/* Returns the exit status. `simcluster` is on the PATH. */
int session_run(const char *command);

/* What the last command printed, on both streams. */
const char *session_output(void);

/* Whether that output has exactly these lines, where a line of `...` stands for any number. */
bool session_printed(const char *lines);

#endif
