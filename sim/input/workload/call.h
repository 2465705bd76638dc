/* The notation of workload models: `name(argument, argument)`, where arguments may be calls too. */
#ifndef INPUT_WORKLOAD_CALL_H
#define INPUT_WORKLOAD_CALL_H

#include "base/error.h"
#include "base/words.h"

struct call {
    struct slice name;
    struct slice arguments; /* all that is between the brackets */
};

/* Whether the text is meant as a call, though it may be a faulty one. */
bool is_call(struct slice text);

bool call_parse(struct slice text, struct call *call, struct error *error);

/* Takes the next argument, trimmed, off the list. Returns false when there is none. */
bool call_next_argument(struct slice *arguments, struct slice *argument);

/* Fills in the first `most` arguments, and returns how many there are in all. */
size_t call_arguments(struct call call, struct slice *arguments, size_t most);

/* Splits `value: number` at its last colon that a blank follows, else at its only colon outside brackets. Returns false
 * if there is no such colon, so that 1:30:00 stays a value. */
bool call_split_pair(struct slice argument, struct slice *left, struct slice *right);

#endif
