/* Changes of accounts, users and QOSs, placed in a dump of sacctmgr, in its listings with bars, and in scripts of its
 * commands. These live in Slurm's database, so each change also gives the command that makes it. */
#include "export/onto/slurm.h"

#include "input/import/slurm/site.h"

#include <string.h>
#include <strings.h>

struct database_patch {
    struct patcher *patcher;
    const struct slurm_change *change;
    struct site_file *file;
    bool is_qos, found;
};

static size_t offset_in(const struct site_file *file, const char *at)
{
    return (size_t)(at - text_string(&file->text));
}

static bool is_named(struct slice typed, const char *name)
{
    typed = slice_trim(typed);
    return typed.length == strlen(name) && strncasecmp(typed.text, name, typed.length) == 0;
}

static bool names_key(const struct database_patch *patch, struct slice key)
{
    const char *typed = export_printf(&patch->patcher->exporter, "%.*s", SLICE_ARGUMENTS(slice_trim(key)));
    return spelling_named(patch->change->spelling->kind, typed) == patch->change->spelling;
}

/* `none` is how this kind of file says that nothing is set. */
static void change_value(struct database_patch *patch, struct slice old, const char *none)
{
    const char *value = slurm_new_value(patch->patcher, patch->change, old);
    const char *text = value[0] ? value : none;
    const size_t start = offset_in(patch->file, old.text);
    if (!slice_equals(old, text))
        site_edit(
            patch->patcher, patch->file,
            (struct text_edit){
                .start = start,
                .end = start + old.length,
                .text = text,
                .what = patch->change->name,
                .before = old.length ? export_printf(&patch->patcher->exporter, "%.*s", SLICE_ARGUMENTS(old)) : NULL,
                .after = value[0] ? value : NULL});
}

/* A colon parts a dump's options, and also stands inside a time or a TRES such as gres/gpu:a100=2. */
static bool next_dump_option(struct slice *line, struct slice *key, struct slice *value)
{
    if (!assignment_next(line, ':', key, value))
        return false;
    for (struct slice rest = *line, next_key, next_value;
         value->length && value->text[-1] == '=' && assignment_next(&rest, ':', &next_key, &next_value); *line = rest) {
        const char *slash = memrchr(value->text, '/', value->length);
        if (next_value.length && (!slash || memchr(slash, '=', (size_t)(value->text + value->length - slash))))
            break;
        const struct slice last = next_value.length ? next_value : next_key;
        value->length = (size_t)(last.text + last.length - value->text);
    }
    return true;
}

static void patch_dump_line(struct database_patch *patch, struct slice options, size_t end)
{
    const struct slurm_change *change = patch->change;
    /* sacctmgr loads a time only under its long name, and it holds colons. */
    const char *name = strcmp(change->name, "MaxWall") == 0 ? "MaxWallDurationPerJob" : change->name;
    const char *quote = strchr(change->now, ':') ? "'" : "";
    bool has_key = false;
    patch->found = true;
    for (struct slice key, value; next_dump_option(&options, &key, &value);)
        if (value.length && names_key(patch, key)) {
            change_value(patch, value, "-1");
            has_key = true;
        }
    if (!has_key && change->now[0])
        site_edit(patch->patcher, patch->file,
                  (struct text_edit){
                      .start = end,
                      .end = end,
                      .text = export_printf(&patch->patcher->exporter, ":%s=%s%s%s", name, quote, change->now, quote),
                      .what = change->name,
                      .after = change->now});
}

static void patch_dump(struct database_patch *patch)
{
    const char *own = patch->change->change->name, *user = patch->change->user;
    struct slice parent = slice_of("root");
    for (struct slice text = site_text(patch->file), line, heading, name, unused; line_next(&text, &line);) {
        const size_t end = offset_in(patch->file, line.text + line.length);
        if (!line.length || line.text[0] == '#' || !slice_next(&line, '-', &heading) ||
            !assignment_next(&line, ':', &name, &unused))
            continue;
        if (slice_is_word(heading, "Parent"))
            parent = name;
        else if (user ? slice_is_word(heading, "User") && is_named(name, user) && is_named(parent, own)
                      : (slice_is_word(heading, patch->is_qos ? "QOS" : "Account") && is_named(name, own)) ||
                            (!patch->is_qos && slice_is_word(heading, "Cluster") && strcmp(own, "root") == 0))
            patch_dump_line(patch, line, end);
    }
}

/* The cell of a row under the first header that is `wanted`, or with NULL, that names the key. No text if none does. */
static struct slice cell_under(const struct database_patch *patch, struct slice header, struct slice row,
                               const char *wanted)
{
    for (struct slice title; slice_next(&header, '|', &title);) {
        const char *bar = memchr(row.text, '|', row.length);
        const struct slice cell = {row.text, bar ? (size_t)(bar - row.text) : row.length};
        if (wanted ? slice_is_word(title, wanted) : names_key(patch, title))
            return cell;
        if (!bar)
            break;
        row = (struct slice){bar + 1, row.length - cell.length - 1};
    }
    return (struct slice){0};
}

