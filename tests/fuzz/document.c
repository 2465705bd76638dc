/* JSON and YAML. */
#include "tests/fuzz/support.h"

#include "input/document/document.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct error error = {0};
    char *text = confined_text(data, size);
    if (!document_parse(&arena, "input", slice_of(text), &error))
        require_clear(&error);
    arena_free(&arena);
    free(text);
    return 0;
}
