#include "input/scenario/reference.h"

#include "base/stream.h"
#include "model/limits.h"

#include <criterion/criterion.h>
#include <string.h>

static struct key_table table;

static void build_table(void)
{
    struct error error;
    cr_assert(key_table_build(&table, NULL, &error), "%s", error.message);
}

static void free_table(void)
{
    key_table_free(&table);
}

TestSuite(key_reference, .init = build_table, .fini = free_table, .timeout = 600);

Test(key_reference, the_manual_ends_with_the_current_tables)
{
    struct text page = {0}, tables = {0};
    struct error error;
    struct stream *stream = stream_open("docs/scenario.md", &error);
    cr_assert(stream && stream_read_all(stream, MOST_SCENARIO_BYTES, &page, &error), "%s", error.message);
    stream_close(stream);
    for (size_t i = 0; i < table.kinds.count; i++) {
        text_printf(&tables, "\n");
        reference_write(&tables, &table, &table.kinds.items[i], REFERENCE_MARKDOWN);
    }
    const char *shown = strstr(text_string(&page), "\n### `[");
    cr_expect(shown && strcmp(shown, text_string(&tables)) == 0, "docs/scenario.md is out of date: run make reference");
    text_free(&page);
    text_free(&tables);
}

Test(key_reference, every_key_has_help)
{
    for (const struct section_kind *kind = table.kinds.items; kind < table.kinds.items + table.kinds.count; kind++)
        for (size_t i = 0; i < kind->keys.count; i++)
            cr_expect(kind->keys.items[i]->help && *kind->keys.items[i]->help, "%s", kind->keys.items[i]->name);
}
