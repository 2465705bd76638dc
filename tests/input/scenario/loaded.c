#include "tests/input/scenario/loaded.h"

#include <criterion/criterion.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static VECTOR(struct scenario *) scenarios;
static VECTOR(struct variant *) variants;
static struct warnings warnings;
static struct arena paths;
static char *folder;

static const struct variant *try_load(const struct scenario_source *source, struct error *error)
{
    warnings_free(&warnings);
    struct scenario *scenario = scenario_load(source, error);
    cr_assert(VECTOR_PUSH(scenarios, scenario));
    if (!scenario)
        return NULL;
    struct variant *variant =
        scenario_resolve(scenario, scenario_variant_count(scenario) - 1, NULL, NULL, 0, &warnings, error);
    cr_assert(VECTOR_PUSH(variants, variant));
    return variant;
}

const struct variant *load_source(struct scenario_source source)
{
    struct error error = {0};
    const struct variant *variant = try_load(&source, &error);
    cr_assert_not_null(variant, "%s", error.message);
    return variant;
}

const struct variant *load(const char *ini)
{
    return load_source((struct scenario_source){.path = "s.ini", .text = ini});
}

const struct scenario *last_scenario(void)
{
    return scenarios.items[scenarios.count - 1];
}

const struct warnings *last_warnings(void)
{
    return &warnings;
}

void expect_source_refusal(struct scenario_source source, const char *place, const char *words)
{
    struct error error = {0};
    cr_assert_null(try_load(&source, &error), "accepted, and should say \"%s\"", words);
    cr_expect_eq(error.kind, ERROR_INPUT);
    cr_expect(strncmp(error.message, place, strlen(place)) == 0 && strstr(error.message, words),
              "wanted %s and \"%s\", got: %s", place, words, error.message);
}

void expect_refusal(const char *ini, const char *place, const char *words)
{
    expect_source_refusal((struct scenario_source){.path = "s.ini", .text = ini}, place, words);
}

const char *value_of(const struct variant *variant, const char *kind, const char *name, const char *key)
{
    const char *text = section_text(settings_section(&variant->settings, kind, name), key);
    return text ? text : "(absent)";
}

const char *scratch_bytes(const char *name, const char *bytes, size_t length)
{
    if (!folder) {
        folder = mkdtemp(arena_string(&paths, P_tmpdir "/simcluster-scenario-XXXXXX"));
        cr_assert(folder && mkdir(arena_printf(&paths, "%s/sub", folder), 0700) == 0);
    }
    const char *path = arena_printf(&paths, "%s/%s", folder, name);
    FILE *file = fopen(path, "w");
    cr_assert(file && fwrite(bytes, 1, length, file) == length && fclose(file) == 0);
    return path;
}

const char *scratch_file(const char *name, const char *text)
{
    return scratch_bytes(name, text, strlen(text));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

void unload_all(void)
{
    for (size_t i = 0; i < variants.count; i++)
        variant_destroy(variants.items[i]);
    for (size_t i = 0; i < scenarios.count; i++)
        scenario_destroy(scenarios.items[i]);
    VECTOR_FREE(variants);
    VECTOR_FREE(scenarios);
    warnings_free(&warnings);
    if (folder)
        nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    folder = NULL;
    arena_free(&paths);
}
