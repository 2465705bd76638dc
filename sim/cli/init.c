#include "cli/commands.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const unsigned char SCENARIO[] = {
#include "sim/cli/starter/scenario.ini.inc"
};

static const unsigned char JOBS[] = {
#include "sim/cli/starter/jobs.csv.inc"
};

/* Leaves no file behind on failure, and never touches one that is there. */
static bool write_new(const char *path, const unsigned char *bytes, size_t length, struct error *error)
{
    FILE *file = fopen(path, "wx");
    if (!file && errno == EEXIST)
        return error_input(error, "%s is there already, and is kept; name another folder: simcluster init DIR", path);
    if (!file)
        return error_system(error, "cannot create %s: %s", path, strerror(errno));
    const bool written = fwrite(bytes, 1, length, file) == length;
    if (fclose(file) == 0 && written)
        return true;
    error_system(error, "cannot write %s: %s", path, strerror(errno));
    unlink(path);
    return false;
}

static bool write_both(const char *scenario, const char *jobs, struct error *error)
{
    if (!scenario || !jobs)
        return error_no_memory(error);
    if (!write_new(scenario, SCENARIO, sizeof SCENARIO, error))
        return false;
    if (!write_new(jobs, JOBS, sizeof JOBS, error)) {
        unlink(scenario);
        return false;
    }
    printf("Wrote %s and %s. To run them%s:\n  simcluster scenario.ini\n", scenario, jobs,
           strchr(scenario, '/') ? ", in that folder" : "");
    return true;
}

static bool make_folder(const char *path, struct error *error)
{
    return mkdir(path, 0777) == 0 || errno == EEXIST ||
           error_system(error, "cannot create the folder %s: %s", path, strerror(errno));
}

static int run(const struct invocation *invocation)
{
    const char *folder = invocation->operand_count ? invocation->operands[0] : "";
    const char *slash = *folder && folder[strlen(folder) - 1] != '/' ? "/" : "";
    struct arena arena = {0};
    struct error error;
    const bool done = (!*folder || make_folder(folder, &error)) &&
                      write_both(arena_printf(&arena, "%s%sscenario.ini", folder, slash),
                                 arena_printf(&arena, "%s%sjobs.csv", folder, slash), &error);
    arena_free(&arena);
    return done ? EXIT_DONE : print_error(&error);
}

const struct command init_command = {
    .name = "init",
    .operands = "[DIR]",
    .summary = "write a starter scenario and trace",
    .help = "Writes scenario.ini and jobs.csv into the folder, or the current one. It replaces no file.\n"
            "\n"
            "examples:\n"
            "  simcluster init && simcluster scenario.ini\n"
            "  simcluster init my-study\n",
    .most_operands = 1,
    .run = run,
};
