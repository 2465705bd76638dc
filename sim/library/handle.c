#include "library/results.h"
#include "study/plugin.h"

#include <string.h>

struct assignment {
    char *path, *value;
};

struct simcluster {
    const char *path, *text;
    char *trace;
    VECTOR(struct assignment) assignments;
    VECTOR(const char *) variants;
    struct plugins plugins;
    struct arena arena;
};

/* Keeps the caller's hooks from running at once. */
struct hooks {
    const struct simcluster_options *options;
    pthread_mutex_t lock;
};

static bool pass_on(const struct error *error, struct simcluster_error *out)
{
    if (out) {
        out->fault = error->kind == ERROR_INPUT ? SIMCLUSTER_BAD_INPUT : SIMCLUSTER_FAILED;
        snprintf(out->message, sizeof out->message, "%s", error->message);
    }
    return false;
}

static bool pass_on_no_memory(struct simcluster_error *out)
{
    struct error error;
    error_no_memory(&error);
    return pass_on(&error, out);
}

const char *simcluster_version(void)
{
    return SIMCLUSTER_VERSION;
}

static struct simcluster *open_handle(const char *path, const char *text, struct simcluster_error *error)
{
    struct simcluster *scenario = calloc(1, sizeof *scenario);
    if (scenario) {
        scenario->path = arena_string(&scenario->arena, path);
        scenario->text = text ? arena_string(&scenario->arena, text) : NULL;
        if (scenario->path && (!text || scenario->text))
            return scenario;
    }
    simcluster_close(scenario);
    pass_on_no_memory(error);
    return NULL;
}

struct simcluster *simcluster_open_file(const char *path, struct simcluster_error *error)
{
    return open_handle(path, NULL, error);
}

struct simcluster *simcluster_open_text(const char *ini, struct simcluster_error *error)
{
    return open_handle("scenario.ini", ini, error);
}

static void assignment_free(struct assignment assignment)
{
    free(assignment.path);
    free(assignment.value);
}

void simcluster_close(struct simcluster *scenario)
{
    if (!scenario)
        return;
    for (size_t i = 0; i < scenario->assignments.count; i++)
        assignment_free(scenario->assignments.items[i]);
    VECTOR_FREE(scenario->assignments);
    VECTOR_FREE(scenario->variants);
    free(scenario->trace);
    plugins_free(&scenario->plugins);
    arena_free(&scenario->arena);
    free(scenario);
}

bool simcluster_set(struct simcluster *scenario, const char *path, const char *value, struct simcluster_error *error)
{
    struct assignment assignment = {.path = strdup(path), .value = strdup(value)};
    if (!assignment.path || !assignment.value ||
        !VECTOR_RESERVE(scenario->assignments, scenario->assignments.count + 1)) {
        assignment_free(assignment);
        return pass_on_no_memory(error);
    }
    size_t kept = 0;
    for (size_t i = 0; i < scenario->assignments.count; i++) {
        const struct assignment earlier = scenario->assignments.items[i];
        if (strcmp(earlier.path, path) == 0)
            assignment_free(earlier);
        else
            scenario->assignments.items[kept++] = earlier;
    }
    scenario->assignments.items[kept] = assignment;
    scenario->assignments.count = kept + 1;
    return true;
}

bool simcluster_set_trace(struct simcluster *scenario, const char *text, struct simcluster_error *error)
{
    char *copy = strdup(text);
    if (!copy)
        return pass_on_no_memory(error);
    free(scenario->trace);
    scenario->trace = copy;
    return true;
}

bool simcluster_select(struct simcluster *scenario, const char *variant, struct simcluster_error *error)
{
    const char *copy = arena_string(&scenario->arena, variant);
    return (copy && VECTOR_PUSH(scenario->variants, copy)) || pass_on_no_memory(error);
}

bool simcluster_add_policy(struct simcluster *scenario, const struct sim_policy *policy, struct simcluster_error *error)
{
    struct error cause;
    return plugins_add(&scenario->plugins, policy, "simcluster_add_policy", &cause) || pass_on(&cause, error);
}

bool simcluster_load_plugin(struct simcluster *scenario, const char *path, struct simcluster_error *error)
{
    struct error cause;
    return plugins_load(&scenario->plugins, path, &cause) || pass_on(&cause, error);
}

static bool call_on_progress(void *context, double runs_done, size_t run_count)
{
    struct hooks *hooks = context;
    pthread_mutex_lock(&hooks->lock);
    const bool goes_on = hooks->options->on_progress(hooks->options->context, runs_done, run_count);
    pthread_mutex_unlock(&hooks->lock);
    return goes_on;
}

static void call_on_run(void *context, const struct finished_run *run)
{
    struct hooks *hooks = context;
    pthread_mutex_lock(&hooks->lock);
    hooks->options->on_run(hooks->options->context, &(struct simcluster_run){run});
    pthread_mutex_unlock(&hooks->lock);
}

static bool run_study(struct simcluster_results *results, struct study_request request,
                      const struct simcluster_options *options, struct error *error)
{
    struct hooks hooks = {.options = options, .lock = PTHREAD_MUTEX_INITIALIZER};
    const struct study_options how = {
        .folder = options->folder,
        .threads = options->threads,
        .listener = {.hear = options->on_progress ? call_on_progress : NULL, .context = &hooks},
        .observe = options->on_run ? call_on_run : NULL,
        .context = &hooks};
    request.outputs.every_run = options->every_run;
    return outputs_parse(options->reports, &request.outputs, error) && study_prepare(&results->study, request, error) &&
           results_index(results, error) && study_run(&results->study, &how, error);
}

static bool run_handle(const struct simcluster *scenario, const struct simcluster_options *options,
                       struct simcluster_results *results, struct error *error)
{
    const size_t count = scenario->assignments.count;
    struct override *overrides = calloc(count + 1, sizeof *overrides);
    if (!overrides)
        return error_no_memory(error);
    for (size_t i = 0; i < count; i++)
        overrides[i] = (struct override){.path = scenario->assignments.items[i].path,
                                         .value = scenario->assignments.items[i].value,
                                         .where = {.file = "simcluster_set"}};
    const struct scenario_source source = {.path = scenario->path,
                                           .text = scenario->text,
                                           .overrides = overrides,
                                           .override_count = count,
                                           .plugins = scenario->plugins.policies.items};
    const struct study_request request = {.source = &source,
                                          .trace_text = scenario->trace,
                                          .variants = {scenario->variants.items, scenario->variants.count}};
    const bool done = run_study(results, request, options, error);
    results->study.request = (struct study_request){0};
    free(overrides);
    return done;
}

struct simcluster_results *simcluster_run(const struct simcluster *scenario, const struct simcluster_options *options,
                                          struct simcluster_error *error)
{
    static const struct simcluster_options defaults = {0};
    struct simcluster_results *results = calloc(1, sizeof *results);
    struct error cause;
    if (!results)
        error_no_memory(&cause);
    else if (run_handle(scenario, options ? options : &defaults, results, &cause))
        return results;
    simcluster_results_free(results);
    pass_on(&cause, error);
    return NULL;
}
