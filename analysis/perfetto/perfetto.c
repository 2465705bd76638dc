#include "analysis/perfetto/events.h"

#include <inttypes.h>

void put_event(struct events *events, json_t *event)
{
    char *text = json_dumps(event, JSON_COMPACT | JSON_REAL_PRECISION(15));
    if (text)
        fprintf(events->file, "%s\n%s", events->begun ? "," : "", text);
    events->failed |= !text;
    events->begun = true;
    free(text);
    json_decref(event);
}

void name_process(struct events *events, uint32_t process, const char *kind, const char *name)
{
    put_event(events, json_pack("{ss ss si s{ss++}}", "ph", "M", "name", "process_name", "pid", (int)process, "args",
                                "name", kind, " ", name));
}

static uint64_t count_slices(const struct finished_run *run, struct window window)
{
    const struct records *records = run->records;
    uint64_t count = 0;
    for (size_t i = 0; i < records->lives.count; i++)
        count += in_window(window, records->lives.items[i].requested, records->lives.items[i].ended);
    for (size_t i = 0; i < records->attempts.count; i++) {
        const struct attempt_record *attempt = &records->attempts.items[i];
        if (!in_window(window, attempt->start, attempt_end(run, attempt)))
            continue;
        for (uint32_t range = 0; range < attempt->range_count; range++)
            count += records->ranges.items[attempt->first_range + range].count;
    }
    return count;
}

bool perfetto_write(const struct finished_run *run, struct window window, FILE *file, struct error *error)
{
    const sim_time end = run->records->end;
    if (window.from > end)
        return error_input(error, "the run ends at %s, before the window begins", duration_format(end).text);
    window.to = window.to > end ? end + 1 : window.to;
    const uint64_t slices = count_slices(run, window);
    if (slices > MOST_SLICES)
        return error_input(error,
                           "the window from %s to %s holds %" PRIu64 " slices, and the limit is %d; narrow it "
                           "with --from and --to",
                           duration_describe(window.from).text, duration_describe(window.to).text, slices, MOST_SLICES);
    struct events events = {.run = run, .window = window, .file = file};
    fputs("{\"traceEvents\":[", file);
    put_nodes(&events);
    put_teams(&events);
    if (events.failed)
        return error_no_memory(error);
    fputs("\n]}\n", file);
    return true;
}
