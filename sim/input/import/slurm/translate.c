/* Slurm's values as the scenario writes them. What the simulator lacks is taken out, with a note. */
#include "input/import/slurm/unmodelled.h"

#include "base/units.h"
#include "policy/slurm/parameters.h"
#include "policy/slurm/qos.h"

#include <string.h>

static const char *refuse(struct slurm_site *site, const struct value *field, const char *right)
{
    fail_at(site->importer->error, field->where, "%s is \"%s\", and should be %s", field->key, field->text, right);
    return "";
}

/* scontrol puts a unit after a number: 30 sec, 300 nodes/min. */
static const char *first_word(struct slurm_site *site, const char *text)
{
    return import_printf(site->importer, "%.*s", (int)strcspn(text, " "), text);
}

static const char *translate_minutes(struct slurm_site *site, const struct spelling *spelling,
                                     const struct value *field)
{
    sim_time time = 0;
    if (same_word(field->text, "none"))
        return "";
    if (!slurm_time_parse(first_word(site, field->text), &time))
        return refuse(site, field, "minutes, or a time such as 12:00:00 or 2-0");
    if (time == SIM_NEVER || (!time && strcmp(spelling->key, "max_time") == 0))
        return strcmp(spelling->kind, "slurm") == 0 ? "unlimited" : "";
    return time ? import_printf(site->importer, "%s", duration_format(time).text) : "0";
}

static const char *translate_number(struct slurm_site *site, const struct value *field)
{
    double number = 0;
    if (option_listed("unlimited, infinite, none", field->text))
        return "";
    if (!number_parse(slice_of(first_word(site, field->text)), &number))
        return refuse(site, field, "a number");
    return import_printf(site->importer, "%.15g", number);
}

static bool is_modelled_option(const char *key, const char *option)
{
    struct parameters parameters;
    char why[1];
    if (strcmp(key, "SchedulerParameters") == 0)
        return parameters_parse(option, &parameters, why, sizeof why) && !parameters.not_modelled.length;
    if (strcmp(key, "Flags") == 0)
        return option_listed(QOS_FLAGS_MODELLED ", " QOS_FLAGS_WITHOUT_EFFECT, option);
    if (strcmp(key, "SelectTypeParameters") == 0)
        return option_listed(SELECT_WORDS_MODELLED, option);
    return strcmp(key, "PriorityFlags") != 0 ||
           option_listed("MAX_TRES, NO_NORMAL_ALL, NO_NORMAL_ASSOC, NO_NORMAL_PART, NO_NORMAL_QOS, NO_NORMAL_TRES, "
                         "FAIR_TREE, ACCRUE_ALWAYS",
                         option);
}

static bool is_modelled(const struct spelling *spelling, const char *item)
{
    struct tres tres;
    struct tres_weights weights;
    if (spelling->form == FORM_TRES)
        return tres_parse(item, &tres);
    if (spelling->form == FORM_WEIGHTS)
        return tres_weights_parse(item, &weights);
    return is_modelled_option(spelling->key, item);
}

static const char *modelled_items(struct slurm_site *site, const struct spelling *spelling, const struct value *field)
{
    struct text kept = {0};
    for (struct slice rest = slice_of(field->text), written; slice_next(&rest, ',', &written);) {
        const char *item = import_printf(site->importer, "%.*s", SLICE_ARGUMENTS(written));
        /* Slurm once took numbers, and still does. */
        if (strcmp(spelling->key, "AccountingStorageEnforce") == 0 && is_digit(item[0]))
            item = same_word(item, "1")   ? "associations"
                   : same_word(item, "2") ? "limits"
                   : same_word(item, "0") ? "none"
                                          : item;
        if (!item[0] || (strcmp(spelling->key, "AuthInfo") == 0 && !option_listed(item, "cred_expire")))
            continue;
        if (is_modelled(spelling, item))
            text_printf(&kept, "%s%s", kept.bytes.count ? "," : "", item);
        else
            site_unmodelled(site, field->where, ALL_JOBS,
                            import_printf(site->importer, "%s in %s", item, spelling->key));
    }
    struct select_type select_type;
    if (strcmp(spelling->key, "SelectTypeParameters") == 0 && !select_type_parse(text_string(&kept), &select_type))
        text_clear(&kept);
    return import_keep(site->importer, &kept);
}

