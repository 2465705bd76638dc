#include "input/import/slurm/unmodelled.h"

#include "model/limits.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_NAMED_OWNERS = 3, MOST_JOB_OWNERS = 64 };

struct unmodelled_setting {
    const char *what;
    struct where where;
    enum job_scope scope;
    const struct outline_section *named[MOST_NAMED_OWNERS];
    size_t owners, order;
    uint64_t jobs;
};

/* Interned by its bytes. */
struct setting_owner {
    size_t setting;
    const struct outline_section *section;
};

/* The sections whose settings reach the jobs of one request. */
struct job_owners {
    const struct outline_section *all[MOST_JOB_OWNERS];
    size_t count;
};

void site_unmodelled(struct slurm_site *site, struct where where, enum job_scope scope, const char *what)
{
    struct importer *importer = site->importer;
    const char *key = site_lower_case(site, import_printf(importer, "%s %s", site->owner->kind, what));
    const uint32_t index = names_intern(&site->unmodelled_keys, key, strlen(key));
    const struct unmodelled_setting fresh = {.what = what, .where = where, .scope = scope, .order = index};
    if (!import_allocated(importer,
                          index != NO_NAME && (index < site->unmodelled.count || VECTOR_PUSH(site->unmodelled, fresh))))
        return;
    const struct setting_owner owner = {index, site->owner};
    const size_t known = site->unmodelled_owners.texts.count;
    const uint32_t pair = names_intern(&site->unmodelled_owners, &owner, sizeof owner);
    struct unmodelled_setting *setting = &site->unmodelled.items[index];
    if (import_allocated(importer, pair != NO_NAME) && pair == known && setting->owners++ < MOST_NAMED_OWNERS)
        setting->named[setting->owners - 1] = site->owner;
}

static const struct outline_section *add_owner(const struct outline *outline, struct job_owners *owners,
                                               const char *kind, struct slice name)
{
    char text[MOST_NAME_BYTES + 1] = {0};
    memcpy(text, name.text, name.length < MOST_NAME_BYTES ? name.length : MOST_NAME_BYTES);
    const struct outline_section *section = outline_find(outline, kind, text);
    if (!section || owners->count == MOST_JOB_OWNERS)
        return NULL;
    return owners->all[owners->count++] = section;
}

static struct slice value_of(const struct outline *outline, const struct outline_section *section, const char *key)
{
    const char *value = section ? outline_value(outline, section, key) : NULL;
    return slice_of(value ? value : "");
}

static void find_owners(const struct slurm_site *site, const struct request *request, struct job_owners *out)
{
    const struct outline *outline = &site->importer->outline;
    const struct trace *trace = site->importer->trace;
    const char *qos = trace_word(trace, request->qos), *partitions = trace_word(trace, request->partition);
    add_owner(outline, out, "slurm", slice_of(""));
    add_owner(outline, out, "qos", slice_of(qos ? qos : "normal"));
    const struct outline_section *team =
        add_owner(outline, out, "team", slice_of(trace->teams.texts.items[request->team]));
    while (team)
        team = add_owner(outline, out, "team", value_of(outline, team, "parent"));
    add_owner(outline, out, "team", slice_of("root"));
    const char *reservation = trace_word(trace, request->reservation);
    if (reservation)
        add_owner(&site->seen, out, "reservation", slice_of(reservation));
    partitions = partitions ? partitions : site->default_partition ? site->default_partition->name : "";
    for (struct slice rest = slice_of(partitions), name;
         slice_next(&rest, strchr(partitions, ',') ? ',' : '|', &name);) {
        const struct outline_section *partition = add_owner(outline, out, "partition", name);
        add_owner(outline, out, "qos", value_of(outline, partition, "QOS"));
        for (struct slice nodesets = value_of(outline, partition, "nodesets"), id; slice_next(&nodesets, ',', &id);)
            add_owner(outline, out, "nodeset", id);
    }
}

