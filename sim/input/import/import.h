/* Files that describe a real cluster or its jobs in, a scenario out. */
#ifndef INPUT_IMPORT_IMPORT_H
#define INPUT_IMPORT_IMPORT_H

#include "input/scenario/scenario.h"

struct import_request {
    const char *const *paths;
    size_t path_count;
    const struct override *settings; /* answers to questions, and any other keys to set */
    size_t setting_count;
};

/* Starts zeroed; free it after a failure too. */
struct imported {
    struct text scenario; /* known to load */
    struct text notes;    /* lines for the user: what is not modelled, assumed or incomplete, or else the questions */
};

/* Returns false with *error set if a file is wrong or a question is open. */
bool import_files(const struct import_request *request, struct imported *out, struct error *error);
void imported_free(struct imported *imported);

#endif