static void patch_listing(struct database_patch *patch)
{
    const struct slurm_change *change = patch->change;
    struct slice text = site_text(patch->file), header = {0};
    while (!header.length && line_next(&text, &header))
        continue;
    for (struct slice row; line_next(&text, &row);) {
        const struct slice name = cell_under(patch, header, row, patch->is_qos ? "Name" : "Account");
        const struct slice user = cell_under(patch, header, row, "User"), cell = cell_under(patch, header, row, NULL);
        if (!name.text || !cell.text || !is_named(name, change->change->name) || (patch->is_qos && user.text) ||
            !is_named(user.text ? user : slice_of(""), change->user ? change->user : ""))
            continue;
        patch->found = true;
        change_value(patch, cell, change->spelling->form == FORM_PREEMPT_MODE ? "cluster" : "");
    }
}

/* Slurm changes only the items of a TRES list that a command names, and -1 clears one. */
static const char *value_for_command(struct patcher *patcher, const struct slurm_change *change)
{
    const enum form form = change->spelling->form;
    struct text value = {0};
    text_printf(&value, "%s", change->now);
    for (struct slice rest = slice_of(form == FORM_TRES ? change->was : ""), name, amount;
         option_next(&rest, &name, &amount);)
        if (!option_listed(change->now, export_printf(&patcher->exporter, "%.*s", SLICE_ARGUMENTS(name))))
            text_printf(&value, "%s%.*s=-1", value.bytes.count ? "," : "", SLICE_ARGUMENTS(name));
    if (!value.bytes.count || same_word(change->now, "UNLIMITED")) {
        text_clear(&value);
        text_printf(&value, "%s",
                    form == FORM_PREEMPT_MODE         ? "cluster"
                    : strcmp(change->name, "Preempt") ? "-1"
                                                      : "''");
    }
    return export_keep(&patcher->exporter, &value);
}

/* In quotes where a shell needs them. */
static const char *shell_word(struct patcher *patcher, const char *word)
{
    struct text quoted = {0};
    if (!word[strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-@")])
        return word;
    for (; *word; word++)
        text_append(&quoted, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    return export_printf(&patcher->exporter, "'%s'", export_keep(&patcher->exporter, &quoted));
}

static const char *command_for(const struct database_patch *patch)
{
    struct patcher *patcher = patch->patcher;
    const struct slurm_change *change = patch->change;
    const char *name = shell_word(patcher, change->change->name);
    const char *whom =
        change->user ? export_printf(&patcher->exporter, "user where name=%s account=%s",
                                     shell_word(patcher, change->user), name)
                     : export_printf(&patcher->exporter, "%s where name=%s", patch->is_qos ? "qos" : "account", name);
    return export_printf(&patcher->exporter, "sacctmgr -i modify %s set %s=%s", whom, change->name,
                         value_for_command(patcher, change));
}

/* A later command goes before an earlier one, so a script gains a line. */
static void patch_script(struct database_patch *patch)
{
    const char *text = text_string(&patch->file->text), *command = command_for(patch);
    const size_t end = patch->file->text.bytes.count;
    const bool ends_line = end && text[end - 1] == '\n';
    patch->found = true;
    for (struct slice rest = site_text(patch->file), line; line_next(&rest, &line);)
        if (slice_equals(line, command))
            return;
    site_edit(patch->patcher, patch->file,
              (struct text_edit){.start = end,
                                 .end = end,
                                 .text = export_printf(&patch->patcher->exporter, ends_line ? "%s\n" : "\n%s", command),
                                 .what = patch->change->name,
                                 .before = patch->change->was[0] ? patch->change->was : NULL,
                                 .after = patch->change->now[0] ? patch->change->now : NULL});
}

bool patch_slurm_database(struct patcher *patcher, const struct slurm_change *change)
{
    struct database_patch patch = {patcher, change, .is_qos = strcmp(change->change->kind, "qos") == 0};
    bool has_fixed_width = false;
    patcher->subject =
        change->user
            ? export_printf(&patcher->exporter, "user %s in %s", change->user, change->change->name)
            : export_printf(&patcher->exporter, "%s %s", patch.is_qos ? "qos" : "account", change->change->name);
    if (patch.is_qos && change->spelling->form == FORM_PREEMPT_MODE && strcmp(change->now, "off") == 0)
        patch_refuse(patcher, "in a QOS, Slurm takes off for the cluster's mode");
    for (size_t i = 0; i < patcher->files.count; i++) {
        patch.file = patcher->files.items[i];
        const struct slice text = patch.file->syntax == SYNTAX_SLURM ? site_text(patch.file) : slice_of("");
        if (is_sacctmgr_dump(text))
            patch_dump(&patch);
        else if (is_sacctmgr_script(text))
            patch_script(&patch);
        else if (listing_of(text) == LISTING_FIXED)
            has_fixed_width = true;
        else if (listing_of(text) == LISTING_PARSABLE || listing_of(text) == LISTING_SHARES)
            patch_listing(&patch);
    }
    if (patch.found)
        patch_to_do(patcher, command_for(&patch));
    else if (has_fixed_width && change->change->before.setting)
        patch_refuse(patcher, "a listing of fixed width cannot be changed; use `sacctmgr dump`, or list it with -P");
    return patch.found;
}
