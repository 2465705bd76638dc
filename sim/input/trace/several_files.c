#include "input/trace/several_files.h"

#include "input/trace/formats.h"
#include "input/trace/join.h"
#include "input/trace/read.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct trace_files {
    const struct read_options *options;
    VECTOR(const char *) of_kueue, others;
    struct arena arena;
    struct warnings *warnings;
    struct error *error;
};

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool is_path_list(const char *text)
{
    return strchr(text, ',') && access(text, F_OK) != 0;
}

bool names_several_files(const char *file)
{
    return is_path_list(file) || is_folder(file);
}

/* A file that cannot be opened goes among the others, whose reader then says why. */
static bool add_file(struct trace_files *files, const char *path, bool in_folder)
{
    struct error error;
    struct slice beginning = {0};
    struct stat status;
    struct stream *stream = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? stream_open(path, &error) : NULL;
    if (stream)
        stream_set_encoding(stream, files->options->encoding);
    const bool is_read = stream && stream_peek(stream, RECOGNITION_BYTES, &beginning, &error);
    const bool is_empty = is_read && !slice_trim(beginning).length;
    const enum trace_format format = files->options->format != FORMAT_AUTO || !is_read
                                         ? files->options->format
                                         : trace_recognize(beginning, files->options);
    stream_close(stream);
    if (is_empty && in_folder) {
        warn_at(files->warnings, (struct where){path, 0}, "the file is empty, and is left out");
        return true;
    }
    return (format == FORMAT_KUEUE ? VECTOR_PUSH(files->of_kueue, path) : VECTOR_PUSH(files->others, path)) ||
           error_no_memory(files->error);
}

static bool add_folder(struct trace_files *files, const char *folder)
{
    struct dirent **entries;
    const int count = scandir(folder, &entries, NULL, versionsort);
    if (count < 0)
        return error_at(files->error, (struct where){folder, 0}, "cannot list the folder: %s", strerror(errno));
    const size_t before = files->of_kueue.count + files->others.count;
    bool added = true;
    for (int i = 0; i < count; i++) {
        const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
        const char *path = arena_printf(&files->arena, "%s%s%s", folder, slash, entries[i]->d_name);
        if (added && entries[i]->d_name[0] != '.')
            added = path ? is_folder(path) || add_file(files, path, true) : error_no_memory(files->error);
        free(entries[i]);
    }
    free(entries);
    return added && (files->of_kueue.count + files->others.count > before ||
                     error_at(files->error, (struct where){folder, 0}, "the folder holds no trace"));
}

static void trace_files_free(struct trace_files *files)
{
    VECTOR_FREE(files->of_kueue);
    VECTOR_FREE(files->others);
    arena_free(&files->arena);
}

static struct trace *read_part(const struct trace_files *files, size_t part, bool with_recorded_waits)
{
    struct read_options options = *files->options;
    if (part < files->others.count) {
        options.file = files->others.items[part];
    } else {
        options.file = files->of_kueue.items[0];
        options.more_files = files->of_kueue.items + 1;
        options.more_file_count = (uint32_t)files->of_kueue.count - 1;
    }
    return trace_read_with(&options, (struct slice){0}, with_recorded_waits, files->warnings, files->error);
}

static struct trace *read_parts(struct trace_files *files, bool with_recorded_waits)
{
    const size_t count = files->others.count + (files->of_kueue.count > 0);
    struct trace **parts = arena_array(&files->arena, count, sizeof(struct trace *)), *joined = NULL;
    size_t read = 0;
    if (!parts) {
        error_no_memory(files->error);
        return NULL;
    }
    while (read < count && (parts[read] = read_part(files, read, with_recorded_waits)))
        read++;
    if (count == 1)
        return parts[0];
    if (read == count)
        joined = traces_join(parts, count, files->options->file, files->warnings, files->error);
    for (size_t i = 0; i < read; i++)
        trace_destroy(parts[i]);
    return joined;
}

struct trace *trace_read_several(const struct read_options *options, bool with_recorded_waits,
                                 struct warnings *warnings, struct error *error)
{
    struct trace_files files = {.options = options, .warnings = warnings, .error = error};
    bool listed = true;
    const char separator = is_path_list(options->file) ? ',' : '\0';
    for (struct slice rest = slice_of(options->file), item; listed && slice_next(&rest, separator, &item);) {
        const char *path = arena_text(&files.arena, item.text, item.length);
        listed = !path             ? error_no_memory(error)
                 : is_folder(path) ? add_folder(&files, path)
                                   : add_file(&files, path, false);
    }
    struct trace *trace = listed ? read_parts(&files, with_recorded_waits) : NULL;
    trace_files_free(&files);
    return trace;
}
