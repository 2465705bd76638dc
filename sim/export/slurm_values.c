/* Settings in Slurm's spelling. Each is written from its parsed value or a checked list, never as the user typed it. */
#include "export/slurm.h"

#include "base/units.h"
#include "policy/slurm/parameters.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#define MOST_32_BITS INT64_C(4294967293) /* the two above it mean "unset" and "unlimited" */
enum { MOST_16_BITS = 65533, MINUTES_A_DAY = 1440, MOST_MINUTES = INT32_MAX / 60 };

static void write_minutes(struct exporter *exporter, const struct setting *setting, struct text *out)
{
    sim_time time = setting->number >= (double)SIM_NEVER ? SIM_NEVER
                    : isnan(setting->number)             ? 0
                                                         : (sim_time)setting->number;
    if (isnan(setting->number))
        slurm_time_parse(setting->text, &time);
    if (time == SIM_NEVER) {
        text_printf(out, "UNLIMITED");
        return;
    }
    const int64_t minutes = export_whole(exporter, export_printf(exporter, "%s, in minutes,", setting->name),
                                         setting->where, (double)time / SIM_MINUTE, time > 0, MOST_MINUTES);
    if (minutes >= MINUTES_A_DAY)
        text_printf(out, "%" PRId64 "-%02" PRId64 ":%02" PRId64 ":00", minutes / MINUTES_A_DAY,
                    minutes % MINUTES_A_DAY / 60, minutes % 60);
    else
        text_printf(out, "%" PRId64, minutes);
}

static void write_shares(struct exporter *exporter, const struct setting *setting, struct text *out)
{
    double shares = 0;
    shares_parse(setting->text, &shares);
    if (shares == SHARES_OF_PARENT)
        text_printf(out, "parent");
    else
        text_printf(out, "%" PRId64,
                    export_whole(exporter, setting->name, setting->where, shares, shares > 0, INT32_MAX - 1));
}

static void write_tres(struct exporter *exporter, const struct setting *setting, struct text *out)
{
    struct tres tres;
    const size_t before = out->bytes.count;
    tres_parse(setting->text, &tres);
    for (int kind = 0; kind < TRES_JOBS; kind++)
        if (kind != SIM_MEMORY && tres.of[kind] != SIM_UNLIMITED)
            tres.of[kind] =
                SIM_WHOLE * export_whole(exporter, export_printf(exporter, "%s of %s", tres_name(kind), setting->name),
                                         setting->where, tres_shown(kind, tres.of[kind]), 0, MOST_32_BITS);
    tres_write(&tres, out);
    if (out->bytes.count == before)
        text_printf(out, "cpu=-1");
}

static void write_weights(const struct setting *setting, struct text *out)
{
    struct tres_weights weights;
    tres_weights_parse(setting->text, &weights);
    text_printf(out, "cpu=%.15g", weights.of[SIM_CPU]);
    for (int kind = 0; kind <= TRES_NODE; kind++) {
        const bool per_gib = kind == SIM_MEMORY && weights.of[kind] < 1;
        if (kind != SIM_CPU && weights.of[kind] > 0)
            text_printf(out, ",%s=%.15g%s", tres_name(kind), weights.of[kind] * (per_gib ? 1024 : 1),
                        per_gib ? "G" : "");
    }
}

static void write_options(const struct setting *setting, struct text *out)
{
    const bool capitals = strcmp(setting->name, "PriorityFlags") == 0;
    const bool keeps_case = option_listed("SelectTypeParameters, Flags", setting->name);
    struct slice rest = slice_of(setting->text), name, value;
    for (size_t count = 0; option_next(&rest, &name, &value);) {
        text_printf(out, "%s", count++ ? "," : "");
        for (size_t i = 0; i < name.length; i++)
            if (isalnum((unsigned char)name.text[i]) || strchr("_-", name.text[i]))
                text_printf(out, "%c",
                            name.text[i] == '-' ? '_'
                            : keeps_case        ? name.text[i]
                            : capitals          ? toupper(name.text[i])
                                                : tolower(name.text[i]));
        text_printf(out, "%s", value.text ? "=" : "");
        for (size_t i = 0; value.text && i < value.length; i++)
            if (isalnum((unsigned char)value.text[i]) || strchr("_-./", value.text[i]))
                text_append(out, value.text + i, 1);
    }
}

