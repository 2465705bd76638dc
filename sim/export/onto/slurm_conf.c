/* Changes placed in slurm.conf and the files that it includes. */
#include "export/onto/slurm.h"

#include "input/import/slurm/conf_lines.h"
#include "input/import/slurm/site.h"

#include <string.h>

/* Where a setting would go that no line has yet: after the line whose key begins most like it. */
struct conf_insertion {
    struct site_file *file;
    size_t offset, likeness;
};

static bool is_conf(const struct site_file *file)
{
    const struct slice text = site_text(file);
    return file->syntax == SYNTAX_SLURM && !is_scontrol_config(text) && !is_scontrol_listing(text) &&
           !is_sacctmgr_dump(text) && !is_sacctmgr_script(text) && listing_of(text) == NO_LISTING;
}

static bool names_key(struct patcher *patcher, const struct slurm_change *change, struct slice key)
{
    const char *typed = export_printf(&patcher->exporter, "%.*s", SLICE_ARGUMENTS(key));
    return same_word(typed, change->name) || spelling_named(change->spelling->kind, typed) == change->spelling;
}

/* A setting that has a line to itself goes with that line, unless a comment stands there. */
static void widen_removal(const struct site_file *file, const struct conf_lines *lines, struct text_edit *edit)
{
    const char *text = text_string(&file->text);
    if (lines->words.count == 1 && !memchr(text + edit->end, '#', lines->end - edit->end)) {
        edit->start = lines->begin;
        edit->end = lines->end;
    } else if (edit->start && text[edit->start - 1] == ' ') {
        edit->start--;
    }
}

static void change_word(struct patcher *patcher, const struct slurm_change *change, struct site_file *file,
                        const struct conf_lines *lines, const struct conf_word *word)
{
    struct exporter *exporter = &patcher->exporter;
    const char *value = slurm_new_value(patcher, change, word->value);
    const char *quote = text_string(&file->text)[word->value_begin] == '"' ? "\"" : "";
    if (slice_equals(word->value, value))
        return;
    struct text_edit edit = {.start = value[0] ? word->value_begin : word->begin,
                             .end = word->end,
                             .text = value[0] ? export_printf(exporter, "%s%s%s", quote, value, quote) : "",
                             .what = export_printf(exporter, "%.*s", SLICE_ARGUMENTS(word->key)),
                             .before = export_printf(exporter, "%.*s", SLICE_ARGUMENTS(word->value)),
                             .after = value[0] ? value : NULL};
    if (!value[0])
        widen_removal(file, lines, &edit);
    site_edit(patcher, file, edit);
}

static bool change_in_line(struct patcher *patcher, const struct slurm_change *change, struct site_file *file,
                           const struct conf_lines *lines)
{
    bool found = false;
    for (size_t i = 0; i < lines->words.count; i++)
        if (lines->words.items[i].has_sign && names_key(patcher, change, lines->words.items[i].key)) {
            change_word(patcher, change, file, lines, &lines->words.items[i]);
            found = true;
        }
    return found;
}

static void add_word(struct patcher *patcher, const struct slurm_change *change, struct site_file *file, size_t offset,
                     const char *before)
{
    const char *value = slurm_new_value(patcher, change, slice_of(""));
    if (value[0])
        site_edit(patcher, file,
                  (struct text_edit){.start = offset,
                                     .end = offset,
                                     .text = export_printf(&patcher->exporter, "%s%s=%s", before, change->name, value),
                                     .what = change->name,
                                     .after = value});
}

static bool is_entry_of(const struct patcher *patcher, const struct slurm_change *change, const struct site_file *file,
                        const struct conf_lines *lines)
{
    const struct conf_word *first = lines->words.items;
    if (strcmp(change->spelling->kind, "partition") == 0)
        return slice_is_word(first->key, "PartitionName") && slice_equals(first->value, change->change->name);
    const uint32_t line = change->change->before.section->where.line;
    const struct where origin = line && line <= patcher->imported->origins.count
                                    ? patcher->imported->origins.items[line - 1]
                                    : (struct where){0};
    return slice_is_word(first->key, "NodeName") && origin.file && strcmp(origin.file, file->path) == 0 &&
           origin.line == lines->line;
}

static bool holds_settings(const struct conf_lines *lines)
{
    static const char *const ENTRIES[] = {"NodeName", "PartitionName", "NodeSet", "DownNodes",  "FrontendName",
                                          "Name",     "AutoDetect",    "Include", "SwitchName", "BlockName"};
    for (size_t i = 0; i < COUNT_OF(ENTRIES); i++)
        if (slice_is_word(lines->words.items->key, ENTRIES[i]))
            return false;
    return lines->words.items->has_sign;
}

static void weigh_place(const struct slurm_change *change, struct site_file *file, const struct conf_lines *lines,
                        struct conf_insertion *best)
{
    enum { TELLING = 4 };
    const struct slice key = lines->words.items->key;
    size_t likeness = 0;
    while (likeness < key.length && key.text[likeness] == change->name[likeness])
        likeness++;
    likeness = likeness < TELLING ? 0 : likeness;
    if (!best->file || likeness > best->likeness || (likeness == best->likeness && file == best->file))
        *best = (struct conf_insertion){file, line_end(file, lines->words.items[lines->words.count - 1].end), likeness};
}

/* Returns whether the file has the setting, or the partition or nodes that it belongs to. */
static bool patch_file(struct patcher *patcher, const struct slurm_change *change, struct site_file *file,
                       struct conf_insertion *insertion)
{
    const bool is_global = strcmp(change->spelling->kind, "slurm") == 0;
    struct conf_lines lines = {.file = site_text(file)};
    bool found = false;
    while (conf_next_line(&lines)) {
        if (is_global && holds_settings(&lines)) {
            found |= change_in_line(patcher, change, file, &lines);
            weigh_place(change, file, &lines, insertion);
        } else if (!is_global && is_entry_of(patcher, change, file, &lines)) {
            found = true;
            if (!change_in_line(patcher, change, file, &lines))
                add_word(patcher, change, file, lines.words.items[lines.words.count - 1].end, " ");
        }
    }
    patcher->exporter.failed |= lines.out_of_memory;
    conf_lines_free(&lines);
    return found;
}

bool patch_slurm_conf(struct patcher *patcher, const struct slurm_change *change)
{
    struct conf_insertion insertion = {0};
    bool found = false;
    if (strcmp(change->spelling->kind, "slurm") != 0)
        patcher->subject = export_printf(&patcher->exporter, "%s %s", change->change->kind, change->change->name);
    for (size_t i = 0; i < patcher->files.count; i++)
        if (is_conf(patcher->files.items[i]))
            found |= patch_file(patcher, change, patcher->files.items[i], &insertion);
    /* Slurm enforces nothing by default, which an import records only if it also reads accounts. */
    if (!found && strcmp(change->name, "AccountingStorageEnforce") == 0 && same_word(change->now, "none"))
        return false;
    if (!found && insertion.file)
        add_word(patcher, change, insertion.file, insertion.offset, "\n");
    if (found || insertion.file)
        patch_to_do(patcher, "copy slurm.conf to every node, then run `scontrol reconfigure`; a change of a plug-in's "
                             "type needs a restart of slurmctld");
    return found || insertion.file;
}
