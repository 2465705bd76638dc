#include "study/subject.h"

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

static bool load_jobs(struct subject *subject, bool with_recorded_waits, struct warnings *warnings, struct error *error)
{
    const struct section *section = settings_section(&subject->variant->settings, "trace", NULL);
    subject->trace = trace_read(section, NULL, with_recorded_waits, warnings, error);
    if (subject->trace && jobs_are_derived(subject->variant)) {
        struct trace *read = subject->trace;
        subject->trace = jobs_derive(read, subject->variant, subject->replication, error);
        trace_destroy(read);
    }
    return subject->trace && variant_adopt_teams(subject->variant, subject->trace, error);
}

bool subject_resolve(struct subject *subject, const struct scenario *scenario, struct subject_request request,
                     struct warnings *warnings, struct error *error)
{
    *subject = (struct subject){.replication = request.replication ? request.replication : 1};
    size_t index = 0;
    if (request.variant && !find_named_variant(scenario, request.variant, &index, error))
        return false;
    subject->variant = scenario_resolve(scenario, index, NULL, NULL, 0, warnings, error);
    if (subject->variant && (request.without_jobs || load_jobs(subject, request.with_recorded_waits, warnings, error)))
        return true;
    subject_free(subject);
    return false;
}

bool subject_load(struct subject *subject, const struct scenario_source *source, struct subject_request request,
                  struct warnings *warnings, struct error *error)
{
    *subject = (struct subject){0};
    struct scenario *scenario = scenario_load(source, error);
    if (!scenario || !subject_resolve(subject, scenario, request, warnings, error)) {
        scenario_destroy(scenario);
        return false;
    }
    subject->scenario = scenario;
    return true;
}

struct run_request subject_run_request(const struct subject *subject)
{
    return (struct run_request){
        .variant = subject->variant, .trace = subject->trace, .replication = subject->replication};
}

void subject_free(struct subject *subject)
{
    trace_destroy(subject->trace);
    variant_destroy(subject->variant);
    scenario_destroy(subject->scenario);
    *subject = (struct subject){0};
}
