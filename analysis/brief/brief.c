#include "analysis/brief/brief.h"

const char *brief_keep(struct brief *brief, const char *text)
{
    const char *kept = arena_string(&brief->arena, text);
    brief->failed |= !kept;
    return kept ? kept : "";
}

const char *brief_keep_draft(struct brief *brief)
{
    const char *kept = brief_keep(brief, text_string(&brief->draft));
    text_clear(&brief->draft);
    return kept;
}

void brief_end_finding(struct brief *brief, bool nested)
{
    const struct finding finding = {brief_keep_draft(brief), nested};
    brief->failed |= !VECTOR_PUSH(brief->findings, finding);
}

void brief_end_pictured_finding(struct brief *brief)
{
    text_printf(&brief->draft, "%s.", brief->has_intervals ? ", in the first replication" : "");
    brief_end_finding(brief, false);
}

static void choose_featured(struct brief *brief)
{
    const struct comparison_plan *plan = comparison_plan(brief->comparison);
    brief->featured[brief->featured_count++] = plan->baseline;
    for (uint32_t variant = 0; variant < plan->variant_count; variant++) {
        const uint32_t runs = comparison_mean(brief->comparison, variant, SIM_NONE, MEASURE_JOBS).count;
        brief->replications = runs > brief->replications ? runs : brief->replications;
        if (runs && variant != plan->baseline && is_featured(plan, variant) && brief->featured_count < MOST_FEATURED)
            brief->featured[brief->featured_count++] = variant;
    }
}

static bool replications_differ(const struct brief *brief)
{
    for (uint32_t variant = 0; variant < comparison_plan(brief->comparison)->variant_count; variant++) {
        for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
            const struct estimate mean = comparison_mean(brief->comparison, variant, SIM_NONE, measure);
            if (mean.high > mean.low)
                return true;
        }
    }
    return false;
}

static void describe_scope(struct brief *brief)
{
    const struct comparison_plan *plan = comparison_plan(brief->comparison);
    const double jobs = overall_mean(brief->comparison, plan->baseline, MEASURE_JOBS);
    text_printf(&brief->draft, "%s job%s, %s variant%s, %u replication%s", unit_describe(UNIT_COUNT, jobs).text,
                plural(jobs), unit_describe(UNIT_COUNT, plan->variant_count).text, plural(plan->variant_count),
                brief->replications, plural(brief->replications));
    if (plan->variant_count > 1)
        text_printf(&brief->draft, "; changes are against %s", variant_label(brief->comparison, plan->baseline).text);
    brief->scope = brief_keep_draft(brief);
}

bool brief_make(struct brief *brief, const struct comparison *comparison)
{
    *brief = (struct brief){.comparison = comparison, .resource = comparison_resource(comparison)};
    choose_featured(brief);
    brief->has_intervals = replications_differ(brief);
    describe_scope(brief);
    add_variant_findings(brief);
    add_sharing_findings(brief);
    add_cause_findings(brief);
    add_cautions(brief);
    add_tables(brief);
    return !brief->failed && !brief->draft.failed;
}

void brief_free(struct brief *brief)
{
    VECTOR_FREE(brief->findings);
    VECTOR_FREE(brief->tables);
    text_free(&brief->draft);
    arena_free(&brief->arena);
}
