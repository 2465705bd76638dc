#include "study/progress.h"

#include <criterion/criterion.h>

TestSuite(progress, .timeout = 600);

/* Whether it is said at the end of a run in which `waiting_of` the arrivals wait. */
static bool is_growing(uint32_t (*waiting_of)(uint32_t arrived))
{
    struct queue_trend trend = {0};
    bool said = false;
    for (uint32_t arrived = 4000; arrived <= 100000; arrived += 4000)
        said = queue_keeps_growing(&trend, (struct run_progress){arrived, 100, arrived - 100 - waiting_of(arrived)});
    return said;
}

static uint32_t a_fifth(uint32_t arrived)
{
    return arrived / 5;
}

static uint32_t a_standing_backlog(uint32_t arrived)
{
    return arrived < 12000 ? arrived / 4 : 3000;
}

static uint32_t a_few(uint32_t arrived)
{
    return arrived / 1000;
}

Test(progress, only_a_long_queue_that_grows_with_the_arrivals_keeps_growing)
{
    cr_expect(is_growing(a_fifth));
    cr_expect_not(is_growing(a_standing_backlog));
    cr_expect_not(is_growing(a_few));
}
