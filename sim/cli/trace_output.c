#include "cli/trace_output.h"

#include "input/trace/fields.h"
#include "input/trace/write.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct trace_output {
    const struct trace *trace;
    const char *path;
    bool as_swf, anonymous;
    struct warnings warnings;
    struct error error;
};

static bool write_to(struct trace_output *output, FILE *file)
{
    if (output->as_swf)
        trace_write_swf(output->trace, output->anonymous, file, &output->warnings);
    return output->as_swf || trace_write_csv(output->trace, output->anonymous, file, &output->error);
}

static bool cannot_write(struct trace_output *output)
{
    return error_system(&output->error, "cannot write %s: %s", output->path, strerror(errno));
}

static bool write_and_close(struct trace_output *output, FILE *file)
{
    const bool written = write_to(output, file) && ((fflush(file) == 0 && !ferror(file)) || cannot_write(output));
    return (fclose(file) == 0 || (written && cannot_write(output))) && written;
}

static bool replace_file(struct trace_output *output)
{
    struct text partial = {0};
    text_printf(&partial, "%s.%ld.partial", output->path, (long)getpid());
    if (partial.failed)
        return error_no_memory(&output->error);
    FILE *file = fopen(text_string(&partial), "wx");
    const bool done = file ? write_and_close(output, file) &&
                                 (rename(text_string(&partial), output->path) == 0 || cannot_write(output))
                           : cannot_write(output);
    if (file && !done)
        unlink(text_string(&partial));
    text_free(&partial);
    return done;
}

static bool is_same_file(const struct stat *file, const char *path)
{
    struct stat other;
    return path && stat(path, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

static bool write_file(struct trace_output *output, const char *operand)
{
    struct stat status;
    if (stat(output->path, &status) == 0 &&
        (is_same_file(&status, output->trace->file) || is_same_file(&status, operand)))
        return error_input(&output->error, "-o %s: that is the file being read; give another name", output->path);
    if (lstat(output->path, &status) != 0 || S_ISREG(status.st_mode))
        return replace_file(output);
    /* A pipe, a device or a link must stay what it is. */
    FILE *file = fopen(output->path, "w");
    return file ? write_and_close(output, file) : cannot_write(output);
}

static bool choose_format(struct trace_output *output, const char *format)
{
    const char *dot = output->path ? strrchr(output->path, '.') : NULL;
    const struct slice ending = slice_of(dot ? dot + 1 : "");
    if (rank_among("gz zst xz bz2", ending) != NO_MATCH)
        return error_input(&output->error, "-o %s: traces are written plain; leave out -o and pipe to gzip",
                           output->path);
    if (format && rank_among("csv swf", slice_of(format)) == NO_MATCH)
        return error_input(&output->error, "--format %s: give csv or swf", format);
    output->as_swf = slice_is_word(format ? slice_of(format) : ending, "swf");
    return true;
}

int output_trace(const struct invocation *invocation, const struct trace *trace)
{
    struct trace_output output = {.trace = trace,
                                  .path = option_value(invocation, "output"),
                                  .anonymous = option_value(invocation, "anonymize") != NULL};
    const bool done = choose_format(&output, option_value(invocation, "format")) &&
                      (output.path ? write_file(&output, invocation->source.path) : write_to(&output, stdout));
    print_warnings(&output.warnings);
    warnings_free(&output.warnings);
    return done ? EXIT_DONE : print_error(&output.error);
}
