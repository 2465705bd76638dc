/* The sacctmgr commands. Each thing is added and then modified, so that they also update a database that has it. */
#include "export/slurm.h"

#include <inttypes.h>
#include <string.h>

#define SACCTMGR "sacctmgr -i "

static const char *account_name(struct exporter *exporter, const char *team)
{
    return export_name(exporter, "team", team, SLURM_NAME);
}

static void write_change(struct exporter *exporter, const char *what, struct text *assignments, struct text *out)
{
    const char *changes = export_keep(exporter, assignments);
    if (changes[0])
        text_printf(out, SACCTMGR "modify %s set%s\n", what, changes);
}

static void add_qos(struct exporter *exporter, const struct section *qos, struct text *out)
{
    const char *name = export_name(exporter, "qos", qos->name, SLURM_NAME);
    if (strcmp(name, "normal") != 0)
        text_printf(out, SACCTMGR "add qos name=%s\n", name);
}

static bool preempts_by_qos(const struct exporter *exporter)
{
    return strcmp(section_text(export_section(exporter, "slurm", NULL), "PreemptType"), "preempt/qos") == 0;
}

static void change_qos(struct exporter *exporter, const struct section *qos, struct text *out)
{
    struct text assignments = {0};
    const sim_time grace = exporter->variant->preemption_grace;
    slurm_write_assignments(exporter, qos, NULL, &assignments);
    if (grace && preempts_by_qos(exporter) && !section_setting(qos, "GraceTime"))
        text_printf(&assignments, " GraceTime=%" PRId64, grace / SIM_SECOND);
    write_change(exporter,
                 export_printf(exporter, "qos where name=%s", export_name(exporter, "qos", qos->name, SLURM_NAME)),
                 &assignments, out);
}

static void add_account(struct exporter *exporter, const struct section *team, struct text *out)
{
    if (strcmp(team->name, "root") != 0)
        text_printf(out, SACCTMGR "add account name=%s\n", account_name(exporter, team->name));
}

/* Slurm takes a default QOS only from among those that the association may use. */
static void allow_default_qos(struct exporter *exporter, const char *what, const char *assignments, struct text *out)
{
    static const char KEY[] = " DefaultQOS=";
    const char *name = strstr(assignments, KEY);
    if (name) {
        name += strlen(KEY);
        text_printf(out, SACCTMGR "modify %s set QOS+=%s\n", what,
                    export_printf(exporter, "%.*s", (int)strcspn(name, " "), name));
    }
}

static void change_association(struct exporter *exporter, const struct section *team, const char *user,
                               const char *what, struct text *out)
{
    struct text assignments = {0};
    slurm_write_assignments(exporter, team, user, &assignments);
    allow_default_qos(exporter, what, text_string(&assignments), out);
    write_change(exporter, what, &assignments, out);
}

static void change_account(struct exporter *exporter, const struct section *team, struct text *out)
{
    const char *what = export_printf(exporter, "account where name=%s", account_name(exporter, team->name));
    const struct setting *parent = export_take(exporter, team, "parent");
    if (parent)
        text_printf(out, SACCTMGR "modify %s set Parent=%s\n", what, account_name(exporter, parent->text));
    change_association(exporter, team, NULL, what, out);
}

static void write_users(struct exporter *exporter, const struct section *team, struct text *out)
{
    struct names users = {0};
    for (uint32_t i = 0; i < team->setting_count; i++)
        if (strncmp(team->settings[i].key->name, "user.", strlen("user.")) == 0)
            exporter->failed |=
                names_intern(&users, team->settings[i].argument, strlen(team->settings[i].argument)) == NO_NAME;
    for (size_t i = 0; i < users.texts.count; i++) {
        const char *own = export_printf(exporter, "%s", users.texts.items[i]);
        const char *who = export_printf(exporter, "name=%s account=%s", export_name(exporter, "user", own, SLURM_NAME),
                                        account_name(exporter, team->name));
        text_printf(out, SACCTMGR "add user %s\n", who);
        change_association(exporter, team, own, export_printf(exporter, "user where %s", who), out);
    }
    names_free(&users);
}

void slurm_write_commands(struct exporter *exporter, struct text *out)
{
    /* Everything exists before it is named, and is created in file order, which settles ties in the Fair Tree. */
    static const struct {
        const char *kind;
        void (*write)(struct exporter *, const struct section *, struct text *);
    } STEPS[] = {
        {"qos", add_qos}, {"qos", change_qos}, {"team", add_account}, {"team", change_account}, {"team", write_users}};
    const struct settings *settings = &exporter->variant->settings;
    for (size_t step = 0; step < COUNT_OF(STEPS); step++)
        for (uint32_t i = 0; i < settings->section_count; i++)
            if (strcmp(settings->sections[i].kind, STEPS[step].kind) == 0)
                STEPS[step].write(exporter, &settings->sections[i], out);
    if (!export_section(exporter, "qos", "normal"))
        change_qos(exporter, &(struct section){.kind = "qos", .name = "normal"}, out);
}
