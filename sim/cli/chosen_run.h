/* The one run that --variant and --replication choose. */
#ifndef CLI_CHOSEN_RUN_H
#define CLI_CHOSEN_RUN_H

#include "cli/command.h"
#include "study/subject.h"

// clang-format off
#define REPLICATION_OPTION {.name = "replication", .value = "N", .help = "which replication; default 1"}
// clang-format on

/* Prints the scenario's warnings. On success, release *subject with subject_free. */
bool load_chosen_run(const struct invocation *invocation, struct subject *subject, struct error *error);

#endif
