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
    for (uint32_t i = 0; i < reader->features.count; i++)
        if (slice_equals(key, reader->features.items[i].key) && compares(&reader->features.items[i], relation, value))
            return !negated;
    return negated;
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
