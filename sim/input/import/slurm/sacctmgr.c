/* What `sacctmgr dump` writes, and scripts of sacctmgr commands. */
#include "input/import/slurm/site.h"

#include "input/import/marks.h"

#include <string.h>

/* "Account - 'eng':Fairshare=60" gives Account, and leaves what follows the dash. */
static bool take_dump_heading(struct slice *line, struct slice *heading)
{
    return memchr(line->text, '-', line->length) && slice_next(line, '-', heading) &&
           (slice_is_word(*heading, "Cluster") || slice_is_word(*heading, "Parent") ||
            slice_is_word(*heading, "Account") || slice_is_word(*heading, "User") || slice_is_word(*heading, "QOS"));
}

bool is_sacctmgr_dump(struct slice text)
{
    for (struct slice line, heading; slice_next(&text, '\n', &line);)
        if (line.length && line.text[0] != '#')
            return take_dump_heading(&line, &heading) &&
                   (slice_is_word(heading, "Cluster") || slice_is_word(heading, "QOS")) && slice_trim(line).length &&
                   (slice_trim(line).text[0] == '\'' || memchr(line.text, '=', line.length));
    return false;
}

static bool ends_in_gres_name(struct slice tres)
{
    const char *slash = memrchr(tres.text, '/', tres.length);
    return slash && !memchr(slash, '=', (size_t)(tres.text + tres.length - slash));
}

/* Colons part the options, and also stand inside a time or a TRES such as gres/gpu:a100=2. */
static void add_dump_options(struct slurm_site *site, struct slice line, struct where where)
{
    struct slice key = {0}, value = slice_of(""), next_key, next_value;
    while (assignment_next(&line, ':', &next_key, &next_value)) {
        const bool is_unquoted = value.length && value.text[-1] == '=';
        if (is_unquoted && (!next_value.length || ends_in_gres_name(value))) {
            const struct slice last = next_value.length ? next_value : next_key;
            value.length = (size_t)(last.text + last.length - value.text);
        } else {
            key = next_key;
            value = next_value;
        }
        site_field(site, key, value, where);
    }
}

static void read_dump_line(struct slurm_site *site, struct slice line, struct where where, struct slice *cluster,
                           struct slice *parent)
{
    struct slice heading, name, unused;
    if (!take_dump_heading(&line, &heading) || !assignment_next(&line, ':', &name, &unused)) {
        fail_at(site->importer->error, where,
                "a line of a dump begins with Cluster, Parent, Account, User or QOS, a dash and a name");
        return;
    }
    if (slice_is_word(heading, "Parent")) {
        *parent = name;
        return;
    }
    add_dump_options(site, line, where);
    if (slice_is_word(heading, "QOS")) {
        site_field(site, slice_of("Name"), name, where);
        site_add_record(site, RECORD_QOS, where);
        return;
    }
    if (slice_is_word(heading, "Cluster")) {
        *cluster = name;
        *parent = slice_of("root");
    }
    site_field(site, slice_of("Cluster"), *cluster, where);
    site_field(site, slice_of(slice_is_word(heading, "Account") ? "Parent" : "Account"), *parent, where);
    site_field(site, heading, name, where);
    site_add_record(site, RECORD_ASSOCIATION, where);
}

void read_sacctmgr_dump(struct slurm_site *site, const struct source *file)
{
    struct slice text = file->text, line, cluster = slice_of(""), parent = slice_of("root");
    for (struct where where = {file->path, 1}; !import_failed(site->importer) && line_next(&text, &line); where.line++)
        if (line.length && line.text[0] != '#')
            read_dump_line(site, line, where, &cluster, &parent);
}

/* Leaves the words after `sacctmgr`. */
static bool take_command(struct slice *line)
{
    struct slice word, value;
    const size_t mark = strlen(SACCTMGR_MARK);
    if (line->length > mark && memcmp(line->text, SACCTMGR_MARK, mark) == 0)
        *line = (struct slice){line->text + mark, line->length - mark};
    return assignment_next(line, ' ', &word, &value) && slice_equals(word, "sacctmgr");
}

bool is_sacctmgr_script(struct slice text)
{
    for (struct slice line; slice_next(&text, '\n', &line);)
        if (line.length && line.text[0] != '#' && take_command(&line))
            return true;
    return false;
}

static struct slice next_word(struct slice *line)
{
    struct slice word, value;
    while (assignment_next(line, ' ', &word, &value))
        if (word.length && word.text[0] != '-')
            return word;
    return slice_of("");
}

static void read_command(struct slurm_site *site, struct slice line, struct where where)
{
    const struct slice verb = next_word(&line), thing = next_word(&line);
    const bool is_qos = slice_is_word(thing, "qos");
    const struct slice own_key = is_qos ? slice_of("Name") : thing;
    if (!(slice_is_word(verb, "add") || slice_is_word(verb, "create") || slice_is_word(verb, "modify")) ||
        !(is_qos || slice_is_word(thing, "account") || slice_is_word(thing, "user"))) {
        import_note(site->importer, NOTE_WARNING, where, "`sacctmgr %.*s %.*s` is left out", SLICE_ARGUMENTS(verb),
                    SLICE_ARGUMENTS(thing));
        return;
    }
    for (struct slice key, value; assignment_next(&line, ' ', &key, &value) && !(key.length && key.text[0] == '#');) {
        if (value.length)
            site_field(site, slice_is_word(key, "name") ? own_key : key, value, where);
        else if (!slice_is_word(key, "where") && !slice_is_word(key, "set") && key.length && key.text[0] != '-')
            site_field(site, own_key, key, where);
    }
    site_add_record(site, is_qos ? RECORD_QOS : RECORD_ASSOCIATION, where);
}

void read_sacctmgr_script(struct slurm_site *site, const struct source *file)
{
    struct slice text = file->text, line;
    for (struct where where = {file->path, 1}; !import_failed(site->importer) && line_next(&text, &line); where.line++)
        if (take_command(&line))
            read_command(site, line, where);
}
