#include "input/import/history.h"

#include "base/units.h"
#include "input/jobs.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>

static const struct override WHOLE_HISTORY = {.path = "trace.replay", .value = "history"};

struct trace_candidate {
    const struct source *source;
    const char *path; /* its own, or a list of snapshots */
    struct trace *trace;
    struct warnings warnings;
};

/* Through a scenario, so that the user's `--set trace.KEY` are checked and applied as they will be later. */
struct trace *history_read(struct importer *importer, const char *path, const struct override *own, size_t own_count,
                           struct warnings *warnings, struct error *error)
{
    static const char BARE[] = "[instance any]\ncpus = 1\n[nodeset any]\ninstance_types = any\nstatic_node_count = 1\n";
    const struct import_request *request = importer->request;
    struct override *keys = arena_array(&importer->arena, request->setting_count + own_count + 1, sizeof *keys);
    struct stat status;
    if (!keys) {
        error_no_memory(error);
        return NULL;
    }
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        error_at(error, (struct where){path, 0}, "the scenario must name its trace, so save this to a file first");
        return NULL;
    }
    struct scenario_source source = {.path = "import", .text = BARE, .overrides = keys};
    for (size_t i = 0; i < own_count; i++)
        if (!import_answer(importer, own[i].path))
            keys[source.override_count++] = own[i];
    for (size_t i = 0; i < request->setting_count; i++)
        if (strncasecmp(request->settings[i].path, "trace.", strlen("trace.")) == 0)
            keys[source.override_count++] = request->settings[i];
    keys[source.override_count++] = (struct override){.path = "trace.file", .value = path};
    struct scenario *scenario = scenario_load(&source, error);
    struct variant *variant = scenario ? scenario_resolve(scenario, 0, NULL, NULL, 0, NULL, error) : NULL;
    struct trace *trace =
        variant ? trace_read(settings_section(&variant->settings, "trace", NULL), NULL, own_count > 0, warnings, error)
                : NULL;
    variant_destroy(variant);
    scenario_destroy(scenario);
    return trace;
}

/* Exports of one history differ in their columns, which shows in how many jobs and kinds of job they tell apart. */
static bool says_more(const struct trace *trace, const struct trace *other)
{
    return trace->jobs.count + trace->requests.texts.count > other->jobs.count + other->requests.texts.count;
}

static int64_t processors_in_header(const char *beginning)
{
    const char *key = beginning[0] == ';' ? strstr(beginning, "MaxProcs:") : NULL;
    int64_t count = 0;
    if (key) {
        key += strlen("MaxProcs:");
        integer_parse(slice_trim((struct slice){key, strcspn(key, "\r\n")}), &count);
    }
    return count > 0 ? count : 0;
}

void history_adopt(struct importer *importer, const char *path, struct trace *trace, const struct warnings *warnings)
{
    const struct where where = {path, 0};
    char *absolute = realpath(path, NULL);
    outline_replace(&importer->outline, import_section(importer, "trace", "", where), "file", where,
                    absolute ? absolute : path);
    free(absolute);
    trace_destroy(importer->trace);
    importer->trace = trace;
    importer->trace_path = path;
    for (size_t i = 0; i < warnings->count; i++)
        import_note(importer, NOTE_WARNING, (struct where){0}, "%s", warnings->lines[i]);
}

static void adopt(struct importer *importer, struct trace_candidate *best)
{
    const struct where where = {best->path, 0};
    const struct warnings none = {0};
    history_adopt(importer, where.file, best->trace, importer->request->from_now ? &none : &best->warnings);
    importer->trace_processors = processors_in_header(best->source->text.text);
    importer->jobs_are_slurms = best->source->is_sacct;
    if (!best->source->is_sacct)
        return;
    struct outline_section *section = import_section(importer, "trace", "", where);
    outline_replace(&importer->outline, section, "replay", where, WHOLE_HISTORY.value);
    outline_replace(&importer->outline, section, "recorded_jobs", where, "run");
}

