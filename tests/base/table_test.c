#include "base/table.h"

#include <criterion/criterion.h>

Test(table, columns_align_by_characters_and_lines_end_with_text)
{
    struct table table = {.alignment = "lrl"};
    struct text text = {0};
    table_cells(&table, "team\tjobs\tnote");
    table_cells(&table, "caf\u00e9s\t7\t");
    table_cell(&table, "a%cb", '\033');
    table_cell(&table, "%d", 12345);
    table_finish(&table, &text);
    cr_expect_str_eq(text_string(&text), "  team    jobs  note\n"
                                         "  caf\u00e9s      7\n"
                                         "  a?b    12345\n");
    text_free(&text);
}

Test(table, notes_line_up_and_columns_that_do_not_fit_go_below)
{
    struct table table = {.alignment = "lrr", .width = 20};
    struct text text = {0};
    table_cells(&table, "wait\tfirst-come\tlast");
    table_cells(&table, "a\t10");
    table_note(&table, "-5%", 0);
    table_cells(&table, "12345\tb\t7");
    table_note(&table, "+100%", 0);
    table_cells(&table, "1");
    table_finish(&table, &text);
    cr_expect_str_eq(text_string(&text), "wait  first-come\n"
                                         "a       10 -5%\n"
                                         "b        7 +100%\n"
                                         "\n"
                                         "wait   last\n"
                                         "a     12345\n"
                                         "b         1\n");
    text_free(&text);
}
