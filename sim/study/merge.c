#include "study/merge.h"

#include "base/stream.h"
#include "study/publish.h"
#include "study/spool.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

enum { MOST_RESOLVED_BYTES = 1 << 30, MOST_MISSING_LISTED = 20, MOST_HEADER_BYTES = 1 << 14 };

/* How far a shard has been read. Its files are opened anew for each run, since shards may outnumber descriptors. */
struct shard_cursor {
    int64_t journal;
    int64_t reports[REPORT_COUNT];
};

static bool place_shard(struct merge *merge, const char *path, const char *first, struct shard_id share,
                        struct error *error)
{
    if (share.identity != merge->share.identity)
        return error_input(error,
                           "%s: a shard of another study than %s; the scenario, trace, options and version of "
                           "simcluster must all be the same",
                           path, first);
    if (share.count != merge->share.count)
        return error_input(error, "%s: one of %u shards, but %s is one of %u", path, share.count, first,
                           merge->share.count);
    if (merge->paths[share.index])
        return error_input(error, "%s: shard %u/%u is repeated; %s is the same one", path, share.index, share.count,
                           merge->paths[share.index]);
    merge->paths[share.index] = path;
    return true;
}

static bool check_none_missing(const struct merge *merge, struct error *error)
{
    struct text list = {0};
    uint32_t missing = 0;
    for (uint32_t i = 0; i < merge->share.count; i++)
        if (!merge->paths[i] && ++missing <= MOST_MISSING_LISTED)
            text_printf(&list, "%s%u/%u", missing > 1 ? ", " : "", i, merge->share.count);
    if (missing)
        error_input(error, "%u of the %u shards %s missing: %s%s", missing, merge->share.count,
                    missing > 1 ? "are" : "is", text_string(&list), missing > MOST_MISSING_LISTED ? ", ..." : "");
    text_free(&list);
    return !missing;
}

static bool read_scenario(struct merge *merge, struct error *error)
{
    merge->source.path = arena_printf(&merge->arena, "%s/%s", merge->paths[0], output_file(OUTPUT_SCENARIO).text);
    if (!merge->source.path)
        return error_no_memory(error);
    struct stream *stream = stream_open(merge->source.path, error);
    const bool read = stream && stream_read_all(stream, MOST_RESOLVED_BYTES, &merge->scenario, error);
    stream_close(stream);
    merge->source.text = text_string(&merge->scenario);
    return read;
}

bool merge_prepare(struct merge *merge, char *const *paths, size_t count, const struct sim_policy *const *plugins,
                   struct error *error)
{
    *merge = (struct merge){.source.plugins = plugins};
    struct shard_label first, other;
    if (!shard_read_label(paths[0], &merge->arena, &first, error))
        return false;
    merge->share = first.share;
    merge->format = first.format;
    merge->paths = arena_array(&merge->arena, first.share.count, sizeof *merge->paths);
    if (!merge->paths)
        return error_no_memory(error);
    for (size_t i = 0; i < count; i++)
        if (!shard_read_label(paths[i], &merge->arena, &other, error) ||
            !place_shard(merge, paths[i], paths[0], other.share, error))
            return false;
    const struct study_request request = {
        .source = &merge->source, .source_is_resolved = true, .variants = first.variants, .outputs = first.outputs};
    if (!check_none_missing(merge, error) || !read_scenario(merge, error) || !study_plan(&merge->study, request, error))
        return false;
    merge->study.share.identity = first.share.identity;
    return true;
}

static FILE *open_at(const char *folder, const char *name, int64_t offset, struct error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (file && fseeko(file, offset, SEEK_SET) == 0)
        return file;
    error_system(error, "%s: cannot read: %s", path, strerror(errno));
    if (file)
        fclose(file);
    return NULL;
}

static bool refuse_damaged(const char *folder, const char *name, struct error *error)
{
    return error_input(error, "%s/%s: damaged; remove the shard and run it again", folder, name);
}

static bool read_next_run(const char *folder, int format, struct shard_id share, struct shard_cursor *cursor,
                          struct journal_entry *entry, struct error *error)
{
    FILE *file = open_at(folder, JOURNAL_FILE, cursor->journal, error);
    if (!file)
        return false;
    enum journal_status status;
    while ((status = journal_read(file, format, share, entry)) == JOURNAL_READ && !entry->summary)
        memcpy(cursor->reports, entry->ends, sizeof entry->ends);
    cursor->journal = ftello(file);
    fclose(file);
    return status == JOURNAL_READ ||
           (status == JOURNAL_NO_MEMORY ? error_no_memory(error) : refuse_damaged(folder, JOURNAL_FILE, error));
}

