#include "input/import/sources.h"

#include "input/document/chunks.h"
#include "input/document/kubernetes.h"
#include "input/import/carried.h"
#include "input/import/clouds.h"
#include "input/import/node_list.h"
#include "input/import/slurm/slurm.h"
#include "input/trace/formats.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

/* Lists the files of a folder that `export -o` wrote. */
#define OWN_MANIFEST "simcluster.json"

struct opened_file {
    struct importer *importer;
    struct sources *sources;
    struct stream *stream;
    const char *path;
    bool in_folder, has_workloads;
};

static struct slice keep_bytes(struct importer *importer, struct slice bytes)
{
    const char *copy = arena_text(&importer->arena, bytes.text, bytes.length);
    return import_allocated(importer, copy) ? (struct slice){copy, bytes.length} : slice_of("");
}

static struct slice read_rest(struct importer *importer, struct stream *stream)
{
    struct text text = {0};
    const bool read = stream_read_all(stream, MOST_DOCUMENT_BYTES, &text, importer->error);
    const struct slice kept = keep_bytes(importer, (struct slice){text_string(&text), read ? text.bytes.count : 0});
    text_free(&text);
    return kept;
}

static struct stream *open_source(struct importer *importer, const char *path, struct error *error)
{
    const struct import_request *request = importer->request;
    char *real = request->replaced_count ? realpath(path, NULL) : NULL;
    struct slice content = {0};
    for (size_t i = 0; real && i < request->replaced_count; i++)
        if (strcmp(request->replaced[i].real_path, real) == 0)
            content = request->replaced[i].content;
    free(real);
    return stream_open_memory(path, content.text, content.length, error);
}

static void list_file(struct importer *importer, const char *path, enum source_syntax syntax)
{
    struct imported *out = importer->out;
    const uint32_t index = names_intern(&out->paths, path, strlen(path));
    import_allocated(importer, index != NO_NAME && VECTOR_PUSH(out->files, (struct imported_file){
                                                                               out->paths.texts.items[index], syntax}));
}

struct slice source_included(struct importer *importer, const char *path, struct where from)
{
    struct error cause = {0};
    struct stream *stream = import_failed(importer) ? NULL : open_source(importer, path, &cause);
    if (!stream)
        fail_at(importer->error, from, "%s; put the included file beside this one", cause.message);
    const struct slice text = stream ? read_rest(importer, stream) : slice_of("");
    list_file(importer, path, SYNTAX_SLURM);
    stream_close(stream);
    return text;
}

static void refuse_unknown(struct opened_file *file, struct where where, const char *what)
{
    if (file->in_folder)
        import_note(file->importer, NOTE_WARNING, where, "%s is left out, as it is not recognised",
                    basename(file->path));
    else
        fail_at(file->importer->error, where, "%s; `simcluster import --help` lists what can be imported", what);
}

static void warn_of_next_page(struct importer *importer, const struct value *reply)
{
    static const char *const TOKENS[] = {"NextToken", "nextPageToken", "metadata.continue"};
    for (size_t i = 0; i < COUNT_OF(TOKENS); i++) {
        const struct value *token = value_at(reply, TOKENS[i]);
        if (token && token->text[0])
            import_note(importer, NOTE_WARNING, token->where,
                        "%s is incomplete: its %s asks for a next page, so import the later pages with it",
                        basename(token->where.file), token->key);
    }
}

const struct value *import_listed_objects(const struct value *object)
{
    static const char *const LISTS[] = {"items", "ComputeQuotaSummaries", "fleets", "queues", "clusters"};
    for (size_t i = 0; i < COUNT_OF(LISTS); i++) {
        const struct value *list = value_member(object, LISTS[i]);
        if (list && list->kind == VALUE_LIST)
            return list;
    }
    return object->kind == VALUE_LIST ? object : NULL;
}

