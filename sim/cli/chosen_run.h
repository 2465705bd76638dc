/* The one run that --variant and --replication choose. */
#ifndef CLI_CHOSEN_RUN_H
#define CLI_CHOSEN_RUN_H

#include "cli/command.h"
#include "study/loaded_variant.h"

// clang-format off
#define REPLICATION_OPTION {.name = "replication", .value = "N", .help = "which replication; default 1"}
// clang-format on

/* Prints the scenario's warnings. On success, release *loaded with loaded_variant_free. */
bool load_chosen_run(const struct invocation *invocation, struct loaded_variant *loaded, struct error *error);

#endif
