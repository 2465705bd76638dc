#include "analysis/story.h"

#include "analysis/measures.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <stdio.h>

enum { MOST_STRETCHES_SHOWN = 12, TIME_WIDTH = 13, LINE_WIDTH = 110 };

static const struct {
    const char *name, *meaning;
} causes[SIM_CAUSES] = {
    [SIM_WAIT_DEPENDENCY] = {"dependency", "for the jobs that it comes after"},
    [SIM_WAIT_QUOTA] = {"quota", "because its quota or another limit would be passed"},
    [SIM_WAIT_PROVISIONING] = {"provisioning", "for nodes that are booting or cannot be had"},
    [SIM_WAIT_CAPACITY] = {"capacity", "because too little is free"},
    [SIM_WAIT_FRAGMENTATION] = {"fragmentation", "because enough is free, but not in the right pieces"},
    [SIM_WAIT_ORDER] = {"order", "because the policy holds it back, though it would fit"},
};

struct teller {
    const struct variant *variant;
    const struct trace *trace;
    const struct records *records;
    sim_job job;
    struct text *out;
};

/* ---- The job ---- */

static void tell_amounts(const struct teller *teller, const struct request_record *request)
{
    static const char *const units[SIM_BASIC_RESOURCES] = {"GPU", "CPU", "GiB"};
    const char *separator = "";
    for (int resource = 0; resource < SIM_BASIC_RESOURCES; resource++) {
        const int64_t amount = request->demand[resource];
        if (!amount)
            continue;
        const int64_t thousandths = resource == SIM_MEMORY ? llround((double)amount / 1.024) : amount;
        text_printf(teller->out, "%s%s %s%s", separator, thousandths_format(thousandths).text, units[resource],
                    resource == SIM_MEMORY || amount == SIM_WHOLE ? "" : "s");
        separator = ", ";
    }
}

static void tell_request(const struct teller *teller)
{
    const struct trace *trace = teller->trace;
    const struct job *job = &trace->jobs.items[teller->job];
    const struct request *asked = trace_request(trace, job->request);
    const struct request_record *request = &teller->records->requests[job->request];
    struct text *out = teller->out;
    struct short_text scratch;
    text_printf(out, "Job %s of team %s", trace_job_id(trace, teller->job, &scratch),
                trace->teams.texts.items[asked->team]);
    if (job->user != NO_NAME)
        text_printf(out, ", user %s", trace->users.texts.items[job->user]);
    if (asked->priority_class != NO_NAME)
        text_printf(out, ", class %s", trace_word(trace, asked->priority_class));
    else if (request->priority)
        text_printf(out, ", priority %d", request->priority);
    text_printf(out, " (variant %s, policy %s)\nIt needs ", teller->variant->name, teller->variant->policy->name);
    if (request->demand[SIM_GPU] || request->demand[SIM_CPU] || request->demand[SIM_MEMORY]) {
        tell_amounts(teller, request);
        if (request->nodes > 1)
            text_printf(out, " on %s%u nodes", asked->flags & REQUEST_DISTINCT_NODES ? "" : "at least ",
                        request->nodes);
        text_printf(out, " for ");
    }
    text_printf(out, "%s", duration_describe(job->runtime).text);
    if (job->time_limit != SIM_NEVER)
        text_printf(out, ", with a limit of %s", duration_describe(job->time_limit).text);
    text_printf(out, ".\n\n");
}

/* ---- What happened ---- */

