#include "input/scenario/key_table.h"

#include "base/text.h"
#include "input/jobs.h"
#include "input/scenario/value.h"
#include "input/scenario/version1_keys.h"
#include "policy/registry.h"

#include <stdio.h>
#include <string.h>

/* In the order of the manual. */
static const struct section_kind KNOWN_KINDS[] = {
    {.name = "scenario"},
    {.name = "trace"},
    {.name = "workload", .named = true},
    {.name = "rule", .named = true},
    {.name = "instance", .named = true},
    {.name = "compute", .named = true},
    {.name = "nodeset", .named = true},
    {.name = "partition", .named = true},
    {.name = "flavor", .named = true},
    {.name = "resource", .named = true},
    {.name = "scheduler"},
    {.name = "team", .named = true},
    {.name = "cohort", .named = true},
    {.name = "slurm"},
    {.name = "qos", .named = true},
    {.name = "reservation", .named = true},
    {.name = "event", .named = true},
    {.name = "variant", .named = true, .is_study = true},
    {.name = "sweep", .is_study = true},
    {.name = "goals", .is_study = true},
    {.name = "tune", .is_study = true},
};

static struct section_kind *find_kind(const struct key_table *table, struct slice name)
{
    for (size_t i = 0; i < table->kinds.count; i++)
        if (slice_is_word(name, table->kinds.items[i].name))
            return &table->kinds.items[i];
    return NULL;
}

static const struct section_kind *find_typed_kind(const struct key_table *table, struct slice typed)
{
    for (size_t i = 0; i < table->kinds.count; i++) {
        const char *declared = version1_declared_name(table->kinds.items[i].name);
        if (declared && slice_is_word(typed, declared))
            return &table->kinds.items[i];
    }
    return find_kind(table, typed);
}

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool add_key(struct key_table *table, const struct sim_key *key, struct error *error)
{
    if (!key->section || (key->type == SIM_KEY_CHOICE && !key->choices))
        return error_input(error, "a policy's key \"%s\" lacks its section or its choices", key->name);
    struct section_kind *kind = find_kind(table, slice_of(key->section));
    if (!kind) {
        if (!VECTOR_PUSH(table->kinds, (struct section_kind){.name = key->section}))
            return error_no_memory(error);
        kind = &table->kinds.items[table->kinds.count - 1];
    }
    for (size_t i = 0; i < kind->keys.count; i++) {
        const struct sim_key *known = kind->keys.items[i];
        if (same_word(known->name, key->name))
            return (known->type == key->type && same_text(known->name, key->name) &&
                    same_text(known->fallback, key->fallback) && same_text(known->choices, key->choices)) ||
                   error_input(error, "a policy gives the key \"%s\" of [%s] a second meaning; rename it", key->name,
                               kind->name);
    }
    if (!VECTOR_PUSH(kind->keys, key))
        return error_no_memory(error);
    if (!key->fallback || strchr(key->name, '*'))
        return true;
    struct setting fallback = {.key = key, .name = key->name, .where = {.file = "a key's default"}};
    if (!setting_take_value(&fallback, key->fallback, &table->arena, error))
        return false;
    return VECTOR_PUSH(kind->defaults, fallback) || error_no_memory(error);
}

static bool add_keys(struct key_table *table, const struct sim_key *keys, struct error *error)
{
    for (; keys && keys->name; keys++)
        if (!add_key(table, keys, error))
            return false;
    return true;
}

static bool add_sections(struct key_table *table, const struct sim_policy *policy, struct error *error)
{
    for (const struct sim_section *own = policy->sections; own && own->kind; own++) {
        const struct section_kind *kind = find_kind(table, slice_of(own->kind));
        if (kind && (kind->named != own->named || kind->is_study))
            return error_input(error, "the policy \"%s\" gives the section [%s] a second meaning; rename it",
                               policy->name, own->kind);
        if (!kind && !VECTOR_PUSH(table->kinds, (struct section_kind){.name = own->kind, .named = own->named}))
            return error_no_memory(error);
    }
    return true;
}

static bool add_policies(struct key_table *table, const struct sim_policy *const *policies, struct error *error)
{
    for (; policies && *policies; policies++) {
        for (size_t i = 0; i < table->policies.count; i++)
            if (same_word(table->policies.items[i]->name, (*policies)->name))
                return error_input(error, "two policies are named \"%s\"; rename the plug-in's", (*policies)->name);
        if (!VECTOR_PUSH(table->policies, *policies))
            return error_no_memory(error);
        if (!add_sections(table, *policies, error) || !add_keys(table, (*policies)->keys, error))
            return false;
    }
    return true;
}

static bool add_plugins(struct key_table *table, const struct sim_policy *const *plugins, struct error *error)
{
    size_t count = 0;
    while (plugins && plugins[count])
        count++;
    const struct sim_policy **own = arena_array(&table->arena, count + 1, sizeof(const struct sim_policy *));
    for (size_t i = 0; own && i < count; i++)
        if (!(own[i] = version1_set_apart(table, plugins[i])))
            return error_no_memory(error);
    return own ? add_policies(table, own, error) : error_no_memory(error);
}

