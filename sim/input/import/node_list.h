/* A table of nodes, or of groups of equal nodes, as an inventory or a public trace has it. */
#ifndef INPUT_IMPORT_NODE_LIST_H
#define INPUT_IMPORT_NODE_LIST_H

#include "input/import/sources.h"

bool node_list_recognises(struct slice beginning);
void node_list_import(struct importer *importer, const struct source *source);

#endif
