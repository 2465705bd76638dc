#include "input/scenario/scenario.h"

#include "input/scenario/files.h"
#include "input/scenario/resolver.h"
#include "input/scenario/scenario_private.h"
#include "input/scenario/value.h"

#include <string.h>

static const char BASE[] = "base";

/* Spellings of one path, such as team.a.borrow_limit and team.a.BorrowLimit, are one key given twice. */
static bool check_path(const struct draft *draft, const struct override *line, struct names *seen, struct error *error)
{
    struct target target;
    if (!override_target(draft, line, &target, error))
        return false;
    if (strcmp(target.kind->name, "scenario") == 0 &&
        (strcmp(target.setting.name, "name") == 0 || strcmp(target.setting.name, "baseline") == 0 ||
         strcmp(target.setting.name, "currency") == 0))
        return error_at(error, line->where, "%s is the same for all runs; set it in [scenario]", target.setting.name);
    const char *path = arena_printf(draft->arena, "%s\n%s\n%.*s\n%s", line->where.file, target.kind->name,
                                    SLICE_ARGUMENTS(target.name), target.setting.name);
    const size_t known = seen->texts.count;
    const uint32_t index = path ? names_intern(seen, path, strlen(path)) : NO_NAME;
    if (index == NO_NAME)
        return error_no_memory(error);
    return index == known || error_at(error, line->where, "%s is given twice in this section; keep one", line->path);
}

/* A line may name a section that an earlier one has added. */
static bool check_paths(const struct draft *original, const struct draft_section *section, struct error *error)
{
    struct names seen = {0};
    struct draft copy = {0};
    const struct draft *draft = original;
    bool right = true;
    for (size_t i = 0; right && i < section->settings.count; i++) {
        const struct override line = override_of(&section->settings.items[i]);
        if (strcmp(section->kind->name, "variant") != 0 || !override_is_of_section(draft, &line)) {
            right = !section->settings.items[i].argument || check_path(draft, &line, &seen, error);
            continue;
        }
        right = (draft == &copy || draft_copy(&copy, original, original->arena, error)) &&
                overrides_apply(&copy, &line, 1, error);
        draft = &copy;
    }
    draft_free(&copy);
    names_free(&seen);
    return right;
}

static bool add_study_section(struct scenario *scenario, const struct draft_section *section, struct error *error)
{
    struct override *lines = arena_array(&scenario->arena, section->settings.count, sizeof *lines);
    if (!lines)
        return error_no_memory(error);
    for (size_t i = 0; i < section->settings.count; i++)
        lines[i] = override_of(&section->settings.items[i]);
    const struct study_section study = {section->name ? section->name : section->kind->name, lines,
                                        section->settings.count};
    if (!section->name)
        return VECTOR_PUSH(scenario->studies, study) || error_no_memory(error);
    if (strcmp(section->name, BASE) != 0)
        return VECTOR_PUSH(scenario->variants, study) || error_no_memory(error);
    return !study.line_count ||
           error_at(error, section->where, "base is the scenario as written; give this variant another name");
}

static bool gather_studies(struct scenario *scenario, struct error *error)
{
    if (!VECTOR_PUSH(scenario->variants, (struct study_section){.name = BASE}))
        return error_no_memory(error);
    for (size_t i = 0; i < scenario->draft.sections.count; i++) {
        const struct draft_section *section = &scenario->draft.sections.items[i];
        const bool holds_paths = section->kind->named || strcmp(section->kind->name, "sweep") == 0;
        if (holds_paths && (section->kind->is_study || strcmp(section->kind->name, "event") == 0) &&
            !check_paths(&scenario->draft, section, error))
            return false;
        if (section->kind->is_study && !add_study_section(scenario, section, error))
            return false;
    }
    return true;
}

/* On one copy for all, since copying for each would take variants times sections. So a line that removes a key, whose
 * outcome depends on the lines before it, is left to scenario_resolve. */
static bool check_variants(const struct scenario *scenario, struct error *error)
{
    if (scenario->variants.count == 1)
        return true;
    struct arena arena = {0};
    struct draft draft;
    bool right = draft_copy(&draft, &scenario->draft, &arena, error);
    for (size_t i = 0; right && i < scenario->variants.count; i++)
        for (size_t j = 0; right && j < scenario->variants.items[i].line_count; j++) {
            const struct override *line = &scenario->variants.items[i].lines[j];
            right = !*line->value || overrides_apply(&draft, line, 1, error);
        }
    draft_free(&draft);
    arena_free(&arena);
    return right;
}

