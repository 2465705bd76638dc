#include "model/trace.h"

#include <string.h>

const char *trace_id_text(const struct trace *trace, uint32_t id, struct short_text *scratch)
{
    if (id >= JOB_ID_TEXT)
        return trace->id_text.items + (id - JOB_ID_TEXT);
    char *digit = scratch->text + sizeof scratch->text - 1;
    *digit = '\0';
    do
        *--digit = (char)('0' + id % 10);
    while (id /= 10);
    return digit;
}

const char *trace_job_id(const struct trace *trace, sim_job job, struct short_text *scratch)
{
    return trace_id_text(trace, trace->jobs.items[job].id, scratch);
}

const char *trace_extra_cell(const struct trace *trace, sim_job job, uint32_t column)
{
    const uint32_t cells = trace_terms(trace, job).cells;
    if (cells == NO_NAME)
        return "";
    const char *cell = trace->extra_cells.texts.items[cells];
    for (; column; column--)
        cell += strlen(cell) + 1;
    return cell;
}

uint64_t trace_skipped_rows(const struct trace *trace)
{
    uint64_t rows = 0;
    for (size_t i = 0; i < trace->skipped.count; i++)
        rows += trace->skipped.items[i].count;
    return rows;
}

void trace_destroy(struct trace *trace)
{
    if (!trace)
        return;
    VECTOR_FREE(trace->jobs);
    names_free(&trace->requests);
    names_free(&trace->teams);
    names_free(&trace->users);
    names_free(&trace->words);
    VECTOR_FREE(trace->id_text);
    VECTOR_FREE(trace->dependencies);
    VECTOR_FREE(trace->recorded_waits);
    VECTOR_FREE(trace->terms);
    names_free(&trace->arrays);
    names_free(&trace->pasts);
    names_free(&trace->extra_columns);
    names_free(&trace->extra_cells);
    VECTOR_FREE(trace->skipped);
    warnings_free(&trace->warnings);
    arena_free(&trace->arena);
    free(trace);
}

int64_t request_total(const struct request *request, enum sim_resource resource)
{
    bool asks_for_any = request->mig_count || (request->flags & REQUEST_DISTINCT_NODES);
    for (int other = 0; other < SIM_BASIC_RESOURCES; other++)
        asks_for_any |= request->each[other] || request->total[other];
    if (!asks_for_any)
        return resource == SIM_CPU ? (int64_t)request->count * SIM_WHOLE : 0;
    return request->total[resource] + request->each[resource] * (request->count ? request->count : 1);
}
