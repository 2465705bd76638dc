/* A file of many JSON documents, one after another, in pieces that each hold whole documents. A watch of Kubernetes
 * writes such a file, and it grows far past the limits of one document. YAML is always one piece. */
#ifndef INPUT_DOCUMENT_CHUNKS_H
#define INPUT_DOCUMENT_CHUNKS_H

#include "base/stream.h"

/* Starts zeroed. Free `text` at the end. */
struct document_chunk {
    struct text text;
    uint32_t first_line;
    bool is_cut_short; /* it is the file's last document, which breaks off, and whole ones came before it */
};

/* Returns false at the end of the file, with error->kind ERROR_NONE, or on failure. */
bool document_next_chunk(struct stream *stream, struct document_chunk *chunk, struct error *error);

#endif
