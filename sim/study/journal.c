#include "study/journal.h"

#include "analysis/stored_summary.h"

#include <errno.h>
#include <stddef.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#define FILE_END "file_end"

const char *const FORMAT1_OUTPUT_NAMES[FORMAT1_OUTPUTS] = {
    "summary", "teams", "jobs", "runs",  "nodes",      "borrowing", "timeline", "lenders", "evictions",
    "waits",   "idle",  "cost", "users", "comparison", "goals",     "variants", "html",    "resolved"};

/* The summary follows, then the warnings, then the ends of the files. */
struct entry_head {
    struct shard_id share;
    uint32_t checksum; /* of the whole entry, with this field 0 */
    uint64_t summary_bytes, warning_bytes;
    union {
        uint64_t end_bytes;                    /* format 2: of named arrays */
        int64_t format1_ends[FORMAT1_REPORTS]; /* format 1: the ends themselves */
    };
};

static size_t head_bytes(int format)
{
    return format == 1 ? sizeof(struct entry_head) : offsetof(struct entry_head, end_bytes) + sizeof(uint64_t);
}

static uint32_t checksum_of(struct entry_head head, int format, const char *body, size_t size)
{
    head.checksum = 0;
    return (uint32_t)crc32_z(crc32_z(0, (const Bytef *)&head, head_bytes(format)), (const Bytef *)body, size);
}

bool journal_append(FILE *file, struct shard_id share, const struct journal_entry *entry)
{
    struct text body = {0};
    if (entry->summary)
        summary_encode(entry->summary, &body);
    struct entry_head head = {
        .share = share, .summary_bytes = body.bytes.count, .warning_bytes = entry->warnings.bytes.count};
    text_append(&body, text_string(&entry->warnings), head.warning_bytes);
    for (enum report report = 0; report < REPORT_COUNT; report++) {
        const double end = (double)entry->ends[report];
        if (entry->ends[report])
            array_encode(&body, (struct array_name){FILE_END, report_info(report)->name, NULL}, &end, 1);
    }
    head.end_bytes = body.bytes.count - head.summary_bytes - head.warning_bytes;
    head.checksum = checksum_of(head, SHARD_FORMAT, text_string(&body), body.bytes.count);
    const bool encoded = !body.failed;
    if (encoded) {
        fwrite(&head, head_bytes(SHARD_FORMAT), 1, file);
        fwrite(text_string(&body), 1, body.bytes.count, file);
    } else {
        errno = ENOMEM;
    }
    text_free(&body);
    return encoded && fflush(file) == 0 && !ferror(file);
}

static bool read_head(FILE *file, int format, struct shard_id share, struct entry_head *head)
{
    struct stat status;
    return fread(head, head_bytes(format), 1, file) == 1 && memcmp(&head->share, &share, sizeof share) == 0 &&
           fstat(fileno(file), &status) == 0 && head->summary_bytes < (uint64_t)status.st_size &&
           head->warning_bytes < (uint64_t)status.st_size &&
           (format == 1 || head->end_bytes < (uint64_t)status.st_size);
}

static enum decoding decode_ends(const struct entry_head *head, int format, const char *bytes,
                                 int64_t ends[REPORT_COUNT])
{
    struct named_arrays stored = {0};
    for (int i = 0; format == 1 && i < FORMAT1_REPORTS; i++)
        arrays_add_to(&stored, (struct array_name){FILE_END, FORMAT1_OUTPUT_NAMES[i], NULL},
                      (double)head->format1_ends[i]);
    bool sound = format == 1 || arrays_decode(&stored, bytes, head->end_bytes);
    for (enum report report = 0; sound && report < REPORT_COUNT; report++) {
        const double end = arrays_value(&stored, (struct array_name){FILE_END, report_info(report)->name, NULL}, 0);
        sound = end >= 0 && end < 0x1p53;
        ends[report] = sound ? (int64_t)end : 0;
    }
    const enum decoding result = stored.failed ? DECODING_NO_MEMORY : sound ? DECODED : DECODING_DAMAGED;
    arrays_free(&stored);
    return result;
}

static enum decoding decode_body(const struct entry_head *head, int format, const char *body,
                                 struct journal_entry *entry)
{
    const char *warnings = body + head->summary_bytes;
    text_append(&entry->warnings, warnings, head->warning_bytes);
    const enum decoding result = entry->warnings.failed
                                     ? DECODING_NO_MEMORY
                                     : decode_ends(head, format, warnings + head->warning_bytes, entry->ends);
    if (result != DECODED || !head->summary_bytes)
        return result;
    return (format == 1 ? summary_decode_format1 : summary_decode)(body, head->summary_bytes, &entry->summary);
}

enum journal_status journal_read(FILE *file, int format, struct shard_id share, struct journal_entry *entry)
{
    journal_entry_free(entry);
    struct entry_head head = {0};
    if (!read_head(file, format, share, &head))
        return JOURNAL_ENDED;
    const size_t size = head.summary_bytes + head.warning_bytes + (format == 1 ? 0 : head.end_bytes);
    char *body = malloc(size + 1);
    if (!body)
        return JOURNAL_NO_MEMORY;
    const bool whole = fread(body, 1, size, file) == size && checksum_of(head, format, body, size) == head.checksum;
    const enum decoding result = whole ? decode_body(&head, format, body, entry) : DECODING_DAMAGED;
    free(body);
    return result == DECODED ? JOURNAL_READ : result == DECODING_DAMAGED ? JOURNAL_ENDED : JOURNAL_NO_MEMORY;
}

void journal_entry_free(struct journal_entry *entry)
{
    summary_destroy(entry->summary);
    text_free(&entry->warnings);
    *entry = (struct journal_entry){0};
}
