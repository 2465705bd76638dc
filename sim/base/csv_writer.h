/* Writes CSV rows through a buffer, quoting only where needed. Start with `struct csv_writer csv = {.file = file};`
 * and end with csv_flush. The buffer is inside, so nothing is allocated. */
#ifndef BASE_CSV_WRITER_H
#define BASE_CSV_WRITER_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct csv_writer {
    FILE *file;
    size_t used;
    char buffer[1 << 16];
};

/* NULL is an empty cell. Text that a spreadsheet would run as a formula gets a leading apostrophe. */
void csv_put_text(struct csv_writer *csv, const char *text);

void csv_put_empty(struct csv_writer *csv);
void csv_put_integer(struct csv_writer *csv, int64_t value);

/* 1500 is 1.5: milliseconds as seconds, or thousandths as CPUs. */
void csv_put_thousandths(struct csv_writer *csv, int64_t thousandths);

/* To six decimals, without trailing zeros. NAN and the infinities are empty cells. */
void csv_put_number(struct csv_writer *csv, double value);

/* One or more cells that are already valid CSV, such as "variant,replication". */
void csv_put_cells(struct csv_writer *csv, const char *cells);

/* The row must have at least one cell. */
void csv_end_row(struct csv_writer *csv);

/* Between rows: hands the buffer to the file. Returns false if the file has had any write error. */
bool csv_flush(struct csv_writer *csv);

#endif
