/* A scenario, with its first variants resolved and its goals read. */
#include "tests/fuzz/support.h"

#include "input/scenario/scenario.h"
#include "study/goals.h"

enum { VARIANTS_RESOLVED = 3 };

static void resolve(const struct scenario *scenario, size_t index)
{
    struct error error = {0};
    struct warnings warnings = {0};
    struct variant *variant = scenario_resolve(scenario, index, NULL, NULL, 0, &warnings, &error);
    struct read_options options;
    struct text written = {0};
    if (!variant || !read_options_from(settings_section(&variant->settings, "trace", NULL), &options, &error) ||
        !variant_write(variant, &written, &error))
        require_clear(&error);
    text_free(&written);
    warnings_free(&warnings);
    variant_destroy(variant);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = confined_text(data, size);
    struct error error = {0};
    struct arena arena = {0};
    struct goals goals;
    struct scenario *scenario =
        scenario_load(&(struct scenario_source){.path = "tests/fuzz/inputs/scenario/input.ini", .text = text}, &error);
    if (!scenario || !goals_parse(scenario, &arena, &goals, &error))
        require_clear(&error);
    for (size_t i = 0; scenario && i < scenario_variant_count(scenario) && i < VARIANTS_RESOLVED; i++)
        resolve(scenario, i);
    scenario_destroy(scenario);
    arena_free(&arena);
    free(text);
    return 0;
}
