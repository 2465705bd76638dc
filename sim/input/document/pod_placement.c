#include "input/document/pod_placement.h"

#include "base/units.h"

#include <string.h>

#define REQUIRED_TERMS "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms"

enum selector_operator { OPERATOR_IN, OPERATOR_NOT_IN, OPERATOR_EXISTS, OPERATOR_ABSENT, OPERATOR_GT, OPERATOR_LT };

static const char *checked(const char *word, struct where where, struct error *error)
{
    if (strpbrk(word, FEATURE_OPERATORS ":;#\r\n"))
        fail_at(error, where, "\"%.200s\" is no key or value of a label, which has only letters, digits and -_./",
                word);
    return word;
}

static const char *label_key(const char *key, struct where where, struct error *error)
{
    return strcmp(key, OLD_INSTANCE_TYPE_LABEL) == 0 ? INSTANCE_TYPE_LABEL : checked(key, where, error);
}

static const char *after(const struct text *text, const char *separator)
{
    return text->bytes.count ? separator : "";
}

void label_write(const struct value *label, struct text *out, struct error *error)
{
    text_printf(out, "%s%s=%s", after(out, ", "), label_key(label->key, label->where, error),
                checked(label->text, label->where, error));
}

/* ---- Affinity ---- */

static enum selector_operator operator_of(const struct value *rule, struct error *error)
{
    value_required(rule, "operator", error);
    return (enum selector_operator)value_choice(rule, "operator", "In, NotIn, Exists, DoesNotExist, Gt, Lt", 0, error);
}

static const char *key_of(const struct value *rule, struct error *error)
{
    return label_key(value_required(rule, "key", error), rule->where, error);
}

static void write_rule(const struct value *rule, struct text *out, struct error *error)
{
    static const char *const RELATIONS[] = {
        [OPERATOR_IN] = "=", [OPERATOR_NOT_IN] = "!=", [OPERATOR_GT] = ">", [OPERATOR_LT] = "<"};
    const enum selector_operator relation = operator_of(rule, error);
    const struct value *values = value_list(rule, "values", error);
    const char *key = key_of(rule, error);
    int64_t bound;
    text_printf(out, "%s", after(out, "&"));
    if (relation == OPERATOR_EXISTS || relation == OPERATOR_ABSENT) {
        text_printf(out, "%s%s", relation == OPERATOR_ABSENT ? "!" : "", key);
        return;
    }
    if (!values || !values->count ||
        (relation >= OPERATOR_GT && (values->count > 1 || !integer_parse(slice_of(values->items->text), &bound)))) {
        fail_at(error, rule->where, "In and NotIn need at least one value, and Gt and Lt one whole number");
        return;
    }
    const bool has_choice = relation == OPERATOR_IN && values->count > 1;
    FOR_EACH_VALUE (value, values) {
        const char *before = has_choice ? "|" : "&";
        if (value == values->items)
            before = has_choice ? "(" : "";
        text_printf(out, "%s%s%s%s", before, key, RELATIONS[relation], checked(value->text, value->where, error));
    }
    text_printf(out, "%s", has_choice ? ")" : "");
}

/* The term's first list of instance types, or NULL. */
static const struct value *types_rule(const struct value *term, struct error *error)
{
    FOR_EACH_VALUE (rule, value_list(term, "matchExpressions", error))
        if (strcmp(key_of(rule, error), INSTANCE_TYPE_LABEL) == 0 && operator_of(rule, error) == OPERATOR_IN &&
            value_next(value_list(rule, "values", error), NULL))
            return rule;
    return NULL;
}

static uint32_t rule_count(const struct value *term, struct error *error)
{
    const struct value *labels = value_list(term, "matchExpressions", error);
    const struct value *fields = value_list(term, "matchFields", error);
    return (labels ? labels->count : 0) + (fields ? fields->count : 0);
}

/* If every term lists types, the pod accepts only those. Returns whether the terms need not repeat their lists. */
static bool write_types(const struct value *terms, struct text *types, struct error *error)
{
    bool say_only_that = true;
    FOR_EACH_VALUE (term, terms) {
        if (!types_rule(term, error))
            return false;
        say_only_that &= rule_count(term, error) == 1;
    }
    FOR_EACH_VALUE (term, terms)
        FOR_EACH_VALUE (name, value_member(types_rule(term, error), "values"))
            text_printf(types, "%s%s", after(types, "|"), checked(name->text, name->where, error));
    return terms && (say_only_that || terms->count == 1);
}

