#include "cli/chosen_run.h"

bool load_chosen_run(const struct invocation *invocation, struct loaded_variant *loaded, struct error *error)
{
    struct warnings warnings = {0};
    const char *variant = NULL;
    int64_t replication = 1;
    const bool ready = option_one_variant(invocation, &variant, error) &&
                       option_integer(invocation, "replication", 1, UINT32_MAX, &replication, error) &&
                       load_variant(loaded, &invocation->source,
                                    (struct variant_request){.variant = variant, .replication = (uint32_t)replication},
                                    &warnings, error);
    print_warnings(&warnings);
    warnings_free(&warnings);
    return ready;
}
