#include "analysis/story.h"

#include "analysis/measures.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <string.h>

enum { MOST_STRETCHES_SHOWN = 8, FIRST_LINES_SHOWN = 24, LAST_LINES_SHOWN = 8, TIME_WIDTH = 13, LINE_WIDTH = 100 };

static const struct {
    const char *name, *phrase, *meaning;
} causes[SIM_CAUSES] = {
    [SIM_WAIT_DEPENDENCY] = {"dependency", "for other jobs", "it was not yet eligible to start"},
    [SIM_WAIT_QUOTA] = {"quota", "at a limit", "its team's quota or another limit would have been passed"},
    [SIM_WAIT_PROVISIONING] = {"provisioning", "for nodes", "nodes were booting or could not be had"},
    [SIM_WAIT_CAPACITY] = {"capacity", "for capacity", "too little was free or on loan"},
    [SIM_WAIT_FRAGMENTATION] = {"fragmentation", "for room in one piece", "enough was free, but in the wrong pieces"},
    [SIM_WAIT_ORDER] = {"order", "for its turn", "it would have fitted, and the policy held it back"},
};

struct story_writer {
    const struct variant *variant;
    const struct trace *trace;
    const struct records *records;
    sim_job job;
    struct text *out;
};

/* ---- The job ---- */

static void tell_amounts(const struct story_writer *teller, const struct request *asked,
                         const struct request_record *request)
{
    static const char *const units[SIM_BASIC_RESOURCES] = {"GPU", "CPU", "GiB"};
    const char *separator = "";
    if (asked->mig_count) {
        const unsigned long long partitions =
            (unsigned long long)asked->mig_count * (asked->count ? asked->count : request->nodes);
        text_printf(teller->out, "%llu MIG partition%s of %s", partitions, partitions == 1 ? "" : "s",
                    trace_word(teller->trace, asked->mig_profile));
        separator = ", ";
    }
    for (int resource = 0; resource < SIM_BASIC_RESOURCES; resource++) {
        const int64_t amount = request->demand[resource];
        if (!amount || (resource == SIM_GPU && asked->mig_count))
            continue;
        const int64_t thousandths = resource == SIM_MEMORY ? llround((double)amount / 1.024) : amount;
        text_printf(teller->out, "%s%s %s%s", separator, thousandths_format(thousandths).text, units[resource],
                    resource == SIM_MEMORY || amount <= SIM_WHOLE ? "" : "s");
        separator = ", ";
    }
}

static void tell_request(const struct story_writer *teller)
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
        tell_amounts(teller, asked, request);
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
static void tell_line(const struct story_writer *teller, sim_time at, const char *sentences)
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

/* Past the entries that share a line with `first`: what happens at one instant, or short stretches in a row. */
static size_t end_of_line(const struct records *records, size_t first, sim_time shortest)
{
    const struct story_entry *entries = records->story.items;
    const bool events = entries[first].cause == SIM_CAUSES;
    size_t end = first;
    while (end < records->story.count && (entries[end].cause == SIM_CAUSES) == events &&
           (events ? entries[end].from == entries[first].from : entries[end].to - entries[end].from < shortest))
        end++;
    return end > first ? end : first + 1;
}

/* `told` is the last stretch that was described in full, or NULL. */
static void word_stretch(const struct story_entry *entry, const struct story_entry **told, struct text *line)
{
    static const char *const blocks[] = {[SIM_BLOCK_BEGIN] = "for its begin time",
                                         [SIM_BLOCK_WINDOW] = "for its reservation",
                                         [SIM_BLOCK_ARRAY] = "at its array's limit"};
    const char *phrase = blocks[entry->block] ? blocks[entry->block] : causes[entry->cause].phrase;
    if (entry->window != SIM_NONE)
        phrase = "because of a reservation";
    if (entry->by_topology)
        phrase = "because of topology";
    if (entry->to == entry->from)
        text_printf(line, "Waits %s", phrase);
    else
        text_printf(line, "Waits %s %s", duration_describe(entry->to - entry->from).text, phrase);
    if (*told && (*told)->cause == entry->cause && strcmp((*told)->text, entry->text) == 0)
        text_printf(line, ", as before.");
    else
        text_printf(line, ". %s", entry->text);
    *told = entry;
}

