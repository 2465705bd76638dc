#include "model/taints.h"

#include "base/units.h"
#include "base/vector.h"

#include <string.h>

#define EFFECTS "NoSchedule, NoExecute, PreferNoSchedule"

bool taint_or_toleration_next(struct slice *list, struct taint *out)
{
    struct slice item;
    if (!slice_next_of(list, "|,", &item))
        return false;
    *out = (struct taint){.value = {"", 0}};
    slice_next(&item, ':', &out->key);
    out->effect = slice_trim(item);
    for (size_t i = 0; i < out->key.length && !out->relation; i++) {
        if (!strchr("=<>", out->key.text[i]))
            continue;
        out->relation = out->key.text[i];
        out->value = slice_trim((struct slice){out->key.text + i + 1, out->key.length - i - 1});
        out->key = slice_trim((struct slice){out->key.text, i});
    }
    return true;
}

static bool is_plain(struct slice word)
{
    for (size_t i = 0; i < word.length; i++)
        if (strchr(" \t=<>!&*()", word.text[i]))
            return false;
    return true;
}

static bool is_effect(struct slice word)
{
    for (struct slice known = slice_of(EFFECTS), effect; slice_next(&known, ',', &effect);)
        if (effect.length == word.length && !memcmp(effect.text, word.text, word.length))
            return true;
    return false;
}

static bool are_valid(struct slice list, bool tolerations)
{
    int64_t number;
    for (struct taint item; taint_or_toleration_next(&list, &item);) {
        const bool is_any = tolerations && !item.relation && slice_equals(item.key, "*");
        const bool compares = item.relation == '<' || item.relation == '>';
        if (!item.key.length || !(is_any || is_plain(item.key)) || !is_plain(item.value) ||
            (item.effect.length && !is_effect(item.effect)) ||
            (compares && !(tolerations && integer_parse(item.value, &number))))
            return false;
    }
    return true;
}

bool taints_are_valid(struct slice list)
{
    return are_valid(list, false);
}

bool tolerations_are_valid(struct slice list)
{
    return are_valid(list, true);
}

bool taint_next(struct slice *list, struct taint *taint)
{
    while (taint_or_toleration_next(list, taint)) {
        if (!taint->effect.length)
            taint->effect = slice_of("NoSchedule");
        if (!slice_equals(taint->effect, "PreferNoSchedule"))
            return true;
    }
    return false;
}

static bool same_text(struct slice a, struct slice b)
{
    return a.length == b.length && !memcmp(a.text, b.text, a.length);
}

static bool covers_value(const struct taint *toleration, struct slice value)
{
    int64_t has, bound;
    if (!toleration->relation || toleration->relation == '=')
        return !toleration->relation || same_text(toleration->value, value);
    return integer_parse(value, &has) && integer_parse(toleration->value, &bound) &&
           (toleration->relation == '<' ? has < bound : has > bound);
}

bool taint_is_tolerated(const struct taint *taint, const char *tolerations)
{
    struct slice list = slice_of(tolerations ? tolerations : "");
    for (struct taint toleration; taint_or_toleration_next(&list, &toleration);)
        if ((!toleration.effect.length || same_text(toleration.effect, taint->effect)) &&
            (slice_equals(toleration.key, "*") || same_text(toleration.key, taint->key)) &&
            covers_value(&toleration, taint->value))
            return true;
    return false;
}

bool is_accelerator_resource(struct slice name)
{
    static const char *const NAMES[] = {
        "nvidia.com/gpu",   "amd.com/gpu",        "google.com/tpu",        "habana.ai/gaudi",
        "gpu.intel.com/xe", "gpu.intel.com/i915", "aws.amazon.com/neuron", "aws.amazon.com/neurondevice"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (slice_equals(name, NAMES[i]))
            return true;
    return false;
}
