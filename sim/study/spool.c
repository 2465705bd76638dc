#include "study/spool.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* How much of each file is whole. */
struct extent {
    int64_t reports[REPORT_COUNT];
    int64_t journal;
};

bool spool_write_failed(const struct spool *spool, enum report report, struct error *error)
{
    return folder_write_failed(spool->folder, output_file(report).text, error);
}

static bool holds_rows_of(const struct spool *spool, const struct journal_entry *entry)
{
    struct stat status;
    for (enum report report = 0; report < REPORT_COUNT; report++)
        if (spool->files[report] &&
            (fstat(fileno(spool->files[report]), &status) != 0 || status.st_size < entry->ends[report]))
            return false;
    return true;
}

static bool recover(struct spool *spool, struct run_sink sink, struct extent *whole, struct error *error)
{
    struct journal_entry entry = {0};
    enum journal_status status;
    bool taken = true;
    while ((status = journal_read(spool->journal, SHARD_FORMAT, spool->share, &entry)) == JOURNAL_READ &&
           holds_rows_of(spool, &entry)) {
        taken = !entry.summary || sink.take(sink.context, &entry, error);
        if (!taken)
            break;
        memcpy(whole->reports, entry.ends, sizeof entry.ends);
        whole->journal = ftello(spool->journal);
    }
    journal_entry_free(&entry);
    return taken && (status != JOURNAL_NO_MEMORY || error_no_memory(error));
}

static bool cut_to(FILE *file, int64_t length)
{
    struct stat status;
    /* Truncating to 0 has ext4 write the file out when it is closed, so it is not done without need. */
    return fstat(fileno(file), &status) == 0 && (status.st_size == length || ftruncate(fileno(file), length) == 0) &&
           fseeko(file, 0, SEEK_END) == 0;
}

static bool continue_from(struct spool *spool, const struct extent *whole, struct error *error)
{
    if (!cut_to(spool->journal, whole->journal))
        return folder_write_failed(spool->folder, JOURNAL_FILE, error);
    for (enum report report = 0; report < REPORT_COUNT; report++) {
        FILE *file = spool->files[report];
        if (file && !(cut_to(file, whole->reports[report]) && (whole->journal || report_write_header(report, file))))
            return spool_write_failed(spool, report, error);
    }
    return whole->journal || spool_end_run(spool, &(struct journal_entry){0}, error);
}

bool spool_open(struct spool *spool, struct outputs outputs, struct run_sink sink, struct error *error)
{
    for (enum report report = 0; report < REPORT_COUNT; report++) {
        if (!outputs_have(outputs, report))
            continue;
        if (folder_claim(spool->folder, output_file(report).text, error))
            spool->files[report] = folder_stage(spool->folder, output_file(report).text, error);
        if (!spool->files[report])
            return false;
    }
    spool->journal = folder_stage(spool->folder, JOURNAL_FILE, error);
    struct extent whole = {0};
    return spool->journal && (!sink.take || recover(spool, sink, &whole, error)) && continue_from(spool, &whole, error);
}

bool spool_end_run(struct spool *spool, struct journal_entry *entry, struct error *error)
{
    for (enum report report = 0; report < REPORT_COUNT; report++) {
        FILE *file = spool->files[report];
        if (file && (fflush(file) != 0 || ferror(file)))
            return spool_write_failed(spool, report, error);
        entry->ends[report] = file ? ftello(file) : 0;
    }
    return journal_append(spool->journal, spool->share, entry) ||
           folder_write_failed(spool->folder, JOURNAL_FILE, error);
}

static bool close_file(FILE **file)
{
    const bool closed = !*file || fclose(*file) == 0;
    *file = NULL;
    return closed;
}

bool spool_close(struct spool *spool, struct error *error)
{
    bool closed = close_file(&spool->journal) || folder_write_failed(spool->folder, JOURNAL_FILE, error);
    for (enum report report = 0; report < REPORT_COUNT; report++)
        if (!close_file(&spool->files[report]))
            closed = spool_write_failed(spool, report, error);
    return closed;
}
