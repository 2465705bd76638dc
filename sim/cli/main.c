#include "cli/commands.h"

#include <errno.h>
#include <gsl/gsl_errno.h>
#include <signal.h>
#include <string.h>

const struct command *const all_commands[] = {
    &init_command, &import_command,  &export_command,   &diff_command,     &check_command,
    &keys_command, &explain_command, &perfetto_command, &validate_command, &calibrate_command,
    &tune_command, &trace_command,   &sbatch_command,   &merge_command,    NULL,
};

/* A reader that has closed its pipe wants no more, so that needs no message. */
static int finish_output(int status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    if (errno != EPIPE)
        fprintf(stderr, "cannot write to standard output: %s\n", strerror(errno));
    return status == EXIT_DONE ? EXIT_FAILED : status;
}

int main(int argc, char **argv)
{
    gsl_set_error_handler_off();
    /* A limit on file sizes then fails a write, as a full disk does. */
    signal(SIGXFSZ, SIG_IGN);
    return finish_output(command_main(&run_command, argc, argv));
}
