/* A variant in, the configuration of a real scheduler out. */
#ifndef EXPORT_EXPORT_H
#define EXPORT_EXPORT_H

#include "base/text.h"
#include "model/variant.h"

struct exported_file {
    const char *name; /* safe as a file's name */
    struct text content;
};

/* Starts zeroed; free it after a failure too. */
struct exported {
    VECTOR(struct exported_file) files;
    struct text joined; /* all of the files as one */
    struct text notes;  /* lines for the user: what the target cannot express, and what was changed to fit */
    struct arena arena;
};

/* `target` is hyperpod, kueue or slurm. Returns false with *error set on failure. */
bool export_variant(const char *target, const struct variant *variant, struct exported *out, struct error *error);
void exported_free(struct exported *exported);

#endif
