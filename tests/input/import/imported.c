#include "tests/input/import/imported.h"

#include "input/import/import.h"

#include <criterion/criterion.h>
#include <string.h>

enum { MOST_FILES = 16 };

static struct override answers[MOST_FILES];
static size_t answer_count;
static struct imported last;
static struct scenario *scenario;
static struct variant *variant;
static struct arena texts_kept;

void answer_question(const char *path, const char *value)
{
    answers[answer_count++] = (struct override){.path = path, .value = value, .where = {"--set", 0}};
}

static void forget_last(void)
{
    variant_destroy(variant);
    scenario_destroy(scenario);
    imported_free(&last);
    variant = NULL;
    scenario = NULL;
    last = (struct imported){0};
}

static bool try_paths(const char *const *paths, struct error *error)
{
    struct import_request request = {.paths = paths, .settings = answers, .setting_count = answer_count};
    while (paths[request.path_count])
        request.path_count++;
    forget_last();
    return import_files(&request, &last, error);
}

static void write_texts(const char *const *texts, const char **paths)
{
    for (size_t i = 0; texts[i]; i++)
        paths[i] = scratch_file(arena_printf(&texts_kept, "f%zu", i + 1), texts[i]);
}

const char *import_paths(const char *const *paths)
{
    struct error error;
    cr_assert(try_paths(paths, &error), "%s%s", text_string(&last.notes), error.message);
    const char *text = arena_string(&texts_kept, text_string(&last.scenario));
    scenario = scenario_load(&(struct scenario_source){.path = "imported.ini", .text = text}, &error);
    variant = scenario ? scenario_resolve(scenario, 0, NULL, NULL, 0, NULL, &error) : NULL;
    cr_assert(variant, "%s\n%s", error.message, text);
    return text;
}

const char *import_texts(const char *const *texts)
{
    const char *paths[MOST_FILES] = {0};
    write_texts(texts, paths);
    return import_paths(paths);
}

void expect_import_refusal(const char *const *texts, const char *place, const char *words)
{
    const char *paths[MOST_FILES] = {0};
    struct error error;
    write_texts(texts, paths);
    cr_assert_not(try_paths(paths, &error), "accepted: %s", texts[0]);
    const char *said = last.notes.bytes.count ? text_string(&last.notes) : error.message;
    cr_expect(error.kind == ERROR_INPUT && strstr(said, place) && strstr(said, words), "wanted %s %s, got %s", place,
              words, said);
}

const struct variant *imported_variant(void)
{
    return variant;
}

void expect_key(const char *kind, const char *name, const char *key, const char *value)
{
    const char *found = value_of(variant, kind, name, key);
    cr_expect_str_eq(found, value, "%s of [%s %s] is %s, not %s, in\n%s", key, kind, name ? name : "", found, value,
                     text_string(&last.scenario));
}

void expect_note(const char *words)
{
    struct text comments = {0};
    for (struct slice rest = slice_of(text_string(&last.scenario)), line;
         slice_next(&rest, '\n', &line) && line.length;)
        text_printf(&comments, " %.*s", SLICE_ARGUMENTS(slice_trim((struct slice){line.text + 1, line.length - 1})));
    cr_expect(strstr(text_string(&last.notes), words) && strstr(text_string(&comments), words), "no \"%s\" in\n%s",
              words, text_string(&last.notes));
    text_free(&comments);
}

void expect_no_note(const char *words)
{
    cr_expect_null(strstr(text_string(&last.notes), words), "%s", text_string(&last.notes));
}

void expect_amounts(const struct sim_amounts *amounts, double gpus, double cpus, double gib)
{
    const double found[] = {(double)amounts->of[SIM_GPU] / SIM_WHOLE, (double)amounts->of[SIM_CPU] / SIM_WHOLE,
                            (double)amounts->of[SIM_MEMORY] / 1024};
    cr_expect(found[0] == gpus && found[1] == cpus && found[2] == gib, "%g / %g / %g, not %g / %g / %g", found[0],
              found[1], found[2], gpus, cpus, gib);
}

const struct quota *quota_of(const char *team, const char *type)
{
    for (uint32_t i = 0; i < variant->hierarchy.team_count; i++) {
        const struct quota_holder *holder = &variant->hierarchy.teams[i].holder;
        for (uint32_t j = 0; strcmp(holder->name, team) == 0 && j < holder->quota_count; j++)
            if (strcmp(variant->types[holder->quotas[j].type].name, type) == 0)
                return &holder->quotas[j];
    }
    cr_assert_fail("%s has no quota on %s", team, type);
    return NULL;
}

void forget_import(void)
{
    forget_last();
    arena_free(&texts_kept);
    unload_all();
}