/* The policies' columns become the default of a key, so that the jobs as read depend on the [trace] section alone. */
static bool ask_for_columns(struct key_table *table, struct error *error)
{
    const char *columns = NULL;
    for (size_t i = 0; i < table->policies.count; i++) {
        const char *own = table->policies.items[i]->columns;
        if (own && *own &&
            !(columns = arena_printf(&table->arena, "%s%s%s", columns ? columns : "", columns ? ", " : "", own)))
            return error_no_memory(error);
    }
    struct section_kind *trace = find_kind(table, slice_of("trace"));
    struct setting setting;
    if (!columns)
        return true;
    if (!key_table_name_setting(table, trace, slice_of("extra_columns"), (struct where){.file = "a policy's columns"},
                                &table->arena, &setting, error) ||
        !setting_take_value(&setting, columns, &table->arena, error))
        return false;
    setting.written = false;
    return VECTOR_PUSH(trace->defaults, setting) || error_no_memory(error);
}

bool key_table_build(struct key_table *table, const struct sim_policy *const *plugins, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(KNOWN_KINDS); i++)
        if (!VECTOR_PUSH(table->kinds, KNOWN_KINDS[i]))
            return error_no_memory(error);
    return add_keys(table, scenario_keys, error) && add_keys(table, trace_keys, error) &&
           add_keys(table, workload_keys, error) && add_policies(table, built_in_policies, error) &&
           add_plugins(table, plugins, error) && ask_for_columns(table, error);
}

bool policy_brings_key(const struct sim_policy *policy, const struct sim_key *key)
{
    for (const struct sim_key *own = policy->keys; own && own->name; own++)
        if (own->name[0] == key->name[0] && strcmp(own->name, key->name) == 0 &&
            strcmp(own->section, key->section) == 0)
            return true;
    return false;
}

bool policy_follows_key(const struct sim_policy *policy, const struct sim_key *key)
{
    for (const struct sim_section *own = policy->sections; own && own->kind; own++) {
        if (!own->event_keys || strcmp(own->kind, key->section) != 0)
            continue;
        for (struct slice list = slice_of(own->event_keys), name; slice_next(&list, ',', &name);)
            if (slice_equals(name, key->name))
                return policy_brings_key(policy, key);
    }
    return false;
}

void key_table_free(struct key_table *table)
{
    for (size_t i = 0; i < table->kinds.count; i++) {
        VECTOR_FREE(table->kinds.items[i].keys);
        VECTOR_FREE(table->kinds.items[i].defaults);
    }
    VECTOR_FREE(table->kinds);
    VECTOR_FREE(table->policies);
    arena_free(&table->arena);
}

const struct section_kind *key_table_kind(const struct key_table *table, struct slice typed, struct where where,
                                          struct error *error)
{
    const struct section_kind *kind = find_typed_kind(table, typed);
    if (kind)
        return kind;
    char word[100];
    snprintf(word, sizeof word, "%.*s", SLICE_ARGUMENTS(typed));
    struct suggestion suggestion = {.typed = word};
    struct text advice = {0};
    for (size_t i = 0; i < table->kinds.count; i++) {
        suggestion_offer(&suggestion, table->kinds.items[i].name);
        text_printf(&advice, "%s%s", i ? ", " : "the sections are ", table->kinds.items[i].name);
    }
    error_at(error, where, "unknown section \"%s\"%s", word, hint_of(&suggestion, text_string(&advice)).text);
    text_free(&advice);
    return NULL;
}

static const struct sim_policy *find_table(const struct key_table *table, bool is_order, const char *typed,
                                           struct where where, struct error *error)
{
    struct suggestion suggestion = {.typed = typed};
    for (size_t i = 0; i < table->policies.count; i++) {
        const struct sim_policy *policy = table->policies.items[i];
        if (!same_word(typed, policy->name))
            continue;
        if ((policy->priority != NULL) == is_order)
            return policy;
        error_at(error, where, "%s is a %s; name it in %s", policy->name, is_order ? "whole policy" : "queue order",
                 is_order ? "policy" : "order_plugin");
        return NULL;
    }
    struct text advice = {0};
    for (size_t i = 0; i < table->policies.count; i++)
        if ((table->policies.items[i]->priority != NULL) == is_order) {
            suggestion_offer(&suggestion, table->policies.items[i]->name);
            text_printf(&advice, "%s%s", advice.bytes.count ? ", " : "use one of ", table->policies.items[i]->name);
        }
    text_printf(&advice, "%sload its plug-in with --plugin", advice.bytes.count ? ", or " : "");
    error_at(error, where, "unknown %s \"%.200s\"%s", is_order ? "queue order" : "policy", typed,
             hint_of(&suggestion, text_string(&advice)).text);
    text_free(&advice);
    return NULL;
}

