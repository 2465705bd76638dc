#include "export/onto/onto.h"

#include "export/onto/patcher.h"
#include "input/scenario/no_effect.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* A round imports the files and places what differs. One change can bring another to light, as when a partition no
 * longer has the cluster's default; the last round only checks. */
enum { MOST_ROUNDS = 4, MOST_PASSES = 200, MOST_NAMED = 8 };

struct onto_target {
    const char *name, *title;
    bool (*place)(struct patcher *patcher, const struct setting_change *change);
};

struct onto_run {
    const struct onto_request *request;
    const struct onto_target *target;
    struct patcher patcher;
    struct names asked; /* the paths of what a variant or --set changed, and of the sections that hold them */
    struct text unheld; /* differences that the user did not ask for, in what the files do not hold */
    size_t unheld_count, refused_count;
    struct error *error;
};

void patch_refuse(struct patcher *patcher, const char *format, ...)
{
    char reason[sizeof((struct error){0}).message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    if (!patcher->obstacle)
        patcher->obstacle = export_printf(&patcher->exporter, "%s", reason);
}

void patch_to_do(struct patcher *patcher, const char *step)
{
    patcher->exporter.failed |= names_intern(&patcher->to_do, step, strlen(step)) == NO_NAME;
}

static bool find_asked(struct onto_run *run)
{
    struct setting_changes changes = {.spares_countables = true};
    bool found = changes_find(run->request->as_written, run->request->wanted, &changes);
    for (size_t i = 0; found && i < changes.all.count; i++) {
        const struct setting_change *change = &changes.all.items[i];
        const size_t section = strlen(change->path) - (change->key ? strlen(change->key) + 1 : 0);
        found = names_intern(&run->asked, change->path, strlen(change->path)) != NO_NAME &&
                names_intern(&run->asked, change->path, section) != NO_NAME;
    }
    changes_free(&changes);
    return found || error_no_memory(run->error);
}

static void refuse(struct onto_run *run, const struct setting_change *change, const char *reason)
{
    const struct change_side *side = &change->after;
    const struct where where = side->setting   ? side->setting->where
                               : side->section ? side->section->where
                                               : (struct where){0};
    run->refused_count++;
    export_note(&run->patcher.exporter, "cannot be placed", where, "%s%s%.200s: %s", change->path,
                side->text ? " = " : "", side->text ? side->text : "", reason);
}

static bool has_kind(const struct variant *variant, const char *kind)
{
    uint32_t count;
    settings_of_kind(&variant->settings, kind, &count);
    return count;
}

/* What a patcher assumes unless it knows better: the files hold no facts about machines, no keys without effect,
 * and no sections of a kind of which one side has none. */
static bool seems_elsewhere(const struct onto_run *run, const struct setting_change *change)
{
    const struct variant *have = run->patcher.have, *wanted = run->request->wanted;
    const struct section *section = change->after.section;
    if (option_listed("instance, compute, nodeset", change->kind))
        return true;
    if (change->key)
        return export_is_fact(change->kind, change->key) || strcmp(change->path, "scheduler.policy") == 0 ||
               (change->after.setting && why_no_effect(run->request->scenario, wanted, section, change->after.setting));
    const bool is_empty = section && (!section->setting_count || !section->settings[0].written);
    return is_empty || !has_kind(have, change->kind) || !has_kind(wanted, change->kind);
}

/* Returns whether the target has such a setting. */
static bool try_change(struct onto_run *run, const struct setting_change *change)
{
    struct patcher *patcher = &run->patcher;
    patcher->subject = "";
    patcher->obstacle = NULL;
    patcher->is_elsewhere = seems_elsewhere(run, change);
    return run->target->place(patcher, change);
}

static void pass_over(struct onto_run *run, const struct setting_change *change, bool is_known)
{
    const char *reason =
        is_known ? "none of the files holds this; give --onto the file that does"
                 : export_printf(&run->patcher.exporter, "%s's files have no such setting; leave it out of the change",
                                 run->target->title);
    if (names_find(&run->asked, change->path, strlen(change->path)) != NO_NAME)
        refuse(run, change, reason);
    else if (run->unheld_count++ < MOST_NAMED)
        text_printf(&run->unheld, "%s%.100s", run->unheld_count > 1 ? ", " : "", change->path);
}

static bool place_all(struct onto_run *run, const struct setting_changes *changes, bool is_first, bool *edited)
{
    struct patcher *patcher = &run->patcher;
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        for (size_t i = 0; i < changes->all.count; i++) {
            const bool is_known = try_change(run, &changes->all.items[i]);
            if (patcher->obstacle)
                refuse(run, &changes->all.items[i], patcher->obstacle);
            else if (patcher->is_elsewhere && is_first && !pass)
                pass_over(run, &changes->all.items[i], is_known);
        }
        bool edited_now = false;
        if (!run->refused_count && !site_files_apply(patcher, &edited_now, run->error))
            return false;
        if (!edited_now)
            break;
        *edited = true;
    }
    return true;
}

static const char *why_it_remains(struct onto_run *run, const struct setting_change *change, bool is_known)
{
    struct exporter *exporter = &run->patcher.exporter;
    if (!change->key)
        return change->after.section
                   ? "none of the files has it; give --onto its file too, or add it there by hand"
                   : "the files have it and the scenario does not; remove it by hand, or import again";
    if (!is_known)
        return export_printf(exporter, "%s's files have no such setting; leave it out of the change",
                             run->target->title);
    return export_printf(exporter, "the files cannot say this, and the nearest that they come is %.200s",
                         change->before.text ? change->before.text : "to leave it out");
}