/* A node must meet all rules of some term. A term with no rule is met by no node. */
static void write_terms(const struct value *terms, bool without_types, struct text *out, struct error *error)
{
    struct text choice = {0}, rules = {0};
    FOR_EACH_VALUE (term, terms) {
        text_clear(&rules);
        FOR_EACH_VALUE (rule, value_list(term, "matchExpressions", error))
            if (!without_types || rule != types_rule(term, error))
                write_rule(rule, &rules, error);
        FOR_EACH_VALUE (rule, value_list(term, "matchFields", error))
            write_rule(rule, &rules, error);
        if (!rule_count(term, error))
            text_printf(&rules, NODE_NAME_FEATURE "=");
        if (rules.bytes.count)
            text_printf(&choice, terms->count > 1 ? "%s(%s)" : "%s%s", after(&choice, "|"), text_string(&rules));
    }
    if (choice.bytes.count)
        text_printf(out, terms->count > 1 && out->bytes.count ? "%s(%s)" : "%s%s", after(out, "&"),
                    text_string(&choice));
    out->failed |= choice.failed || rules.failed;
    text_free(&choice);
    text_free(&rules);
}

void pod_write_placement(const struct value *spec, struct text *types, struct text *constraint, struct error *error)
{
    FOR_EACH_VALUE (label, value_map(spec, "nodeSelector", error)) {
        const char *key = label_key(label->key, label->where, error),
                   *value = checked(label->text, label->where, error);
        if (strcmp(key, INSTANCE_TYPE_LABEL) == 0 && value[0] && !types->bytes.count)
            text_printf(types, "%s", value);
        else
            text_printf(constraint, "%s%s=%s", after(constraint, "&"), key, value);
    }
    const struct value *node = value_member(spec, "nodeName"), *terms = value_list(spec, REQUIRED_TERMS, error);
    if (node && node->text[0])
        text_printf(constraint, "%s" NODE_NAME_FEATURE "=%s", after(constraint, "&"),
                    checked(node->text, node->where, error));
    write_terms(terms, !types->bytes.count && write_types(terms, types, error), constraint, error);
}

/* ---- Taints ---- */

static const char *effect_of(const struct value *object, struct error *error)
{
    static const char *const EFFECTS[] = {":NoSchedule", ":NoExecute", ":PreferNoSchedule"};
    if (!value_text(object, "effect", "", error)[0])
        return "";
    return EFFECTS[value_choice(object, "effect", "NoSchedule, NoExecute, PreferNoSchedule", 0, error)];
}

void taints_write(const struct value *taints, struct text *out, struct error *error)
{
    FOR_EACH_VALUE (taint, taints) {
        const char *value = checked(value_text(taint, "value", "", error), taint->where, error);
        const char *effect = effect_of(taint, error);
        if (strcmp(effect, ":PreferNoSchedule") != 0)
            text_printf(out, "%s%s%s%s%s", after(out, ", "),
                        checked(value_required(taint, "key", error), taint->where, error), value[0] ? "=" : "", value,
                        strcmp(effect, ":NoSchedule") == 0 ? "" : effect);
    }
}

/* Every pod is given these, and no node that takes jobs has such a taint. */
static bool is_about_readiness(const char *key)
{
    return strcmp(key, "node.kubernetes.io/not-ready") == 0 || strcmp(key, "node.kubernetes.io/unreachable") == 0;
}

void tolerations_write(const struct value *tolerations, struct text *out, struct error *error)
{
    static const char *const RELATIONS[] = {"=", "", ">", "<"};
    FOR_EACH_VALUE (toleration, tolerations) {
        const char *key = checked(value_text(toleration, "key", "", error), toleration->where, error);
        const char *value = checked(value_text(toleration, "value", "", error), toleration->where, error);
        const char *relation = value_text(toleration, "operator", "", error)[0]
                                   ? RELATIONS[value_choice(toleration, "operator", "Equal, Exists, Gt, Lt", 0, error)]
                                   : RELATIONS[0];
        if (!key[0] && relation[0])
            fail_at(error, toleration->where, "a toleration with no key needs the operator Exists");
        if (!is_about_readiness(key))
            text_printf(out, "%s%s%s%s%s", after(out, "|"), key[0] ? key : "*", relation, relation[0] ? value : "",
                        effect_of(toleration, error));
    }
}
