#include "model/features.h"

#include "base/units.h"

#include <string.h>

enum { MOST_BRACKETS = 32 };

struct constraint_reader {
    const char *at;
    struct node_features features;
    enum constraint_form form;
    int depth;
};

static bool take(struct constraint_reader *reader, char symbol)
{
    reader->at += strspn(reader->at, " \t");
    if (*reader->at != symbol)
        return false;
    reader->at++;
    return true;
}

static void note_form(struct constraint_reader *reader, enum constraint_form form)
{
    reader->form = form > reader->form ? form : reader->form;
}

static struct slice take_word(struct constraint_reader *reader)
{
    reader->at += strspn(reader->at, " \t");
    const struct slice word = {reader->at, strcspn(reader->at, FEATURE_OPERATORS)};
    reader->at += word.length;
    return word;
}

static bool compares(const struct node_feature *feature, char relation, struct slice wanted)
{
    double has, bound;
    if (!relation || !feature->value)
        return !relation;
    if (relation == '=')
        return slice_equals(wanted, feature->value);
    return number_parse(slice_of(feature->value), &has) && number_parse(wanted, &bound) &&
           (relation == '<' ? has < bound : has > bound);
}

static const char *type_label(struct node_features features)
{
    for (uint32_t i = 0; i < features.count; i++)
        if (strcmp(features.items[i].key, INSTANCE_TYPE_LABEL) == 0)
            return features.items[i].value;
    return features.instance_type;
}

static bool is_unknown(const char *value)
{
    return value && strcmp(value, UNKNOWN_LABEL_VALUE) == 0;
}

static bool meets(struct node_features features, struct slice key, char relation, struct slice value, bool negated)
{
    const struct node_feature type = {INSTANCE_TYPE_LABEL,
                                      slice_equals(key, INSTANCE_TYPE_LABEL) ? type_label(features) : NULL};
    if (type.value)
        features = (struct node_features){.items = &type, .count = 1};
    for (uint32_t i = 0; i < features.count; i++) {
        const struct node_feature *feature = &features.items[i];
        if (slice_equals(key, feature->key) && (is_unknown(feature->value) || compares(feature, relation, value)))
            return !negated || is_unknown(feature->value);
    }
    return negated;
}

static bool read_comparison(struct constraint_reader *reader)
{
    const struct slice key = take_word(reader);
    const bool negated = take(reader, '!');
    char relation = '\0';
    if (take(reader, '=') || take(reader, '<') || take(reader, '>'))
        relation = reader->at[-1];
    const struct slice value = relation ? take_word(reader) : (struct slice){"", 0};
    double number;
    if (!key.length || (negated && relation != '=') || (relation && relation != '=' && !number_parse(value, &number)))
        note_form(reader, CONSTRAINT_MALFORMED);
    if (take(reader, '*')) {
        note_form(reader, number_parse(take_word(reader), &number) ? CONSTRAINT_LOOSENED : CONSTRAINT_MALFORMED);
        return true;
    }
    return meets(reader->features, key, relation, value, negated);
}

static bool read_terms(struct constraint_reader *reader);

static bool read_term(struct constraint_reader *reader)
{
    const bool negated = take(reader, '!'), square = take(reader, '[');
    if (!square && !take(reader, '('))
        return read_comparison(reader) != negated;
    const bool too_deep = ++reader->depth > MOST_BRACKETS;
    const bool holds = !too_deep && read_terms(reader);
    reader->depth--;
    if (too_deep || !take(reader, square ? ']' : ')'))
        note_form(reader, CONSTRAINT_MALFORMED);
    if (square)
        note_form(reader, CONSTRAINT_LOOSENED);
    if (take(reader, '*')) {
        note_form(reader, take_word(reader).length ? CONSTRAINT_LOOSENED : CONSTRAINT_MALFORMED);
        return true;
    }
    return holds != negated;
}

static bool read_terms(struct constraint_reader *reader)
{
    bool holds = read_term(reader);
    while (reader->form != CONSTRAINT_MALFORMED) {
        if (take(reader, '&') || take(reader, ','))
            holds &= read_term(reader);
        else if (take(reader, '|'))
            holds |= read_term(reader);
        else
            break;
    }
    return holds;
}

static bool read_constraint(struct constraint_reader *reader)
{
    const bool holds = read_terms(reader);
    if (*reader->at)
        note_form(reader, CONSTRAINT_MALFORMED);
    return holds && reader->form != CONSTRAINT_MALFORMED;
}

enum constraint_form constraint_form(const char *constraint)
{
    struct constraint_reader reader = {.at = constraint};
    read_constraint(&reader);
    return reader.form;
}

bool features_satisfy(struct node_features features, const char *constraint)
{
    return !constraint || read_constraint(&(struct constraint_reader){.at = constraint, .features = features});
}

bool features_accept_type(struct node_features features, const char *types)
{
    const char *label = types ? type_label(features) : NULL;
    for (struct slice list = slice_of(types ? types : ""), name; slice_next_of(&list, "|,", &name);)
        if (slice_is_word(name, features.instance_type) || (label && slice_is_word(name, label)))
            return true;
    return !types || is_unknown(label);
}

bool constraint_next_key(const char **constraint, struct slice *key)
{
    *constraint += strspn(*constraint, FEATURE_OPERATORS);
    *key = (struct slice){*constraint, strcspn(*constraint, FEATURE_OPERATORS)};
    *constraint += strcspn(*constraint, "&|,");
    return key->length;
}
