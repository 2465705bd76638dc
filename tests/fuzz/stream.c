/* Decompression, decoding and the splitting of lines. */
#include "tests/fuzz/support.h"

#include "base/stream.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error = {0};
    struct stream *stream = stream_open_memory("input", size ? (const char *)data : "", size, &error);
    if (stream && size % 4 == 0)
        stream_set_encoding(stream, "windows-1252");
    for (struct slice line; stream && stream_next_line(stream, &line, &error);)
        require(strcspn(line.text, "\r\n") == line.length && !line.text[line.length], "a line is one line of text");
    if (error.kind != ERROR_NONE)
        require_clear(&error);
    stream_close(stream);
    return 0;
}
