/* While a command simulates: progress on standard error, and a clean stop at Ctrl-C. */
#ifndef CLI_WATCH_H
#define CLI_WATCH_H

#include "study/progress.h"

struct watch {
    bool quiet, on_terminal;
    bool has_line;          /* a line of progress is on the terminal */
    uint32_t growing_queue; /* its length, if one was heard of since the last line */
    double began, next_report;
    double runs_at_first; /* those that were resumed; negative until known */
};

/* From here on, the first SIGINT, SIGTERM or SIGHUP makes the listener stop the runs, and the second ends the process.
 * A closed pipe no longer does. */
struct progress_listener watch_begin(struct watch *watch, bool quiet);

/* Clears the progress line. */
void watch_end(struct watch *watch);

/* If a signal came, ends the process by it, so that a shell loop around the command stops too. */
void watch_pass_signal_on(void);

#endif
