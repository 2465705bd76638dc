/* The site's files as bytes and as text, and the edits that wait to be applied to them. */
#include "export/onto/patcher.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

size_t line_start(const struct site_file *file, size_t offset)
{
    const char *text = text_string(&file->text), *newline = memrchr(text, '\n', offset);
    return newline ? (size_t)(newline - text) + 1 : 0;
}

size_t line_end(const struct site_file *file, size_t offset)
{
    return offset + strcspn(text_string(&file->text) + offset, "\r\n");
}

size_t next_line_start(const struct site_file *file, size_t offset)
{
    offset += strcspn(text_string(&file->text) + offset, "\n");
    return offset + (offset < file->text.bytes.count);
}

static bool recode(const char *to, const char *from, struct slice bytes, struct text *out)
{
    char block[4096], *in;
    iconv_t coder = iconv_open(to, from);
    if ((intptr_t)coder == -1)
        return false;
    memcpy(&in, &bytes.text, sizeof in); /* iconv only reads it, though its parameter is not const */
    bool valid = true;
    while (valid && bytes.length) {
        char *end = block;
        size_t room = sizeof block;
        valid = iconv(coder, &in, &bytes.length, &end, &room) != (size_t)-1 || errno == E2BIG;
        text_append(out, block, sizeof block - room);
    }
    iconv_close(coder);
    return valid;
}

static void decode(struct site_file *file)
{
    static const struct {
        const char *mark, *encoding;
    } MARKS[] = {{"\xff\xfe", "UTF-16LE"}, {"\xfe\xff", "UTF-16BE"}, {"\xef\xbb\xbf", NULL}};
    const char *bytes = text_string(&file->bytes);
    for (size_t i = 0; i < COUNT_OF(MARKS); i++)
        if (strncmp(bytes, MARKS[i].mark, strlen(MARKS[i].mark)) == 0) {
            file->encoding = MARKS[i].encoding;
            file->mark_length = strlen(MARKS[i].mark);
        }
    const struct slice body = {bytes + file->mark_length, file->bytes.bytes.count - file->mark_length};
    if (file->encoding)
        file->is_packed = !recode("UTF-8", file->encoding, body, &file->text);
    else
        text_append(&file->text, body.text, body.length);
    file->is_packed |= strlen(text_string(&file->text)) != file->text.bytes.count || strncmp(bytes, "BZh", 3) == 0 ||
                       strncmp(bytes, "\x28\xb5\x2f\xfd", 4) == 0;
    if (file->is_packed)
        text_clear(&file->text);
}

static bool read_bytes(struct site_file *file, struct error *error)
{
    char block[16384];
    const struct where where = {file->path, 0};
    FILE *stream = fopen(file->path, "rbe");
    if (!stream)
        return error_at(error, where, "cannot open: %s", strerror(errno));
    for (size_t length; (length = fread(block, 1, sizeof block, stream));)
        text_append(&file->bytes, block, length);
    const bool read = !ferror(stream);
    fclose(stream);
    return read || error_at(error, where, "cannot read: %s", strerror(errno));
}

static bool parse(struct site_file *file, struct error *error)
{
    arena_free(&file->tree_arena);
    if (file->bytes.failed || file->text.failed)
        return error_no_memory(error);
    if (file->syntax != SYNTAX_DOCUMENT)
        return true;
    file->documents = document_parse(&file->tree_arena, file->path, site_text(file), error);
    return file->documents;
}

static void list_objects(struct patcher *patcher, struct site_file *file, const struct value *object)
{
    const struct value *items = import_listed_objects(object);
    FOR_EACH_VALUE (item, items)
        list_objects(patcher, file, item);
    if (!items && object->kind == VALUE_MAP)
        patcher->exporter.failed |= !VECTOR_PUSH(patcher->objects, (struct site_value){file, object});
}

static void list_all_objects(struct patcher *patcher)
{
    patcher->objects.count = 0;
    for (size_t i = 0; i < patcher->files.count; i++)
        if (patcher->files.items[i]->documents)
            list_objects(patcher, patcher->files.items[i], patcher->files.items[i]->documents);
}

static bool add_file(struct patcher *patcher, const struct imported_file *source, struct error *error)
{
    const struct where where = {source->path, 0};
    struct stat status;
    char *real = realpath(source->path, NULL);
    const char *real_path = export_printf(&patcher->exporter, "%s", real ? real : "");
    free(real);
    if (stat(real_path, &status) != 0 || !S_ISREG(status.st_mode))
        return error_at(error, where, "--onto gives files back, so save this to a file first");
    for (size_t i = 0; i < patcher->files.count; i++) {
        const struct site_file *known = patcher->files.items[i];
        if (strcmp(known->real_path, real_path) == 0)
            return true;
        if (strcmp(basename(known->path), basename(source->path)) == 0)
            return error_at(error, where, "%s has the same name, and both would go into one folder; rename one",
                            known->path);
    }
    if (status.st_size > MOST_DOCUMENT_BYTES) {
        export_note(&patcher->exporter, "not copied", where, "it is too large to be configuration");
        return true;
    }
    const struct site_file fresh = {.path = export_printf(&patcher->exporter, "%s", source->path),
                                    .real_path = real_path,
                                    .syntax = source->syntax};
    struct site_file *file = arena_copy(&patcher->exporter.out->arena, &fresh, 1, sizeof fresh);
    if (!file || !VECTOR_PUSH(patcher->files, file))
        return error_no_memory(error);
    if (!read_bytes(file, error))
        return false;
    if (file->syntax != SYNTAX_OTHER)
        decode(file);
    return parse(file, error);
}

