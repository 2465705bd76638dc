#include "study/calibrate/calibrate.h"

#include "study/calibrate/calibration.h"

#include <string.h>

/* The jobs must come when they did, so a scenario's own shaking is left to its later runs. */
static bool load_stated(struct calibration *calibration, struct warnings *warnings, struct error *error)
{
    struct scenario_source source = *calibration->source;
    struct override *overrides = calloc(source.override_count + 1, sizeof *overrides);
    if (!overrides)
        return error_no_memory(error);
    for (size_t i = 0; i < source.override_count; i++)
        overrides[i] = source.overrides[i];
    overrides[source.override_count++] = (struct override){"trace.resample", "none", {.file = "calibrate"}};
    source.overrides = overrides;
    const struct variant_request request = {.with_recorded_waits = true};
    const bool loaded = load_variant(&calibration->stated, &source, request, warnings, error);
    free(overrides);
    if (!loaded)
        return false;
    calibration->stated.variant->until = SIM_NEVER;
    const struct setting *load =
        section_setting(settings_section(&calibration->stated.variant->settings, "trace", NULL), "load");
    return load->number == 1 || error_at(error, load->where,
                                         "`load` moves arrivals away from the record; calibrate without it, and set it "
                                         "in a variant");
}

static struct records *replay(const struct variant *variant, const struct trace *trace, struct error *error)
{
    const struct run_request request = {.variant = variant, .trace = trace, .replication = 1};
    return run_simulate(&request, error);
}

static bool score(const struct history_halves *halves, const struct records *run, struct half_figures out[HALVES],
                  struct error *error)
{
    return (half_figures_of(halves, run, false, &out[FIRST_HALF]) &&
            half_figures_of(halves, run, true, &out[SECOND_HALF])) ||
           error_no_memory(error);
}

static bool study_stated(struct calibration *calibration, struct error *error)
{
    const struct variant *variant = calibration->stated.variant;
    const struct trace *trace = calibration->stated.trace;
    struct history_halves *halves = &calibration->halves;
    struct records *run = replay(variant, trace, error);
    const bool done =
        run && history_halves_create(halves, variant, trace, run, error) &&
        score(halves, NULL, calibration->recorded, error) && score(halves, run, calibration->before, error) &&
        walk_record(&calibration->walk, variant, trace, run, error) &&
        (queue_fit_create(&calibration->fit, variant, halves, run, &calibration->walk.pools) || error_no_memory(error));
    if (done)
        calibration->unexplained_before = unexplained_share(halves, &calibration->walk);
    records_destroy(run);
    return done;
}

/* Replays the scenario with the fitted keys, and walks the record beside it. `figures` may be NULL. */
static bool walk_with_fit(struct calibration *calibration, const struct scenario *scenario, struct walk *walk,
                          struct half_figures figures[HALVES], struct error *error)
{
    const struct trace *trace = calibration->stated.trace;
    struct variant *variant = queue_fit_variant(&calibration->fit, calibration->fit.chosen, scenario, trace, error);
    struct records *run = variant ? replay(variant, trace, error) : NULL;
    walk_free(walk);
    const bool done = run && walk_record(walk, variant, trace, run, error) &&
                      (!figures || score(&calibration->halves, run, figures, error));
    records_destroy(run);
    variant_destroy(variant);
    return done;
}

bool calibration_infers_capacity(const struct calibration *calibration, uint32_t pool)
{
    const struct variant *variant = calibration->stated.variant;
    for (uint32_t i = 0; i < variant->change_count; i++)
        if (variant->changes[i].node_count)
            return false;
    for (uint32_t index = 0; index < variant->nodeset_count; index++) {
        const struct nodeset *nodeset = &variant->nodesets[index];
        if (calibration->walk.pools.of_nodeset[index] == pool &&
            (nodeset->drained || nodeset->down || nodeset->mtbf != SIM_NEVER))
            return false;
    }
    return !calibration->walk.pools.all[pool].is_elastic;
}

/* Returns the stated scenario with the downtime that the walk shows, or NULL with *error set. */
static struct scenario *infer_downtime(struct calibration *calibration, struct error *error)
{
    struct downtime *downtime = &calibration->downtime;
    downtime_free(downtime);
    for (uint32_t pool = 0; pool < calibration->walk.pools.count; pool++)
        if (!find_outages(downtime, &calibration->walk, pool) ||
            (calibration_infers_capacity(calibration, pool) &&
             !find_lost_capacity(downtime, &calibration->walk, pool))) {
            error_no_memory(error);
            return NULL;
        }
    struct text text = {0};
    struct scenario *scenario = NULL;
    if (calibration_write(calibration, false, &text, error)) {
        const struct scenario_source source = {
            .path = "calibrated.ini", .text = text_string(&text), .plugins = calibration->source->plugins};
        scenario = scenario_load(&source, error);
    }
    text_free(&text);
    return scenario;
}

static bool fit_and_judge(struct calibration *calibration, struct error *error)
{
    struct queue_fit *fit = &calibration->fit;
    struct scenario *scenario = infer_downtime(calibration, error);
    bool done = scenario && queue_fit_search(fit, scenario, &calibration->halves, error);
    /* Jobs that a limit held back looked like signs of downtime, so that is inferred again. */
    if (done && (fit->chosen.value[FIT_JOBS] || fit->chosen.value[FIT_AMOUNT])) {
        scenario_destroy(scenario);
        scenario = NULL;
        done = walk_with_fit(calibration, calibration->stated.scenario, &calibration->walk, NULL, error) &&
               (scenario = infer_downtime(calibration, error)) &&
               queue_fit_search(fit, scenario, &calibration->halves, error);
    }
    struct walk remaining = {0};
    done = done && walk_with_fit(calibration, scenario, &remaining, calibration->after, error);
    if (done)
        calibration->unexplained_after = unexplained_share(&calibration->halves, &remaining);
    walk_free(&remaining);
    scenario_destroy(scenario);
    return done;
}

static void append_as_comment(struct text *out, const char *lines)
{
    for (const char *end; (end = strchr(lines, '\n')); lines = end + 1)
        text_printf(out, ";%s%.*s\n", end > lines ? " " : "", (int)(end - lines), lines);
    text_printf(out, "\n");
}

bool calibrate(const struct scenario_source *source, struct calibrated *out, struct warnings *warnings,
               struct error *error)
{
    struct calibration calibration = {.source = source};
    bool done = load_stated(&calibration, warnings, error) && study_stated(&calibration, error) &&
                fit_and_judge(&calibration, error);
    if (done) {
        calibration_describe(&calibration, &out->account);
        append_as_comment(&out->scenario, text_string(&out->account));
        done = calibration_write(&calibration, true, &out->scenario, error) &&
               (!out->account.failed || error_no_memory(error));
    }
    queue_fit_free(&calibration.fit);
    downtime_free(&calibration.downtime);
    walk_free(&calibration.walk);
    history_halves_free(&calibration.halves);
    loaded_variant_free(&calibration.stated);
    return done;
}

void calibrated_free(struct calibrated *calibrated)
{
    text_free(&calibrated->scenario);
    text_free(&calibrated->account);
}
