/* Files of Key=Value: slurm.conf with what it includes, gres.conf, and the output of `scontrol show`. */
#include "input/import/slurm/site.h"

#include "input/import/slurm/conf_lines.h"
#include "input/import/slurm/topology.h"
#include "model/limits.h"

#include <string.h>
#include <unistd.h>

/* The files being read, innermost first. */
struct inclusion {
    const char *real_path;
    const struct inclusion *outer;
    int depth;
};

static bool has_text(struct slice text, const char *wanted)
{
    return memmem(text.text, text.length, wanted, strlen(wanted));
}

bool is_slurm_conf(struct slice text)
{
    static const char KEYS[] =
        "ClusterName, SlurmctldHost, ControlMachine, NodeName, PartitionName, NodeSet, SelectType, "
        "SelectTypeParameters, GresTypes, AutoDetect, SuspendTime, DefMemPerCPU";
    for (struct slice line, key, value; slice_next(&text, '\n', &line);) {
        char name[32] = "";
        const struct slice whole = line;
        if (!assignment_next(&line, ' ', &key, &value) || whole.text[0] == '#')
            continue;
        if (!slice_is_word(key, "include") && !has_text(whole, "="))
            return false;
        if (key.length < sizeof name)
            memcpy(name, key.text, key.length);
        if (option_listed(KEYS, name) || spelling_named("slurm", name) || same_word(name, "include") ||
            (same_word(name, "Name") && has_text(whole, "File=")))
            return !has_text(key, "_") && !(same_word(name, "include") && value.length);
    }
    return false;
}

bool is_scontrol_config(struct slice text)
{
    return has_text(text, "Configuration data as of") && has_text(text, "\nAccountingStorage");
}

bool is_scontrol_listing(struct slice text)
{
    struct slice rest = text, key, value;
    if (!assignment_next(&rest, ' ', &key, &value))
        return false;
    return (slice_equals(key, "NodeName") && has_text(text, " CPUTot=")) ||
           (slice_equals(key, "PartitionName") && has_text(text, " TotalNodes=")) ||
           (slice_equals(key, "ReservationName") && has_text(text, " StartTime="));
}

static void add_fields(struct slurm_site *site, const struct conf_lines *lines, const char *file)
{
    for (size_t i = 0; i < lines->words.count && !import_failed(site->importer); i++) {
        const struct conf_word *word = &lines->words.items[i];
        site_field(site, word->key, word->value, (struct where){file, word->line});
    }
}

/* A line named DEFAULT holds for the later ones of its kind. */
static void read_entry(struct slurm_site *site, enum record_kind kind, const struct value **defaults,
                       const struct conf_lines *lines, struct where where)
{
    FOR_EACH_VALUE (field, *defaults)
        site_field(site, slice_of(field->key), slice_of(field->text), field->where);
    add_fields(site, lines, where.file);
    if (slice_is_word(lines->words.items[0].value, "default"))
        *defaults = site_end_record(site, where);
    else
        site_add_record(site, kind, where);
}

/* The last value of a key counts, in a file and all that it includes. So each setting is a record of its own, which a
 * later one replaces. */
static void read_setting(struct slurm_site *site, const struct conf_word *word, const char *file)
{
    const struct where where = {file, word->line};
    const char *key = site_lower_case(site, import_printf(site->importer, "%.*s", SLICE_ARGUMENTS(word->key)));
    const size_t known = site->setting_keys.texts.count;
    const uint32_t index = names_intern(&site->setting_keys, key, strlen(key));
    site_field(site, word->key, word->value, where);
    site_add_record(site, RECORD_SETTINGS, where);
    if (!import_allocated(site->importer, index != NO_NAME) || import_failed(site->importer) || index == known)
        return;
    struct value *settings = site->records[RECORD_SETTINGS].items;
    const size_t last = --site->records[RECORD_SETTINGS].count;
    settings[last - known + index] = settings[last];
}

static bool describes_gres(const struct conf_lines *lines)
{
    for (size_t i = 0; i < lines->words.count; i++)
        if (slice_is_word(lines->words.items[i].key, "Name") || slice_is_word(lines->words.items[i].key, "AutoDetect"))
            return true;
    return false;
}

static void read_lines(struct slurm_site *site, const struct source *file, const struct inclusion *outer,
                       struct where from);

/* A copy of a site's files has them side by side, whatever folder the line names. */
static const char *included_path(struct slurm_site *site, const char *written, const char *including)
{
    struct importer *importer = site->importer;
    const struct value *cluster = site_setting(site, "ClusterName");
    const char *mark = strstr(written, "%c");
    if (mark && cluster)
        written = import_printf(importer, "%.*s%s%s", (int)(mark - written), written, cluster->text, mark + 2);
    const int folder = (int)(basename(including) - including);
    const char *path = written[0] == '/' ? written : import_printf(importer, "%.*s%s", folder, including, written);
    return access(path, F_OK) == 0 ? path : import_printf(importer, "%.*s%s", folder, including, basename(written));
}

