#include "base/text.h"
#include "input/workload/cells.h"
#include "model/limits.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <string.h>

/* Each column has its own stream, so that changing one leaves the others' values as they were. */
enum { STREAM_ARRIVALS, STREAM_RUNTIME, STREAM_LIMIT, STREAM_USER, STREAM_FIELDS };
enum { MOST_STREAMS = STREAM_FIELDS + MOST_REQUEST_FIELDS };

struct generator {
    const struct workload *workload;
    struct trace_builder *builder;
    struct error *error;
    struct arrivals arrivals;
    gsl_rng *streams[MOST_STREAMS];
    struct names drawn;        /* each combination of the fields' draws so far */
    VECTOR(uint32_t) requests; /* by combination */
    struct text id;
};

static bool open_streams(struct generator *generator, struct random_source source)
{
    static const char *const purposes[STREAM_FIELDS] = {"arrivals", "runtime", "time_limit", "user"};
    const struct workload *workload = generator->workload;
    source.name = workload->section->name;
    for (size_t i = 0; i < STREAM_FIELDS + workload->field_count; i++) {
        source.purpose = i < STREAM_FIELDS ? purposes[i] : workload->fields[i - STREAM_FIELDS].setting->name;
        generator->streams[i] = random_open(source);
        if (!generator->streams[i])
            return error_no_memory(generator->error);
    }
    return true;
}

static double next_share(const struct generator *generator, size_t stream)
{
    return gsl_rng_uniform_pos(generator->streams[stream]);
}

static struct draw next_draw(const struct generator *generator, const struct distribution *values, size_t stream)
{
    return distribution_at(values, next_share(generator, stream));
}

/* ---- What a job asks for ---- */

/* Returns the share that gave the first size that varies; 0 if none does. */
static double draw_fields(const struct generator *generator, struct draw *draws)
{
    const struct workload *workload = generator->workload;
    double size_share = 0;
    for (size_t i = 0; i < workload->field_count; i++) {
        const struct request_field *field = &workload->fields[i];
        double share = 0.5;
        if (!distribution_is_constant(field->values)) {
            const bool follows = field->is_size && workload->sizes_together && size_share > 0;
            share = follows ? size_share : next_share(generator, STREAM_FIELDS + i);
            size_share = field->is_size && size_share == 0 ? share : size_share;
        }
        draws[i] = distribution_at(field->values, share);
        if (draws[i].text)
            continue;
        if (field->is_size)
            draws[i].number = fmax(draws[i].number, 1);
        if (field->kind == DRAW_DURATION)
            draws[i].number = fmax(round(draws[i].number / SIM_SECOND), 1);
    }
    return size_share;
}

static bool request_of(struct generator *generator, const struct draw *draws, uint32_t *request)
{
    const uint32_t index = names_intern(&generator->drawn, draws, generator->workload->field_count * sizeof *draws);
    if (index < generator->requests.count) {
        *request = generator->requests.items[index];
        return true;
    }
    const struct workload *workload = generator->workload;
    const struct request_fields fields = {workload->fields, workload->field_count, workload->section->where};
    return cells_request(fields, draws, generator->builder, request, generator->error) &&
           ((index != NO_NAME && VECTOR_PUSH(generator->requests, *request)) || error_no_memory(generator->error));
}

/* ---- Its times ---- */

static sim_time rounded(const struct workload *workload, double time)
{
    return llround(fmin(time, 2.0 * MOST_TIME) / (double)workload->resolution) * workload->resolution;
}

static sim_time next_submit(struct generator *generator)
{
    const struct workload *workload = generator->workload;
    if (!workload->submit)
        return rounded(workload, arrivals_next(&generator->arrivals, generator->streams[STREAM_ARRIVALS]));
    const double after_start = next_draw(generator, workload->submit, STREAM_ARRIVALS).number;
    return rounded(workload, (double)workload->start + after_start / workload->arrivals.rate_factor);
}

