#include "input/scenario/no_effect.h"

#include "input/scenario/scenario_private.h"

#include <string.h>

/* Notes a finding if `collects`; otherwise withdraws it if there is no reason for it. */
static void judge(struct effect_audit *audit, bool collects, struct unused_setting finding, struct text *path)
{
    const size_t path_length = path->bytes.count;
    text_printf(path, "\n%s:%u", finding.where.file ? finding.where.file : "", finding.where.line);
    audit->failed |= path->failed;
    const char *identity = text_string(path);
    const uint32_t index = collects ? names_intern(&audit->identities, identity, strlen(identity))
                                    : names_find(&audit->identities, identity, strlen(identity));
    if (!collects && index < audit->unused.count && !audit->unused.items[index].is_cleared) {
        audit->unused.items[index].is_cleared = true;
        audit->open_count--;
    } else if (collects && !audit->failed && index >= audit->unused.count) {
        finding.path = arena_text(&audit->arena, identity, path_length);
        finding.where.file = arena_string(&audit->arena, finding.where.file ? finding.where.file : "");
        audit->failed |=
            index == NO_NAME || !finding.path || !finding.where.file || !VECTOR_PUSH(audit->unused, finding);
        audit->open_count++;
    }
    text_free(path);
}

static void judge_section(struct effect_audit *audit, bool collects, const struct variant *variant,
                          const struct section *section)
{
    for (uint32_t i = 0; i < section->setting_count && section->settings[i].written; i++) {
        const struct setting *setting = &section->settings[i];
        const char *reason = why_no_effect(audit->scenario, variant, section, setting);
        if ((reason != NULL) != collects)
            continue;
        struct text path = {0};
        text_printf(&path, "%s%s%s.%s", section->kind, section->name ? "." : "", section->name ? section->name : "",
                    setting->name);
        judge(audit, collects, (struct unused_setting){.reason = reason, .where = setting->where}, &path);
    }
}

static void judge_types(struct effect_audit *audit, bool collects, const struct variant *variant,
                        const struct nodeset *nodeset)
{
    for (uint32_t position = 1; position < nodeset->type_count; position++) {
        const char *reason = why_never_used(variant, nodeset, position);
        if ((reason != NULL) != collects)
            continue;
        struct text path = {0};
        text_printf(&path, "%s of nodeset %s", variant->types[nodeset->types[position].type].name, nodeset->name);
        judge(audit, collects, (struct unused_setting){.reason = reason, .where = nodeset->where, .is_type = true},
              &path);
    }
}

static void judge_variant(struct effect_audit *audit, bool collects, const struct variant *variant)
{
    for (uint32_t i = 0; i < variant->settings.section_count; i++)
        judge_section(audit, collects, variant, &variant->settings.sections[i]);
    for (uint32_t i = 0; i < variant->change_count; i++)
        for (uint32_t j = 0; j < variant->changes[i].section_count; j++)
            judge_section(audit, collects, variant, &variant->changes[i].sections[j].section);
    for (uint32_t i = 0; i < variant->nodeset_count; i++)
        judge_types(audit, collects, variant, &variant->nodesets[i]);
}

static void note_surviving(struct effect_audit *audit, const struct section *section)
{
    const struct draft *draft = &audit->scenario->draft;
    for (uint32_t i = 0; i < section->setting_count && section->settings[i].written; i++)
        for (size_t option = 0; !section->settings[i].where.line && option < draft->applied.count; option++)
            if (override_wrote(&draft->applied.items[option], &section->settings[i]))
                audit->failed |= names_intern(&audit->surviving, &option, sizeof option) == NO_NAME;
}

void effect_audit_collect(struct effect_audit *audit, const struct variant *variant)
{
    judge_variant(audit, true, variant);
    for (uint32_t i = 0; audit->scenario->draft.applied.count && i < variant->settings.section_count; i++)
        note_surviving(audit, &variant->settings.sections[i]);
}

void effect_audit_clear(struct effect_audit *audit, const struct variant *variant)
{
    judge_variant(audit, false, variant);
}

/* One warning for all that have the same reason and come from the same file; they are then cleared. */
static void warn_of_alike(struct effect_audit *audit, size_t first, struct warnings *warnings)
{
    enum { MOST_NAMED = 4 };
    const struct unused_setting lead = audit->unused.items[first];
    struct text paths = {0};
    size_t count = 0;
    for (size_t i = first; i < audit->unused.count; i++) {
        struct unused_setting *other = &audit->unused.items[i];
        if (other->is_cleared || other->reason != lead.reason || strcmp(other->where.file, lead.where.file) != 0)
            continue;
        other->is_cleared = true;
        if (count++ < MOST_NAMED)
            text_printf(&paths, "%s%.120s", count > 1 ? ", " : "", other->path);
    }
    if (count > MOST_NAMED)
        text_printf(&paths, " and %zu more", count - MOST_NAMED);
    if (lead.is_type)
        warn_at(warnings, lead.where, "the fallback type%s %s can never be used: %s", count > 1 ? "s" : "",
                text_string(&paths), lead.reason);
    else
        warn_at(warnings, lead.where, "%s %s no effect: %s", text_string(&paths), count > 1 ? "have" : "has",
                lead.reason);
    audit->failed |= paths.failed;
    text_free(&paths);
}

bool effect_audit_finish(struct effect_audit *audit, struct warnings *warnings)
{
    const struct draft *draft = &audit->scenario->draft;
    for (size_t i = 0; i < draft->applied.count; i++) {
        const struct applied_override *option = &draft->applied.items[i];
        const bool survives = option->where.line || names_find(&audit->surviving, &i, sizeof i) != NO_NAME;
        override_warn_if_unused(option, survives,
                                "a later --set, or a line of each variant that runs, replaces it; change that line",
                                warnings);
    }
    for (size_t i = 0; !audit->failed && i < audit->unused.count; i++)
        if (!audit->unused.items[i].is_cleared)
            warn_of_alike(audit, i, warnings);
    names_free(&audit->identities);
    names_free(&audit->surviving);
    VECTOR_FREE(audit->unused);
    arena_free(&audit->arena);
    return !audit->failed;
}

bool effect_audit_one(const struct scenario *scenario, const struct variant *variant, struct warnings *warnings)
{
    struct effect_audit audit = {.scenario = scenario};
    effect_audit_collect(&audit, variant);
    for (size_t i = 0; audit.open_count && i < scenario_variant_count(scenario); i++) {
        struct error error;
        struct variant *other = scenario_resolve(scenario, i, NULL, NULL, 0, NULL, &error);
        if (other)
            effect_audit_clear(&audit, other);
        variant_destroy(other);
    }
    return effect_audit_finish(&audit, warnings);
}
