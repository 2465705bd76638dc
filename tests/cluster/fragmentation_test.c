#include "base/text.h"
#include "tests/support/simulate.h"

#include <criterion/criterion.h>

TestSuite(fragmentation, .timeout = 600);

#define NODE(name, cpus, gib)                                                                                          \
    "[instance " name "]\ngpus = 2\ncpus = " #cpus "\nmemory_gib = " #gib "\n[nodeset " name                           \
    "]\ninstance_types = " name "\nstatic_node_count = 1\n"

static int64_t start_of_last(const char *nodes, const char *placement, const char *jobs)
{
    struct text ini = {0};
    text_printf(&ini, "%s[scheduler]\npolicy = fcfs\nplacement = %s\n", nodes, placement);
    struct simulated run = simulate(text_string(&ini), jobs);
    const int64_t start = start_of(&run, "last");
    simulated_free(&run);
    text_free(&ini);
    return start;
}

static void fits_where_pack_does_not(const char *nodes, const char *jobs)
{
    cr_expect_eq(start_of_last(nodes, "least_fragmentation", jobs), 0);
    cr_expect_eq(start_of_last(nodes, "pack", jobs), 100);
}

Test(fragmentation, leaves_no_sliver_of_a_gpu)
{
    fits_where_pack_does_not(NODE("a", 8, 8),
                             "id,submit,runtime,gpus,cpus,memory_gib\n"
                             "a,0,100,0.5,1,1\nb,0,100,0.3,1,1\nc,0,100,0.5,1,1\nlast,0,100,0.7,1,1\n");
}

/* The first job would leave the small node able to serve one of its GPUs, but not both. */
#define ONE_WITHOUT_GPUS_THEN_FOUR(needs)                                                                              \
    "id,submit,runtime,gpus,cpus,memory_gib\nfirst,0,100,0," needs "\na,0,100,1," needs "\nb,0,100,1," needs           \
    "\nc,0,100,1," needs "\nlast,0,100,1," needs "\n"

Test(fragmentation, keeps_cpus_for_every_gpu)
{
    fits_where_pack_does_not(NODE("a", 8, 64) NODE("b", 16, 64), ONE_WITHOUT_GPUS_THEN_FOUR("4,1"));
}

Test(fragmentation, keeps_memory_for_every_gpu)
{
    fits_where_pack_does_not(NODE("a", 64, 8) NODE("b", 64, 16), ONE_WITHOUT_GPUS_THEN_FOUR("1,4"));
}
