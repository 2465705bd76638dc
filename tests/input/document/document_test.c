#include "base/text.h"
#include "input/document/document.h"

#include <criterion/criterion.h>
#include <string.h>

static struct arena arena;
static struct text built;

static void free_all(void)
{
    arena_free(&arena);
    text_free(&built);
}

TestSuite(document, .fini = free_all, .timeout = 600);

static const struct value *parse(const char *text)
{
    struct error error = {0};
    const struct value *documents = document_parse(&arena, "d", slice_of(text), &error);
    cr_assert(documents, "%s", error.message);
    return documents->items;
}

static void expect_refused(const char *text, const char *place, const char *words)
{
    struct error error = {0};
    cr_assert_null(document_parse(&arena, "d", slice_of(text), &error));
    cr_expect(strncmp(error.message, place, strlen(place)) == 0 && strstr(error.message, words), "%s", error.message);
}

static const char *nested(const char *prefix, int depth)
{
    text_clear(&built);
    text_printf(&built, "%s", prefix);
    for (int i = 0; i < 2 * depth; i++)
        text_append(&built, i < depth ? "[" : "]", 1);
    return text_string(&built);
}

Test(document, values_keep_their_line_and_their_spelling)
{
    const struct value *json = parse("{\"a\": \"x\\\"]\",\n \"b\": [{},\n {\"c\": 1.50}]}");
    const struct value *number = value_member(&value_member(json, "b")->items[1], "c");
    cr_expect_str_eq(number->text, "1.50");
    cr_expect_eq(number->where.line, 3);
    const struct value *yaml = parse("a:\n  b: 007\n  c: null\n  d: 'null'\n");
    cr_expect_str_eq(value_at(yaml, "a.b")->text, "007");
    cr_expect_eq(value_at(yaml, "a.b")->where.line, 2);
    cr_expect(!value_at(yaml, "a.c") && value_at(yaml, "a.d"));
}

Test(document, a_merge_yields_to_the_maps_own_keys)
{
    const struct value *yaml = parse("base: &base {x: 1, y: 2}\nown: {<<: *base, y: 3}\n");
    cr_expect_str_eq(value_at(yaml, "own.x")->text, "1");
    cr_expect_str_eq(value_at(yaml, "own.y")->text, "3");
}

Test(document, depth_is_limited)
{
    cr_expect_eq(parse(nested("", MOST_DOCUMENT_DEPTH))->kind, VALUE_LIST);
    expect_refused(nested("", MOST_DOCUMENT_DEPTH + 1), "d:1:", "100 deep");
    cr_expect_eq(parse(nested("a: ", MOST_DOCUMENT_DEPTH - 1))->kind, VALUE_MAP);
    expect_refused(nested("a: ", 100000), "d:1:", "100 deep");
}

Test(document, aliases_neither_loop_nor_multiply)
{
    expect_refused("a: &a\n  b: *a\n", "d:2:", "cycle");
    expect_refused("a: *b\n", "d:1:", "no anchor");
    text_printf(&built, "a0: &a0 [x]\n");
    for (int i = 1; i < 40; i++)
        text_printf(&built, "a%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
    expect_refused(text_string(&built), "d:", "5000000 values");
}
