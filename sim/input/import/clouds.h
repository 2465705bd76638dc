/* The systems whose configuration comes as JSON or YAML objects. Each says whether an object is its own, and then reads
 * all of its objects, from every file, at once. */
#ifndef INPUT_IMPORT_CLOUDS_H
#define INPUT_IMPORT_CLOUDS_H

#include "input/import/importer.h"
#include "input/import/marks.h"

bool hyperpod_recognises(const struct value *object);
void hyperpod_import(struct importer *importer, const struct value *objects);

bool kueue_recognises(const struct value *object);
void kueue_import(struct importer *importer, const struct value *objects);

bool director_recognises(const struct value *object);
void director_import(struct importer *importer, const struct value *objects);

bool deadline_recognises(const struct value *object);
void deadline_import(struct importer *importer, const struct value *objects);

/* The part of hyperpod_import that reads describe-cluster and create-cluster. */
void hyperpod_import_cluster(struct importer *importer, const struct value *cluster);

#endif