static void read_line(struct slurm_site *site, const struct conf_lines *lines, struct where where,
                      const struct inclusion *inclusion)
{
    const struct conf_word *words = lines->words.items;
    const struct slice key = words[0].key;
    if (slice_is_word(key, "include") && lines->words.count > 1) {
        const char *written = import_printf(site->importer, "%.*s", SLICE_ARGUMENTS(words[1].key));
        read_lines(site, &(struct source){.path = included_path(site, written, where.file)}, inclusion, where);
    } else if (!words[0].has_sign) {
        fail_at(site->importer->error, where, "\"%.200s\" is no line of slurm.conf; write Key=Value",
                text_string(&lines->joined));
    } else if (describes_gres(lines)) {
        add_fields(site, lines, where.file);
        site_add_record(site, RECORD_GRES, where);
    } else if (is_topology_key(key)) {
        add_fields(site, lines, where.file);
        site_add_record(site, RECORD_TOPOLOGY, where);
    } else if (slice_is_word(key, "NodeName")) {
        read_entry(site, RECORD_NODES, &site->node_defaults, lines, where);
    } else if (slice_is_word(key, "PartitionName")) {
        read_entry(site, RECORD_PARTITION, &site->partition_defaults, lines, where);
    } else if (slice_is_word(key, "NodeSet") || slice_is_word(key, "DownNodes")) {
        add_fields(site, lines, where.file);
        site_add_record(site, slice_is_word(key, "NodeSet") ? RECORD_NODE_SET : RECORD_NODE_STATE, where);
    } else if (!slice_is_word(key, "FrontendName")) {
        for (size_t i = 0; i < lines->words.count && !import_failed(site->importer); i++)
            read_setting(site, &words[i], where.file);
    }
}

/* False for a file that was read before, such as one that is both included and named. */
static bool enter(struct slurm_site *site, const char *path, struct inclusion *inclusion, struct where from)
{
    struct importer *importer = site->importer;
    char *real = realpath(path, NULL);
    inclusion->real_path = import_printf(importer, "%s", real ? real : path);
    free(real);
    for (const struct inclusion *outer = inclusion->outer; outer; outer = outer->outer)
        if (strcmp(outer->real_path, inclusion->real_path) == 0)
            return fail_at(importer->error, from, "including %s again makes a cycle; remove this line", path);
    if (inclusion->depth > MOST_INCLUDE_DEPTH)
        return fail_at(importer->error, from, "includes nest more than %d deep, which is the limit",
                       MOST_INCLUDE_DEPTH);
    const size_t known = site->read_files.texts.count;
    const uint32_t index = names_intern(&site->read_files, inclusion->real_path, strlen(inclusion->real_path));
    return import_allocated(importer, index != NO_NAME) && index == known;
}

/* An included file has no text yet. */
static void read_lines(struct slurm_site *site, const struct source *file, const struct inclusion *outer,
                       struct where from)
{
    struct inclusion inclusion = {.outer = outer, .depth = outer ? outer->depth + 1 : 0};
    if (!enter(site, file->path, &inclusion, from))
        return;
    struct conf_lines lines = {.file = outer ? source_included(site->importer, file->path, from) : file->text};
    while (!import_failed(site->importer) && conf_next_line(&lines))
        read_line(site, &lines, (struct where){file->path, lines.line}, &inclusion);
    import_allocated(site->importer, !lines.out_of_memory);
    conf_lines_free(&lines);
}

void read_slurm_conf(struct slurm_site *site, const struct source *file)
{
    read_lines(site, file, NULL, (struct where){file->path, 0});
    names_free(&site->setting_keys);
}

void read_scontrol_config(struct slurm_site *site, const struct source *file)
{
    struct slice text = file->text, line, key;
    for (struct where where = {file->path, 1}; line_next(&text, &line); where.line++)
        if (has_text(line, "=") && slice_next(&line, '=', &key)) {
            site_field(site, key, slice_trim(line), where);
            site_add_record(site, RECORD_SETTINGS, where);
        }
}

/* These hold free text up to the end of their line. */
static bool is_remark(struct slice key)
{
    return slice_equals(key, "Reason") || slice_equals(key, "Comment") || slice_equals(key, "Extra");
}

/* Reason=replace fan [root@2025-03-04T10:00:00] says since when a node has been out. */
static void read_reason(struct slurm_site *site, struct slice reason, struct where where)
{
    const char *mark = reason.length ? memrchr(reason.text, '@', reason.length) : NULL;
    const char *close = mark ? memchr(mark, ']', (size_t)(reason.text + reason.length - mark)) : NULL;
    if (close)
        site_field(site, slice_of("ReasonTime"), (struct slice){mark + 1, (size_t)(close - mark - 1)}, where);
}

static enum record_kind kind_begun_by(struct slice key)
{
    return slice_equals(key, "NodeName")          ? RECORD_NODES
           : slice_equals(key, "PartitionName")   ? RECORD_PARTITION
           : slice_equals(key, "ReservationName") ? RECORD_RESERVATION
                                                  : RECORD_KINDS;
}

void read_scontrol_listing(struct slurm_site *site, const struct source *file)
{
    struct slice text = file->text, line, key, value;
    struct where start = {file->path, 1};
    enum record_kind kind = RECORD_NODES;
    for (struct where where = start; line_next(&text, &line); where.line++)
        for (bool first = true; assignment_next(&line, ' ', &key, &value); first = false) {
            if (slice_equals(key, "Reason"))
                read_reason(site, line, where);
            if (is_remark(key))
                break;
            /* A reservation of single cores lists them under NodeName. */
            if (first && kind_begun_by(key) != RECORD_KINDS &&
                (kind != RECORD_RESERVATION || kind_begun_by(key) == kind)) {
                if (site->fields.count)
                    site_add_record(site, kind, start);
                kind = kind_begun_by(key);
                start = where;
            }
            if (value.length)
                site_field(site, key, value, where);
        }
    site_add_record(site, kind, start);
}
