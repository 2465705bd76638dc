/* Associations as teams and their users, and QOSs. */
#include "input/import/slurm/site.h"

#include "input/import/carried.h"

#include <string.h>

struct outline_section *site_qos(struct slurm_site *site, const char *name, struct where where)
{
    struct importer *importer = site->importer;
    name = carried_name(importer, "qos", name);
    if (!outline_find(&importer->outline, "qos", name) && strcmp(name, "normal") != 0)
        import_note(importer, NOTE_ASSUMED, where, UNDEFINED_QOS);
    return import_section(importer, "qos", name, where);
}

/* Whether a fixed-width listing cut the name. That does no harm if a fuller file came before it. */
static bool is_cut(struct slurm_site *site, enum record_kind kind, const struct value *name)
{
    if (!name || name->text[strlen(name->text) - 1] != '+')
        return false;
    if (site->records[kind].items[0].where.file == name->where.file)
        fail_at(site->importer->error, name->where, "the name \"%s\" is cut short; list it again with -P", name->text);
    return true;
}

/* A command may name several at once: `add user ann,bob`. */
static bool next_name(struct slurm_site *site, struct slice *names, const char *kind, const char **out)
{
    struct slice name;
    if (!slice_next(names, ',', &name))
        return false;
    *out = carried_name(site->importer, kind, import_printf(site->importer, "%.*s", SLICE_ARGUMENTS(name)));
    return !import_failed(site->importer);
}

/* The first pass declares them all, since one may preempt a later one. */
static void write_qoses(struct slurm_site *site, bool with_keys)
{
    for (size_t i = 0; i < site->records[RECORD_QOS].count; i++) {
        const struct value *record = &site->records[RECORD_QOS].items[i], *field = record_field(record, "Name");
        const char *name;
        if (!field)
            fail_at(site->importer->error, record->where, "this QOS has no name");
        for (struct slice names = slice_of(field && !is_cut(site, RECORD_QOS, field) ? field->text : "");
             next_name(site, &names, "qos", &name);) {
            struct outline_section *qos = import_section(site->importer, "qos", name, record->where);
            if (with_keys)
                site_write_keys(site, record, qos, "");
        }
    }
}

static bool is_of_cluster(struct slurm_site *site, const struct value *record, const char **cluster)
{
    const char *own = record_text(record, "Cluster");
    const size_t length = strcspn(own, "+");
    if (!(*cluster)[0] && !own[length])
        *cluster = own;
    if (!own[0] || !(*cluster)[0] ||
        (own[length] ? strncasecmp(own, *cluster, length) : strcasecmp(own, *cluster)) == 0)
        return true;
    import_note(site->importer, NOTE_WARNING, record->where,
                "the associations of cluster %s are left out, as this is %s", own, *cluster);
    return false;
}

/* A user is written even with no setting of its own, as the number of users scales every fair-share factor. */
static void write_user(struct slurm_site *site, const struct value *record, struct outline_section *team,
                       const char *user)
{
    struct importer *importer = site->importer;
    const char *prefix = import_printf(importer, "user.%s.", user);
    if (strcmp(user, "root") != 0 || strcmp(team->name, "root") != 0)
        outline_default(&importer->outline, team, import_printf(importer, "%sshares", prefix), record->where, "1");
    site_write_keys(site, record, team, prefix);
}

static void write_association(struct slurm_site *site, const struct value *record, const char *account)
{
    struct importer *importer = site->importer;
    struct outline_section *team = import_section(importer, "team", account, record->where);
    const struct value *users = record_field(record, "User"),
                       *parent = record_field(record, "Parent, ParName, ParentName");
    const char *user;
    team->is_optional = strcmp(account, "root") == 0;
    for (struct slice names = slice_of(users ? users->text : ""); next_name(site, &names, "user", &user);)
        write_user(site, record, team, user);
    if (users)
        return;
    if (parent && !is_cut(site, RECORD_ASSOCIATION, parent) && strcmp(parent->text, "root") != 0) {
        const char *above = carried_name(importer, "team", parent->text);
        outline_default(&importer->outline, team, "parent", parent->where, above);
        import_section(importer, "team", above, parent->where);
    }
    site_write_keys(site, record, team, "");
}

void site_write_accounts(struct slurm_site *site)
{
    const struct value *named = site_setting(site, "ClusterName");
    const char *cluster = named ? named->text : "", *account;
    const struct value *flat = NULL;
    bool knows_parents = false;
    write_qoses(site, false);
    write_qoses(site, true);
    for (size_t i = 0; i < site->records[RECORD_ASSOCIATION].count; i++) {
        const struct value *record = &site->records[RECORD_ASSOCIATION].items[i],
                           *accounts = record_field(record, "Account, DefaultAccount");
        if (!accounts)
            import_note(site->importer, NOTE_WARNING, record->where,
                        "an association that names no account is left out");
        if (!accounts || !is_of_cluster(site, record, &cluster) || is_cut(site, RECORD_ASSOCIATION, accounts) ||
            is_cut(site, RECORD_ASSOCIATION, record_field(record, "User")))
            continue;
        knows_parents |= record_field(record, "Parent, ParName, ParentName") != NULL;
        flat = !flat && record_field(record, "Share") ? record : flat;
        for (struct slice names = slice_of(accounts->text); next_name(site, &names, "team", &account);)
            write_association(site, record, account);
    }
    if (flat && !knows_parents)
        import_note(site->importer, NOTE_ASSUMED, flat->where,
                    "every account is directly under root; `sacctmgr dump` or `sacctmgr -P show assoc tree` tells");
}
