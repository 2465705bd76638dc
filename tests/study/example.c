#include "tests/study/example.h"

#include <criterion/criterion.h>
#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

static const char STUDY[] = "[scenario]\n"
                            "replications = 3\n"
                            "[trace]\n"
                            "file = jobs.csv\n"
                            "[nodeset gpu]\n"
                            "instance_types = p4d.24xlarge\n"
                            "static_node_count = 2\n"
                            "max_dynamic_node_count = 1\n"
                            "[team a]\n"
                            "quota.p4d.24xlarge = 8 gpus\n"
                            "[team b]\n"
                            "quota.p4d.24xlarge = 8 gpus\n"
                            "[workload mix]\n"
                            "jobs = 30\n"
                            "team = choice(a: 3, b: 1)\n"
                            "arrivals = poisson(9/h)\n"
                            "runtime = exponential(30m)\n"
                            "gpus = choice(1: 1, 4: 1, 8: 1)\n"
                            "[variant easy]\n"
                            "scheduler.policy = easy\n"
                            "[sweep]\n"
                            "team.*.borrow_limit = 0 | 100\n";

void example_begin(void)
{
    char project[PATH_MAX];
    cr_assert(getcwd(project, sizeof project) && setenv("PROJECT", project, 1) == 0);
    session_begin();
    const char *scratch = getenv("SCRATCH");
    cr_assert(scratch && chdir(scratch) == 0);
    session_write("study.ini", STUDY);
    session_write("jobs.csv", "id,team,submit,runtime,gpus\nfirst,a,0,600,8\nsecond,b,5,900,4\n");
}

bool example_run(const char *seed, struct simcluster_options options, struct simcluster_error *error)
{
    options.threads += !options.threads;
    struct simcluster *scenario = simcluster_open_file("study.ini", error);
    struct simcluster_results *results = NULL;
    if (scenario && simcluster_set(scenario, "scenario.seed", seed, error))
        results = simcluster_run(scenario, &options, error);
    const bool done = results;
    simcluster_results_free(results);
    simcluster_close(scenario);
    return done;
}

static uint32_t file_checksum(const char *folder, const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "r");
    if (!file)
        return 0;
    uLong sum = crc32_z(0, (const Bytef *)name, strlen(name));
    Bytef block[BUFSIZ];
    for (size_t count; (count = fread(block, 1, sizeof block, file));)
        sum = crc32_z(sum, block, count);
    fclose(file);
    return (uint32_t)sum;
}

uint32_t folder_checksum(const char *path)
{
    DIR *listing = opendir(path);
    cr_assert_not_null(listing, "there is no folder %s", path);
    uint32_t sum = 0;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (entry->d_name[0] != '.')
            sum += file_checksum(path, entry->d_name);
    closedir(listing);
    return sum;
}

bool path_exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

void expect_command(const char *command, int status, const char *words)
{
    const int got = session_run(command);
    cr_expect(got == status && strstr(session_output(), words), "%s\nwanted %d and \"%s\", and got %d:\n%s", command,
              status, words, got, session_output());
}
