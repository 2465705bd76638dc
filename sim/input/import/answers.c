#include "input/import/answers.h"

#include <string.h>

static void set_key(struct importer *importer, struct outline_section *section, const char *name,
                    const struct override *answer)
{
    for (const struct outline_key *key = section->first; key; key = key->next)
        if (same_word(key->name, name))
            name = key->name;
    outline_replace(&importer->outline, section, name, answer->where, answer->value);
}

static bool begins_with_name(const char *path, const char *name)
{
    return strncmp(path, name, strlen(name)) == 0 && path[strlen(name)] == '.';
}

/* `rest` is NAME.KEY, where the name may hold dots; the longest that matches is meant. */
static bool set_in_named(struct importer *importer, const char *kind, const char *rest, const struct override *answer)
{
    const bool for_all = begins_with_name(rest, "*");
    struct outline_section *section, *longest = NULL;
    /* A type from the catalogue has no section until a key is set. */
    for (size_t i = 0; strcmp(kind, "instance") == 0 && i < importer->types.count; i++)
        if (for_all || begins_with_name(rest, importer->types.items[i]->type.name))
            import_section(importer, kind, importer->types.items[i]->type.name, answer->where);
    for (size_t at = 0; (section = outline_next(&importer->outline, kind, &at));) {
        if (for_all)
            set_key(importer, section, rest + strlen("*."), answer);
        if (for_all ||
            (begins_with_name(rest, section->name) && (!longest || strlen(section->name) > strlen(longest->name))))
            longest = section;
    }
    if (longest && !for_all)
        set_key(importer, longest, rest + strlen(longest->name) + 1, answer);
    return longest;
}

static bool apply(struct importer *importer, const struct override *answer)
{
    static const char *const SINGLE[] = {"scenario", "trace", "scheduler", "slurm"};
    static const char *const NAMED[] = {"instance", "compute", "nodeset", "partition",
                                        "team",     "cohort",  "qos",     "workload"};
    const char *dot = strchr(answer->path, '.');
    if (!dot)
        return false;
    const struct slice kind = {answer->path, (size_t)(dot - answer->path)};
    for (size_t i = 0; i < COUNT_OF(SINGLE); i++)
        if (slice_is_word(kind, SINGLE[i])) {
            set_key(importer, import_section(importer, SINGLE[i], "", answer->where), dot + 1, answer);
            return true;
        }
    for (size_t i = 0; i < COUNT_OF(NAMED); i++)
        if (slice_is_word(kind, NAMED[i]))
            return set_in_named(importer, NAMED[i], dot + 1, answer);
    return false;
}

void answers_apply(struct importer *importer)
{
    for (size_t i = 0; i < importer->request->setting_count; i++) {
        const struct override *answer = &importer->request->settings[i];
        if (!apply(importer, answer))
            fail_at(importer->error, answer->where,
                    "%s matches nothing that was imported; write section.key or section.name.key", answer->path);
    }
}
