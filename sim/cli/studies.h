/* What the commands that run, split, join or tune a study have in common. */
#ifndef CLI_STUDIES_H
#define CLI_STUDIES_H

#include "cli/command.h"
#include "study/study.h"

enum { MOST_THREADS = 4096 };

/* Reads the scenario operand, --set, --plugin, --variant, --reports and --every-run. */
bool read_study_request(const struct invocation *invocation, struct arena *arena, struct study_request *out,
                        struct error *error);

/* -o, or else results/NAME followed by the suffix. NULL when out of memory. */
const char *result_folder(const struct invocation *invocation, const char *scenario_name, const char *suffix,
                          struct arena *arena);

#define REPORTS_OPTION                                                                                                 \
    {                                                                                                                  \
        .name = "reports", .value = "A,B", .help = "only these reports: summary, teams, jobs, comparison, html, ..."   \
    }
#define EVERY_RUN_OPTION                                                                                               \
    {                                                                                                                  \
        .name = "every-run", .help = "per-job reports for all replications and sweep points"                           \
    }
#define THREADS_OPTION                                                                                                 \
    {                                                                                                                  \
        .name = "threads", .letter = 'j', .value = "N", .help = "runs side by side; default: all cores"                \
    }
#define QUIET_OPTION                                                                                                   \
    {                                                                                                                  \
        .name = "quiet", .letter = 'q', .help = "print only warnings, errors and missed goals"                         \
    }
#define FORMAT_OPTION                                                                                                  \
    {                                                                                                                  \
        .name = "format", .value = "FORM", .help = "print the comparison as text (default), markdown or json"          \
    }
bool read_format(const struct invocation *invocation, enum comparison_format *out, struct error *error);

/* Prints a whole study's comparison, and returns the exit status. Markdown and JSON are printed alone, even if quiet.
 */
int print_findings(const struct study *study, enum comparison_format format, const char *folder, bool quiet);

#endif
