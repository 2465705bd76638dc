#include "export/exporter.h"

#include "base/units.h"
#include "input/import/marks.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *export_printf(struct exporter *exporter, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    const bool made = vasprintf(&text, format, arguments) >= 0;
    va_end(arguments);
    const char *kept = made ? arena_string(&exporter->out->arena, text) : NULL;
    if (made)
        free(text);
    exporter->failed |= !kept;
    return kept ? kept : "";
}

const char *export_keep(struct exporter *exporter, struct text *text)
{
    const char *kept = export_printf(exporter, "%s", text_string(text));
    exporter->failed |= text->failed;
    text_free(text);
    return kept;
}

void export_file(struct exporter *exporter, const char *name, struct text *content)
{
    if (content->failed || !VECTOR_PUSH(exporter->out->files, (struct exported_file){name, *content})) {
        exporter->failed = true;
        text_free(content);
    }
    *content = (struct text){0};
}

void export_note(struct exporter *exporter, const char *heading, struct where where, const char *format, ...)
{
    struct error line;
    char message[sizeof line.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    error_at(&line, where, "%s: %s", heading, message);
    text_printf(&exporter->out->notes, "%s\n", line.message);
}

int64_t export_whole(struct exporter *exporter, const char *what, struct where where, double value, int64_t low,
                     int64_t high)
{
    const int64_t whole = llround(fmin(fmax(value, (double)low), (double)high));
    if ((double)whole != value)
        export_note(exporter, OUT_OF_RANGE, where,
                    "%s is %.10g, and must be a whole number from %" PRId64 " to %" PRId64 "; %" PRId64 " is written",
                    what, value, low, high, whole);
    return whole;
}

static const char *nearest_allowed(struct exporter *exporter, const char *name, const struct name_rule *rule,
                                   size_t longest)
{
    struct text allowed = {0};
    char between = 0;
    for (const char *c = name; *c && allowed.bytes.count + (between != 0) < longest; c++) {
        const bool is_capital = *c >= 'A' && *c <= 'Z';
        if (!is_capital && !is_digit(*c) && (*c < 'a' || *c > 'z')) {
            between = (char)(!between && strchr(rule->inner, *c) ? *c : '-');
            continue;
        }
        if (between && allowed.bytes.count)
            text_append(&allowed, &between, 1);
        between = 0;
        text_printf(&allowed, "%c", is_capital && !rule->capitals ? *c - 'A' + 'a' : *c);
    }
    if (!allowed.bytes.count)
        text_printf(&allowed, "unnamed");
    return export_keep(exporter, &allowed);
}

/* A name that needs no change must stay with its owner, also if that comes later. */
static bool is_free(struct exporter *exporter, const char *kind, const char *own, const char *candidate,
                    const struct name_rule *rule)
{
    const char *key = export_printf(exporter, "%s %s", kind, candidate);
    return names_find(&exporter->used_names, key, strlen(key)) == NO_NAME &&
           !(rule->reserved && same_word(candidate, rule->reserved)) &&
           (strcmp(candidate, own) == 0 || !export_section(exporter, kind, candidate));
}

const char *export_name(struct exporter *exporter, const char *kind, const char *name, const struct name_rule *rule)
{
    enum { ROOM_FOR_NUMBER = 7 };
    const char *key = export_printf(exporter, "%s %s", kind, name);
    const uint32_t index = names_intern(&exporter->own_names, key, strlen(key));
    if (index < exporter->new_names.count)
        return exporter->new_names.items[index];
    const char *chosen = nearest_allowed(exporter, name, rule, rule->longest);
    const char *stem = nearest_allowed(exporter, name, rule, rule->longest - ROOM_FOR_NUMBER);
    /* Past 2 the numbers leap, so that many names with one stem need no long search. */
    for (size_t number = 2; !exporter->failed && !is_free(exporter, kind, name, chosen, rule);
         number = (number > index ? number : index) + 1)
        chosen = export_printf(exporter, "%s-%zu", stem, number);
    key = export_printf(exporter, "%s %s", kind, chosen);
    exporter->failed |= index == NO_NAME || !VECTOR_PUSH(exporter->new_names, chosen) ||
                        names_intern(&exporter->used_names, key, strlen(key)) == NO_NAME;
    if (strcmp(chosen, name) == 0)
        return chosen;
    const struct section *section = export_section(exporter, kind, name);
    export_carry(exporter, (struct carried_line){kind, chosen, CARRIED_NAME_KEY, name});
    if (strcmp(name, DEFAULT_COHORT) != 0)
        export_note(exporter, "renamed", section ? section->where : (struct where){0},
                    "the %s \"%s\" is %s, as the target allows no such name", kind, name, chosen);
    return chosen;
}

void export_expect_policy(struct exporter *exporter, const char *policy)
{
    const struct setting *chosen = export_take(exporter, export_section(exporter, "scheduler", NULL), "policy");
    if (strcmp(exporter->variant->policy->name, policy) != 0)
        export_note(exporter, NOT_EXPRESSED, chosen ? chosen->where : (struct where){0},
                    "the policy %s; the target decides as %s does, which --set scheduler.policy=%s simulates",
                    exporter->variant->policy->name, policy, policy);
}

void export_put(struct exporter *exporter, json_t *object, const char *key, json_t *value)
{
    exporter->failed |= json_object_set_new(object, key, value) != 0;
}

void export_push(struct exporter *exporter, json_t *array, json_t *value)
{
    exporter->failed |= json_array_append_new(array, value) != 0;
}

void exporter_free(struct exporter *exporter)
{
    names_free(&exporter->taken);
    names_free(&exporter->own_names);
    names_free(&exporter->used_names);
    VECTOR_FREE(exporter->new_names);
    VECTOR_FREE(exporter->carried);
}
