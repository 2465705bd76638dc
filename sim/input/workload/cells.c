#include "input/workload/cells.h"

#include "input/trace/reading.h"

#include <stdio.h>

struct slice cell_of(struct draw draw, struct short_text *scratch)
{
    if (draw.text)
        return slice_of(draw.text);
    snprintf(scratch->text, sizeof scratch->text, "%.15g", draw.number);
    return slice_of(scratch->text);
}

bool cells_request(struct request_fields fields, const struct draw *draws, struct trace_builder *builder,
                   uint32_t *request, struct error *error)
{
    /* Each cell poses as a `default.FIELD`, so that a fault is reported at the line of its key. */
    struct setting settings[MOST_REQUEST_FIELDS];
    struct short_text scratches[MOST_REQUEST_FIELDS];
    struct read_options options = {0};
    struct reading reading = {.options = &options, .builder = *builder, .error = error, .where = fields.where};
    for (size_t i = 0; i < fields.count; i++) {
        const struct request_field *drawn = &fields.items[i];
        const enum field field = field_named(slice_of(drawn->setting->name));
        reading.cells[field] = cell_of(draws[i], &scratches[i]);
        reading.units[field] = drawn->kind == DRAW_DURATION ? SIM_SECOND
                               : drawn->kind == DRAW_MEMORY ? MIB_PER_GIB
                                                            : SIM_WHOLE;
        settings[i] = (struct setting){.text = reading.cells[field].text, .where = drawn->setting->where};
        options.fields[field].fallback = &settings[i];
    }
    const bool read = reading_request(&reading, request);
    *builder = reading.builder;
    text_free(&reading.request_key);
    names_free(&reading.known_keys);
    VECTOR_FREE(reading.known_requests);
    return read;
}
