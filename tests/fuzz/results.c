/* What resuming and merging read back from a result folder. */
#include "tests/fuzz/support.h"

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

static void read_journal(struct scratch *scratch, struct slice content)
{
    struct journal_entry entry = {0};
    struct share share = {0};
    if (content.length >= sizeof share)
        memcpy(&share, content.text, sizeof share);
    FILE *file = fopen(scratch_write(scratch, JOURNAL_FILE, content), "rbe");
    require(file, "the journal opens");
    while (journal_read(file, share, &entry) == JOURNAL_READ)
        continue;
    journal_entry_free(&entry);
    fclose(file);
}

/* Apart from the journal, whose checksum the fuzzer cannot forge. */
static void read_digest(struct slice content)
{
    struct digest *digest = content.length >= sizeof *digest ? malloc(content.length) : NULL;
    if (!digest)
        return;
    memcpy(digest, content.text, content.length);
    digest->size = content.length;
    for (uint32_t team = 0; digest_is_sound(digest, content.length) && team < digest->team_count; team++)
        require(strlen(digest_team_name(digest, team)) < content.length, "names end within the digest");
    free(digest);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct slice content = {size ? (const char *)data : "", size};
    struct scratch scratch = scratch_open();
    read_manifest(&scratch, content);
    read_journal(&scratch, content);
    read_digest(content);
    scratch_close(&scratch);
    return 0;
}
