#include "tests/docs/session.h"
#include "tests/study/example.h"

#include <criterion/criterion.h>

TestSuite(several_traces, .init = example_begin, .fini = session_end, .timeout = 600);

Test(several_traces, are_put_on_one_clock_and_a_repeated_job_counts_once)
{
    session_write("late.csv", "id,submit,runtime\nb,2025-03-04T10:01:00Z,20\nc,2025-03-04T10:02:00Z,30\n");
    session_write("early.csv", "runtime;id;submit\n10;a;2025-03-04T10:00:00Z\n20;b;2025-03-04T10:01:00Z\n");
    session_write("s.ini", "[trace]\nfile = late.csv, early.csv\n[instance t]\ncpus = 4\n"
                           "[nodeset n]\ninstance_types = t\nstatic_node_count = 1\n");
    expect_command("simcluster s.ini -q -o out && cut -d, -f3-5 out/runs.csv | tr -d '\\r' | tr '\\n' ' '", 0,
                   "id,start,end a,0,10 b,60,80 c,120,150 ");
}
