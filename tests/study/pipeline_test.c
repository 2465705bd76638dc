#include "study/pipeline.h"

#include <criterion/criterion.h>
#include <sched.h>
#include <stdatomic.h>

enum { TASKS = 2000, THREADS = 4 };

struct task_counts {
    size_t first_to_fail, product_bytes;
    atomic_size_t collected, most_ahead;
    bool out_of_order;
};

static void *work(void *context, struct task *task, struct error *error)
{
    struct task_counts *tally = context;
    /* A slow task gives the others the chance to run ahead. */
    for (int i = 0; task->index % 500 == 0 && i < 200; i++)
        sched_yield();
    if (task->index - tally->collected > tally->most_ahead)
        tally->most_ahead = task->index - tally->collected;
    if (task->index >= tally->first_to_fail) {
        error_input(error, "task %zu", task->index);
        return NULL;
    }
    size_t *product = malloc(sizeof *product);
    *product = task->index;
    task->bytes = tally->product_bytes;
    return product;
}

static bool collect(void *context, size_t index, void *product, struct error *error)
{
    (void)error;
    struct task_counts *tally = context;
    tally->out_of_order |= index != tally->collected++ || index != *(size_t *)product;
    return true;
}

static bool run(struct task_counts *tally, struct error *error)
{
    return pipeline_run(&(struct stages){work, collect, free, tally}, TASKS, THREADS, error);
}

TestSuite(pipeline, .timeout = 600);

Test(pipeline, collects_all_in_order_with_few_waiting)
{
    struct task_counts tally = {.first_to_fail = TASKS};
    struct error error;
    cr_assert(run(&tally, &error));
    cr_expect(tally.collected == TASKS && !tally.out_of_order);
    cr_expect_lt(tally.most_ahead, TASKS / 10);
}

Test(pipeline, large_products_hold_back_the_threads)
{
    struct task_counts tally = {.first_to_fail = TASKS, .product_bytes = 1 << 30};
    struct error error;
    cr_assert(run(&tally, &error));
    cr_expect_leq(tally.most_ahead, THREADS);
}

Test(pipeline, the_error_is_that_of_the_first_task_to_fail_and_not_of_the_quickest)
{
    struct task_counts tally = {.first_to_fail = 1000};
    struct error error;
    cr_assert_not(run(&tally, &error));
    cr_expect_str_eq(error.message, "task 1000");
    cr_expect_eq(tally.collected, 1000);
}
