#include "study/trace_cache.h"

#include "input/jobs.h"
#include "input/scenario/scenario.h"

static const struct trace *find_or_read(struct trace_cache *cache, const struct section *section,
                                        const struct text *identity, struct warnings *warnings, struct error *error)
{
    const uint32_t found = names_find(&cache->identities, text_string(identity), identity->bytes.count);
    if (found != NO_NAME && !identity->failed)
        return cache->traces.items[found];
    struct trace *trace = trace_read(section, cache->content, false, warnings, error);
    if (!trace)
        return NULL;
    if (identity->failed || !VECTOR_RESERVE(cache->traces, cache->traces.count + 1) ||
        names_intern(&cache->identities, text_string(identity), identity->bytes.count) == NO_NAME) {
        trace_destroy(trace);
        error_no_memory(error);
        return NULL;
    }
    cache->traces.items[cache->traces.count++] = trace;
    return trace;
}

const struct trace *trace_cache_read(struct trace_cache *cache, const struct variant *variant,
                                     struct warnings *warnings, struct error *error)
{
    const struct section *section = settings_section(&variant->settings, "trace", NULL);
    struct text identity = {0};
    trace_read_identity(section, &identity);
    pthread_mutex_lock(&cache->lock);
    const struct trace *trace = find_or_read(cache, section, &identity, warnings, error);
    pthread_mutex_unlock(&cache->lock);
    text_free(&identity);
    return trace;
}

bool trace_cache_jobs(struct trace_cache *cache, struct variant *variant, uint32_t replication, struct run_jobs *out,
                      struct error *error)
{
    *out = (struct run_jobs){.trace = trace_cache_read(cache, variant, NULL, error)};
    if (out->trace && jobs_are_derived(variant))
        out->trace = out->derived = jobs_derive(out->trace, variant, replication, error);
    return out->trace && variant_adopt_teams(variant, out->trace, error);
}

void trace_cache_free(struct trace_cache *cache)
{
    for (size_t i = 0; i < cache->traces.count; i++)
        trace_destroy(cache->traces.items[i]);
    VECTOR_FREE(cache->traces);
    names_free(&cache->identities);
}