/* The points of a sweep get their names later, so with one, the study checks the baseline. */
static bool check_baseline(const struct scenario *scenario, const struct variant *variant, struct error *error)
{
    const struct setting *baseline =
        section_setting(settings_section(&variant->settings, "scenario", NULL), "baseline");
    size_t sweep_lines;
    scenario_lines(scenario, "sweep", &sweep_lines);
    if (!baseline || sweep_lines)
        return true;
    struct suggestion suggestion = {.typed = baseline->text};
    for (size_t i = 0; i < scenario->variants.count; i++)
        if (strcmp(scenario->variants.items[i].name, baseline->text) == 0)
            return true;
    for (size_t i = 0; i < scenario->variants.count; i++)
        suggestion_offer(&suggestion, scenario->variants.items[i].name);
    return error_at(error, baseline->where, "baseline \"%.200s\" is not a variant%s", baseline->text,
                    hint_of(&suggestion, "name a [variant] section, or base").text);
}

static bool check_machines(const struct scenario *scenario, const struct variant *variant, struct error *error)
{
    return variant->nodeset_count || scenario->machines_optional ||
           error_at(error, (struct where){scenario->draft.path, 0},
                    "the scenario has no machines; add a [nodeset ID] with instance_types and static_node_count");
}

static bool load(struct scenario *scenario, const struct scenario_source *source, struct error *error)
{
    struct draft *draft = &scenario->draft;
    *draft = (struct draft){.table = &scenario->table,
                            .path = arena_string(&scenario->arena, source->path ? source->path : "scenario"),
                            .arena = &scenario->arena};
    scenario->machines_optional = source->machines_optional;
    if (!draft->path)
        return error_no_memory(error);
    return key_table_build(&scenario->table, source->plugins, error) && draft_read_files(draft, source->text, error) &&
           overrides_apply(draft, source->overrides, source->override_count, error) &&
           gather_studies(scenario, error) && check_variants(scenario, error);
}

struct scenario *scenario_load(const struct scenario_source *source, struct error *error)
{
    struct scenario *scenario = calloc(1, sizeof *scenario);
    if (scenario ? load(scenario, source, error) : error_no_memory(error))
        return scenario;
    scenario_destroy(scenario);
    return NULL;
}

void scenario_destroy(struct scenario *scenario)
{
    if (!scenario)
        return;
    draft_free(&scenario->draft);
    key_table_free(&scenario->table);
    VECTOR_FREE(scenario->variants);
    VECTOR_FREE(scenario->studies);
    arena_free(&scenario->arena);
    free(scenario);
}

size_t scenario_variant_count(const struct scenario *scenario)
{
    return scenario->variants.count;
}

const char *scenario_variant_name(const struct scenario *scenario, size_t index)
{
    return scenario->variants.items[index].name;
}

const struct override *scenario_lines(const struct scenario *scenario, const char *section, size_t *count)
{
    *count = 0;
    for (size_t i = 0; i < scenario->studies.count; i++)
        if (strcmp(scenario->studies.items[i].name, section) == 0) {
            *count = scenario->studies.items[i].line_count;
            return scenario->studies.items[i].lines;
        }
    return NULL;
}

static bool apply_own_lines(struct draft *draft, const struct study_section *own, struct warnings *warnings,
                            struct error *error)
{
    if (!overrides_apply(draft, own->lines, own->line_count, error))
        return false;
    overrides_warn_of_unused(draft, warnings);
    return true;
}

struct variant *scenario_resolve(const struct scenario *scenario, size_t index, const char *name,
                                 const struct override *overrides, size_t override_count, struct warnings *warnings,
                                 struct error *error)
{
    const struct study_section *own = &scenario->variants.items[index];
    struct variant *variant = calloc(1, sizeof *variant);
    if (!variant) {
        error_no_memory(error);
        return NULL;
    }
    struct draft draft = {0};
    variant->name = arena_string(&variant->arena, name ? name : own->name);
    const bool resolved =
        (variant->name || error_no_memory(error)) && draft_copy(&draft, &scenario->draft, &variant->arena, error) &&
        apply_own_lines(&draft, own, warnings, error) && overrides_apply(&draft, overrides, override_count, error) &&
        resolve_variant(variant, &draft, warnings, error) && check_machines(scenario, variant, error) &&
        check_baseline(scenario, variant, error);
    draft_free(&draft);
    if (resolved)
        return variant;
    variant_destroy(variant);
    return NULL;
}

void variant_destroy(struct variant *variant)
{
    if (!variant)
        return;
    arena_free(&variant->arena);
    free(variant);
}
