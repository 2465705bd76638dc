/* The two parsers behind document_parse. */
#ifndef INPUT_DOCUMENT_PARSERS_H
#define INPUT_DOCUMENT_PARSERS_H

#include "base/vector.h"
#include "input/document/document.h"

/* Builds a tree from its leaves up: finished values wait on the stack until their list or map is closed. */
struct tree_builder {
    struct arena *arena;
    const char *file;
    uint32_t first_line; /* of the text in the file; YAML always begins at 1 */
    VECTOR(struct value) stack;
    size_t value_count;
    struct error *error;
};

/* Each returns false with the error set, and then the tree is of no further use. */
bool tree_push(struct tree_builder *tree, struct value value);
bool tree_push_scalar(struct tree_builder *tree, struct slice text, uint32_t line);

/* Replaces the values from `first` on with one that holds them. */
bool tree_close(struct tree_builder *tree, size_t first, enum value_kind kind, uint32_t line);

/* Counts more values, found at that depth, against the limits. */
bool tree_admit(struct tree_builder *tree, size_t values, size_t depth, uint32_t line);

/* Each leaves one value on the stack for each document. */
bool tree_read_json(struct tree_builder *tree, struct slice text);
bool tree_read_yaml(struct tree_builder *tree, struct slice text);

#endif
