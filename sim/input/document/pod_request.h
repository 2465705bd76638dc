/* What a pod asks for, counted as Kubernetes counts it. */
#ifndef INPUT_DOCUMENT_POD_REQUEST_H
#define INPUT_DOCUMENT_POD_REQUEST_H

#include "input/document/kubernetes.h"

enum { MOST_POD_RESOURCES = 64 };

struct pod_amount {
    const char *name; /* Kubernetes' own, borrowed from the document */
    double amount;    /* as kubernetes_named_amount() gives it */
};

/* Starts zeroed. */
struct pod_request {
    struct pod_amount of[MOST_POD_RESOURCES];
    uint32_t count;
};

/* 0 for a resource that it does not name. */
double pod_request_amount(const struct pod_request *request, const char *name);

/* Adds to the amount of a resource. `where` is blamed if there are too many resources. */
void pod_request_add(struct pod_request *request, struct pod_amount more, struct where where, struct error *error);

/* For a pod's `spec`. */
struct pod_request pod_request_of(const struct value *spec, struct error *error);

#endif
