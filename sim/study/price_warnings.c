#include "study/price_warnings.h"

#include "base/text.h"
#include "base/words.h"

#include <math.h>
#include <string.h>

enum { MOST_NAMED_TYPES = 8 };

static bool is_written(const struct section *section, const char *key)
{
    const struct setting *setting = section_setting(section, key);
    return setting && setting->written;
}

static bool speaks_of_money(const struct settings *settings)
{
    static const char *const KEYS[] = {"price", "spot_price", "currency", "chargeback"};
    for (uint32_t i = 0; i < settings->section_count; i++)
        for (size_t key = 0; key < COUNT_OF(KEYS); key++)
            if (is_written(&settings->sections[i], KEYS[key]))
                return true;
    return false;
}

static bool add_type(struct names *names, const struct instance_type *type)
{
    return names_intern(names, type->name, strlen(type->name)) != NO_NAME;
}

static bool audit_type(struct price_audit *audit, const struct variant *variant, const struct nodeset *nodeset,
                       const struct instance_type *type)
{
    const bool spot = nodeset->market == MARKET_SPOT;
    if (isnan(nodeset_price(nodeset, type))) {
        audit->needs_spot_price |= spot;
        audit->needs_price |= !spot;
        return add_type(&audit->unpriced, type);
    }
    const char *currency = section_text(settings_section(&variant->settings, "scenario", NULL), "currency");
    const bool from_catalogue = !spot && isnan(nodeset->price) &&
                                !is_written(settings_section(&variant->settings, "instance", type->name), "price");
    return !from_catalogue || same_word(currency, "USD") || strcmp(currency, "$") == 0 ||
           add_type(&audit->in_dollars, type);
}

bool price_audit_collect(struct price_audit *audit, const struct variant *variant)
{
    audit->asked = audit->asked || speaks_of_money(&variant->settings);
    for (const struct nodeset *nodeset = variant->nodesets; nodeset < variant->nodesets + variant->nodeset_count;
         nodeset++)
        for (uint32_t place = 0; nodeset->static_count + nodeset->dynamic_count && place < nodeset->type_count; place++)
            if (!audit_type(audit, variant, nodeset, &variant->types[nodeset->types[place].type]))
                return false;
    return true;
}

static const char *list_types(const struct names *types, struct text *out)
{
    text_clear(out);
    for (size_t i = 0; i < types->texts.count && i < MOST_NAMED_TYPES; i++)
        text_printf(out, "%s%.60s", i ? ", " : "", types->texts.items[i]);
    if (types->texts.count > MOST_NAMED_TYPES)
        text_printf(out, " and %zu more", types->texts.count - MOST_NAMED_TYPES);
    return text_string(out);
}

void price_audit_finish(struct price_audit *audit, struct warnings *warnings)
{
    struct text list = {0};
    if (audit->asked && audit->unpriced.texts.count)
        warn_at(warnings, (struct where){0}, "the cost is unknown where a run uses %s; set %s in [instance NAME]",
                list_types(&audit->unpriced, &list),
                !audit->needs_spot_price ? "price"
                : audit->needs_price     ? "price or spot_price"
                                         : "spot_price");
    if (audit->in_dollars.texts.count)
        warn_at(warnings, (struct where){0},
                "the catalogue's prices are in US dollars and are not converted; set price in [instance NAME] for %s",
                list_types(&audit->in_dollars, &list));
    text_free(&list);
    names_free(&audit->unpriced);
    names_free(&audit->in_dollars);
}