const struct sim_policy *key_table_policy(const struct key_table *table, const char *typed, struct where where,
                                          struct error *error)
{
    return find_table(table, false, typed, where, error);
}

const struct sim_policy *key_table_order(const struct key_table *table, const char *typed, struct where where,
                                         struct error *error)
{
    return find_table(table, true, typed, where, error);
}

/* Takes the dotted words of a pattern's literal part off one end of what was typed. */
static bool take_literal(struct slice *typed, struct slice literal, bool from_front)
{
    char word[128];
    snprintf(word, sizeof word, "%.*s", SLICE_ARGUMENTS(literal));
    size_t length = 0;
    for (const char *dot = word; (dot = strchr(dot, '.')); dot++) {
        while (length < typed->length && typed->text[from_front ? length : typed->length - 1 - length] != '.')
            length++;
        if (length++ == typed->length)
            return false;
    }
    const struct slice taken = {from_front ? typed->text : typed->text + typed->length - length, length};
    *typed = (struct slice){typed->text + (from_front ? length : 0), typed->length - length};
    return slice_is_word(taken, word);
}

static bool matches(const char *pattern, struct slice typed, struct slice *argument)
{
    const char *star = strchr(pattern, '*');
    *argument = star ? typed : (struct slice){0};
    if (!star)
        return slice_is_word(typed, pattern);
    return take_literal(argument, (struct slice){pattern, (size_t)(star - pattern)}, true) &&
           take_literal(argument, slice_of(star + 1), false) && argument->length;
}

/* The key that leaves least to its `*`, or NULL. */
static const struct sim_key *find_key(const struct section_kind *kind, struct slice typed, struct slice *argument)
{
    for (size_t i = 0; i < kind->keys.count; i++) {
        const char *declared = version1_declared_name(kind->keys.items[i]->name);
        if (declared && matches(declared, typed, argument))
            return kind->keys.items[i];
    }
    const struct sim_key *best = NULL;
    for (size_t i = 0; i < kind->keys.count && !(best && !argument->length); i++) {
        struct slice left;
        if (matches(kind->keys.items[i]->name, typed, &left) && (!best || left.length < argument->length)) {
            best = kind->keys.items[i];
            *argument = left;
        }
    }
    return best;
}

static char *fill_in(const char *pattern, struct slice argument, struct arena *arena)
{
    const char *star = strchr(pattern, '*');
    return arena_printf(arena, "%.*s%.*s%s", (int)(star - pattern), pattern, SLICE_ARGUMENTS(argument), star + 1);
}

/* Offers each key, a pattern with the name that the user seems to have meant in it. */
static void offer_keys(struct suggestion *suggestion, const struct section_kind *kind, struct arena *arena)
{
    const char *first_dot = strchr(suggestion->typed, '.'), *last_dot = strrchr(suggestion->typed, '.');
    for (size_t i = 0; i < kind->keys.count; i++) {
        const char *name = kind->keys.items[i]->name, *star = strchr(name, '*');
        if (star && first_dot) {
            struct slice argument = slice_of(first_dot + 1);
            if (star[1] && last_dot > first_dot)
                argument.length = (size_t)(last_dot - argument.text);
            name = fill_in(name, argument, arena);
        }
        if (name)
            suggestion_offer(suggestion, name);
    }
}

static bool refuse_key(const struct key_table *table, const struct section_kind *kind, struct slice typed,
                       struct where where, struct arena *arena, struct error *error)
{
    char word[200], advice[200];
    snprintf(advice, sizeof advice, "`simcluster keys %s` lists the keys", kind->name);
    snprintf(word, sizeof word, "%.*s", SLICE_ARGUMENTS(typed));
    struct suggestion suggestion = {.typed = word};
    offer_keys(&suggestion, kind, arena);
    for (size_t i = table->kinds.count; i-- > 0;) {
        struct slice argument;
        const struct sim_key *key = find_key(&table->kinds.items[i], typed, &argument);
        if (!key || strcmp(key->name, "*") == 0)
            continue;
        snprintf(advice, sizeof advice, "it belongs in [%s]", table->kinds.items[i].name);
        if (suggestion.distance > 1)
            suggestion.nearest = NULL;
    }
    return error_at(error, where, "unknown key \"%s\" in [%s]%s", word, kind->name, hint_of(&suggestion, advice).text);
}

bool key_table_name_setting(const struct key_table *table, const struct section_kind *kind, struct slice typed,
                            struct where where, struct arena *arena, struct setting *out, struct error *error)
{
    struct slice argument = {0};
    const struct sim_key *key = find_key(kind, typed, &argument);
    if (!key)
        return refuse_key(table, kind, typed, where, arena, error);
    *out = (struct setting){.key = key, .name = key->name, .where = where, .written = true};
    if (!argument.length)
        return true;
    out->argument = arena_text(arena, argument.text, argument.length);
    out->name = fill_in(key->name, argument, arena);
    return (out->argument && out->name) || error_no_memory(error);
}