/* A Gaussian copula ties the share to another. */
static double next_tied_share(const struct generator *generator, size_t stream, double other, double correlation)
{
    const double share = next_share(generator, stream), edge = 1e-12;
    if (correlation == 0)
        return share;
    const double score = correlation * gsl_cdf_ugaussian_Pinv(other) +
                         sqrt(1 - correlation * correlation) * gsl_cdf_ugaussian_Pinv(share);
    return fmin(fmax(gsl_cdf_ugaussian_P(score), edge), 1 - edge);
}

static sim_time runtime_at(const struct workload *workload, double share)
{
    const struct draw runtime = distribution_at(workload->runtime, share);
    return rounded(workload, runtime.text ? runtime.number : fmax(runtime.number, (double)workload->resolution));
}

static sim_time next_time_limit(const struct generator *generator, sim_time runtime, double runtime_share)
{
    const struct workload *workload = generator->workload;
    const double share = next_tied_share(generator, STREAM_LIMIT, runtime_share, workload->limit_correlation);
    double limit = (double)runtime;
    if (workload->time_limit)
        limit = distribution_at(workload->time_limit, share).number;
    else if (workload->overestimate)
        limit *= distribution_at(workload->overestimate, share).number;
    else if (!workload->limit_step_count)
        return SIM_NEVER;
    for (size_t i = 0; i < workload->limit_step_count; i++)
        if (limit <= (double)workload->limit_steps[i] || i + 1 == workload->limit_step_count)
            return workload->limit_steps[i];
    return rounded(workload, fmin(fmax(limit, (double)workload->resolution), (double)MOST_TIME));
}

/* ---- Jobs ---- */

static uint32_t next_user(struct generator *generator)
{
    if (!generator->workload->user)
        return NO_NAME;
    struct short_text scratch;
    const struct draw user = next_draw(generator, generator->workload->user, STREAM_USER);
    return trace_builder_user(generator->builder, cell_of(user, &scratch));
}

static bool add_job(struct generator *generator, uint32_t number, sim_time submit)
{
    const struct section *section = generator->workload->section;
    if (submit > MOST_TIME)
        return error_at(generator->error, section->where,
                        "job %u of workload %s would arrive after 1,000 years; raise the rate or lower `jobs`", number,
                        section->name);
    struct draw draws[MOST_REQUEST_FIELDS];
    struct job job = {.submit = submit, .user = next_user(generator)};
    const double size_share = draw_fields(generator, draws);
    const double runtime_share =
        next_tied_share(generator, STREAM_RUNTIME, size_share, generator->workload->size_correlation);
    job.runtime = runtime_at(generator->workload, runtime_share);
    job.time_limit = next_time_limit(generator, job.runtime, runtime_share);
    text_clear(&generator->id);
    text_printf(&generator->id, "%s-%u", section->name, number);
    job.id = trace_builder_id(generator->builder, slice_of(text_string(&generator->id)));
    return (!generator->id.failed || error_no_memory(generator->error)) && request_of(generator, draws, &job.request) &&
           trace_builder_add(generator->builder, &job, NO_RECORDED_WAIT, generator->error);
}

bool workload_generate(const struct workload *workload, struct random_source random, struct trace_builder *builder,
                       struct error *error)
{
    struct generator generator = {workload, builder, error, .arrivals = workload->arrivals};
    bool going = open_streams(&generator, random);
    for (uint32_t number = 1; going && number <= workload->most_jobs; number++) {
        const sim_time submit = next_submit(&generator);
        if (submit >= workload->end)
            break;
        going = add_job(&generator, number, submit);
    }
    text_free(&generator.id);
    VECTOR_FREE(generator.requests);
    names_free(&generator.drawn);
    for (size_t i = 0; i < MOST_STREAMS; i++)
        gsl_rng_free(generator.streams[i]);
    return going;
}
