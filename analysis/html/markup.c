/* The pieces of HTML that the sections share. */
#include "analysis/html/page.h"

#include <math.h>
#include <string.h>

void put_text(struct page *page, const char *text)
{
    while (*text) {
        const size_t plain = strcspn(text, "<>&\"'");
        text_append(&page->out, text, plain);
        text += plain;
        if (*text)
            PUT(page, "&#%d;", *text++);
    }
}

void put_element(struct page *page, const char *tag, const char *text)
{
    PUT(page, "<%s>", tag);
    put_text(page, text);
    PUT(page, "</%.*s>", (int)strcspn(tag, " "), tag);
}

void begin_section(struct page *page, const char *id, const char *title, const char *explanation)
{
    PUT(page, "<section id=\"%s\">", id);
    put_element(page, "h2", title);
    if (explanation)
        put_element(page, "p class=\"note\"", explanation);
    PUT(page, "\n");
}

void end_section(struct page *page)
{
    PUT(page, "</section>\n");
}

void put_key(struct page *page, const char *class, const char *name)
{
    PUT(page, "<span><i class=\"%s\"></i>", class);
    put_text(page, name);
    PUT(page, "</span> ");
}

const char *colour_class(uint32_t colour)
{
    static const char *const CLASSES[COLOURS] = {"c0", "c1", "c2", "c3", "c4", "c5", "c6", "c7"};
    return CLASSES[colour];
}

double panel_width(uint32_t panels)
{
    const uint32_t rows = (panels + 3) / 4;
    return floor(PAGE_WIDTH / ceil((double)panels / rows));
}

const struct charted_team *find_charted_team(const struct charted_variant *variant, const char *name)
{
    for (uint32_t place = 0; place < variant->charts->team_count; place++)
        if (!strcmp(charted_team_name(variant, place), name))
            return &variant->charts->teams[place];
    return NULL;
}

void put_heat_cell(struct page *page, double strength, const char *text)
{
    const double shade = fmin(fmax(strength, 0), 1);
    PUT(page, "<td style=\"background:hsl(204,75%%,%.0f%%)%s\">", 96 - 68 * shade, shade > 0.68 ? ";color:#fff" : "");
    put_text(page, text);
    PUT(page, "</td>");
}
