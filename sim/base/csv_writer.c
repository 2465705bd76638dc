/* Every cell is written with a comma after it, and the end of the row overwrites the last comma. */
#include "base/csv_writer.h"

#include "base/digits.h"

#include <math.h>
#include <string.h>

enum { LONGEST_NUMBER = 32 };

bool csv_flush(struct csv_writer *csv)
{
    fwrite(csv->buffer, 1, csv->used, csv->file);
    csv->used = 0;
    return !ferror(csv->file);
}

static inline char *make_room(struct csv_writer *csv, size_t length)
{
    if (csv->used + length > sizeof csv->buffer)
        csv_flush(csv);
    return csv->buffer + csv->used;
}

static inline void put_byte(struct csv_writer *csv, char byte)
{
    *make_room(csv, 1) = byte;
    csv->used++;
}

static inline void end_cell(struct csv_writer *csv, char *end)
{
    *end = ',';
    csv->used = (size_t)(end + 1 - csv->buffer);
}

void csv_put_empty(struct csv_writer *csv)
{
    put_byte(csv, ',');
}

void csv_end_row(struct csv_writer *csv)
{
    csv->buffer[csv->used - 1] = '\n';
}

void csv_put_cells(struct csv_writer *csv, const char *cells)
{
    for (; *cells; cells++)
        put_byte(csv, *cells);
    put_byte(csv, ',');
}

static bool looks_like_formula(const char *text)
{
    text += strspn(text, " ");
    return *text && strchr("=+-@\t\r", *text);
}

static void put_awkward_text(struct csv_writer *csv, const char *text)
{
    const bool quoted = strpbrk(text, ",\"\r\n") || text[0] == ' ' || text[strlen(text) - 1] == ' ';
    if (quoted)
        put_byte(csv, '"');
    if (looks_like_formula(text))
        put_byte(csv, '\'');
    for (; *text; text++) {
        if (*text == '"')
            put_byte(csv, '"');
        put_byte(csv, *text);
    }
    if (quoted)
        put_byte(csv, '"');
    put_byte(csv, ',');
}

void csv_put_text(struct csv_writer *csv, const char *text)
{
    enum { SHORT_TEXT = 64 };
    if (!text || !*text) {
        csv_put_empty(csv);
        return;
    }
    /* Blanks, quotes and line ends all sort at or before the comma, so a usual name takes one test a byte. */
    char *out = make_room(csv, SHORT_TEXT + 1);
    size_t length = 0;
    for (; length < SHORT_TEXT && (unsigned char)text[length] > ','; length++)
        out[length] = text[length];
    if (text[length] || text[0] == '=' || text[0] == '-' || text[0] == '@')
        put_awkward_text(csv, text);
    else
        end_cell(csv, out + length);
}

/* Writes value ÷ scale, where the scale is a power of ten. */
static inline void put_scaled(struct csv_writer *csv, int64_t value, uint64_t scale)
{
    char *out = make_room(csv, LONGEST_NUMBER);
    const uint64_t size = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    if (value < 0)
        *out++ = '-';
    out = write_digits(out, size / scale);
    uint64_t rest = size % scale;
    if (rest)
        *out++ = '.';
    for (; rest; rest = rest * 10 % scale)
        *out++ = (char)('0' + rest * 10 / scale);
    end_cell(csv, out);
}

void csv_put_integer(struct csv_writer *csv, int64_t value)
{
    put_scaled(csv, value, 1);
}

void csv_put_thousandths(struct csv_writer *csv, int64_t thousandths)
{
    put_scaled(csv, thousandths, 1000);
}

void csv_put_number(struct csv_writer *csv, double value)
{
    if (fabs(value) < 1e12) {
        put_scaled(csv, llround(value * 1e6), 1000000);
    } else if (isfinite(value)) {
        char *out = make_room(csv, LONGEST_NUMBER);
        end_cell(csv, out + snprintf(out, LONGEST_NUMBER, "%.15g", value));
    } else {
        csv_put_empty(csv);
    }
}
