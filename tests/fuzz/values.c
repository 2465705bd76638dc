/* Every parser of a single value. */
#include "tests/fuzz/support.h"

#include "base/units.h"
#include "input/trace/dates.h"
#include "input/workload/arrivals.h"
#include "input/workload/distribution.h"
#include "policy/slurm/parameters.h"
#include "policy/slurm/values.h"
#include "study/axis.h"

#include <math.h>

static void parse_units(struct slice text)
{
    int64_t value, again;
    double number;
    struct date date;
    require(!number_parse(text, &number) || isfinite(number), "numbers are finite");
    require(!memory_parse(text, 1024, &value) || value >= 0, "memory is not negative");
    integer_parse(text, &value);
    if (duration_parse(text, &value) && value < INT64_C(1) << 50)
        require(duration_parse(slice_of(duration_format(value).text), &again) && again == value,
                "a duration comes back");
    if (date_parse(text, &date))
        date_wall_time(&date, &value);
    for (enum field field = FIELD_TASKS; field <= FIELD_MEMORY; field++)
        field_unit_parse(field, text, &number);
    field_unit_parse(FIELD_RUNTIME, text, &number);
}

static void parse_models(struct slice text, struct arena *arena)
{
    struct error error;
    for (enum draw_kind kind = 0; kind <= DRAW_WORD; kind++) {
        const struct distribution *distribution = distribution_parse(text, kind, arena, &error);
        for (int step = 0; distribution && step < 3; step++) {
            const double number = distribution_at(distribution, 0.001 + 0.499 * step).number;
            require(isfinite(number) && number >= 0, "draws are finite and not negative");
        }
    }
    double weights[HOURS_PER_DAY];
    arrival_process_parse(text, arena, &(struct arrival_process){0}, &error);
    daily_cycle_parse(text, weights, &error);
    weekly_cycle_parse(text, weights, &error);
    axis_parse(&(struct override){.path = "a.b", .value = text.text}, arena, &(struct axis){0}, &error);
}

static void parse_slurm_values(const char *text)
{
    sim_time time;
    double shares;
    char why[200];
    slurm_time_parse(text, &time);
    tres_parse(text, &(struct tres){0});
    tres_weights_parse(text, &(struct tres_weights){0});
    shares_parse(text, &shares);
    parameters_parse(text, &(struct parameters){0}, why, sizeof why);
    credential_life_parse(text, &time);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    char *text = confined_text(data, size);
    parse_units(slice_of(text));
    parse_models(slice_of(text), &arena);
    parse_slurm_values(text);
    arena_free(&arena);
    free(text);
    return 0;
}
