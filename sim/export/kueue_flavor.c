/* A [flavor] section as the spec of a ResourceFlavor. */
#include "export/targets.h"

#include "model/taints.h"

#include <string.h>

static json_t *string_of(struct slice text)
{
    return json_stringn(text.text, text.length);
}

/* A ResourceFlavor can only ask that labels have given values. False if the constraint asks for more. */
static bool put_labels(struct exporter *exporter, json_t *labels, const char *constraint)
{
    if (strpbrk(constraint, "|()[]!<>*"))
        return false;
    for (struct slice list = slice_of(constraint), value, key; slice_next_of(&list, ",&", &value);) {
        if (!memchr(value.text, '=', value.length))
            return false;
        slice_next(&value, '=', &key);
        export_put(exporter, labels, export_printf(exporter, "%.*s", SLICE_ARGUMENTS(key)),
                   string_of(slice_trim(value)));
    }
    return true;
}

static json_t *taint_list(struct exporter *exporter, const char *text, bool are_tolerations)
{
    json_t *all = json_array();
    struct taint item;
    for (struct slice list = slice_of(text); taint_or_toleration_next(&list, &item);) {
        json_t *entry = slice_equals(item.key, "*") ? json_object() : json_pack("{so}", "key", string_of(item.key));
        if (are_tolerations)
            export_put(exporter, entry, "operator",
                       json_string(!item.relation         ? "Exists"
                                   : item.relation == '=' ? "Equal"
                                   : item.relation == '<' ? "Lt"
                                                          : "Gt"));
        if (item.value.length)
            export_put(exporter, entry, "value", string_of(item.value));
        if (item.effect.length || !are_tolerations)
            export_put(exporter, entry, "effect",
                       item.effect.length ? string_of(item.effect) : json_string("NoSchedule"));
        export_push(exporter, all, entry);
    }
    return all;
}

json_t *kueue_flavor_spec(struct exporter *exporter, const struct instance_type *flavor)
{
    const struct section *section = export_section(exporter, "flavor", flavor->name);
    const char *types = section_text(section, "instance_types"), *features = section_text(section, "features");
    json_t *spec = json_object(), *labels = json_object();
    if (types && !strpbrk(types, ",|") && export_take(exporter, section, "instance_types"))
        export_put(exporter, labels, INSTANCE_TYPE_LABEL, json_string(types));
    if (features && put_labels(exporter, labels, features))
        export_take(exporter, section, "features");
    export_put(exporter, spec, "nodeLabels", labels);
    if (export_take(exporter, section, "taints"))
        export_put(exporter, spec, "nodeTaints", taint_list(exporter, flavor->flavor->taints, false));
    if (export_take(exporter, section, "tolerations"))
        export_put(exporter, spec, "tolerations", taint_list(exporter, flavor->flavor->tolerations, true));
    return spec;
}
