#include "analysis/presentation/presentation.h"

#include "analysis/top_k.h"

#include <math.h>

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

void end_sentence(struct presentation *presentation, struct finding_list *list, bool nested)
{
    const struct finding finding = {presentation_keep_draft(presentation), nested};
    presentation->failed |= !VECTOR_PUSH(*list, finding);
}

double variant_merit(const struct presentation *presentation, uint32_t variant)
{
    const struct comparison *comparison = presentation->comparison;
    const struct ranking *ranking = &presentation->rankings[comparison_plan(comparison)->variants[variant].load];
    const double wait = fmin(overall_mean(comparison, variant, MEASURE_WAIT_MEAN), 1e12);
    const double rank = variant == ranking->best ? 2 : variant == ranking->next_best;
    return rank + (STANDING_STORM - standing_of(comparison, ranking, variant)) + 1 / (2 + wait);
}

static void choose_featured(struct presentation *presentation)
{
    const struct comparison_plan *plan = comparison_plan(presentation->comparison);
    double *merits = arena_array(&presentation->arena, plan->variant_count, sizeof *merits);
    presentation->failed |= !merits;
    presentation->featured[presentation->featured_count++] = plan->baseline;
    for (uint32_t variant = 0; merits && variant < plan->variant_count; variant++) {
        const uint32_t runs = comparison_run_count(presentation->comparison, variant);
        presentation->replications = runs > presentation->replications ? runs : presentation->replications;
        if (runs && variant != plan->baseline && is_featured(plan, variant))
            merits[variant] = variant_merit(presentation, variant);
    }
    if (merits)
        presentation->featured_count +=
            choose_top_k(merits, plan->variant_count, MOST_FEATURED - 1, presentation->featured + 1);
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
    const double jobs = round(overall_mean(presentation->comparison, plan->baseline, MEASURE_JOBS));
    if (!isnan(jobs))
        SAY(presentation, "%s job%s, ", unit_describe(UNIT_COUNT, jobs).text, plural(jobs));
    SAY(presentation, "%s variant%s, %u replication%s", unit_describe(UNIT_COUNT, plan->variant_count).text,
        plural(plan->variant_count), presentation->replications, plural(presentation->replications));
    if (plan->variant_count > 1)
        SAY(presentation, "; changes are against %s", variant_label(presentation->comparison, plan->baseline).text);
    presentation->scope = presentation_keep_draft(presentation);
}

bool presentation_make(struct presentation *presentation, const struct comparison *comparison)
{
    const struct comparison_plan *plan = comparison_plan(comparison);
    *presentation = (struct presentation){.comparison = comparison, .resource = comparison_resource(comparison)};
    presentation->rankings = rank_variants(comparison, &presentation->arena);
    if (!presentation->rankings)
        return false;
    presentation->ranking = &presentation->rankings[plan->variants[plan->baseline].load];
    choose_featured(presentation);
    presentation->has_intervals = replications_differ(presentation);
    describe_scope(presentation);
    add_verdict(presentation);
    add_changes(presentation);
    add_variant_findings(presentation);
    add_sharing_findings(presentation);
    add_cause_findings(presentation);
    add_fallback_findings(presentation);
    add_cautions(presentation);
    add_verdict_tables(presentation);
    presentation->verdict_tables = presentation->tables.count;
    add_tables(presentation);
    for (size_t i = 0; i < presentation->tables.count; i++)
        presentation->failed |= presentation->tables.items[i].table.failed;
    return !presentation->failed && !presentation->draft.failed;
}

void presentation_free(struct presentation *presentation)
{
    VECTOR_FREE(presentation->verdict);
    VECTOR_FREE(presentation->changes);
    VECTOR_FREE(presentation->findings);
    for (size_t i = 0; i < presentation->tables.count; i++)
        table_free(&presentation->tables.items[i].table);
    VECTOR_FREE(presentation->tables);
    text_free(&presentation->draft);
    arena_free(&presentation->arena);
}

void comparison_describe(const struct comparison *comparison, enum comparison_format format, struct text *out)
{
    struct presentation presentation;
    if (presentation_make(&presentation, comparison))
        (format == FORMAT_JSON       ? write_json
         : format == FORMAT_MARKDOWN ? write_markdown
                                     : write_for_terminal)(&presentation, out);
    else
        out->failed = true;
    presentation_free(&presentation);
}
