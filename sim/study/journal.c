#include "study/journal.h"

#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

struct entry_head {
    struct shard_id share;
    uint32_t checksum; /* of the whole entry, with this field 0 */
    uint64_t summary_bytes, warning_bytes;
    int64_t ends[REPORT_COUNT];
};

static uint32_t checksum_of(struct entry_head head, const struct journal_entry *entry)
{
    head.checksum = 0;
    uLong sum = crc32_z(0, (const Bytef *)&head, sizeof head);
    if (entry->summary)
        sum = crc32_z(sum, (const Bytef *)entry->summary, head.summary_bytes);
    return (uint32_t)crc32_z(sum, (const Bytef *)text_string(&entry->warnings), head.warning_bytes);
}

bool journal_append(FILE *file, struct shard_id share, const struct journal_entry *entry)
{
    struct entry_head head = {.share = share,
                              .summary_bytes = entry->summary ? entry->summary->size : 0,
                              .warning_bytes = entry->warnings.bytes.count};
    memcpy(head.ends, entry->ends, sizeof head.ends);
    head.checksum = checksum_of(head, entry);
    fwrite(&head, sizeof head, 1, file);
    if (entry->summary)
        fwrite(entry->summary, 1, head.summary_bytes, file);
    fwrite(text_string(&entry->warnings), 1, head.warning_bytes, file);
    return fflush(file) == 0 && !ferror(file);
}

static bool read_head(FILE *file, struct shard_id share, struct entry_head *head)
{
    struct stat status;
    return fread(head, sizeof *head, 1, file) == 1 && memcmp(&head->share, &share, sizeof share) == 0 &&
           fstat(fileno(file), &status) == 0 && head->summary_bytes < (uint64_t)status.st_size &&
           head->warning_bytes < (uint64_t)status.st_size;
}

static bool read_text(FILE *file, size_t length, struct text *text)
{
    char block[BUFSIZ];
    for (size_t count; length; length -= count) {
        count = fread(block, 1, length < sizeof block ? length : sizeof block, file);
        if (!count)
            return false;
        text_append(text, block, count);
    }
    return true;
}

enum journal_status journal_read(FILE *file, struct shard_id share, struct journal_entry *entry)
{
    journal_entry_free(entry);
    struct entry_head head;
    if (!read_head(file, share, &head))
        return JOURNAL_ENDED;
    memcpy(entry->ends, head.ends, sizeof head.ends);
    if (head.summary_bytes) {
        entry->summary = malloc(head.summary_bytes);
        if (!entry->summary)
            return JOURNAL_NO_MEMORY;
        if (fread(entry->summary, head.summary_bytes, 1, file) != 1 ||
            !summary_is_sound(entry->summary, head.summary_bytes))
            return JOURNAL_ENDED;
    }
    if (!read_text(file, head.warning_bytes, &entry->warnings))
        return JOURNAL_ENDED;
    if (entry->warnings.failed)
        return JOURNAL_NO_MEMORY;
    return checksum_of(head, entry) == head.checksum ? JOURNAL_READ : JOURNAL_ENDED;
}

void journal_entry_free(struct journal_entry *entry)
{
    free(entry->summary);
    text_free(&entry->warnings);
    *entry = (struct journal_entry){0};
}