static void word_line(const struct story_entry *entries, size_t count, const struct story_entry **told,
                      struct text *line)
{
    if (entries->cause == SIM_CAUSES) {
        for (size_t i = 0; i < count; i++)
            text_printf(line, "%s%s", i ? " " : "", entries[i].text);
    } else if (count == 1) {
        word_stretch(entries, told, line);
    } else {
        text_printf(line, "Waits %s in %zu short stretches.",
                    duration_describe(entries[count - 1].to - entries->from).text, count);
    }
}

static size_t count_lines(const struct records *records, sim_time shortest)
{
    size_t lines = 0;
    for (size_t first = 0; first < records->story.count; first = end_of_line(records, first, shortest))
        lines++;
    return lines;
}

/* Returns whether anything was left out. */
static bool tell_events(const struct story_writer *teller, bool whole)
{
    const struct records *records = teller->records;
    const struct story_entry *entries = records->story.items, *told = NULL;
    const sim_time shortest = whole ? 0 : shortest_shown(records);
    const size_t lines = count_lines(records, shortest);
    const bool cut = !whole && lines > FIRST_LINES_SHOWN + 2 * LAST_LINES_SHOWN;
    bool summed = false;
    struct text line = {0};
    sim_time last_time = -1;
    for (size_t first = 0, end = 0, number = 0; first < records->story.count; first = end, number++) {
        end = end_of_line(records, first, shortest);
        if (cut && number == FIRST_LINES_SHOWN)
            tell_line(teller, -1, "...");
        if (cut && number >= FIRST_LINES_SHOWN && number < lines - LAST_LINES_SHOWN)
            continue;
        summed |= entries[first].cause != SIM_CAUSES && end - first > 1;
        text_clear(&line);
        word_line(entries + first, end - first, &told, &line);
        tell_line(teller, entries[first].from == last_time ? -1 : entries[first].from, text_string(&line));
        last_time = entries[first].from;
    }
    teller->out->failed |= line.failed;
    text_free(&line);
    return cut || summed;
}

/* ---- The total ---- */

static void tell_total(const struct story_writer *teller)
{
    const struct job_record *record = &teller->records->jobs[teller->job];
    if (record->state == SIM_JOB_REJECTED)
        return;
    if (!record->wait) {
        text_printf(teller->out, "\nIt did not wait.\n");
        return;
    }
    text_printf(teller->out, "\nIt waited %s in all", duration_describe(record->wait).text);
    if (record->preemptions)
        text_printf(teller->out, ", and was evicted %u time%s", record->preemptions,
                    record->preemptions == 1 ? "" : "s");
    text_printf(teller->out, ":\n");
    const sim_time by_topology = teller->records->topology_waits ? teller->records->topology_waits[teller->job] : 0;
    const sim_time by_windows = teller->records->window_waits ? teller->records->window_waits[teller->job] : 0;
    for (int cause = 0; cause < SIM_CAUSES; cause++) {
        const sim_time wait = teller->records->waits[teller->job][cause];
        if (wait)
            text_printf(teller->out, "  %-14s %8s  %6s  %s\n", causes[cause].name, duration_describe(wait).text,
                        unit_describe(UNIT_SHARE, (double)wait / (double)record->wait).text, causes[cause].meaning);
        if (cause == SIM_WAIT_FRAGMENTATION && by_topology)
            text_printf(teller->out,
                        "    %-12s %8s  %6s  of that, there was room enough, but not in the domains that it needed\n",
                        "topology", duration_describe(by_topology).text,
                        unit_describe(UNIT_SHARE, (double)by_topology / (double)record->wait).text);
        if (cause == SIM_WAIT_CAPACITY && by_windows)
            text_printf(teller->out, "    %-12s %8s  %6s  of that, a reservation kept it off the nodes\n",
                        "reservation", duration_describe(by_windows).text,
                        unit_describe(UNIT_SHARE, (double)by_windows / (double)record->wait).text);
    }
    text_printf(teller->out, "The figures of each stretch are those at its beginning.\n");
}

void story_tell(const struct run_request *run, const struct records *records, bool whole, struct text *out)
{
    const struct story_writer teller = {run->variant, run->trace, records, *run->watched, out};
    tell_request(&teller);
    const bool shortened = tell_events(&teller, whole);
    tell_total(&teller);
    if (shortened)
        text_printf(out, "--all tells the whole story.\n");
}
