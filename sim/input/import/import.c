#include "input/import/import.h"

#include "input/import/answers.h"
#include "input/import/carried.h"
#include "input/import/clouds.h"
#include "input/import/history.h"
#include "input/import/live_queue.h"
#include "input/import/node_list.h"
#include "input/import/proposal.h"
#include "input/import/slurm/slurm.h"

#include <string.h>

#define DRAFT_NAME "imported scenario"

static void read_systems(struct importer *importer, const struct sources *sources)
{
    static void (*const READ[SYSTEMS])(struct importer *, const struct value *) = {[SYSTEM_HYPERPOD] = hyperpod_import,
                                                                                   [SYSTEM_DIRECTOR] = director_import,
                                                                                   [SYSTEM_DEADLINE] = deadline_import,
                                                                                   [SYSTEM_KUEUE] = kueue_import};
    /* Lists of nodes come first, since they give the sizes of types that quotas are on. */
    for (size_t i = 0; i < sources->node_lists.count && !import_failed(importer); i++)
        node_list_import(importer, &sources->node_lists.items[i]);
    for (int system = 0; system < SYSTEMS; system++) {
        const struct value objects = {.kind = VALUE_LIST,
                                      .items = sources->objects[system].items,
                                      .count = (uint32_t)sources->objects[system].count};
        if (objects.count && !import_failed(importer))
            READ[system](importer, &objects);
    }
    if (sources->slurm_files.count && !import_failed(importer))
        slurm_import(importer, sources->slurm_files.items, sources->slurm_files.count);
}

static void choose_policy(struct importer *importer)
{
    const struct where nowhere = {0};
    const char *policy = importer->has_slurm ? "slurm" : importer->has_quotas ? "quota" : "easy";
    outline_default(&importer->outline, import_section(importer, "scheduler", "", nowhere), "policy", nowhere, policy);
    if (!importer->has_slurm && !importer->has_quotas)
        import_note(importer, NOTE_ASSUMED, nowhere,
                    "no file gives quotas or Slurm's settings, so the policy is EASY backfilling");
}

static const char *const HEADINGS[NOTE_KINDS] = {[NOTE_QUESTION] = "question",
                                                 [NOTE_WARNING] = "warning",
                                                 [NOTE_ASSUMED] = "assumed",
                                                 [NOTE_NOT_MODELLED] = "not modelled"};

static void write_notes(const struct importer *importer, enum note_kind kind, struct text *out)
{
    for (size_t i = 0; i < importer->notes.count; i++) {
        const struct note *note = &importer->notes.items[i];
        struct error line;
        if (note->kind != kind)
            continue;
        error_at(&line, note->where, "%s: %s", HEADINGS[kind], note->text);
        text_printf(out, "%s\n", line.message);
    }
}

static void write_scenario(struct importer *importer, struct text *out)
{
    enum { MOST_NAMED_FILES = 8 };
    const struct import_request *request = importer->request;
    struct text title = {0};
    text_clear(out);
    for (size_t i = 0; i < request->path_count && i < MOST_NAMED_FILES; i++)
        text_printf(&title, "%s%s", i ? ", " : "Imported from ",
                    *basename(request->paths[i]) ? basename(request->paths[i]) : request->paths[i]);
    text_printf(&title, request->path_count > MOST_NAMED_FILES ? " and more." : ".");
    outline_write_comment(import_keep(importer, &title), 0, out);
    for (enum note_kind kind = NOTE_WARNING; kind < NOTE_KINDS; kind++)
        for (size_t i = 0; i < importer->notes.count; i++)
            if (importer->notes.items[i].kind == kind)
                outline_write_comment(import_printf(importer, "%s: %s", HEADINGS[kind], importer->notes.items[i].text),
                                      2, out);
    outline_write(&importer->outline, out);
}

/* The user has not seen the scenario, so a message about one of its lines moves to the place that the line came from.
 */
static const char *trace_back(const struct importer *importer, const char *message, struct where *where)
{
    *where = (struct where){0};
    if (strncmp(message, DRAFT_NAME ":", strlen(DRAFT_NAME ":")) != 0)
        return message;
    char *rest;
    const unsigned long line = strtoul(message + strlen(DRAFT_NAME ":"), &rest, 10);
    if (line && line <= importer->outline.line_sources.count)
        *where = importer->outline.line_sources.items[line - 1];
    return rest + strspn(rest, ": ");
}

