/* Checking what is written against a key's type and range. */
#ifndef INPUT_SCENARIO_VALUE_H
#define INPUT_SCENARIO_VALUE_H

#include "base/arena.h"
#include "base/words.h"
#include "model/settings.h"

/* Sets the text and number of a setting whose key, name and place are filled in. The text is borrowed, or, for a
 * choice, put into the arena as the key table spells it. */
bool setting_take_value(struct setting *setting, const char *text, struct arena *arena, struct error *error);

/* The text of a setting that is one amount, with a point for a decimal comma. 1,500 may also be fifteen hundred, and
 * is refused. */
bool decimal_comma_to_point(const struct setting *setting, struct arena *arena, const char **out, struct error *error);

/* Whether the text says "no limit": unlimited, never, infinite or none. */
bool means_unlimited(struct slice text);

/* Splits `left: right` at its last colon; without one, `right` is empty. */
void split_pair(struct slice pair, struct slice *left, struct slice *right);

/* `4`, `1..4` or `2..` of a resource, in the units of sim_amounts. With no setting, it is every amount. */
struct amount_range {
    int64_t low, high;
};
bool amount_range_read(const struct setting *setting, int resource, struct amount_range *out, struct error *error);

/* For messages: `; did you mean "x"?`, or `; ` and the advice when nothing is near. */
struct hint {
    char text[400];
};
struct hint hint_of(const struct suggestion *suggestion, const char *advice);

#endif
