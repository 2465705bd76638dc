#include "analysis/perfetto/perfetto.h"
#include "tests/analysis/analysed.h"

#include <jansson.h>

#define JOBS "id,submit,runtime,gpus,team\nx,0,100,4,\"a\"\"\"\ny,10,20,4,b\nz,15,50,4,b\nlate,500,1,1,b\n"

/* The slices and counters, one a line: thread or value, name, start and length in seconds. */
static void list_events(const char *json, struct text *out)
{
    json_t *root = json_loads(json, 0, NULL), *event;
    size_t index;
    cr_assert_not_null(root);
    json_array_foreach(json_object_get(root, "traceEvents"), index, event)
    {
        const char *name = NULL;
        double start = 0, length = 0, gpus = 0;
        int thread = 0;
        if (!json_unpack(event, "{ss si sF sF}", "name", &name, "tid", &thread, "ts", &start, "dur", &length))
            text_printf(out, "%d %s %g+%g\n", thread, name, start / 1e6, length / 1e6);
        else if (!json_unpack(event, "{ss sF s{sF}}", "name", &name, "ts", &start, "args", "GPUs", &gpus))
            text_printf(out, "%g %s %g\n", gpus, name, start / 1e6);
    }
    json_decref(root);
}

Test(perfetto, gives_jobs_that_share_a_node_their_own_tracks_and_cuts_them_to_the_window)
{
    struct analysed run = analyse(NODES_OF_G(1), JOBS);
    struct error error;
    size_t size;
    FILE *file = open_memstream(&run.text, &size);
    cr_assert(perfetto_write(&run.run, (struct window){20 * SIM_SECOND, 90 * SIM_SECOND}, file, &error));
    fclose(file);
    struct text events = {0};
    list_events(run.text, &events);
    cr_expect_str_eq(text_string(&events),
                     "4 ready g 20+70\n5 a\" x 20+70\n6 b y 20+10\n6 b z 30+50\n"
                     "4 running 20\n0 running 90\n"
                     "4 running 20\n4 running 30\n0 running 80\n4 waiting 20\n0 waiting 30\n",
                     "got:\n%s", text_string(&events));
    text_free(&events);
    analysed_free(&run);
}

static void expect_refusal(const char *ini, const char *csv, struct window window, const char *message)
{
    struct analysed run = analyse(ini, csv);
    struct error error;
    size_t size;
    FILE *file = open_memstream(&run.text, &size);
    cr_assert_not(perfetto_write(&run.run, window, file, &error));
    fclose(file);
    EXPECT_HOLDS(error.message, message);
    cr_expect_eq(size, 0);
    analysed_free(&run);
}

Test(perfetto, refuses_a_window_past_the_end)
{
    expect_refusal(NODES_OF_G(1), JOBS, (struct window){SIM_HOUR, SIM_NEVER}, "the run ends at 8m21s");
}

Test(perfetto, refuses_a_window_that_holds_too_much)
{
    struct text jobs = {0};
    text_printf(&jobs, "submit,runtime,nodes\n");
    for (int i = 0; i < 500; i++)
        text_printf(&jobs, "%d,1,2000\n", i);
    expect_refusal(NODES_OF_G(2000), text_string(&jobs), (struct window){0, SIM_NEVER}, "holds 1002000 slices");
    text_free(&jobs);
}
