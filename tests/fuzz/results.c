/* What resuming and merging read back from a result folder. */
#include "tests/fuzz/support.h"

#include "analysis/stored_summary.h"
#include "study/journal.h"
#include "study/manifest.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static void read_manifest(struct scratch *scratch, struct slice content)
{
    struct manifest manifest = {0};
    struct error error = {0};
    scratch_write(scratch, MANIFEST_FILE, content);
    const int directory = open(scratch->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (manifest_read(&manifest, directory, scratch->folder, &error))
        for (size_t i = 0; i < manifest.entries.count; i++)
            require(!strchr(manifest.entries.items[i].name, '/'), "a manifest names only files of its own folder");
    else
        require(error.kind != ERROR_NONE && error.message[0], "a failure has a message");
    close(directory);
    manifest_free(&manifest);
}

static void read_journal(struct scratch *scratch, struct slice content, int format)
{
    struct journal_entry entry = {0};
    struct shard_id share = {0};
    if (content.length >= sizeof share)
        memcpy(&share, content.text, sizeof share);
    FILE *file = fopen(scratch_write(scratch, JOURNAL_FILE, content), "rbe");
    require(file, "the journal opens");
    while (journal_read(file, format, share, &entry) == JOURNAL_READ)
        continue;
    journal_entry_free(&entry);
    fclose(file);
}

/* Apart from the journal, whose checksum the fuzzer cannot forge. */
static void read_summary(struct slice content, enum decoding (*decode)(const char *, size_t, struct run_summary **))
{
    struct run_summary *summary = NULL;
    const enum decoding decoding = decode(content.text, content.length, &summary);
    require((decoding == DECODED) == (summary != NULL), "a summary comes only of a sound block");
    for (size_t team = 0; summary && team < summary->groups[GROUP_TEAM].count; team++)
        require(strlen(summary->groups[GROUP_TEAM].items[team].name) < content.length, "names end within the block");
    summary_destroy(summary);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct slice content = {size ? (const char *)data : "", size};
    struct scratch scratch = scratch_open();
    read_manifest(&scratch, content);
    read_journal(&scratch, content, 1);
    read_journal(&scratch, content, SHARD_FORMAT);
    read_summary(content, summary_decode_format1);
    read_summary(content, summary_decode);
    scratch_close(&scratch);
    return 0;
}
