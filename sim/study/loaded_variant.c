#include "study/loaded_variant.h"

#include "input/jobs.h"

#include <string.h>

bool find_named_variant(const struct scenario *scenario, const char *name, size_t *index, struct error *error)
{
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < scenario_variant_count(scenario); i++) {
        if (strcmp(scenario_variant_name(scenario, i), name) == 0) {
            *index = i;
            return true;
        }
        suggestion_offer(&suggestion, scenario_variant_name(scenario, i));
    }
    if (suggestion.nearest)
        return error_input(error, "there is no variant \"%s\"; did you mean \"%s\"?", name, suggestion.nearest);
    struct text names = {0};
    for (size_t i = 0; i < scenario_variant_count(scenario); i++)
        text_printf(&names, "%s%s", i ? ", " : "", scenario_variant_name(scenario, i));
    error_input(error, "there is no variant \"%s\"; the scenario has %s", name, text_string(&names));
    text_free(&names);
    return false;
}

static bool load_jobs(struct loaded_variant *loaded, bool with_recorded_waits, struct warnings *warnings,
                      struct error *error)
{
    const struct section *section = settings_section(&loaded->variant->settings, "trace", NULL);
    loaded->trace = trace_read(section, NULL, with_recorded_waits, warnings, error);
    if (loaded->trace && jobs_are_derived(loaded->variant)) {
        struct trace *read = loaded->trace;
        loaded->trace = jobs_derive(read, loaded->variant, loaded->replication, error);
        trace_destroy(read);
    }
    for (size_t i = 0; loaded->trace && i < loaded->trace->warnings.count; i++)
        warn_at(warnings, (struct where){0}, "%s", loaded->trace->warnings.lines[i]);
    return loaded->trace && variant_adopt_teams(loaded->variant, loaded->trace, error);
}

bool loaded_variant_resolve(struct loaded_variant *loaded, const struct scenario *scenario,
                            struct variant_request request, struct warnings *warnings, struct error *error)
{
    *loaded = (struct loaded_variant){.replication = request.replication ? request.replication : 1};
    size_t index = 0;
    if (request.variant && !find_named_variant(scenario, request.variant, &index, error))
        return false;
    loaded->variant = scenario_resolve(scenario, index, NULL, NULL, 0, warnings, error);
    if (loaded->variant && (request.without_jobs || load_jobs(loaded, request.with_recorded_waits, warnings, error)))
        return true;
    loaded_variant_free(loaded);
    return false;
}

bool load_variant(struct loaded_variant *loaded, const struct scenario_source *source, struct variant_request request,
                  struct warnings *warnings, struct error *error)
{
    *loaded = (struct loaded_variant){0};
    struct scenario *scenario = scenario_load(source, error);
    if (!scenario || !loaded_variant_resolve(loaded, scenario, request, warnings, error)) {
        scenario_destroy(scenario);
        return false;
    }
    loaded->scenario = scenario;
    return true;
}

struct run_request loaded_variant_run_request(const struct loaded_variant *loaded)
{
    return (struct run_request){.variant = loaded->variant, .trace = loaded->trace, .replication = loaded->replication};
}

void loaded_variant_free(struct loaded_variant *loaded)
{
    trace_destroy(loaded->trace);
    variant_destroy(loaded->variant);
    scenario_destroy(loaded->scenario);
    *loaded = (struct loaded_variant){0};
}
