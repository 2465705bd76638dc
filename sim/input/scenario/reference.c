#include "input/scenario/reference.h"

#include "base/units.h"
#include "model/limits.h"

#include <string.h>

enum { PLAIN_WIDTH = 100, PLAIN_INDENT = 6 };

static void write_values(struct text *out, const struct sim_key *key)
{
    switch (key->type) {
    case SIM_KEY_INTEGER:
    case SIM_KEY_NUMBER:
        text_printf(out, "%s", key->type == SIM_KEY_INTEGER ? "integer" : "number");
        if (key->low != 0 || key->high != 0)
            text_printf(out, ", %.10g to %.10g", key->low, key->high);
        break;
    case SIM_KEY_DURATION:
        text_printf(out, "duration");
        if (key->low == OR_DATE)
            text_printf(out, " or date");
        else if (key->high >= OR_NEVER)
            text_printf(out, " or never");
        else if (key->high > 0 && key->high < (double)MOST_TIME)
            text_printf(out, ", up to %s", duration_format((sim_time)key->high).text);
        break;
    case SIM_KEY_BOOLEAN:
        text_printf(out, "yes or no");
        break;
    case SIM_KEY_CHOICE:
        text_printf(out, "%s", key->choices);
        break;
    default:
        text_printf(out, "text");
    }
}

/* The key's help, after the names of the policies that bring it. */
static void write_meaning(struct text *out, const struct key_table *table, const struct sim_key *key)
{
    size_t owners = 0;
    for (size_t i = 0; i < table->policies.count; i++) {
        const struct sim_policy *policy = table->policies.items[i];
        if (strcmp(policy->name, key->section) != 0 && policy_brings_key(policy, key))
            text_printf(out, "%s%s", owners++ ? ", " : "(", policy->name);
    }
    text_printf(out, "%s%s", owners ? ") " : "", key->help ? key->help : "");
}

static void write_markdown_row(struct text *out, const struct sim_key *key, const char *meaning)
{
    text_printf(out, "| `%s` | ", key->name);
    write_values(out, key);
    text_printf(out, key->fallback ? " | `%s` | " : " | %s| ", key->fallback ? key->fallback : "");
    for (; *meaning; meaning++)
        text_printf(out, "%s%c", *meaning == '|' ? "\\" : "", *meaning);
    text_printf(out, " |\n");
}

static void write_plain_entry(struct text *out, const struct sim_key *key, const char *meaning)
{
    text_printf(out, "  %s: ", key->name);
    write_values(out, key);
    if (key->fallback)
        text_printf(out, "; default %s", key->fallback);
    size_t column = PLAIN_WIDTH;
    for (struct slice words = slice_of(meaning), word; slice_next(&words, ' ', &word);) {
        if (column + word.length >= PLAIN_WIDTH) {
            column = PLAIN_INDENT - 1;
            text_printf(out, "\n%*s", (int)column, "");
        }
        text_printf(out, " %.*s", SLICE_ARGUMENTS(word));
        column += 1 + word.length;
    }
    text_printf(out, "\n");
}

void reference_write(struct text *out, const struct key_table *table, const struct section_kind *kind,
                     enum reference_style style)
{
    const bool markdown = style == REFERENCE_MARKDOWN;
    text_printf(out,
                markdown ? "### `[%s%s]`\n\n| Key | Values | Default | Meaning |\n|---|---|---|---|\n" : "[%s%s]\n",
                kind->name, kind->named ? " NAME" : "");
    struct text meaning = {0};
    for (size_t i = 0; i < kind->keys.count; i++) {
        text_clear(&meaning);
        write_meaning(&meaning, table, kind->keys.items[i]);
        (markdown ? write_markdown_row : write_plain_entry)(out, kind->keys.items[i], text_string(&meaning));
    }
    out->failed |= meaning.failed;
    text_free(&meaning);
}