/* Writes part of some rows, with that many empty cells at the end of each. *quoted follows the quotes across calls. */
static bool write_padded(const char *block, size_t size, uint32_t cells, bool *quoted, FILE *file)
{
    if (!cells)
        return fwrite(block, size, 1, file) == 1;
    for (size_t i = 0; i < size; i++) {
        *quoted ^= block[i] == '"';
        for (uint32_t cell = 0; block[i] == '\n' && !*quoted && cell < cells; cell++)
            putc_unlocked(',', file);
        putc_unlocked(block[i], file);
    }
    return !ferror(file);
}

static bool copy_rows(const struct merge *merge, const char *folder, enum report report, int64_t from, int64_t to,
                      struct spool *spool, struct error *error)
{
    FILE *file = open_at(folder, output_file(report).text, from, error);
    if (!file)
        return false;
    char block[1 << 16];
    bool copied = true, quoted = false;
    for (size_t left = (size_t)(to - from), count; copied && left; left -= count) {
        count = left < sizeof block ? left : sizeof block;
        if (fread(block, count, 1, file) != 1)
            copied = refuse_damaged(folder, output_file(report).text, error);
        else if (!write_padded(block, count, merge->missing_cells[report], &quoted, spool->files[report]))
            copied = spool_write_failed(spool, report, error);
    }
    fclose(file);
    return copied;
}

/* New columns go at the end, so the header of an earlier release is the beginning of today's. */
static bool count_missing_cells(struct merge *merge, enum report report, struct error *error)
{
    char stored[MOST_HEADER_BYTES] = "", current[MOST_HEADER_BYTES] = "";
    FILE *file = open_at(merge->paths[0], output_file(report).text, 0, error);
    if (!file)
        return false;
    const size_t length = fgets(stored, sizeof stored, file) ? strcspn(stored, "\n") : 0;
    fclose(file);
    file = fmemopen(current, sizeof current - 1, "w");
    if (!file)
        return error_no_memory(error);
    report_write_header(report, file);
    fclose(file);
    if (!length || strncmp(stored, current, length) != 0 || !strchr(",\n", current[length]))
        return error_input(error,
                           "%s/%s: has columns that this version does not write; merge it with the version that ran it",
                           merge->paths[0], output_file(report).text);
    for (const char *rest = current + length; *rest; rest++)
        merge->missing_cells[report] += *rest == ',';
    return true;
}

static bool join_run(struct merge *merge, uint32_t shard, struct shard_cursor *cursor, struct spool *spool,
                     struct error *error)
{
    const char *folder = merge->paths[shard];
    const struct shard_id share = {merge->share.identity, shard, merge->share.count};
    struct journal_entry entry = {0};
    bool joined = read_next_run(folder, merge->format, share, cursor, &entry, error);
    for (enum report report = 0; joined && report < REPORT_COUNT; report++) {
        if (spool->files[report] && entry.ends[report] > cursor->reports[report])
            joined = copy_rows(merge, folder, report, cursor->reports[report], entry.ends[report], spool, error);
        cursor->reports[report] = entry.ends[report];
    }
    joined = joined && study_take_run(&merge->study, &entry, error);
    journal_entry_free(&entry);
    return joined;
}

static bool join_shards(struct merge *merge, struct spool *spool, struct error *error)
{
    struct shard_cursor *cursors = arena_array(&merge->arena, merge->share.count, sizeof *cursors);
    if (!cursors)
        return error_no_memory(error);
    for (enum report report = 0; report < REPORT_COUNT; report++)
        if (spool->files[report] && !count_missing_cells(merge, report, error))
            return false;
    for (size_t run = 0; run < merge->study.plan.run_count; run++) {
        const uint32_t shard = (uint32_t)(run % merge->share.count);
        if (!join_run(merge, shard, &cursors[shard], spool, error))
            return false;
    }
    return true;
}

bool merge_write(struct merge *merge, const char *path, struct error *error)
{
    const struct study *study = &merge->study;
    struct spool spool = {.folder = folder_open(path, error), .share = study->share};
    bool is_finished;
    struct error later;
    bool done = spool.folder && shard_check_folder(study, spool.folder, &is_finished, error) &&
                publish_claim(study, spool.folder, error) &&
                spool_open(&spool, study->request.outputs, (struct run_sink){0}, error) &&
                join_shards(merge, &spool, error);
    done = spool_close(&spool, done ? error : &later) && done && publish(study, spool.folder, error);
    folder_close(spool.folder, false);
    return done;
}

void merge_free(struct merge *merge)
{
    study_free(&merge->study);
    text_free(&merge->scenario);
    arena_free(&merge->arena);
}
