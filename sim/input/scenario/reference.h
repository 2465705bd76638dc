/* The key table as a reference for people. */
#ifndef INPUT_SCENARIO_REFERENCE_H
#define INPUT_SCENARIO_REFERENCE_H

#include "base/text.h"
#include "input/scenario/key_table.h"

enum reference_style { REFERENCE_PLAIN, REFERENCE_MARKDOWN };

/* Appends one kind of section: each key with its values, its default and its help. */
void reference_write(struct text *out, const struct key_table *table, const struct section_kind *kind,
                     enum reference_style style);

#endif
