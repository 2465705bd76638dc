/* A program on the library: runs a scenario, with any plug-ins, and prints each variant's mean wait. */
#include <simcluster/simcluster.h>

#include <stdio.h>

static struct simcluster_results *run(int argc, char **argv, struct simcluster_error *error)
{
    struct simcluster *scenario = simcluster_open_file(argv[1], error);
    bool ready = scenario;
    for (int i = 2; ready && i < argc; i++)
        ready = simcluster_load_plugin(scenario, argv[i], error);
    struct simcluster_results *results = ready ? simcluster_run(scenario, NULL, error) : NULL;
    simcluster_close(scenario);
    return results;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fprintf(stderr, "usage: %s SCENARIO.ini [PLUGIN.so...]\n", argv[0]);
        return SIMCLUSTER_BAD_INPUT;
    }
    struct simcluster_error error;
    struct simcluster_results *results = run(argc, argv, &error);
    if (!results) {
        fprintf(stderr, "%s\n", error.message);
        return (int)error.fault;
    }
    const char *variant;
    for (size_t i = 0; (variant = simcluster_variant(results, i)); i++)
        printf("%s: %.0f s\n", variant, simcluster_mean(results, variant, NULL, "wait_mean").mean);
    simcluster_results_free(results);
    return 0;
}
