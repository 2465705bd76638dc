#include "cli/commands.h"
#include "input/scenario/reference.h"

static int print_keys(const struct invocation *invocation, const struct key_table *table)
{
    const enum reference_style style = option_value(invocation, "markdown") ? REFERENCE_MARKDOWN : REFERENCE_PLAIN;
    const size_t named = (size_t)invocation->operand_count;
    const struct section_kind *kind = NULL;
    struct text text = {0};
    struct error error;
    for (size_t i = 0; i < (named ? named : table->kinds.count); i++) {
        kind = named ? key_table_kind(table, slice_of(invocation->operands[i]), (struct where){0}, &error)
                     : &table->kinds.items[i];
        if (!kind)
            break;
        text_printf(&text, "%s", i ? "\n" : "");
        reference_write(&text, table, kind, style);
    }
    const int status = kind ? print_text(&text) : print_error(&error);
    text_free(&text);
    return status;
}

static int run(const struct invocation *invocation)
{
    struct key_table table = {0};
    struct error error;
    const int status = key_table_build(&table, invocation->source.plugins, &error) ? print_keys(invocation, &table)
                                                                                   : print_error(&error);
    key_table_free(&table);
    return status;
}

static const struct command_option options[] = {
    {.name = "plugin", .value = "FILE.so", .help = "with this plug-in's keys; repeatable", .repeatable = true},
    {.name = "markdown", .help = "as the tables of the manual"},
    {0},
};

const struct command keys_command = {
    .name = "keys",
    .operands = "[SECTION...]",
    .summary = "list the keys of a scenario with their values and defaults",
    .help = "In a key, * stands for a name of your choice. A key that only some policies read names them.\n"
            "\n"
            "examples:\n"
            "  simcluster keys nodeset team\n"
            "  simcluster keys scheduler --plugin ./my-policy.so\n",
    .options = options,
    .most_operands = ANY_NUMBER,
    .run = run,
};
