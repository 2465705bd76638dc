/* What the fuzz targets share. */
#ifndef TESTS_FUZZ_SUPPORT_H
#define TESTS_FUZZ_SUPPORT_H

#include "base/arena.h"
#include "base/vector.h"
#include "input/trace/options.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Aborts, which the fuzzer reports, unless the claim holds. */
void require(bool claim, const char *what);

/* A failure must be an input error with a message. */
void require_clear(const struct error *error);

/* A NUL-terminated copy for the caller to free, in which no path is absolute or leads upwards, even by way of
 * slurm.conf's %c, so that an `include` cannot leave the folder of inputs. */
char *confined_text(const uint8_t *data, size_t size);

/* A new folder, for readers that take only paths. Closing it removes it, with what was written. */
struct scratch {
    const char *folder;
    VECTOR(const char *) paths;
    struct arena arena;
};
struct scratch scratch_open(void);
const char *scratch_write(struct scratch *scratch, const char *name, struct slice content);
void scratch_close(struct scratch *scratch);

/* Reads the input as a trace, under options that its length picks. What is read must be in order and within the limits,
 * and must come back unchanged from being written as CSV. */
void fuzz_trace(enum trace_format format, const uint8_t *data, size_t size);

#endif
