#include "analysis/html/markup.h"

#include <errno.h>
#include <math.h>
#include <string.h>

/* With its changes, a column needs about 130 pixels, and A4 has 700. */
enum { MOST_VALUE_COLUMNS = 6 };

static const unsigned char STYLE[] = {
#include "analysis/html/style.css.inc"
};

void begin_page(struct text *out, const char *title, const char *subtitle)
{
    text_printf(
        out,
        "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n");
    put_element(out, "title", title);
    text_printf(out, "\n<style>\n%.*s</style></head><body>\n", (int)sizeof STYLE, (const char *)STYLE);
    put_element(out, "h1", title);
    put_element(out, "p class=\"note\"", subtitle);
}

bool write_page(struct text *out, FILE *file)
{
    text_printf(out, "</body></html>\n");
    const bool written = !out->failed && fwrite(out->bytes.items, out->bytes.count, 1, file) == 1;
    if (out->failed)
        errno = ENOMEM;
    text_free(out);
    return written;
}

void put_text(struct text *out, const char *text)
{
    while (*text) {
        const size_t plain = strcspn(text, "<>&\"'");
        text_append(out, text, plain);
        text += plain;
        if (*text)
            text_printf(out, "&#%d;", *text++);
    }
}

void put_element(struct text *out, const char *tag, const char *text)
{
    text_printf(out, "<%s>", tag);
    put_text(out, text);
    text_printf(out, "</%.*s>", (int)strcspn(tag, " "), tag);
}

void begin_section(struct text *out, const char *id, const char *title, const char *explanation)
{
    text_printf(out, "<section id=\"%s\">", id);
    put_element(out, "h2", title);
    if (explanation)
        put_element(out, "p class=\"note\"", explanation);
    text_printf(out, "\n");
}

void end_section(struct text *out)
{
    text_printf(out, "</section>\n");
}

static void put_value_cell(struct text *out, const struct table_entry *cell)
{
    static const char *const TONES[] = {[TONE_PLAIN] = "small",
                                        [TONE_BETTER] = "small class=\"better\"",
                                        [TONE_WORSE] = "small class=\"worse\"",
                                        [TONE_NOISE] = "small"};
    text_printf(out, "<td>");
    put_element(out, "span", cell->text);
    if (cell->note) {
        text_printf(out, " ");
        put_element(out, TONES[cell->style], cell->note);
    }
    text_printf(out, "</td>");
}

/* The label columns, and those from `first` to before `end`. */
static void put_columns(struct text *out, const struct table *table, size_t first, size_t end)
{
    const size_t columns = strlen(table->alignment), labels = table_label_columns(table);
    text_printf(out, "<div class=\"wide\"><table class=\"figures\"><thead>");
    for (size_t i = 0; i < table->cells.count; i++) {
        const size_t column = i % columns;
        text_printf(out, "%s%s", i == columns ? "</thead>" : "", column ? "" : "<tr>");
        if (column < labels)
            put_element(out, "th", table->cells.items[i].text);
        else if (column >= first && column < end && i < columns)
            put_element(out, "th class=\"value\"", table->cells.items[i].text);
        else if (column >= first && column < end)
            put_value_cell(out, &table->cells.items[i]);
        text_printf(out, "%s", column + 1 == columns ? "</tr>\n" : "");
    }
    text_printf(out, "</table></div>");
}

void put_table(struct text *out, const struct table *table)
{
    const size_t columns = strlen(table->alignment), labels = table_label_columns(table), values = columns - labels;
    const size_t blocks = values ? (values + MOST_VALUE_COLUMNS - 1) / MOST_VALUE_COLUMNS : 1;
    for (size_t block = 0; block < blocks; block++)
        put_columns(out, table, labels + values * block / blocks, labels + values * (block + 1) / blocks);
    out->failed |= table->failed;
}

void put_key(struct text *out, const char *class, const char *name)
{
    text_printf(out, "<span><i class=\"%s\"></i>", class);
    put_text(out, name);
    text_printf(out, "</span> ");
}

const char *variant_colour(uint32_t index)
{
    static const char *const CLASSES[VARIANT_COLOURS] = {"c0", "c1", "c2", "c3", "c4",  "c5",
                                                         "c6", "c7", "c8", "c9", "c10", "c11"};
    return CLASSES[index % VARIANT_COLOURS];
}

const char *part_colour(uint32_t index)
{
    static const char *const CLASSES[PART_COLOURS] = {"p0", "p1", "p2", "p3", "p4", "p5", "p6", "p7", "p8", "p9"};
    return CLASSES[index % PART_COLOURS];
}

void put_heat_cell(struct text *out, double strength, const char *text)
{
    const double shade = fmin(fmax(strength, 0), 1);
    text_printf(out, "<td style=\"background:hsl(204,75%%,%.0f%%)%s\">", 96 - 68 * shade,
                shade > 0.68 ? ";color:#fff" : "");
    put_text(out, text);
    text_printf(out, "</td>");
}
