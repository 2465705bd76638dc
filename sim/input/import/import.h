/* Files that describe a real cluster or its jobs in, a scenario out. */
#ifndef INPUT_IMPORT_IMPORT_H
#define INPUT_IMPORT_IMPORT_H

#include "base/names.h"
#include "input/document/document.h"
#include "input/scenario/scenario.h"

/* Bytes that are read in place of a file's own. */
struct replaced_file {
    const char *real_path;
    struct slice content;
};

struct import_request {
    const char *const *paths;
    size_t path_count;
    const struct override *settings; /* answers to questions, and any other keys to set */
    size_t setting_count;
    const struct variant *answers; /* its keys answer the questions that `settings` leave open; may be NULL */
    const struct replaced_file *replaced;
    size_t replaced_count;
    bool from_now;                           /* the jobs are those of a live queue, even if there is a history */
    bool without_jobs;                       /* traces are passed over */
    bool machines_elsewhere, jobs_elsewhere; /* a scenario that this one will include has them, so none is made up */
    const char *include;                     /* its path, or a list of them; may be NULL */
    bool without_variant;
    bool with_subfolders; /* a folder also stands for the folders in it, unless they are hidden */
};

enum source_syntax { SYNTAX_OTHER, SYNTAX_DOCUMENT, SYNTAX_SLURM };

struct imported_file {
    const char *path;
    enum source_syntax syntax;
};

/* Starts zeroed; free it after a failure too. */
struct imported {
    struct text scenario; /* known to load */
    struct text notes;    /* lines for the user: what is not modelled, assumed or incomplete, or else the questions */
    VECTOR(struct imported_file) files; /* all that were read; one may come twice, if another includes it */
    VECTOR(struct where) origins;       /* for each line of the scenario, what it came from; no file if nothing did */
    bool has_machines, has_jobs;        /* the files give them, so that they were not made up */
    struct names paths;                 /* holds the paths of the above */
};

/* Returns false with *error set if a file is wrong or a question is open. */
bool import_files(const struct import_request *request, struct imported *out, struct error *error);
void imported_free(struct imported *imported);

/* The objects in a reply that lists several, such as a List of Kubernetes; NULL if this is one object. */
const struct value *import_listed_objects(const struct value *object);

#endif
