#include "input/trace/write.h"

#include <inttypes.h>
#include <string.h>

static int64_t rounded_up(int64_t amount, int64_t unit)
{
    return (amount + unit - 1) / unit;
}

static bool are_numbers(const struct names *names)
{
    enum { MOST_DIGITS = 9 };
    for (size_t i = 0; i < names->texts.count; i++) {
        const char *name = names->texts.items[i];
        const size_t digits = strspn(name, "0123456789");
        if (name[digits] || digits > MOST_DIGITS || (name[0] == '0' && digits > 1))
            return false;
    }
    return true;
}

struct numbering {
    const struct names *names;
    bool kept; /* the names are numbers already */
};

/* Lists in comments what each number stands for. */
static struct numbering number_names(const struct names *names, const char *kind, bool anonymous, FILE *file)
{
    const struct numbering numbering = {names, !anonymous && are_numbers(names)};
    for (size_t i = 0; i < names->texts.count && !anonymous && !numbering.kept; i++)
        fprintf(file, "; Note: %s %zu is %.*s\n", kind, i + 1, (int)strcspn(names->texts.items[i], "\r\n"),
                names->texts.items[i]);
    return numbering;
}

static int64_t number_of(struct numbering numbering, uint32_t index)
{
    if (index == NO_NAME)
        return -1;
    return numbering.kept ? strtol(numbering.names->texts.items[index], NULL, 10) : (int64_t)index + 1;
}

/* What stands for processors: CPUs, else GPUs, else nodes. */
static int64_t width_of(const struct request *request)
{
    const int64_t cpus = request_total(request, SIM_CPU), amount = cpus ? cpus : request_total(request, SIM_GPU);
    return amount ? rounded_up(amount, SIM_WHOLE) : request->count ? request->count : 1;
}

static void warn_of_losses(const struct trace *trace, struct warnings *warnings)
{
    const struct where nowhere = {0};
    for (uint32_t i = 0; i < trace->requests.texts.count; i++) {
        const struct request *request = trace_request(trace, i);
        if (!request_total(request, SIM_CPU))
            warn_at(warnings, nowhere, "SWF has only processors, so a job with no CPUs gives its GPUs, or its nodes");
        else if (request_total(request, SIM_GPU))
            warn_at(warnings, nowhere, "SWF has no GPUs, so they are left out; CSV keeps them");
        if (request->priority || request->checkpoint || request->flags || request->mig_count || request->segment_size ||
            request->min_count ||
            (request->priority_class & request->partition & request->qos & request->instance_types &
             request->gpu_models & request->storage & request->speeds & request->topology & request->slice &
             request->span_speeds & request->switches & request->features & request->reservation &
             request->tolerations & request->resources) != NO_NAME)
            warn_at(warnings, nowhere, "node counts, priorities, partitions and the like are left out; CSV keeps them");
    }
    if (trace->dependencies.count)
        warn_at(warnings, nowhere, "dependencies are left out; CSV keeps them");
    bool has_empty_job = false, has_fractions = false;
    for (size_t i = 0; i < trace->jobs.count; i++) {
        has_empty_job |= !trace->jobs.items[i].runtime;
        has_fractions |= trace->jobs.items[i].runtime % SIM_SECOND || trace->jobs.items[i].submit % SIM_SECOND;
    }
    if (has_empty_job)
        warn_at(warnings, nowhere, "jobs with a runtime of 0 are written, but readers of SWF skip them");
    if (has_fractions)
        warn_at(warnings, nowhere, "SWF counts whole seconds, so times are rounded up");
}

/* A reader breaks ties by id, so the jobs keep theirs only if that leaves them in order. */
static bool can_keep_ids(const struct trace *trace)
{
    for (size_t i = 0; i < trace->jobs.count; i++) {
        const struct job *job = &trace->jobs.items[i];
        if (job->id >= JOB_ID_TEXT || (i && job->id < job[-1].id &&
                                       rounded_up(job->submit, SIM_SECOND) == rounded_up(job[-1].submit, SIM_SECOND)))
            return false;
    }
    return true;
}

void trace_write_swf(const struct trace *trace, bool anonymous, FILE *file, struct warnings *warnings)
{
    warn_of_losses(trace, warnings);
    fprintf(file, "; Version: 2.2\n; MaxJobs: %zu\n; MaxRecords: %zu\n", trace->jobs.count, trace->jobs.count);
    if (trace->epoch)
        fprintf(file, "; UnixStartTime: %" PRId64 "\n", trace->epoch);
    const struct numbering users = number_names(&trace->users, "user", anonymous, file);
    const struct numbering teams = number_names(&trace->teams, "group", anonymous, file);
    const bool keeps_ids = !anonymous && can_keep_ids(trace);
    for (sim_job i = 0; i < trace->jobs.count && !ferror(file); i++) {
        const struct job *job = &trace->jobs.items[i];
        const struct request *request = trace_request(trace, job->request);
        const sim_time wait = trace->recorded_waits.count ? trace->recorded_waits.items[i] : -1;
        const int64_t width = width_of(request), mib = request_total(request, SIM_MEMORY);
        fprintf(file,
                "%" PRIu32 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " -1 -1 %" PRId64 " %" PRId64 " %" PRId64
                " -1 %" PRId64 " %" PRId64 " -1 -1 -1 -1 -1\n",
                keeps_ids ? job->id : i + 1, rounded_up(job->submit, SIM_SECOND),
                wait < 0 ? -1 : rounded_up(wait, SIM_SECOND), rounded_up(job->runtime, SIM_SECOND), width, width,
                job->time_limit == SIM_NEVER ? -1 : rounded_up(job->time_limit, SIM_SECOND),
                mib ? mib / width * 1024 + mib % width * 1024 / width : -1, number_of(users, job->user),
                number_of(teams, request->team));
    }
}