void history_correct(struct importer *importer, const char *id, const char *field, const char *value,
                     struct where where)
{
    enum { MOST_CORRECTIONS = 5000 };
    const char *key = import_printf(importer, "job.%s.%s", id, field);
    if (importer->corrections.texts.count >= MOST_CORRECTIONS)
        import_note(importer, NOTE_WARNING, where,
                    "only %d keys job.* are written, so later jobs keep what the trace says", MOST_CORRECTIONS);
    else if (import_allocated(importer, names_intern(&importer->corrections, key, strlen(key)) != NO_NAME))
        outline_default(&importer->outline, import_section(importer, "trace", "", where), key, where, value);
}

/* Snapshots of Workloads are one history, which the reader merges by uid. Other files may be exports of the same jobs,
 * and nothing in them tells, so only the user can join those. */
static void join_snapshots(struct importer *importer, const struct source *traces, size_t count,
                           struct trace_candidate *best)
{
    struct text paths = {0}, others = {0};
    uint32_t joined = 0;
    importer->jobs_are_workloads = best->source->is_kueue;
    for (size_t i = 0; i < count; i++) {
        char *absolute = realpath(traces[i].path, NULL);
        if (importer->jobs_are_workloads && traces[i].is_kueue && absolute && !strchr(absolute, ','))
            text_printf(&paths, "%s%s", joined++ ? ", " : "", absolute);
        else if (&traces[i] != best->source)
            text_printf(&others, "%s%s", others.bytes.count ? ", " : "", basename(traces[i].path));
        free(absolute);
    }
    const char *list = import_keep(importer, &paths), *left_out = import_keep(importer, &others);
    if (left_out[0])
        import_note(importer, NOTE_WARNING, (struct where){0},
                    "of the traces, %s says most; left out, unless you add them to [trace] file: %s",
                    basename(best->source->path), left_out);
    best->path = best->source->path;
    if (joined < 2 || import_failed(importer))
        return;
    warnings_free(&best->warnings);
    best->warnings = (struct warnings){0};
    trace_destroy(best->trace);
    best->path = list;
    best->trace = history_read(importer, list, NULL, 0, &best->warnings, importer->error);
}

void history_choose(struct importer *importer, const struct source *traces, size_t count)
{
    struct trace_candidate best = {0};
    struct error first_failure = {0};
    for (size_t i = 0; i < count && !import_failed(importer); i++) {
        struct error error = {0};
        struct trace_candidate next = {.source = &traces[i]};
        next.trace = history_read(importer, traces[i].path, &WHOLE_HISTORY, traces[i].is_sacct, &next.warnings, &error);
        if (!next.trace && (!traces[i].may_fail || error.kind != ERROR_INPUT))
            *importer->error = error;
        else if (!next.trace && first_failure.kind == ERROR_NONE && !traces[i].is_stray)
            first_failure = error;
        if (next.trace && (!best.trace || says_more(next.trace, best.trace))) {
            const struct trace_candidate beaten = best;
            best = next;
            next = beaten;
        }
        trace_destroy(next.trace);
        warnings_free(&next.warnings);
    }
    if (best.trace)
        join_snapshots(importer, traces, count, &best);
    if (best.trace) {
        adopt(importer, &best);
    } else if (!import_failed(importer)) {
        *importer->error = first_failure;
        for (size_t i = 0; i < count; i++)
            import_note(importer, NOTE_WARNING, (struct where){0}, "%s is left out, as it is not recognised",
                        basename(traces[i].path));
    }
    warnings_free(&best.warnings);
}

void history_ignore_memory(struct importer *importer, struct where where, const char *reason)
{
    bool for_each = false, in_all = false;
    for (uint32_t i = 0; importer->trace && i < importer->trace->requests.texts.count; i++) {
        for_each |= trace_request(importer->trace, i)->each[SIM_MEMORY] != 0;
        in_all |= trace_request(importer->trace, i)->total[SIM_MEMORY] != 0;
    }
    if (!for_each && !in_all)
        return;
    struct outline_section *trace = import_section(importer, "trace", "", where);
    outline_default(&importer->outline, trace, "column.memory_gib", where, "none");
    outline_default(&importer->outline, trace, "column.total_memory_gib", where, "none");
    import_note(importer, NOTE_ASSUMED, where, "%s, so the memory that jobs ask for is left out", reason);
}