static const char *translate_tres(struct slurm_site *site, const struct spelling *spelling, const struct value *field)
{
    struct tres tres;
    struct text text = {0};
    tres_parse(modelled_items(site, spelling, field), &tres);
    tres_write(&tres, &text);
    return import_keep(site->importer, &text);
}

static const char *translate_mode(struct slurm_site *site, const struct value *field)
{
    const char *mode = "";
    for (struct slice rest = slice_of(site_lower_case(site, field->text)), word; slice_next(&rest, ',', &word);) {
        const char *item = import_printf(site->importer, "%.*s", SLICE_ARGUMENTS(word));
        if (option_listed("off, requeue, cancel, suspend", item)) {
            mode = item;
        } else if (strcmp(item, "gang") == 0) {
            continue;
        } else if (option_listed("within, priority", item)) {
            import_note(site->importer, NOTE_NOT_MODELLED, field->where, "PreemptMode %s", item);
        } else if (strcmp(item, "cluster") != 0) {
            return refuse(site, field, "OFF, REQUEUE, CANCEL or SUSPEND");
        }
    }
    return mode;
}

static const char *translate_oversubscribe(struct slurm_site *site, const struct value *field)
{
    enum oversubscribe sharing = OVERSUBSCRIBE_NO;
    if (!oversubscribe_parse(field->text, &sharing))
        return refuse(site, field, "NO, YES, FORCE or EXCLUSIVE");
    if (sharing == OVERSUBSCRIBE_SHARED)
        site_unmodelled(site, field->where, ALL_JOBS, import_printf(site->importer, "OverSubscribe=%s", field->text));
    return sharing == OVERSUBSCRIBE_EXCLUSIVE ? "EXCLUSIVE" : "";
}

const char *site_translate(struct slurm_site *site, const struct spelling *spelling, const struct value *field)
{
    double shares = 0;
    if (!is_set(field->text) || strcmp(field->text, "-1") == 0 || strcmp(field->text, "GLOBAL") == 0)
        return "";
    switch (spelling->form) {
    case FORM_FLAG:
        return option_listed("yes, true, 1", field->text)   ? "yes"
               : option_listed("no, false, 0", field->text) ? "no"
                                                            : refuse(site, field, "YES or NO");
    case FORM_MINUTES: {
        const char *minutes = translate_minutes(site, spelling, field);
        /* scontrol shows an exempt time that is not set as 0. */
        const bool is_exempt_time =
            strcmp(spelling->kind, "slurm") == 0 && strcmp(spelling->key, "PreemptExemptTime") == 0;
        return is_exempt_time && strcmp(minutes, "0") == 0 ? "" : minutes;
    }
    case FORM_SHARES:
        return shares_parse(field->text, &shares) && shares == SHARES_OF_PARENT ? "parent"
                                                                                : translate_number(site, field);
    case FORM_SECONDS:
        return strchr(field->text, ':') ? translate_minutes(site, spelling, field) : translate_number(site, field);
    case FORM_MEMORY:
        return is_digit(field->text[0]) && strcmp(field->text, "0") != 0 ? field->text : "";
    case FORM_COUNT:
    case FORM_NUMBER:
        return translate_number(site, field);
    case FORM_TRES:
        return translate_tres(site, spelling, field);
    case FORM_WEIGHTS:
    case FORM_OPTIONS:
        return modelled_items(site, spelling, field);
    case FORM_PREEMPT_MODE:
        return translate_mode(site, field);
    case FORM_QOS_NAMES:
    case FORM_ACCOUNT_NAMES:
        if (strcmp(spelling->kind, "partition") == 0 && option_listed("all, n/a", field->text))
            return "";
        break;
    case FORM_WORD:
        if (strcmp(spelling->key, "OverSubscribe") == 0)
            return translate_oversubscribe(site, field);
        break;
    }
    return site_lower_case(site, field->text);
}
