#include "study/plan.h"

#include "base/csv_writer.h"
#include "input/scenario/no_effect.h"
#include "model/limits.h"
#include "study/loaded_variant.h"
#include "study/variant_diff.h"

#include <string.h>

static bool check_run_count(double runs, struct where where, struct error *error)
{
    return runs <= MOST_RUNS ||
           error_at(error, where,
                    "the study has at least %.0f runs, and the limit is %d; use fewer values or replications", runs,
                    MOST_RUNS);
}

static bool choose_variants(struct run_plan *plan, struct variant_choice choice, struct error *error)
{
    const size_t count = scenario_variant_count(plan->scenario);
    bool *chosen = arena_array(&plan->arena, count, sizeof *chosen);
    plan->named = arena_array(&plan->arena, count, sizeof *plan->named);
    if (!chosen || !plan->named)
        return error_no_memory(error);
    for (size_t i = 0, index; i < choice.count; i++) {
        if (!find_named_variant(plan->scenario, choice.names[i], &index, error))
            return false;
        chosen[index] = true;
    }
    for (size_t i = 0; i < count; i++)
        if (chosen[i] || !choice.count)
            plan->named[plan->named_count++] = i;
    return true;
}

static bool read_sweep(struct run_plan *plan, uint32_t replications, struct error *error)
{
    size_t count;
    const struct override *lines = scenario_lines(plan->scenario, "sweep", &count);
    const char **paths = arena_array(&plan->arena, count, sizeof *paths);
    plan->axes = arena_array(&plan->arena, count, sizeof *plan->axes);
    if (!paths || !plan->axes)
        return error_no_memory(error);
    double points = 1;
    for (size_t i = 0; i < count; i++) {
        if (!axis_parse(&lines[i], &plan->arena, &plan->axes[i], error))
            return false;
        paths[i] = lines[i].path;
        points *= plan->axes[i].count;
        if (!check_run_count((points + 1) * plan->named_count * replications, lines[i].where, error))
            return false;
    }
    plan->compared.axes = paths;
    plan->compared.axis_count = (uint32_t)count;
    plan->point_count = count ? (uint32_t)points : 0;
    return true;
}

/* The first variant gives the study its name and its baseline. One that --variant leaves out yields to the first. */
static bool read_study_keys(struct run_plan *plan, const char **baseline, struct error *error)
{
    struct variant *first = scenario_resolve(plan->scenario, plan->named[0], NULL, NULL, 0, NULL, error);
    if (!first)
        return false;
    const char *written = section_text(settings_section(&first->settings, "scenario", NULL), "baseline");
    *baseline = arena_string(&plan->arena, written ? written : "");
    plan->compared.scenario_name = arena_string(&plan->arena, first->scenario_name);
    plan->compared.currency =
        arena_string(&plan->arena, section_text(settings_section(&first->settings, "scenario", NULL), "currency"));
    const uint32_t replications = first->replications;
    variant_destroy(first);
    return *baseline && plan->compared.scenario_name && plan->compared.currency ? read_sweep(plan, replications, error)
                                                                                : error_no_memory(error);
}

static bool name_point(struct run_plan *plan, const char *family, uint32_t point, struct compared_variant *out)
{
    const char **values = arena_array(&plan->arena, plan->compared.axis_count, sizeof *values);
    if (!values)
        return false;
    for (uint32_t i = plan->compared.axis_count; i-- > 0; point /= plan->axes[i].count)
        values[i] = plan->axes[i].values[point % plan->axes[i].count];
    struct text name = {0};
    text_printf(&name, "%s", family);
    for (uint32_t i = 0; i < plan->compared.axis_count; i++)
        text_printf(&name, " %s=%s", plan->axes[i].path, values[i]);
    *out = (struct compared_variant){
        .name = name.failed ? NULL : arena_string(&plan->arena, text_string(&name)), .family = family, .point = values};
    text_free(&name);
    return out->name;
}

static struct compared_variant *name_variants(struct run_plan *plan)
{
    const uint32_t count = plan->named_count * (1 + plan->point_count);
    struct compared_variant *variants = arena_array(&plan->arena, count, sizeof *variants);
    if (!variants)
        return NULL;
    struct compared_variant *next_point = variants + plan->named_count;
    for (uint32_t i = 0; i < plan->named_count; i++) {
        const char *family = scenario_variant_name(plan->scenario, plan->named[i]);
        variants[i] = (struct compared_variant){.name = family, .family = family};
        for (uint32_t point = 0; point < plan->point_count; point++)
            if (!name_point(plan, family, point, next_point++))
                return NULL;
    }
    plan->compared.variants = variants;
    plan->compared.variant_count = count;
    return variants;
}

struct variant *plan_resolve(const struct run_plan *plan, uint32_t variant, struct warnings *warnings,
                             struct error *error)
{
    if (variant < plan->named_count)
        return scenario_resolve(plan->scenario, plan->named[variant], NULL, NULL, 0, warnings, error);
    const struct compared_variant *compared = &plan->compared.variants[variant];
    const uint32_t count = plan->compared.axis_count;
    struct override *overrides = calloc(count, sizeof *overrides);
    if (!overrides) {
        error_no_memory(error);
        return NULL;
    }
    for (uint32_t i = 0; i < count; i++)
        overrides[i] = (struct override){plan->axes[i].path, compared->point[i], plan->axes[i].where};
    const size_t family = plan->named[(variant - plan->named_count) / plan->point_count];
    struct variant *resolved =
        scenario_resolve(plan->scenario, family, compared->name, overrides, count, warnings, error);
    free(overrides);
    return resolved;
}

