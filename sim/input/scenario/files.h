/* A scenario file, and those that it includes, read into a draft. */
#ifndef INPUT_SCENARIO_FILES_H
#define INPUT_SCENARIO_FILES_H

#include "input/scenario/draft.h"

/* Reads draft->path, or `text` in its place if that is not NULL. Afterwards every kind that takes no name is there. */
bool draft_read_files(struct draft *draft, const char *text, struct error *error);

#endif
