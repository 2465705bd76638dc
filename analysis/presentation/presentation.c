#include "analysis/presentation/presentation.h"

const char *presentation_keep(struct presentation *presentation, const char *text)
{
    const char *kept = arena_string(&presentation->arena, text);
    presentation->failed |= !kept;
    return kept ? kept : "";
}

const char *presentation_keep_draft(struct presentation *presentation)
{
    const char *kept = presentation_keep(presentation, text_string(&presentation->draft));
    text_clear(&presentation->draft);
    return kept;
}

void presentation_end_finding(struct presentation *presentation, bool nested)
{
    const struct finding finding = {presentation_keep_draft(presentation), nested};
    presentation->failed |= !VECTOR_PUSH(presentation->findings, finding);
}

static void choose_featured(struct presentation *presentation)
{
    const struct comparison_plan *plan = comparison_plan(presentation->comparison);
    presentation->featured[presentation->featured_count++] = plan->baseline;
    for (uint32_t variant = 0; variant < plan->variant_count; variant++) {
        const uint32_t runs = comparison_run_count(presentation->comparison, variant);
        presentation->replications = runs > presentation->replications ? runs : presentation->replications;
        if (runs && variant != plan->baseline && is_featured(plan, variant) &&
            presentation->featured_count < MOST_FEATURED)
            presentation->featured[presentation->featured_count++] = variant;
    }
}

static bool replications_differ(const struct presentation *presentation)
{
    for (uint32_t variant = 0; variant < comparison_plan(presentation->comparison)->variant_count; variant++) {
        for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
            const struct estimate mean = comparison_mean(presentation->comparison, variant, SIM_NONE, measure);
            if (mean.high > mean.low)
                return true;
        }
    }
    return false;
}

static void describe_scope(struct presentation *presentation)
{
    const struct comparison_plan *plan = comparison_plan(presentation->comparison);
    const double jobs = overall_mean(presentation->comparison, plan->baseline, MEASURE_JOBS);
    text_printf(&presentation->draft, "%s job%s, %s variant%s, %u replication%s", unit_describe(UNIT_COUNT, jobs).text,
                plural(jobs), unit_describe(UNIT_COUNT, plan->variant_count).text, plural(plan->variant_count),
                presentation->replications, plural(presentation->replications));
    if (plan->variant_count > 1)
        text_printf(&presentation->draft, "; changes are against %s",
                    variant_label(presentation->comparison, plan->baseline).text);
    presentation->scope = presentation_keep_draft(presentation);
}

bool presentation_make(struct presentation *presentation, const struct comparison *comparison)
{
    *presentation = (struct presentation){.comparison = comparison, .resource = comparison_resource(comparison)};
    choose_featured(presentation);
    presentation->has_intervals = replications_differ(presentation);
    describe_scope(presentation);
    add_variant_findings(presentation);
    add_sharing_findings(presentation);
    add_cause_findings(presentation);
    add_cautions(presentation);
    add_tables(presentation);
    return !presentation->failed && !presentation->draft.failed;
}

void presentation_free(struct presentation *presentation)
{
    VECTOR_FREE(presentation->findings);
    for (size_t i = 0; i < presentation->tables.count; i++)
        table_free(&presentation->tables.items[i].table);
    VECTOR_FREE(presentation->tables);
    text_free(&presentation->draft);
    arena_free(&presentation->arena);
}
