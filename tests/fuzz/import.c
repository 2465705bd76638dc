/* An import of up to four files, which the input holds between form feeds. What it gives must export to every target,
 * and each export must import again. */
#include "tests/fuzz/support.h"

#include "export/export.h"
#include "input/import/import.h"

#include <string.h>

enum { MOST_FILES = 4 };

static bool import_slices(const struct slice *texts, size_t count, struct imported *out, struct error *error)
{
    static const char *const names[MOST_FILES] = {"f1", "f2", "f3", "f4"};
    const char *paths[MOST_FILES];
    struct scratch scratch = scratch_open();
    for (size_t i = 0; i < count; i++)
        paths[i] = scratch_write(&scratch, names[i], texts[i]);
    const bool done = import_files(&(struct import_request){.paths = paths, .path_count = count}, out, error);
    scratch_close(&scratch);
    return done;
}

static void export_and_import(const char *target, const struct variant *variant)
{
    struct exported exported = {0};
    struct imported again = {0};
    struct error error;
    require(export_variant(target, variant, &exported, &error), error.message);
    const struct slice text = slice_of(text_string(&exported.joined));
    if (!import_slices(&text, 1, &again, &error))
        require(strstr(text_string(&exported.notes), "out of range") || strstr(text_string(&exported.notes), "no tag"),
                error.message);
    imported_free(&again);
    exported_free(&exported);
}

static void export_everywhere(const char *ini)
{
    struct error error;
    struct scenario *scenario = scenario_load(&(struct scenario_source){.path = "imported.ini", .text = ini}, &error);
    struct variant *variant = scenario ? scenario_resolve(scenario, 0, NULL, NULL, 0, NULL, &error) : NULL;
    require(variant, error.message);
    export_and_import("hyperpod", variant);
    export_and_import("kueue", variant);
    export_and_import("slurm", variant);
    variant_destroy(variant);
    scenario_destroy(scenario);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = confined_text(data, size);
    struct slice rest = slice_of(text), files[MOST_FILES];
    struct imported imported = {0};
    struct error error;
    size_t count = 0;
    while (count < MOST_FILES && slice_next(&rest, '\f', &files[count]))
        count++;
    if (import_slices(files, count, &imported, &error))
        export_everywhere(text_string(&imported.scenario));
    else
        require_clear(&error);
    imported_free(&imported);
    free(text);
    return 0;
}
