#include "study/run_warnings.h"

#include "base/text.h"
#include "base/words.h"

#include <ctype.h>
#include <string.h>

enum { WORDS_OF_A_KIND = 3 };

static struct slice without_variant(struct slice line, const char *variant)
{
    const size_t length = strlen(variant);
    const bool is_named = line.length > length && memcmp(line.text, variant, length) == 0 && line.text[length] == ':';
    return is_named ? (struct slice){line.text + length + 1, line.length - length - 1} : line;
}

/* Runs differ in a warning's figures and in the names that it goes on to give, so its kind is its first other words. */
static uint32_t intern_kind(struct names *kinds, struct slice line)
{
    struct text kind = {0};
    unsigned count = 0;
    for (struct slice word; count < WORDS_OF_A_KIND && slice_next(&line, ' ', &word);) {
        if (word.length && !isdigit((unsigned char)word.text[0])) {
            text_printf(&kind, "%.*s ", SLICE_ARGUMENTS(word));
            count++;
        }
    }
    const uint32_t index = kind.failed ? NO_NAME : names_intern(kinds, text_string(&kind), kind.bytes.count);
    text_free(&kind);
    return index;
}

static bool is_listed(const struct warnings *warnings, struct slice line)
{
    for (size_t i = 0; i < warnings->count; i++)
        if (slice_equals(line, warnings->lines[i]))
            return true;
    return false;
}

bool run_warnings_add(struct warnings *warnings, struct names *kinds, const struct run_plan *plan,
                      struct planned_run run, const char *lines)
{
    const size_t known = kinds->texts.count;
    struct slice rest = slice_of(lines);
    for (struct slice line; slice_next(&rest, '\n', &line);) {
        if (!line.length || is_listed(warnings, line))
            continue;
        const uint32_t kind = intern_kind(kinds, without_variant(line, plan->compared.variants[run.variant].name));
        if (kind == NO_NAME)
            return false;
        if (kind >= known || run_is_leading(plan, run))
            warn_at(warnings, (struct where){0}, "%.*s", SLICE_ARGUMENTS(line));
        else
            warnings->left_out++;
    }
    return true;
}
