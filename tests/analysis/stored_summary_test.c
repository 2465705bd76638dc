#include "analysis/stored_summary.h"
#include "tests/analysis/analysed.h"

#define LENDING NODES_OF_G(2) "[team a]\nquota.g = 8 gpus\n[team b]\nquota.g = 8 gpus\n"
#define JOBS "submit,runtime,gpus,team,qos\n0,100,8,a,fast\n0,100,4,a,\n7,31,8,b,slow\n9,1,1,b,slow\n"

Test(stored_summary, is_the_same_after_being_stored)
{
    struct analysed run = analyse(LENDING, JOBS);
    struct text first = {0}, second = {0};
    struct run_summary *read;
    summary_encode(run.summary, &first);
    cr_assert_eq(summary_decode(first.bytes.items, first.bytes.count, &read), DECODED);
    EXPECT_CLOSE(summary_find_group(read, GROUP_QOS, "slow")->of[MEASURE_JOBS], 2);
    cr_expect_eq(read->charts.list.count, run.summary->charts.list.count);
    summary_encode(read, &second);
    cr_assert_eq(second.bytes.count, first.bytes.count);
    cr_expect_arr_eq(second.bytes.items, first.bytes.items, first.bytes.count);
    summary_destroy(read);
    text_free(&first);
    text_free(&second);
    analysed_free(&run);
}

Test(stored_summary, reads_what_it_lacks_as_unknown_and_passes_over_what_it_does_not_know)
{
    struct text bytes = {0};
    struct run_summary *read;
    array_encode(&bytes, (struct array_name){"run", "replication", NULL}, &(double){3}, 1);
    array_encode(&bytes, (struct array_name){"measure", "run", "from_a_later_release"}, &(double){1}, 1);
    array_encode(&bytes, (struct array_name){"group", "later_kind", "x"}, NULL, 0);
    array_encode(&bytes, (struct array_name){"measure", "run", "wait_mean"}, &(double){60}, 1);
    cr_assert_eq(summary_decode(bytes.bytes.items, bytes.bytes.count, &read), DECODED);
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
        cr_expect(measure == MEASURE_WAIT_MEAN ? read->overall.of[measure] == 60 : isnan(read->overall.of[measure]));
    summary_destroy(read);
    text_free(&bytes);
}

Test(stored_summary, a_cut_or_foreign_block_is_damaged)
{
    struct analysed run = analyse(LENDING, JOBS);
    struct text bytes = {0};
    struct run_summary *read;
    summary_encode(run.summary, &bytes);
    for (size_t cut = 1; cut < 20; cut++)
        cr_expect_eq(summary_decode(bytes.bytes.items, bytes.bytes.count - cut, &read), DECODING_DAMAGED);
    cr_expect_eq(summary_decode_format1(bytes.bytes.items, bytes.bytes.count, &read), DECODING_DAMAGED);
    cr_expect_null(read);
    text_free(&bytes);
    analysed_free(&run);
}