/* Wraps the sentences beside the time, which is left blank if it is negative. */
static void tell_line(const struct teller *teller, sim_time at, const char *sentences)
{
    const long long second = at / SIM_SECOND;
    if (at < 0)
        text_printf(teller->out, "%*s ", TIME_WIDTH, "");
    else
        text_printf(teller->out, "%3lldd %02lld:%02lld:%02lld ", second / 86400, second / 3600 % 24, second / 60 % 60,
                    second % 60);
    size_t column = TIME_WIDTH + 1;
    struct slice rest = slice_of(sentences), word;
    while (slice_next(&rest, ' ', &word)) {
        if (column > TIME_WIDTH + 1 && column + 1 + word.length > LINE_WIDTH) {
            text_printf(teller->out, "\n%*s ", TIME_WIDTH, "");
            column = TIME_WIDTH + 1;
        }
        text_printf(teller->out, " %.*s", SLICE_ARGUMENTS(word));
        column += 1 + word.length;
    }
    text_printf(teller->out, "\n");
}

static void tell_entry(const struct teller *teller, const struct story_entry *entry)
{
    struct text line = {0};
    if (entry->cause != SIM_CAUSES)
        text_printf(&line, "Waits %s %s (%s). ", duration_describe(entry->to - entry->from).text,
                    causes[entry->cause].meaning, causes[entry->cause].name);
    text_printf(&line, "%s", entry->text ? entry->text : "");
    tell_line(teller, entry->from, text_string(&line));
    teller->out->failed |= line.failed;
    text_free(&line);
}

/* Stretches of waiting that are shorter than this are summed up. */
static sim_time shortest_shown(const struct records *records)
{
    double longest[MOST_STRETCHES_SHOWN + 1] = {0}; /* rising */
    for (size_t i = 0; i < records->story.count; i++) {
        const struct story_entry *entry = &records->story.items[i];
        if (entry->cause != SIM_CAUSES && (double)(entry->to - entry->from) > longest[0]) {
            longest[0] = (double)(entry->to - entry->from);
            gsl_sort(longest, 1, COUNT_OF(longest));
        }
    }
    return longest[0] > 0 ? (sim_time)longest[1] : 0;
}

/* Tells of the short stretches from `first` on in one line, if there are several. Returns how many it took. */
static size_t sum_up_short_stretches(const struct teller *teller, size_t first, sim_time shortest)
{
    const struct story_entry *entries = teller->records->story.items;
    size_t end = first;
    sim_time total = 0;
    for (; end < teller->records->story.count && entries[end].cause != SIM_CAUSES &&
           entries[end].to - entries[end].from < shortest;
         end++)
        total += entries[end].to - entries[end].from;
    if (end - first < 2)
        return 0;
    char line[128];
    snprintf(line, sizeof line, "Waits %s in %zu short stretches; --all shows them.", duration_describe(total).text,
             end - first);
    tell_line(teller, entries[first].from, line);
    return end - first;
}

static void tell_events(const struct teller *teller, bool whole)
{
    const sim_time shortest = whole ? 0 : shortest_shown(teller->records);
    for (size_t i = 0; i < teller->records->story.count;) {
        const size_t summed = sum_up_short_stretches(teller, i, shortest);
        if (!summed)
            tell_entry(teller, &teller->records->story.items[i]);
        i += summed ? summed : 1;
    }
}

/* ---- The total ---- */

static void tell_total(const struct teller *teller)
{
    const struct job_record *record = &teller->records->jobs[teller->job];
    if (record->state == SIM_JOB_REJECTED)
        return;
    if (!record->wait) {
        text_printf(teller->out, "\nIt did not wait.\n");
        return;
    }
    text_printf(teller->out, "\nIt waited %s in all:\n", duration_describe(record->wait).text);
    for (int cause = 0; cause < SIM_CAUSES; cause++) {
        const sim_time wait = teller->records->waits[teller->job][cause];
        if (wait)
            text_printf(teller->out, "  %-14s %8s  %6s\n", causes[cause].name, duration_describe(wait).text,
                        unit_describe(UNIT_SHARE, (double)wait / (double)record->wait).text);
    }
}

void story_tell(const struct run_request *run, const struct records *records, bool whole, struct text *out)
{
    const struct teller teller = {run->variant, run->trace, records, *run->watched, out};
    tell_request(&teller);
    tell_events(&teller, whole);
    tell_total(&teller);
}