bool site_files_read(struct patcher *patcher, struct error *error)
{
    for (size_t i = 0; i < patcher->imported->files.count; i++)
        if (!add_file(patcher, &patcher->imported->files.items[i], error))
            return false;
    list_all_objects(patcher);
    return true;
}

void site_edit(struct patcher *patcher, struct site_file *file, struct text_edit edit)
{
    edit.what =
        export_printf(&patcher->exporter, "%s%s%s", patcher->subject, patcher->subject[0] ? ": " : "", edit.what);
    patcher->exporter.failed |= !VECTOR_PUSH(file->edits, edit);
}

static int compare_edits(const void *left, const void *right)
{
    const struct text_edit *a = left, *b = right;
    return a->start != b->start ? (a->start > b->start) - (a->start < b->start) : strcmp(a->what, b->what);
}

/* New lines end as the file's first line does. */
static void append_lines(const struct site_file *file, const char *lines, struct text *out)
{
    const bool has_returns = text_string(&file->text)[line_end(file, 0)] == '\r';
    for (; *lines; lines++) {
        if (*lines == '\n' && has_returns)
            text_append(out, "\r", 1);
        text_append(out, lines, 1);
    }
}

static void add_row(struct patcher *patcher, const struct site_file *file, const struct text_edit *edit, uint32_t line)
{
    if (!patcher->rows.cells.count)
        table_cells(&patcher->rows, "place\tsetting\tbefore\tafter");
    table_cell(&patcher->rows, "%s:%u", basename(file->path), line);
    table_cell(&patcher->rows, "%s", edit->what);
    table_cell(&patcher->rows, "%s", edit->before ? edit->before : "(none)");
    table_cell(&patcher->rows, "%s", edit->after ? edit->after : "(none)");
}

/* Notes that the edit's container is taken for this pass. */
static bool container_is_free(struct patcher *patcher, struct names *taken, const struct text_edit *edit)
{
    const size_t known = taken->texts.count;
    const uint32_t index = edit->container ? names_intern(taken, &edit->container, sizeof edit->container) : 0;
    patcher->exporter.failed |= index == NO_NAME;
    return !edit->container || index == known;
}

static void apply_edits(struct patcher *patcher, struct site_file *file)
{
    const char *old = text_string(&file->text);
    struct text text = {0};
    struct names taken = {0};
    size_t copied = 0, counted = 0;
    uint32_t line = 1;
    qsort(file->edits.items, file->edits.count, sizeof *file->edits.items, compare_edits);
    for (size_t i = 0; i < file->edits.count; i++) {
        const struct text_edit *edit = &file->edits.items[i];
        if ((i && edit->start <= copied) || !container_is_free(patcher, &taken, edit))
            continue;
        for (; counted < edit->start; counted++)
            line += old[counted] == '\n';
        add_row(patcher, file, edit, line);
        text_append(&text, old + copied, edit->start - copied);
        append_lines(file, edit->text, &text);
        copied = edit->end;
    }
    text_append(&text, old + copied, file->text.bytes.count - copied);
    names_free(&taken);
    text_free(&file->text);
    file->text = text;
    file->edits.count = 0;
    file->bytes.bytes.count = file->mark_length;
    if (file->encoding)
        file->bytes.failed |= !recode(file->encoding, "UTF-8", site_text(file), &file->bytes);
    else
        text_append(&file->bytes, text_string(&text), text.bytes.count);
}

bool site_files_apply(struct patcher *patcher, bool *edited, struct error *error)
{
    *edited = false;
    for (size_t i = 0; i < patcher->files.count; i++) {
        struct site_file *file = patcher->files.items[i];
        if (!file->edits.count)
            continue;
        *edited = true;
        apply_edits(patcher, file);
        if (parse(file, error))
            continue;
        return error->kind == ERROR_INPUT &&
               error_at(error, (struct where){file->path, 0},
                        "the change would not be valid in this file's layout, so nothing was written; make it by hand");
    }
    list_all_objects(patcher);
    return true;
}

void site_files_free(struct patcher *patcher)
{
    for (size_t i = 0; i < patcher->files.count; i++) {
        struct site_file *file = patcher->files.items[i];
        text_free(&file->bytes);
        text_free(&file->text);
        arena_free(&file->tree_arena);
        VECTOR_FREE(file->edits);
    }
    VECTOR_FREE(patcher->files);
    VECTOR_FREE(patcher->objects);
}