static void sort_object(struct opened_file *file, const struct value *object)
{
    static bool (*const RECOGNISES[SYSTEMS])(const struct value *) = {[SYSTEM_HYPERPOD] = hyperpod_recognises,
                                                                      [SYSTEM_DIRECTOR] = director_recognises,
                                                                      [SYSTEM_DEADLINE] = deadline_recognises,
                                                                      [SYSTEM_KUEUE] = kueue_recognises};
    if (object->kind == VALUE_NULL || strcmp(basename(file->path), OWN_MANIFEST) == 0)
        return;
    object = kubernetes_watched_object(object) ? kubernetes_watched_object(object) : object;
    warn_of_next_page(file->importer, object);
    if (import_listed_objects(object)) {
        FOR_EACH_VALUE (item, import_listed_objects(object))
            sort_object(file, item);
        return;
    }
    file->has_workloads |= kubernetes_is(object, "Workload");
    for (int system = 0; system < SYSTEMS; system++)
        if (RECOGNISES[system](object)) {
            import_allocated(file->importer, VECTOR_PUSH(file->sources->objects[system], *object));
            return;
        }
    const bool only_names =
        value_member(object, "ClusterSummaries") || value_member(object, "ClusterSchedulerConfigSummaries");
    refuse_unknown(file, object->where,
                   only_names ? "this list holds only names, so give the output of the describe command"
                              : "this is no object of HyperPod, Kueue, Cluster Director or Deadline Cloud");
}

