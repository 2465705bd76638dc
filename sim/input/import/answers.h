/* The keys that the user set on the command line. */
#ifndef INPUT_IMPORT_ANSWERS_H
#define INPUT_IMPORT_ANSWERS_H

#include "input/import/importer.h"

/* Writes each into the scenario, over what the files said. A path that leads nowhere is an error. */
void answers_apply(struct importer *importer);

#endif
