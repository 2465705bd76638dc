/* Which decimal mark a file uses, and whether its dates begin with the day. A cell that could be read either way is in
 * doubt until another shows the way; reading then fails with read_again set. */
#ifndef INPUT_TRACE_CONVENTIONS_H
#define INPUT_TRACE_CONVENTIONS_H

#include "input/trace/reading.h"

enum { GROUP_DIGITS = 3 };

enum number_result { IS_NUMBER, IS_OTHER, FAILED };

/* The field's cell as a number, with either decimal mark and any thousands separator. */
enum number_result written_number(struct reading *reading, enum field field, double *out);

/* For a date whose order is open: swaps its day and month if the file puts the day first. */
bool settle_date_order(struct reading *reading, enum field field, struct date *date);

/* Fails if a cell is still in doubt, naming the key that settles it. */
bool conventions_are_certain(const struct reading *reading);

#endif