static bool is_yaml_line(struct slice line)
{
    static const char KEY[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./-\"'";
    size_t length = 0;
    while (length < line.length && strchr(KEY, line.text[length]))
        length++;
    const char *rest = line.text + length;
    if (line.text[0] == '%' || (line.text[0] == '-' && (length == line.length || *rest == ' ')))
        return true;
    return length && length < line.length && *rest == ':' && (length + 1 == line.length || rest[1] == ' ');
}

/* Two lines are asked for, since the title above a table may look like one. */
static bool looks_like_yaml(struct slice text)
{
    int lines = 0;
    for (struct slice line; lines < 2 && slice_next(&text, '\n', &line);) {
        if (!line.length || line.text[0] == '#' || (lines && line.text[0] == '{'))
            continue;
        if (!is_yaml_line(line))
            return false;
        lines++;
    }
    return lines;
}

static bool holds_only_workloads(const struct value *object)
{
    const struct value *watched = kubernetes_watched_object(object), *items = import_listed_objects(object);
    if (!items || !items->count)
        return kubernetes_is(watched ? watched : object, "Workload");
    FOR_EACH_VALUE (item, items)
        if (!holds_only_workloads(item))
            return false;
    return true;
}

/* Workloads are left to the trace's reader, since a history of them may not fit in memory as trees. */
static void read_chunk(struct opened_file *file, const struct document_chunk *chunk)
{
    struct importer *importer = file->importer;
    const struct where start = {file->path, chunk->first_line};
    const struct slice text = {text_string(&chunk->text), chunk->text.bytes.count};
    if (chunk->is_cut_short && file->has_workloads)
        return;
    struct arena scratch = {0};
    const struct value *documents = document_parse_from(&scratch, start, text, importer->error);
    const bool is_kept = documents && !holds_only_workloads(documents);
    file->has_workloads |= documents && !is_kept;
    arena_free(&scratch);
    documents = is_kept ? document_parse_from(&importer->arena, start, text, importer->error) : NULL;
    if (!documents)
        return;
    carried_read(importer, file->path, keep_bytes(importer, text));
    sort_object(file, documents);
}

static void read_documents(struct opened_file *file)
{
    struct importer *importer = file->importer;
    struct document_chunk chunk = {0};
    while (!import_failed(importer) && document_next_chunk(file->stream, &chunk, importer->error))
        read_chunk(file, &chunk);
    text_free(&chunk.text);
    const struct source source = {.path = file->path, .text = slice_of(""), .is_kueue = true};
    if (file->has_workloads && !importer->request->without_jobs)
        import_allocated(importer, VECTOR_PUSH(file->sources->traces, source));
}

static bool is_scenario(struct slice text)
{
    for (struct slice line; slice_next(&text, '\n', &line);)
        if (line.length > 3 && line.text[0] == '[' && line.text[line.length - 1] == ']' && line.text[1] >= 'a' &&
            line.text[1] <= 'z')
            return true;
    return false;
}

static void sort_file(struct opened_file *file, struct slice beginning)
{
    struct importer *importer = file->importer;
    struct sources *sources = file->sources;
    const struct where whole = {file->path, 0};
    const enum trace_format format = trace_recognize(beginning, NULL);
    struct source source = {.path = file->path};
    enum source_syntax syntax = SYNTAX_OTHER;
    if (!slice_trim(beginning).length) {
        /* In a folder, it may be the scenario that the shell has just created. */
        if (!file->in_folder)
            fail_at(importer->error, whole, "the file is empty; did the command that wrote it fail?");
    } else if (format == FORMAT_SQUEUE) {
        source.text = keep_bytes(importer, slice_trim(beginning));
        import_allocated(importer, importer->request->without_jobs || VECTOR_PUSH(sources->queues, source));
    } else if (slurm_recognises(beginning)) {
        syntax = slurm_holds_only_topology(beginning) ? SYNTAX_OTHER : SYNTAX_SLURM;
        source.text = read_rest(importer, file->stream);
        import_allocated(importer, VECTOR_PUSH(sources->slurm_files, source));
    } else if (is_scenario(beginning) && !looks_like_yaml(beginning)) {
        refuse_unknown(file, whole, "this is a scenario already, which runs as it is");
    } else if (document_is_json(beginning) ? format != FORMAT_SACCT
                                           : looks_like_yaml(beginning) && format != FORMAT_CSV) {
        syntax = SYNTAX_DOCUMENT;
        read_documents(file);
    } else if (format == FORMAT_AUTO && node_list_recognises(beginning)) {
        source.text = read_rest(importer, file->stream);
        import_allocated(importer, VECTOR_PUSH(sources->node_lists, source));
    } else if (!importer->request->without_jobs) {
        /* The trace's reader says best what an unknown table lacks. */
        source.text = keep_bytes(importer, beginning);
        source.is_sacct = format == FORMAT_SACCT;
        source.is_stray = file->in_folder && format == FORMAT_AUTO;
        source.may_fail =
            source.is_stray || format == FORMAT_SACCT || (format == FORMAT_AUTO && strchr(source.text.text, '|'));
        import_allocated(importer, VECTOR_PUSH(sources->traces, source));
    }
    if (strcmp(basename(file->path), OWN_MANIFEST) != 0)
        list_file(importer, file->path, syntax);
}

static void read_file(struct opened_file file)
{
    struct slice beginning;
    struct error *error = file.importer->error;
    file.stream = import_failed(file.importer) ? NULL : open_source(file.importer, file.path, error);
    if (file.stream)
        stream_set_encoding(file.stream, import_answer(file.importer, "trace.encoding"));
    if (file.stream && stream_peek(file.stream, RECOGNITION_BYTES, &beginning, error))
        sort_file(&file, beginning);
    stream_close(file.stream);
}

static void read_folder(struct importer *importer, struct sources *out, const char *folder)
{
    struct dirent **entries;
    const int count = scandir(folder, &entries, NULL, versionsort);
    if (count < 0) {
        fail_at(importer->error, (struct where){folder, 0}, "cannot list the folder: %s", strerror(errno));
        return;
    }
    for (int i = 0; i < count; i++) {
        const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
        const char *path = import_printf(importer, "%s%s%s", folder, slash, entries[i]->d_name);
        struct stat status;
        if (entries[i]->d_name[0] != '.' && stat(path, &status) == 0 && S_ISREG(status.st_mode))
            read_file((struct opened_file){.importer = importer, .sources = out, .path = path, .in_folder = true});
        else if (importer->request->with_subfolders && entries[i]->d_name[0] != '.' && lstat(path, &status) == 0 &&
                 S_ISDIR(status.st_mode))
            read_folder(importer, out, path);
        free(entries[i]);
    }
    free(entries);
}

void sources_read(struct importer *importer, struct sources *out)
{
    for (size_t i = 0; i < importer->request->path_count; i++) {
        const char *path = importer->request->paths[i];
        struct stat status;
        if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
            read_folder(importer, out, path);
        else
            read_file((struct opened_file){
                .importer = importer, .sources = out, .path = strcmp(path, "-") ? path : "/dev/stdin"});
    }
}

void sources_free(struct sources *sources)
{
    for (int system = 0; system < SYSTEMS; system++)
        VECTOR_FREE(sources->objects[system]);
    VECTOR_FREE(sources->slurm_files);
    VECTOR_FREE(sources->node_lists);
    VECTOR_FREE(sources->traces);
    VECTOR_FREE(sources->queues);
}
