/* What the patchers of all targets share while changes are placed in a site's own files.
 *
 * A patcher makes a field say what the wanted variant says, and does nothing where it does so already. Edits that are
 * in each other's way wait for the next pass, and passes are repeated until one edits nothing. A patcher need not be
 * complete: onto.c imports the result, and refuses whatever still differs from the wanted variant.
 *
 * Running out of memory sets exporter.failed, and every function here stays safe to call. */
#ifndef EXPORT_ONTO_PATCHER_H
#define EXPORT_ONTO_PATCHER_H

#include "base/table.h"
#include "export/changes.h"
#include "export/exporter.h"
#include "input/document/document.h"
#include "input/import/import.h"

/* Replaces the bytes from `start` to `end` of a file's text. The rest is its row in the table of changes. */
struct text_edit {
    size_t start, end;
    const char *text;
    const void *container; /* the list, map or line that gains or loses a member, which it may once a pass; or NULL */
    const char *what, *before, *after; /* NULL for a value that is absent */
};

struct site_file {
    const char *path, *real_path;
    enum source_syntax syntax;
    struct text bytes;    /* as it will be written */
    struct text text;     /* in UTF-8, with its own line ends and no byte-order mark; empty if it cannot be edited */
    const char *encoding; /* of `bytes`, or NULL for UTF-8 */
    size_t mark_length;
    bool is_packed; /* compressed, or in an encoding that cannot be written back */
    struct arena tree_arena;
    const struct value *documents; /* NULL unless it is JSON or YAML */
    VECTOR(struct text_edit) edits;
};

/* A value, with the file whose text it stands in. `value` may be NULL. */
struct site_value {
    struct site_file *file;
    const struct value *value;
};

struct patcher {
    struct exporter exporter;   /* of the wanted variant */
    const struct variant *have; /* what the files say now */
    const struct imported *imported;
    VECTOR(struct site_file *) files;
    VECTOR(struct site_value) objects; /* of all documents, with lists of objects taken apart */
    struct table rows;
    struct names to_do;

    /* Of the change in hand. */
    const char *subject;  /* what the next edits belong to: "ClusterQueue vision" */
    const char *obstacle; /* why it must not be made, or NULL */
    bool is_elsewhere;    /* none of the files is of the kind that would hold it */
};

/* Each makes the edits for one change. It returns false if its target has no such setting. */
bool patch_kueue(struct patcher *patcher, const struct setting_change *change);
bool patch_hyperpod(struct patcher *patcher, const struct setting_change *change);
bool patch_slurm(struct patcher *patcher, const struct setting_change *change);

/* Sets the obstacle, unless there is one already. */
void patch_refuse(struct patcher *patcher, const char *format, ...) PRINTF_LIKE(2);

/* Notes a step that the user must take; each is shown once. */
void patch_to_do(struct patcher *patcher, const char *step);

/* site_files.c */
bool site_files_read(struct patcher *patcher, struct error *error);
void site_edit(struct patcher *patcher, struct site_file *file, struct text_edit edit);
/* Applies the edits of this pass, and says whether there were any. Values of the documents are then no longer valid. */
bool site_files_apply(struct patcher *patcher, bool *edited, struct error *error);
void site_files_free(struct patcher *patcher);

static inline struct slice site_text(const struct site_file *file)
{
    return (struct slice){text_string(&file->text), file->text.bytes.count};
}

size_t line_start(const struct site_file *file, size_t offset);
size_t line_end(const struct site_file *file, size_t offset); /* before any CR and LF */
size_t next_line_start(const struct site_file *file, size_t offset);

/* documents.c. A path is keys joined by dots. Each takes over `value`, and accepts an absent container. */
void document_set(struct patcher *patcher, struct site_value map, const char *path, json_t *value);
void document_append(struct patcher *patcher, struct site_value list, json_t *value);
void document_remove(struct patcher *patcher, struct site_value container, const struct value *member);

static inline struct site_value site_value_at(struct site_value map, const char *path)
{
    return (struct site_value){map.file, value_at(map.value, path)};
}

/* "" if absent. */
static inline const char *site_text_at(struct site_value map, const char *path)
{
    const struct value *value = value_at(map.value, path);
    return value ? value->text : "";
}

#endif