static bool count_runs(struct run_plan *plan, const struct variant *variant, struct error *error)
{
    const struct section *section = settings_section(&variant->settings, "scenario", NULL);
    plan->run_count += variant->replications;
    return check_run_count((double)plan->run_count, section_setting(section, "replications")->where, error);
}

static bool list_runs(struct run_plan *plan)
{
    plan->runs = arena_array(&plan->arena, plan->run_count, sizeof *plan->runs);
    if (!plan->runs)
        return false;
    size_t count = 0;
    for (uint32_t i = 0; i < plan->compared.variant_count; i++)
        plan->runs[count++] = (struct planned_run){.variant = i, .replication = 1};
    for (size_t i = 0; i < count; i++) {
        const struct planned_run run = plan->runs[i];
        if (run.replication < plan->compared.variants[run.variant].replications)
            plan->runs[count++] = (struct planned_run){run.variant, run.replication + 1};
    }
    return true;
}

/* A key may serve a variant that --variant leaves out, so those count too, unless they are wrong. */
static void clear_effective_keys(const struct run_plan *plan, struct effect_audit *audit)
{
    const size_t named = scenario_variant_count(plan->scenario);
    const size_t points = plan->compared.variant_count - plan->named_count;
    for (size_t i = 0; audit->open_count && i < named + points; i++) {
        struct error error;
        struct variant *variant = i < named
                                      ? scenario_resolve(plan->scenario, i, NULL, NULL, 0, NULL, &error)
                                      : plan_resolve(plan, plan->named_count + (uint32_t)(i - named), NULL, &error);
        if (variant)
            effect_audit_clear(audit, variant);
        variant_destroy(variant);
    }
}

/* Notes what a comparison tells of the variant. `loads` gathers the loads of all. */
static bool describe_variant(struct run_plan *plan, const struct variant *baseline, const struct variant *variant,
                             struct names *loads, struct compared_variant *out, struct error *error)
{
    out->replications = variant->replications;
    out->has_until = variant->until != SIM_NEVER;
    out->load = intern_load(loads, &variant->settings);
    return (out->load != NO_NAME &&
            (out->point || list_changes(&baseline->settings, &variant->settings, &plan->arena, out))) ||
           error_no_memory(error);
}

static bool name_loads(struct run_plan *plan, const struct names *loads, struct error *error)
{
    plan->compared.loads = describe_loads(loads, &plan->arena);
    plan->compared.load_count = (uint32_t)loads->texts.count;
    return plan->compared.loads || error_no_memory(error);
}

static bool resolve_all(struct run_plan *plan, struct compared_variant *variants, struct plan_visitor visitor,
                        struct warnings *warnings, struct error *error)
{
    struct effect_audit audit = {.scenario = plan->scenario};
    struct names loads = {0};
    struct variant *baseline = plan_resolve(plan, plan->compared.baseline, NULL, error);
    bool accepted = baseline;
    for (uint32_t i = 0; accepted && i < plan->compared.variant_count; i++) {
        struct variant *variant = plan_resolve(plan, i, warnings, error);
        accepted = variant && count_runs(plan, variant, error) &&
                   describe_variant(plan, baseline, variant, &loads, &variants[i], error) &&
                   (!visitor.visit || visitor.visit(visitor.context, variant, error));
        if (accepted)
            effect_audit_collect(&audit, variant);
        variant_destroy(variant);
    }
    accepted = accepted && name_loads(plan, &loads, error);
    variant_destroy(baseline);
    names_free(&loads);
    if (accepted)
        clear_effective_keys(plan, &audit);
    return (effect_audit_finish(&audit, accepted ? warnings : NULL) || error_no_memory(error)) && accepted;
}

bool plan_make(struct run_plan *plan, const struct scenario *scenario, struct variant_choice choice,
               struct plan_visitor visitor, struct warnings *warnings, struct error *error)
{
    *plan = (struct run_plan){.scenario = scenario};
    const char *baseline;
    if (!choose_variants(plan, choice, error) || !read_study_keys(plan, &baseline, error))
        return false;
    struct compared_variant *variants = name_variants(plan);
    if (!variants)
        return error_no_memory(error);
    for (uint32_t i = 0; i < plan->compared.variant_count; i++)
        if (strcmp(variants[i].name, baseline) == 0)
            plan->compared.baseline = i;
    return resolve_all(plan, variants, visitor, warnings, error) && (list_runs(plan) || error_no_memory(error));
}

bool plan_write_csv(const struct run_plan *plan, FILE *file)
{
    struct csv_writer csv = {.file = file};
    csv_put_cells(&csv, "variant,family");
    for (uint32_t axis = 0; axis < plan->compared.axis_count; axis++)
        csv_put_text(&csv, plan->axes[axis].path);
    csv_end_row(&csv);
    for (uint32_t i = 0; i < plan->compared.variant_count; i++) {
        const struct compared_variant *variant = &plan->compared.variants[i];
        csv_put_text(&csv, variant->name);
        csv_put_text(&csv, variant->family);
        for (uint32_t axis = 0; axis < plan->compared.axis_count; axis++)
            csv_put_text(&csv, variant->point ? variant->point[axis] : NULL);
        csv_end_row(&csv);
    }
    return csv_flush(&csv);
}

void plan_free(struct run_plan *plan)
{
    arena_free(&plan->arena);
    *plan = (struct run_plan){0};
}