static bool touches(const struct slurm_site *site, size_t setting, const struct request *request,
                    const struct job_owners *owners)
{
    const enum job_scope scope = site->unmodelled.items[setting].scope;
    if ((scope == JOBS_OF_SEVERAL_NODES && request->count < 2) ||
        (scope == JOBS_WITH_GPUS && !request_total(request, SIM_GPU)) ||
        (scope == JOBS_WITHOUT_MEMORY && request_total(request, SIM_MEMORY)))
        return false;
    for (size_t i = 0; i < owners->count; i++) {
        const struct setting_owner owner = {setting, owners->all[i]};
        if (names_find(&site->unmodelled_owners, &owner, sizeof owner) != NO_NAME)
            return true;
    }
    /* Without partitions, any job may use any node. */
    return strcmp(site->unmodelled.items[setting].named[0]->kind, "nodeset") == 0 &&
           !site->records[RECORD_PARTITION].count;
}

static void count_jobs(struct slurm_site *site)
{
    const struct trace *trace = site->importer->trace;
    uint32_t *jobs = arena_array(&site->importer->arena, trace->requests.texts.count, sizeof *jobs);
    if (!import_allocated(site->importer, jobs))
        return;
    for (size_t i = 0; i < trace->jobs.count; i++)
        jobs[trace->jobs.items[i].request]++;
    for (uint32_t request = 0; request < trace->requests.texts.count; request++) {
        struct job_owners owners = {0};
        find_owners(site, trace_request(trace, request), &owners);
        for (size_t i = 0; i < site->unmodelled.count; i++)
            site->unmodelled.items[i].jobs +=
                touches(site, i, trace_request(trace, request), &owners) ? jobs[request] : 0;
    }
}

/* Without a trace, the cluster's own settings come first, and then those that most sections have. */
static int by_reach(const void *left, const void *right)
{
    const struct unmodelled_setting *a = left, *b = right;
    const size_t a_owners = a->named[0]->name[0] ? a->owners : SIZE_MAX;
    const size_t b_owners = b->named[0]->name[0] ? b->owners : SIZE_MAX;
    if (a->jobs != b->jobs)
        return a->jobs > b->jobs ? -1 : 1;
    return a_owners != b_owners ? (a_owners > b_owners ? -1 : 1) : (a->order > b->order) - (a->order < b->order);
}

static void note_setting(struct importer *importer, const struct unmodelled_setting *setting)
{
    struct text line = {0};
    const char *kind = strcmp(setting->named[0]->kind, "team") == 0 ? "account" : setting->named[0]->kind;
    import_not_kept(importer, setting->what);
    text_printf(&line, "%s", setting->what);
    if (setting->named[0]->name[0])
        text_printf(&line, " of %s", kind);
    for (size_t i = 0; setting->named[0]->name[0] && i < setting->owners && i < MOST_NAMED_OWNERS; i++)
        text_printf(&line, "%s %s", i ? "," : "", setting->named[i]->name);
    if (setting->owners > MOST_NAMED_OWNERS)
        text_printf(&line, " and %zu more", setting->owners - MOST_NAMED_OWNERS);
    if (importer->trace)
        text_printf(&line, " (touches %" PRIu64 " of %zu jobs)", setting->jobs, importer->trace->jobs.count);
    import_note(importer, NOTE_NOT_MODELLED, setting->where, "%s", import_keep(importer, &line));
}

void site_list_unmodelled(struct slurm_site *site)
{
    if (site->unmodelled.count && !import_failed(site->importer)) {
        if (site->importer->trace)
            count_jobs(site);
        qsort(site->unmodelled.items, site->unmodelled.count, sizeof *site->unmodelled.items, by_reach);
        for (size_t i = 0; i < site->unmodelled.count; i++)
            note_setting(site->importer, &site->unmodelled.items[i]);
    }
    VECTOR_FREE(site->unmodelled);
    names_free(&site->unmodelled_keys);
    names_free(&site->unmodelled_owners);
}
