/* The yardstick of the benchmarks: EASY on a count of processors, with no nodes, teams, checks or reports.
 *
 * usage: bare-loop PROCESSORS JOBS TRACE.swf      prints the mean wait of the first JOBS jobs
 * The trace must be as `simcluster trace generate` writes it: in order, in whole seconds, and with limits. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { SWF_SUBMIT = 1, SWF_RUNTIME = 3, SWF_WIDTH = 7, SWF_LIMIT = 8, SWF_FIELDS_READ };

struct job {
    int64_t submit, runtime, width, limit;
};

struct running_job {
    int64_t end, expected_end, width;
};

struct machine {
    int64_t now, free, waited;
    struct running_job *running; /* by expected end */
    const struct job **waiting;  /* by arrival */
    size_t running_count, waiting_count;
};

static size_t read_jobs(const char *path, struct job *jobs, size_t most)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return 0;
    size_t count = 0;
    for (char line[256]; count < most && fgets(line, sizeof line, file);) {
        int64_t fields[SWF_FIELDS_READ] = {0};
        size_t field = 0;
        for (const char *next = line; *line != ';' && *next && field < SWF_FIELDS_READ; next++)
            if (*next == ' ')
                field++;
            else
                fields[field] = fields[field] * 10 + (*next - '0');
        if (field == SWF_FIELDS_READ)
            jobs[count++] = (struct job){fields[SWF_SUBMIT], fields[SWF_RUNTIME], fields[SWF_WIDTH], fields[SWF_LIMIT]};
    }
    fclose(file);
    return count;
}

static void start(struct machine *machine, const struct job *job)
{
    const struct running_job started = {machine->now + job->runtime, machine->now + job->limit, job->width};
    size_t place = machine->running_count++;
    for (; place > 0 && machine->running[place - 1].expected_end > started.expected_end; place--)
        machine->running[place] = machine->running[place - 1];
    machine->running[place] = started;
    machine->free -= job->width;
    machine->waited += machine->now - job->submit;
}

/* Returns when the head is sure of room. `*spare` receives what it will leave over. */
static int64_t find_shadow(const struct machine *machine, const struct job *head, int64_t *spare)
{
    int64_t shadow = machine->now;
    *spare = machine->free - head->width;
    for (size_t i = 0; i < machine->running_count && (*spare < 0 || machine->running[i].expected_end == shadow); i++) {
        shadow = machine->running[i].expected_end;
        *spare += machine->running[i].width;
    }
    return shadow;
}

static void schedule(struct machine *machine)
{
    int64_t shadow = INT64_MAX, spare = 0;
    size_t kept = 0;
    for (size_t i = 0; i < machine->waiting_count; i++) {
        const struct job *job = machine->waiting[i];
        const bool ends_in_time = machine->now + job->limit <= shadow;
        if (job->width <= machine->free && (ends_in_time || job->width <= spare)) {
            spare -= ends_in_time ? 0 : job->width;
            start(machine, job);
            continue;
        }
        if (kept == 0)
            shadow = find_shadow(machine, job, &spare);
        machine->waiting[kept++] = job;
    }
    machine->waiting_count = kept;
}

/* Moves the clock to the next end, or to `arrival` if that is sooner. */
static void advance(struct machine *machine, int64_t arrival)
{
    machine->now = arrival;
    for (size_t i = 0; i < machine->running_count; i++)
        machine->now = machine->running[i].end < machine->now ? machine->running[i].end : machine->now;
    size_t kept = 0;
    for (size_t i = 0; i < machine->running_count; i++)
        if (machine->running[i].end == machine->now)
            machine->free += machine->running[i].width;
        else
            machine->running[kept++] = machine->running[i];
    machine->running_count = kept;
}

int main(int argc, char **argv)
{
    const size_t most = argc == 4 ? strtoul(argv[2], NULL, 10) : 0;
    if (most == 0) {
        fputs("usage: bare-loop PROCESSORS JOBS TRACE.swf\n", stderr);
        return EXIT_FAILURE;
    }
    struct job *jobs = calloc(most, sizeof *jobs);
    struct machine machine = {.free = strtol(argv[1], NULL, 10),
                              .running = calloc(most, sizeof(struct running_job)),
                              .waiting = calloc(most, sizeof(const struct job *))};
    const size_t count = jobs && machine.running && machine.waiting ? read_jobs(argv[3], jobs, most) : 0;
    for (size_t arrived = 0; arrived < count || machine.running_count > 0; schedule(&machine)) {
        advance(&machine, arrived < count ? jobs[arrived].submit : INT64_MAX);
        while (arrived < count && jobs[arrived].submit == machine.now)
            machine.waiting[machine.waiting_count++] = &jobs[arrived++];
    }
    if (count > 0)
        printf("%.3f\n", (double)machine.waited / (double)count);
    free(jobs);
    free(machine.running);
    free(machine.waiting);
    return count > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
