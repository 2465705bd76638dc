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
