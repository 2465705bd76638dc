#include "input/trace/kueue_history.h"

#include "input/document/chunks.h"
#include "input/document/kubernetes.h"

#include <string.h>

struct history_file {
    struct reading *reading;
    struct kueue_history *history;
    uint32_t number;
    sim_time latest; /* that it has shown so far */
};

sim_time kubernetes_time(const struct value *object, const char *path, struct error *error)
{
    const struct value *value = value_at(object, path);
    struct date date;
    sim_time time;
    if (!value)
        return NO_TIME;
    if (!date_parse(slice_of(value->text), &date) || date.order_open || !date_wall_time(&date, &time)) {
        fail_at(error, value->where, "%s is \"%s\", and should be such as 2025-03-04T10:00:00Z", value->key,
                value->text);
        return NO_TIME;
    }
    return time - (date.zoned ? date.offset : 0);
}

/* Most of a Workload's bytes, of which none bears on scheduling. */
static bool is_bulk(const struct value *value)
{
    return value->count &&
           option_listed("managedFields, env, envFrom, command, args, volumes, volumeMounts", value->key);
}

static void measure(const struct value *value, size_t *values, size_t *bytes)
{
    ++*values;
    *bytes += strlen(value->key) + strlen(value->text) + 2;
    FOR_EACH_VALUE (item, is_bulk(value) ? NULL : value)
        measure(item, values, bytes);
}

static const char *copy_text(const char *text, char **room)
{
    const char *copy = *room;
    *room = stpcpy(*room, text) + 1;
    return copy;
}

static void copy_value(const struct value *from, struct value *to, struct value **values, char **bytes)
{
    struct value *items = *values;
    *to = *from;
    to->key = copy_text(from->key, bytes);
    to->text = copy_text(from->text, bytes);
    to->count = is_bulk(from) ? 0 : from->count;
    to->items = items;
    *values += to->count;
    for (uint32_t i = 0; i < to->count; i++)
        copy_value(&from->items[i], &items[i], values, bytes);
}

/* In one allocation, so that a later state can take its place. NULL when out of memory. */
static struct value *copy_of(const struct value *object)
{
    size_t values = 0, bytes = 0;
    measure(object, &values, &bytes);
    struct value *copy = malloc(values * sizeof *copy + bytes);
    if (copy)
        copy_value(object, copy, &(struct value *){copy + 1}, &(char *){(char *)(copy + values)});
    return copy;
}

static sim_time later(sim_time a, sim_time b)
{
    return a > b ? a : b;
}

static struct seen_object describe(const struct value *object, struct error *error)
{
    struct seen_object seen = {.version = -1,
                               .changed_at = kubernetes_time(object, "metadata.creationTimestamp", error)};
    integer_parse(slice_of(value_text(object, "metadata.resourceVersion", "", error)), &seen.version);
    FOR_EACH_VALUE (condition, value_list(object, "status.conditions", error))
        seen.changed_at = later(seen.changed_at, kubernetes_time(condition, "lastTransitionTime", error));
    seen.seen_until = kubernetes_time(object, "metadata.deletionTimestamp", error);
    seen.is_deleted = seen.seen_until != NO_TIME;
    return seen;
}

/* A name may be used again, so without a uid the time of creation tells objects apart. */
static struct seen_object *find_or_add(struct kueue_history *history, const struct value *object, struct error *error)
{
    static const char *const PARTS[] = {"kind", "metadata.uid", "metadata.namespace", "metadata.name",
                                        "metadata.creationTimestamp"};
    const size_t count = value_at(object, "metadata.uid") ? 2 : COUNT_OF(PARTS);
    struct text identity = {0};
    for (size_t i = 0; i < count; i++)
        text_printf(&identity, "%s/", value_text(object, PARTS[i], "", error));
    const uint32_t index =
        identity.failed ? NO_NAME : names_intern(&history->identities, text_string(&identity), identity.bytes.count);
    text_free(&identity);
    const struct seen_object none = {.version = -1, .changed_at = NO_TIME, .seen_until = NO_TIME};
    if (index != NO_NAME && (index < history->objects.count || VECTOR_PUSH(history->objects, none)))
        return &history->objects.items[index];
    error_no_memory(error);
    return NULL;
}