static bool has_class(const struct importer *importer, const char *name)
{
    struct slice classes = slice_of(text_string(&importer->priority_classes)), entry, known;
    while (slice_next(&classes, ',', &entry))
        if (slice_next(&entry, ':', &known) && slice_is_word(known, name))
            return true;
    return false;
}

static bool has_section(const struct importer *importer, const char *kind, const char *name)
{
    const struct outline_section *section;
    for (size_t at = 0; (section = outline_next(&importer->outline, kind, &at));)
        if (strcasecmp(section->name, name) == 0)
            return true;
    return false;
}

static void declare_words(struct importer *importer, const struct request *request, struct where where)
{
    const char *class = trace_word(importer->trace, request->priority_class);
    const char *qos = trace_word(importer->trace, request->qos);
    if (class && !has_class(importer, class) && !import_answer(importer, "scheduler.priority_classes")) {
        import_priority_class(importer, class, 0, where);
        import_note(importer, NOTE_ASSUMED, where, "the priority class %s, which only the trace names, weighs 0",
                    class);
    }
    if (qos && importer->has_slurm && !has_section(importer, "qos", qos)) {
        import_section(importer, "qos", qos, where);
        import_note(importer, NOTE_ASSUMED, where, UNDEFINED_QOS);
    }
}

/* A job that names a level which no node has would be rejected. */
static void drop_topology_without_levels(struct importer *importer, struct where where)
{
    const struct outline_section *nodeset;
    for (size_t at = 0; (nodeset = outline_next(&importer->outline, "nodeset", &at));)
        if (outline_value(&importer->outline, nodeset, "topology"))
            return;
    bool asks = false;
    for (uint32_t i = 0; i < importer->trace->requests.texts.count; i++)
        asks |= (trace_request(importer->trace, i)->topology & trace_request(importer->trace, i)->slice) != NO_NAME;
    if (!asks)
        return;
    outline_default(&importer->outline, import_section(importer, "trace", "", where), "column.topology", where, "none");
    outline_default(&importer->outline, import_section(importer, "trace", "", where), "column.slice", where, "none");
    import_note(importer, NOTE_ASSUMED, where,
                "no file puts the nodes in racks or blocks, so what jobs ask of the topology is left out");
}

void history_reconcile(struct importer *importer)
{
    const struct trace *trace = importer->trace;
    if (!trace)
        return;
    const struct where where = {import_printf(importer, "%s", trace->file), 0};
    const struct outline_section *first = outline_next(&importer->outline, "partition", &(size_t){0});
    const bool has_partitions = first && !first->is_optional;
    drop_topology_without_levels(importer, where);
    for (uint32_t i = 0; i < trace->requests.texts.count; i++) {
        const char *partition = trace_word(trace, trace_request(trace, i)->partition);
        declare_words(importer, trace_request(trace, i), where);
        if (partition && has_partitions && !strpbrk(partition, ",|") &&
            !outline_find(&importer->outline, "partition", partition))
            import_note(importer, NOTE_WARNING, where, "no file describes the trace's partition %s", partition);
    }
    for (size_t i = 0; importer->has_quotas && !importer->has_slurm && i < trace->teams.texts.count; i++)
        if (!outline_find(&importer->outline, "team", trace->teams.texts.items[i]) &&
            names_find(&importer->team_aliases, trace->teams.texts.items[i], strlen(trace->teams.texts.items[i])) ==
                NO_NAME)
            import_note(importer, NOTE_WARNING, where, "the trace's team %s has no quota, so its jobs are rejected",
                        trace->teams.texts.items[i]);
}
