#include "study/shelf.h"

#include "input/jobs.h"
#include "input/scenario/scenario.h"

static const struct trace *find_or_read(struct shelf *shelf, const struct section *section, const struct text *identity,
                                        struct warnings *warnings, struct error *error)
{
    const uint32_t found = names_find(&shelf->identities, text_string(identity), identity->bytes.count);
    if (found != NO_NAME && !identity->failed)
        return shelf->traces.items[found];
    struct trace *trace = trace_read(section, shelf->content, false, warnings, error);
    if (!trace)
        return NULL;
    if (identity->failed || !VECTOR_RESERVE(shelf->traces, shelf->traces.count + 1) ||
        names_intern(&shelf->identities, text_string(identity), identity->bytes.count) == NO_NAME) {
        trace_destroy(trace);
        error_no_memory(error);
        return NULL;
    }
    shelf->traces.items[shelf->traces.count++] = trace;
    return trace;
}

const struct trace *shelf_read(struct shelf *shelf, const struct variant *variant, struct warnings *warnings,
                               struct error *error)
{
    const struct section *section = settings_section(&variant->settings, "trace", NULL);
    struct text identity = {0};
    trace_read_identity(section, &identity);
    pthread_mutex_lock(&shelf->lock);
    const struct trace *trace = find_or_read(shelf, section, &identity, warnings, error);
    pthread_mutex_unlock(&shelf->lock);
    text_free(&identity);
    return trace;
}

bool shelf_jobs(struct shelf *shelf, struct variant *variant, uint32_t replication, struct run_jobs *out,
                struct error *error)
{
    *out = (struct run_jobs){.trace = shelf_read(shelf, variant, NULL, error)};
    if (out->trace && jobs_are_derived(variant))
        out->trace = out->derived = jobs_derive(out->trace, variant, replication, error);
    return out->trace && variant_adopt_teams(variant, out->trace, error);
}

void shelf_free(struct shelf *shelf)
{
    for (size_t i = 0; i < shelf->traces.count; i++)
        trace_destroy(shelf->traces.items[i]);
    VECTOR_FREE(shelf->traces);
    names_free(&shelf->identities);
}