static void take_object(struct history_file *file, const struct value *object, bool is_gone)
{
    struct error *error = file->reading->error;
    const struct seen_object now = describe(object, error);
    struct seen_object *kept = find_or_add(file->history, object, error);
    if (!kept)
        return;
    if (kubernetes_is(object, "Workload"))
        file->latest = later(file->latest, later(now.changed_at, now.seen_until));
    kept->file = file->number;
    if (now.is_deleted || (is_gone && !kept->is_deleted)) {
        kept->seen_until = later(now.changed_at, now.is_deleted ? now.seen_until : file->latest);
        kept->is_deleted = true;
    }
    if (now.changed_at != kept->changed_at && (now.version < 0 || kept->version < 0) ? now.changed_at < kept->changed_at
                                                                                     : now.version < kept->version)
        return;
    free(kept->object);
    kept->object = copy_of(object);
    kept->version = now.version;
    kept->changed_at = now.changed_at;
    if (!kept->object)
        error_no_memory(error);
}

static void collect(struct history_file *file, const struct value *value)
{
    const struct value *watched = kubernetes_watched_object(value), *object = watched ? watched : value;
    if (*kubernetes_label(value_member(object, "metadata"), "continue"))
        warn_at(file->reading->warnings, object->where, "the list is incomplete: it has a token for a next page");
    FOR_EACH_VALUE (item, object->kind == VALUE_LIST ? object : value_member(object, "items"))
        collect(file, item);
    if (file->reading->error->kind == ERROR_NONE &&
        (kubernetes_is(object, "Workload") || kubernetes_is(object, "LocalQueue")))
        take_object(file, object, watched && strcmp(kubernetes_label(value, "type"), "DELETED") == 0);
}

static bool read_stream(struct history_file file, struct stream *stream)
{
    struct error *error = file.reading->error;
    struct document_chunk chunk = {0};
    error->kind = ERROR_NONE;
    while (error->kind == ERROR_NONE && document_next_chunk(stream, &chunk, error)) {
        const struct where where = {stream_where(stream).file, chunk.first_line};
        struct arena arena = {0};
        const struct value *documents =
            chunk.is_cut_short ? NULL : document_parse_from(&arena, where, slice_of(text_string(&chunk.text)), error);
        if (chunk.is_cut_short)
            warn_at(file.reading->warnings, where, "the last object breaks off, and is left out");
        if (documents)
            collect(&file, documents);
        arena_free(&arena);
    }
    text_free(&chunk.text);
    for (size_t i = 0; i < file.history->objects.count; i++) {
        struct seen_object *seen = &file.history->objects.items[i];
        if (seen->file == file.number && !seen->is_deleted)
            seen->seen_until = later(seen->seen_until, file.latest);
    }
    return error->kind == ERROR_NONE;
}

bool kueue_history_read(struct reading *reading, struct kueue_history *history)
{
    bool read = read_stream((struct history_file){reading, history, 0, NO_TIME}, reading->stream);
    for (uint32_t i = 0; read && i < reading->options->more_file_count; i++) {
        struct stream *stream = stream_open(reading->options->more_files[i], reading->error);
        if (stream)
            stream_set_encoding(stream, reading->options->encoding);
        read = stream && read_stream((struct history_file){reading, history, i + 1, NO_TIME}, stream);
        stream_close(stream);
    }
    return read;
}

void kueue_history_free(struct kueue_history *history)
{
    for (size_t i = 0; i < history->objects.count; i++)
        free(history->objects.items[i].object);
    VECTOR_FREE(history->objects);
    names_free(&history->identities);
}
