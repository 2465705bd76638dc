#include "model/trace_past.h"

#include "model/trace_builder.h"

/* How trace.pasts keeps one. The runs follow it, and then the hosts. */
struct stored_past {
    sim_time elapsed, waited, age;
    uint32_t flags, run_count;
};

struct job_past trace_past_at(const struct trace *trace, uint32_t index)
{
    if (index == NO_NAME)
        return (struct job_past){.hosts = {"", 0}};
    const char *bytes = trace->pasts.texts.items[index];
    const struct stored_past *stored = (const void *)bytes;
    const size_t hosts_at = sizeof *stored + stored->run_count * sizeof(struct interrupted_run);
    return (struct job_past){.elapsed = stored->elapsed,
                             .waited = stored->waited,
                             .age = stored->age,
                             .flags = stored->flags,
                             .run_count = stored->run_count,
                             .runs = (const void *)(stored + 1),
                             .hosts = {bytes + hosts_at, trace->pasts.lengths.items[index] - hosts_at}};
}

struct job_past trace_past(const struct trace *trace, sim_job job)
{
    return trace_past_at(trace, trace_terms(trace, job).past);
}

uint32_t trace_builder_past(struct trace_builder *builder, const struct job_past *past)
{
    if (!past->elapsed && !past->waited && !past->flags && !past->run_count && !past->hosts.length)
        return NO_NAME;
    const struct stored_past stored = {past->elapsed, past->waited, past->age, past->flags, past->run_count};
    struct text *bytes = &builder->scratch;
    text_clear(bytes);
    text_append(bytes, (const char *)&stored, sizeof stored);
    if (past->run_count)
        text_append(bytes, (const char *)past->runs, past->run_count * sizeof *past->runs);
    if (past->hosts.length)
        text_append(bytes, past->hosts.text, past->hosts.length);
    const uint32_t index =
        bytes->failed ? NO_NAME : names_intern(&builder->trace->pasts, bytes->bytes.items, bytes->bytes.count);
    builder->out_of_memory |= index == NO_NAME;
    return index;
}
