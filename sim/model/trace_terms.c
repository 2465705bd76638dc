/* The part of the trace builder that keeps begin times, cancellations, arrays and extra columns. */
#include "base/text.h"
#include "model/trace_builder.h"

#include <string.h>

static uint32_t intern(struct trace_builder *builder, struct names *names, const void *bytes, size_t length)
{
    const uint32_t index = names_intern(names, bytes, length);
    builder->out_of_memory |= index == NO_NAME;
    return index;
}

uint32_t trace_builder_array(struct trace_builder *builder, struct slice name)
{
    return name.length ? intern(builder, &builder->trace->arrays, name.text, name.length) : NO_NAME;
}

void trace_builder_fill_terms(struct trace_builder *builder)
{
    struct trace *trace = builder->trace;
    while (trace->terms.count < trace->jobs.count && !builder->out_of_memory)
        builder->out_of_memory = !VECTOR_PUSH(trace->terms, NO_JOB_TERMS);
}

void trace_builder_terms(struct trace_builder *builder, struct job_terms terms)
{
    struct trace *trace = builder->trace;
    if (!terms.begin_delay && terms.cancel_delay == SIM_NEVER && terms.array == NO_NAME && terms.cells == NO_NAME &&
        terms.past == NO_NAME && trace->terms.count < trace->jobs.count)
        return;
    trace_builder_fill_terms(builder);
    if (!builder->out_of_memory)
        trace->terms.items[trace->jobs.count - 1] = terms;
}

static uint32_t copy_entry(struct trace_builder *builder, struct names *to, const struct names *from, uint32_t index)
{
    return intern(builder, to, from->texts.items[index], from->lengths.items[index]);
}

void trace_builder_copy_terms(struct trace_builder *builder, const struct trace *source, sim_job job,
                              const char *suffix)
{
    struct trace *trace = builder->trace;
    struct job_terms terms = trace_terms(source, job);
    while (trace->extra_columns.texts.count < source->extra_columns.texts.count && !builder->out_of_memory)
        copy_entry(builder, &trace->extra_columns, &source->extra_columns, (uint32_t)trace->extra_columns.texts.count);
    if (terms.cells != NO_NAME)
        terms.cells = copy_entry(builder, &trace->extra_cells, &source->extra_cells, terms.cells);
    if (terms.past != NO_NAME)
        terms.past = copy_entry(builder, &trace->pasts, &source->pasts, terms.past);
    if (terms.array != NO_NAME) {
        struct text name = {0};
        text_printf(&name, "%s%s", source->arrays.texts.items[terms.array], suffix);
        terms.array = trace_builder_array(builder, slice_of(text_string(&name)));
        builder->out_of_memory |= name.failed;
        text_free(&name);
    }
    trace_builder_terms(builder, terms);
}