/* A QOS is named in any case. */
static void write_qos_names(struct exporter *exporter, const struct setting *setting, struct text *out)
{
    uint32_t count;
    const struct section *const *qoses = settings_of_kind(&exporter->variant->settings, "qos", &count);
    struct slice rest = slice_of(setting->text), typed, value;
    for (size_t written = 0; option_next(&rest, &typed, &value);) {
        const char *name = export_printf(exporter, "%.*s", SLICE_ARGUMENTS(typed));
        for (uint32_t i = 0; i < count; i++)
            name = strcasecmp(qoses[i]->name, name) == 0 ? qoses[i]->name : name;
        text_printf(out, "%s%s", written++ ? "," : "", export_name(exporter, "qos", name, SLURM_NAME));
    }
}

static void write_account_names(struct exporter *exporter, const struct setting *setting, struct text *out)
{
    struct slice rest = slice_of(setting->text), name;
    for (size_t written = 0; slice_next(&rest, ',', &name);)
        text_printf(out, "%s%s", written++ ? "," : "",
                    export_name(exporter, "team", export_printf(exporter, "%.*s", SLICE_ARGUMENTS(name)), SLURM_NAME));
}

/* MaxNodes is a text, since it may be UNLIMITED. */
static void write_count(struct exporter *exporter, const struct setting *setting, struct text *out)
{
    uint32_t nodes = 0;
    if (isnan(setting->number) && node_count_parse(setting->text, &nodes) && nodes == UINT32_MAX)
        text_printf(out, "UNLIMITED");
    else
        text_printf(out, "%" PRId64,
                    export_whole(exporter, setting->name, setting->where,
                                 isnan(setting->number) ? nodes : setting->number, 0,
                                 strstr(setting->name, "Rate") ? MOST_16_BITS : MOST_32_BITS));
}

static void write_memory(const struct setting *setting, struct text *out)
{
    int64_t mib = 0;
    default_memory_parse(setting->text, &mib);
    text_printf(out, "%" PRId64, mib);
}

static void write_mode(const struct setting *setting, struct text *out)
{
    static const char *const WORDS[] = {"off", "requeue", "cancel", "suspend", "cluster"};
    enum preempt_mode mode = PREEMPT_MODE_OFF;
    preempt_mode_parse(setting->text, &mode);
    text_printf(out, "%s", WORDS[mode]);
}

static void write_value(struct exporter *exporter, enum form form, const struct setting *setting, struct text *out)
{
    switch (form) {
    case FORM_COUNT:
        write_count(exporter, setting, out);
        break;
    case FORM_SECONDS:
        text_printf(out, "%" PRId64,
                    export_whole(exporter, export_printf(exporter, "%s, in seconds,", setting->name), setting->where,
                                 setting->number / SIM_SECOND, 0, MOST_16_BITS));
        break;
    case FORM_NUMBER:
        text_printf(out, "%.15g", setting->number);
        break;
    case FORM_FLAG:
        text_printf(out, "%s", setting->number > 0 ? "YES" : "NO");
        break;
    case FORM_MINUTES:
        write_minutes(exporter, setting, out);
        break;
    case FORM_SHARES:
        write_shares(exporter, setting, out);
        break;
    case FORM_TRES:
        write_tres(exporter, setting, out);
        break;
    case FORM_WEIGHTS:
        write_weights(setting, out);
        break;
    case FORM_OPTIONS:
        write_options(setting, out);
        break;
    case FORM_QOS_NAMES:
        write_qos_names(exporter, setting, out);
        break;
    case FORM_ACCOUNT_NAMES:
        write_account_names(exporter, setting, out);
        break;
    case FORM_MEMORY:
        write_memory(setting, out);
        break;
    case FORM_PREEMPT_MODE:
        write_mode(setting, out);
        break;
    case FORM_WORD:
        text_printf(out, "%.*s", SLICE_ARGUMENTS(value_unquoted(setting->text)));
        break;
    }
}