static void refuse_remaining(struct onto_run *run, const struct setting_changes *changes)
{
    for (size_t i = 0; i < changes->all.count; i++) {
        const bool is_known = try_change(run, &changes->all.items[i]);
        if (!run->patcher.is_elsewhere)
            refuse(run, &changes->all.items[i], why_it_remains(run, &changes->all.items[i], is_known));
    }
}

static bool import_as_patched(struct onto_run *run, struct imported *out)
{
    struct patcher *patcher = &run->patcher;
    struct replaced_file *replaced = arena_array(&patcher->exporter.out->arena, patcher->files.count, sizeof *replaced);
    if (!replaced)
        return error_no_memory(run->error);
    for (size_t i = 0; i < patcher->files.count; i++) {
        const struct site_file *file = patcher->files.items[i];
        replaced[i] = (struct replaced_file){file->real_path, {text_string(&file->bytes), file->bytes.bytes.count}};
    }
    return import_files(&(struct import_request){.paths = run->request->paths,
                                                 .path_count = run->request->path_count,
                                                 .answers = run->request->wanted,
                                                 .replaced = replaced,
                                                 .replaced_count = patcher->files.count,
                                                 .without_jobs = true},
                        out, run->error);
}

/* Sets *edited if another round must check the result. */
static bool run_round(struct onto_run *run, int round, bool *edited)
{
    struct imported imported = {0};
    struct setting_changes changes = {.spares_countables = true};
    struct scenario *scenario = NULL;
    struct variant *have = NULL;
    if (import_as_patched(run, &imported))
        scenario = scenario_load(&(struct scenario_source){.text = text_string(&imported.scenario)}, run->error);
    else
        text_printf(&run->patcher.exporter.out->notes, "%s", text_string(&imported.notes));
    if (scenario)
        have = scenario_resolve(scenario, 0, NULL, NULL, 0, NULL, run->error);
    run->patcher.have = have;
    run->patcher.imported = &imported;
    *edited = false;
    const bool done = have && (round || site_files_read(&run->patcher, run->error)) &&
                      (changes_find(have, run->request->wanted, &changes) || error_no_memory(run->error)) &&
                      (round + 1 == MOST_ROUNDS || place_all(run, &changes, !round, edited));
    if (done && !*edited && !run->refused_count)
        refuse_remaining(run, &changes);
    run->patcher.imported = NULL;
    changes_free(&changes);
    variant_destroy(have);
    scenario_destroy(scenario);
    imported_free(&imported);
    return done;
}

static void hand_over(struct onto_run *run)
{
    struct patcher *patcher = &run->patcher;
    struct exporter *exporter = &patcher->exporter;
    if (run->unheld_count > MOST_NAMED)
        text_printf(&run->unheld, " and %zu more", run->unheld_count - MOST_NAMED);
    if (run->unheld_count)
        export_note(exporter, "not written", (struct where){0}, "these files do not hold %s",
                    text_string(&run->unheld));
    for (size_t i = 0; i < patcher->to_do.texts.count; i++)
        export_note(exporter, TO_DO, (struct where){0}, "%s", patcher->to_do.texts.items[i]);
    if (!patcher->rows.cells.count)
        text_printf(&exporter->out->joined, "No setting differs, so the files are as they were.\n");
    for (size_t i = 0; i < patcher->files.count; i++)
        export_file(exporter, basename(patcher->files.items[i]->path), &patcher->files.items[i]->bytes);
}

static bool explain_refusal(struct onto_run *run)
{
    for (size_t i = 0; i < run->patcher.files.count; i++)
        if (run->patcher.files.items[i]->is_packed)
            export_note(&run->patcher.exporter, TO_DO, (struct where){run->patcher.files.items[i]->path, 0},
                        "only plain UTF-8 or UTF-16 text can be changed, so decompress or convert this file");
    return error_input(run->error, "%zu change%s cannot be placed in the files, so nothing was written",
                       run->refused_count, run->refused_count == 1 ? "" : "s");
}

bool export_onto(const struct onto_request *request, struct exported *out, struct error *error)
{
    static const struct onto_target TARGETS[] = {
        {"hyperpod", "HyperPod", patch_hyperpod}, {"kueue", "Kueue", patch_kueue}, {"slurm", "Slurm", patch_slurm}};
    struct onto_run run = {
        .request = request,
        .patcher = {.exporter = {.variant = request->wanted, .out = out}, .rows = {.alignment = "llll"}},
        .error = error};
    for (size_t i = 0; i < COUNT_OF(TARGETS); i++)
        run.target = same_word(TARGETS[i].name, request->target) ? &TARGETS[i] : run.target;
    bool done = run.target ? find_asked(&run) : export_refuse_target(request->target, error), edited = true;
    for (int round = 0; done && edited && !run.refused_count; round++)
        done = run_round(&run, round, &edited);
    done = done && (!run.refused_count || explain_refusal(&run));
    if (done)
        hand_over(&run);
    table_finish(&run.patcher.rows, &out->joined);
    const bool failed = run.patcher.exporter.failed || run.unheld.failed || out->joined.failed || out->notes.failed;
    site_files_free(&run.patcher);
    exporter_free(&run.patcher.exporter);
    names_free(&run.patcher.to_do);
    names_free(&run.asked);
    text_free(&run.unheld);
    return failed ? error_no_memory(error) : done;
}
