#include "input/workload/copier.h"

void copier_forget(const struct job_copier *copier)
{
    for (size_t job = 0; copier->copy_of && job < copier->source->jobs.count; job++)
        copier->copy_of[job] = SIM_NONE;
}

bool copier_begin(struct job_copier *copier, const struct trace *source, struct trace_builder *builder,
                  struct error *error)
{
    *copier = (struct job_copier){.source = source, .builder = builder, .error = error};
    builder->copied = NULL; /* a new source may have the address of one that is gone */
    if (!source->dependencies.count)
        return true;
    copier->copy_of = calloc(source->jobs.count, sizeof *copier->copy_of);
    copier_forget(copier);
    return copier->copy_of || error_no_memory(error);
}

void copier_end(struct job_copier *copier)
{
    free(copier->copy_of);
    text_free(&copier->id);
}

struct job copier_job(struct job_copier *copier, sim_job job, const char *id_suffix)
{
    struct job copy = trace_builder_copy(copier->builder, copier->source, job);
    if (job < copier->source->running_at_start)
        copy.submit = -1;
    copier->id_suffix = id_suffix ? id_suffix : "";
    if (!id_suffix)
        return copy;
    struct short_text scratch;
    text_clear(&copier->id);
    text_printf(&copier->id, "%s%s", trace_job_id(copier->source, job, &scratch), id_suffix);
    copier->builder->out_of_memory |= copier->id.failed;
    copy.id = trace_builder_id(copier->builder, slice_of(text_string(&copier->id)));
    return copy;
}

bool copier_add(struct job_copier *copier, sim_job job, const struct job *copy)
{
    const struct trace *source = copier->source;
    if (copier->copy_of)
        copier->copy_of[job] = (sim_job)copier->builder->trace->jobs.count;
    const sim_time recorded_wait = source->recorded_waits.count ? source->recorded_waits.items[job] : NO_RECORDED_WAIT;
    if (!trace_builder_add(copier->builder, copy, recorded_wait, copier->error))
        return false;
    trace_builder_copy_terms(copier->builder, source, job, copier->id_suffix);
    return true;
}

void copier_link(struct job_copier *copier)
{
    for (size_t i = 0; i < copier->source->dependencies.count; i++) {
        const struct dependency link = copier->source->dependencies.items[i];
        const sim_job job = copier->copy_of[link.job];
        const sim_job after = link.after == SIM_NONE ? SIM_NONE : copier->copy_of[link.after];
        if (job != SIM_NONE && (after != SIM_NONE || link.after == SIM_NONE))
            trace_builder_after(copier->builder, job, after);
    }
    copier_forget(copier);
}

bool builder_start_like(struct trace_builder *builder, const struct trace *source, struct error *error)
{
    const struct trace_options options = {
        .file = source->file, .with_recorded_waits = source->recorded_waits.count > 0, .ids_may_repeat = true};
    if (!trace_builder_start(builder, options, error))
        return false;
    builder->trace->epoch = source->epoch;
    for (size_t i = 0; i < source->skipped.count; i++)
        trace_builder_skip(builder, source->skipped.items[i].reason, source->skipped.items[i].count);
    for (size_t i = 0; i < source->warnings.count; i++)
        warn_at(&builder->trace->warnings, (struct where){0}, "%s", source->warnings.lines[i]);
    return true;
}

struct trace *builder_finish_if(struct trace_builder *builder, bool filled, struct error *error)
{
    if (filled)
        return trace_builder_finish(builder, error);
    trace_builder_abandon(builder);
    return NULL;
}

struct trace *trace_compact(const struct trace *source, struct error *error)
{
    struct trace_builder builder;
    struct job_copier copier;
    if (!builder_start_like(&builder, source, error))
        return NULL;
    bool copied = copier_begin(&copier, source, &builder, error);
    for (sim_job job = 0; copied && job < source->jobs.count; job++) {
        const struct job copy = copier_job(&copier, job, NULL);
        copied = copier_add(&copier, job, &copy);
    }
    if (copied)
        copier_link(&copier);
    copier_end(&copier);
    return builder_finish_if(&builder, copied, error);
}