const struct spelling *slurm_spelling_of(const char *kind, const struct setting *setting)
{
    static const char USER[] = "user.*.";
    const char *key = setting->key->name;
    key += strncmp(key, USER, strlen(USER)) == 0 ? strlen(USER) : 0;
    for (const struct spelling *spelling = slurm_spellings; spelling->kind; spelling++)
        if (strcmp(spelling->kind, kind) == 0 && strcmp(spelling->key, key) == 0)
            return spelling;
    return NULL;
}

const char *slurm_value(struct exporter *exporter, const struct spelling *spelling, const struct setting *setting)
{
    struct text value = {0};
    write_value(exporter, spelling->form, setting, &value);
    return export_keep(exporter, &value);
}

const char *slurm_assignment(struct exporter *exporter, const struct section *section, const struct spelling *spelling,
                             const struct setting *setting)
{
    export_take(exporter, section, setting->name);
    return export_printf(exporter, "%.*s=%s", SLICE_ARGUMENTS(spelling_usual_name(spelling)),
                         slurm_value(exporter, spelling, setting));
}

void slurm_write_assignments(struct exporter *exporter, const struct section *section, const char *user,
                             struct text *out)
{
    for (const struct spelling *spelling = slurm_spellings; section && spelling->kind; spelling++) {
        if (strcmp(spelling->kind, section->kind) != 0)
            continue;
        const struct setting *setting =
            section_setting(section, user ? export_printf(exporter, "user.%s.%s", user, spelling->key) : spelling->key);
        /* In a QOS, sacctmgr takes `off` for the cluster's mode; left alone, it is reported. */
        const bool has_no_word = setting && strcmp(section->kind, "qos") == 0 && spelling->form == FORM_PREEMPT_MODE &&
                                 strcmp(setting->text, "off") == 0;
        if (setting && export_is_left(exporter, setting) && !has_no_word)
            text_printf(out, " %s", slurm_assignment(exporter, section, spelling, setting));
    }
}

bool is_scheduler_parameter(const char *kind, const char *key)
{
    bool is_one = strcmp(key, "SchedulerParameters") == 0;
    for (enum parameter i = 0; i < PARAMETERS; i++)
        is_one |= strcmp(key, parameter_name(i)) == 0;
    return is_one && strcmp(kind, "slurm") == 0;
}

const char *slurm_scheduler_parameters(struct exporter *exporter, const struct section *slurm)
{
    const struct setting *list = export_take(exporter, slurm, "SchedulerParameters");
    struct text merged = {0};
    struct slice rest = slice_of(list ? slurm_value(exporter, slurm_spelling_of("slurm", list), list) : "");
    for (struct slice item; slice_next(&rest, ',', &item);)
        if (!section_setting(slurm, export_printf(exporter, "%.*s", (int)strcspn(item.text, "=,"), item.text)))
            text_printf(&merged, ",%.*s", SLICE_ARGUMENTS(item));
    for (enum parameter i = 0; i < PARAMETERS; i++) {
        const struct setting *own = export_take(exporter, slurm, parameter_name(i));
        if (own && !parameter_is_switch(i))
            text_printf(&merged, ",%s=%.0f", parameter_name(i), own->number);
        else if (own && own->number > 0)
            text_printf(&merged, ",%s", parameter_name(i));
    }
    const char *text = export_keep(exporter, &merged);
    return text + (text[0] == ',');
}

bool slurm_suspends(const struct variant *variant)
{
    for (uint32_t i = 0; i < variant->settings.section_count; i++) {
        const struct section *section = &variant->settings.sections[i];
        const char *text = section_text(section, strcmp(section->kind, "slurm") == 0 ? "PreemptMode" : "preempt_mode");
        enum preempt_mode mode = PREEMPT_MODE_OFF;
        if (text && preempt_mode_parse(text, &mode) && mode == PREEMPT_MODE_SUSPEND)
            return true;
    }
    return false;
}
