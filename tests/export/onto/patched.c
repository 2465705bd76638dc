#include "tests/export/onto/patched.h"

#include <criterion/criterion.h>
#include <string.h>

enum { MOST_CHANGES = 8 };

static struct exported result;
static struct scenario *scenario;
static struct variant *as_written, *wanted;

static void forget_result(void)
{
    exported_free(&result);
    result = (struct exported){0};
    variant_destroy(as_written);
    variant_destroy(wanted);
    scenario_destroy(scenario);
    as_written = wanted = NULL;
    scenario = NULL;
}

bool patch_site(const char *target, const char *text, const char *const *paths, const char *const *changes)
{
    struct error error = {0};
    struct override overrides[MOST_CHANGES];
    struct onto_request request = {.target = target, .paths = paths};
    size_t count = 0;
    forget_result();
    for (; changes && changes[count]; count++) {
        const size_t length = strcspn(changes[count], "=");
        overrides[count] = (struct override){
            arena_text(&result.arena, changes[count], length), changes[count] + length + 1, {"--set", 0}};
    }
    while (paths[request.path_count])
        request.path_count++;
    request.scenario = scenario = scenario_load(&(struct scenario_source){.path = "s.ini", .text = text}, &error);
    cr_assert(scenario, "%s", error.message);
    request.as_written = as_written = scenario_resolve(scenario, 0, NULL, NULL, 0, NULL, &error);
    request.wanted = wanted = scenario_resolve(scenario, 0, NULL, overrides, count, NULL, &error);
    cr_assert(as_written && wanted, "%s", error.message);
    const bool placed = export_onto(&request, &result, &error);
    cr_assert(placed || strstr(error.message, "cannot be placed"), "%s", error.message);
    return placed;
}

const struct exported *patch_result(void)
{
    return &result;
}

const struct variant *patch_wanted(void)
{
    return wanted;
}

const char *patched_file(const char *name)
{
    for (size_t i = 0; i < result.files.count; i++)
        if (strcmp(result.files.items[i].name, name) == 0)
            return text_string(&result.files.items[i].content);
    cr_assert_fail("there is no %s: %s", name, text_string(&result.notes));
    return "";
}

void forget_patch(void)
{
    forget_result();
    forget_import();
}