/* Loads the scenario as it stands, which checks every value, and lets `use` see the result. */
static void try_out(struct importer *importer, struct text *text,
                    void (*use)(struct importer *, const struct variant *))
{
    write_scenario(importer, text);
    if (import_failed(importer))
        return;
    struct error error = {0};
    struct warnings warnings = {0};
    struct where where;
    struct scenario *scenario =
        scenario_load(&(struct scenario_source){.path = DRAFT_NAME, .text = text_string(text)}, &error);
    struct variant *variant = scenario ? scenario_resolve(scenario, 0, NULL, NULL, 0, &warnings, &error) : NULL;
    for (size_t i = 0; i < warnings.count; i++) {
        const char *warning = trace_back(importer, warnings.lines[i], &where);
        import_note(importer, NOTE_WARNING, where, "%s", warning);
    }
    if (!variant) {
        const char *cause = trace_back(importer, error.message, &where);
        error_at(importer->error, where, "%s", cause);
        importer->error->kind = error.kind;
    } else if (use) {
        use(importer, variant);
    }
    warnings_free(&warnings);
    variant_destroy(variant);
    scenario_destroy(scenario);
}

static void propose_study(struct importer *importer, const struct variant *variant)
{
    if (!importer->request->jobs_elsewhere &&
        !section_text(settings_section(&variant->settings, "trace", NULL), "file"))
        propose_workloads(importer, variant);
    if (!importer->request->without_variant)
        propose_variant(importer, variant);
}

static void keep_origins(struct importer *importer)
{
    struct imported *out = importer->out;
    for (size_t i = 0; i < importer->outline.line_sources.count && !import_failed(importer); i++) {
        struct where origin = importer->outline.line_sources.items[i];
        const uint32_t index = origin.file ? names_intern(&out->paths, origin.file, strlen(origin.file)) : NO_NAME;
        origin.file = index == NO_NAME ? NULL : out->paths.texts.items[index];
        import_allocated(importer, VECTOR_PUSH(out->origins, origin));
    }
}

static void write_not_kept(struct importer *importer)
{
    const struct where nowhere = {0};
    for (size_t i = 0; i < importer->not_kept.texts.count; i++)
        outline_append(&importer->outline, import_section(importer, "scenario", "", nowhere), "not_imported", nowhere,
                       importer->not_kept.texts.items[i]);
}

static void assemble(struct importer *importer, struct sources *sources, struct text *out)
{
    sources_read(importer, sources);
    history_choose(importer, sources->traces.items, sources->traces.count);
    live_queue_choose(importer, sources->queues.items, sources->queues.count);
    read_systems(importer, sources);
    if (!importer->outline.sections.count && !importer->carried.sections.count && !import_failed(importer))
        error_input(importer->error, "no file describes a cluster, its settings or its jobs; `simcluster import "
                                     "--help` lists what can be imported");
    if (importer->has_questions)
        return;
    carried_apply(importer);
    importer->out->has_machines = outline_count(&importer->outline, "nodeset");
    importer->out->has_jobs = importer->trace;
    if (!importer->request->machines_elsewhere)
        propose_cluster(importer);
    if (importer->request->include)
        outline_replace(&importer->outline, import_section(importer, "scenario", "", (struct where){0}), "include",
                        (struct where){0}, importer->request->include);
    choose_policy(importer);
    history_reconcile(importer);
    if (importer->has_questions)
        return;
    write_not_kept(importer);
    answers_apply(importer);
    try_out(importer, out, propose_study);
    try_out(importer, out, NULL);
    write_scenario(importer, out);
    keep_origins(importer);
}

bool import_files(const struct import_request *request, struct imported *out, struct error *error)
{
    struct importer importer = {.request = request, .out = out, .error = error};
    struct sources sources = {0};
    *error = (struct error){0};
    importer.outline = importer.carried = (struct outline){.arena = &importer.arena, .error = error};
    assemble(&importer, &sources, &out->scenario);
    if (!import_failed(&importer) && importer.has_questions) {
        write_notes(&importer, NOTE_QUESTION, &out->notes);
        error_input(error, "the files do not say this, so nothing was written; answer and import again");
    }
    for (enum note_kind kind = NOTE_WARNING; kind < NOTE_KINDS && !import_failed(&importer); kind++)
        write_notes(&importer, kind, &out->notes);
    import_allocated(&importer, !out->notes.failed);
    sources_free(&sources);
    trace_destroy(importer.trace);
    outline_free(&importer.outline);
    outline_free(&importer.carried);
    names_free(&importer.note_texts);
    names_free(&importer.corrections);
    names_free(&importer.team_aliases);
    names_free(&importer.not_kept);
    names_free(&importer.type_names);
    VECTOR_FREE(importer.notes);
    VECTOR_FREE(importer.types);
    text_free(&importer.priority_classes);
    arena_free(&importer.arena);
    return error->kind == ERROR_NONE;
}

void imported_free(struct imported *imported)
{
    text_free(&imported->scenario);
    text_free(&imported->notes);
    VECTOR_FREE(imported->files);
    VECTOR_FREE(imported->origins);
    names_free(&imported->paths);
}
