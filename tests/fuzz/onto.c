/* A site's files, which the input holds between form feeds, with changes placed in them. With no change they must come
 * back as they were. A change is either placed, which the patcher verifies by an import, or refused clearly. */
#include "tests/fuzz/support.h"

#include "export/onto/onto.h"
#include "input/import/import.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_FILES = 4 };

static const struct override CHANGES[] = {
    {.path = "team.*.fair_share_weight", .value = "7"}, {.path = "team.*.strategy", .value = "lend"},
    {.path = "team.*.quota.*", .value = "3 cpus"},      {.path = "team.*.preempt_team_tasks", .value = "never"},
    {.path = "scheduler.fair_share", .value = "no"},    {.path = "nodeset.*.static_node_count", .value = "3"},
    {.path = "slurm.PriorityWeightAge", .value = "12"}, {.path = "slurm.bf_window", .value = "90"},
    {.path = "partition.*.max_time", .value = "2h"},    {.path = "team.*.shares", .value = "9"}};

static void patch(struct onto_request request, const struct slice *texts)
{
    static const char *const TARGETS[] = {"hyperpod", "kueue", "slurm"};
    for (size_t target = 0; request.wanted && target < COUNT_OF(TARGETS); target++) {
        struct exported exported = {0};
        struct error error;
        request.target = TARGETS[target];
        const bool placed = export_onto(&request, &exported, &error);
        if (!placed)
            require_clear(&error);
        for (size_t i = 0; placed && request.wanted == request.as_written && i < exported.files.count; i++) {
            const size_t file = (size_t)(exported.files.items[i].name[1] - '1');
            require(exported.files.items[i].name[0] != 'f' || file >= request.path_count ||
                        slice_equals(texts[file], text_string(&exported.files.items[i].content)),
                    "no change alters a file");
        }
        exported_free(&exported);
    }
}

static void patch_with_changes(const char *ini, struct onto_request request, const struct slice *texts, size_t choice)
{
    struct error error;
    struct scenario *scenario = scenario_load(&(struct scenario_source){.path = "imported.ini", .text = ini}, &error);
    struct variant *as_written = scenario ? scenario_resolve(scenario, 0, NULL, NULL, 0, NULL, &error) : NULL;
    require(as_written, error.message);
    struct variant *changed =
        scenario_resolve(scenario, 0, NULL, &CHANGES[choice % COUNT_OF(CHANGES)], 1, NULL, &error);
    request.scenario = scenario;
    request.wanted = request.as_written = as_written;
    patch(request, texts);
    request.wanted = changed;
    patch(request, texts);
    variant_destroy(changed);
    variant_destroy(as_written);
    scenario_destroy(scenario);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const NAMES[MOST_FILES] = {"f1", "f2", "f3", "f4"};
    char *text = confined_text(data, size);
    struct slice rest = slice_of(text), texts[MOST_FILES];
    const char *paths[MOST_FILES];
    struct scratch scratch = scratch_open();
    struct imported imported = {0};
    struct error error;
    size_t count = 0;
    for (; count < MOST_FILES && slice_next(&rest, '\f', &texts[count]); count++)
        paths[count] = scratch_write(&scratch, NAMES[count], texts[count]);
    if (import_files(&(struct import_request){.paths = paths, .path_count = count}, &imported, &error))
        patch_with_changes(text_string(&imported.scenario), (struct onto_request){.paths = paths, .path_count = count},
                           texts, size);
    imported_free(&imported);
    scratch_close(&scratch);
    free(text);
    return 0;
}
