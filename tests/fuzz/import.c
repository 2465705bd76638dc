/* Every kind of file that `import` reads. A form feed separates up to MOST_FILES of them, named a, b and so on. */
#include "tests/fuzz/support.h"

#include "input/import/import.h"

#include <string.h>

enum { MOST_FILES = 4 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = confined_text(data, size), *rest = text;
    struct scratch scratch = scratch_open();
    const char *paths[MOST_FILES];
    struct import_request request = {.paths = paths};
    for (; rest && request.path_count < MOST_FILES; request.path_count++)
        paths[request.path_count] =
            scratch_write(&scratch, (char[]){(char)('a' + request.path_count), '\0'}, slice_of(strsep(&rest, "\f")));
    struct imported imported = {0};
    struct error error = {0};
    if (!import_files(&request, &imported, &error))
        require_clear(&error);
    imported_free(&imported);
    scratch_close(&scratch);
    free(text);
    return 0;
}
