#include "analysis/html/grid.h"

#include <string.h>

static uint32_t intern(struct names *names, const char *text)
{
    return names_intern(names, text, strlen(text));
}

uint32_t longest_axis(const struct comparison_plan *plan, uint32_t except)
{
    uint32_t longest = SIM_NONE;
    size_t most = 1;
    for (uint32_t axis = 0; axis < plan->axis_count; axis++) {
        struct names values = {0};
        for (uint32_t variant = 0; axis != except && variant < plan->variant_count; variant++)
            if (plan->variants[variant].point)
                intern(&values, plan->variants[variant].point[axis]);
        if (values.texts.count > most) {
            most = values.texts.count;
            longest = axis;
        }
        names_free(&values);
    }
    return longest;
}

static bool has_families(const struct comparison_plan *plan)
{
    for (uint32_t variant = 1; variant < plan->variant_count; variant++)
        if (strcmp(plan->variants[variant].family, plan->variants[0].family) != 0)
            return true;
    return false;
}

/* All that sets the point apart, but for the two axes. */
static void name_sheet(const struct grid *grid, const struct comparison_plan *plan,
                       const struct compared_variant *point, bool with_family, struct text *name)
{
    text_clear(name);
    text_printf(name, "%s", with_family ? point->family : "");
    for (uint32_t axis = 0; axis < plan->axis_count; axis++)
        if (axis != grid->across && axis != grid->down)
            text_printf(name, "%s%s = %s", name->bytes.count ? ", " : "", axis_label(plan, axis).text,
                        point->point[axis]);
}

/* Gives names their places, and each point its own once there is room for them. */
static bool place_points(struct grid *grid, const struct comparison_plan *plan)
{
    const bool with_family = has_families(plan);
    struct text name = {0};
    bool placed = true;
    for (uint32_t variant = 0; placed && variant < plan->variant_count; variant++) {
        const struct compared_variant *point = &plan->variants[variant];
        if (!point->point)
            continue;
        name_sheet(grid, plan, point, with_family, &name);
        const uint32_t sheet = intern(&grid->sheets, text_string(&name));
        const uint32_t row = intern(&grid->rows, grid->down == SIM_NONE ? "" : point->point[grid->down]);
        const uint32_t column = intern(&grid->columns, point->point[grid->across]);
        placed = !name.failed && sheet != NO_NAME && row != NO_NAME && column != NO_NAME;
        if (placed && sheet < grid->sheet_count)
            *grid_point(grid, sheet, row, column) = variant;
    }
    text_free(&name);
    return placed;
}

bool grid_make(struct grid *grid, const struct comparison_plan *plan, uint32_t across, uint32_t down)
{
    *grid = (struct grid){.across = across, .down = down};
    if (!place_points(grid, plan))
        return false;
    grid->row_count = (uint32_t)grid->rows.texts.count;
    grid->sheet_count = grid->sheets.texts.count < GRID_SHEETS ? (uint32_t)grid->sheets.texts.count : GRID_SHEETS;
    const size_t size = grid->columns.texts.count * grid->row_count * grid->sheet_count * sizeof *grid->variants;
    grid->variants = malloc(size + 1);
    if (!grid->variants)
        return false;
    memset(grid->variants, 0xFF, size);
    return place_points(grid, plan);
}

void grid_free(struct grid *grid)
{
    names_free(&grid->columns);
    names_free(&grid->rows);
    names_free(&grid->sheets);
    free(grid->variants);
}
