/* What Kubernetes objects have in common: kinds, quantities, labels and the names of resources. */
#ifndef INPUT_DOCUMENT_KUBERNETES_H
#define INPUT_DOCUMENT_KUBERNETES_H

#include "input/document/document.h"
#include "model/features.h"
#include "simcluster/types.h"

#define OLD_INSTANCE_TYPE_LABEL "beta.kubernetes.io/instance-type"
#define HOSTNAME_LABEL "kubernetes.io/hostname"
#define PODS_RESOURCE "pods"
#define MIG_RESOURCE_PREFIX "nvidia.com/mig-"
#define HYPERPOD_PREFIX "hyperpod-ns-"

bool kubernetes_is(const struct value *object, const char *kind);

/* The object of an event that `kubectl get --watch --output-watch-events` prints; NULL if this is no such event. */
const struct value *kubernetes_watched_object(const struct value *event);

/* SIM_CPU, SIM_MEMORY, SIM_GPU for any vendor's accelerator, SIM_MIG for any MIG profile, or SIM_NONE. */
uint32_t kubernetes_resource(const char *name);

/* A quantity such as 500m, 64Gi, 4000M or 1e3, in the simulator's unit of the resource and not rounded. */
double kubernetes_amount(const struct value *quantity, uint32_t resource, struct error *error);

/* The same by the resource's name. Countable ones are whole numbers, and those that are bytes are in MiB. */
double kubernetes_named_amount(const struct value *quantity, const char *name, struct error *error);
bool kubernetes_counts_bytes(const char *name);

/* The topology level that a node label stands for. */
const char *kubernetes_level(const char *label);

/* The text under a key that may hold dots, in a map of labels; "" if absent. */
const char *kubernetes_label(const struct value *labels, const char *key);

/* The instance type and the GPU that the labels name, or "". */
const char *kubernetes_instance_type(const struct value *labels);
const char *kubernetes_gpu_product(const struct value *labels);

/* The team of a ClusterQueue or LocalQueue: its name, without what HyperPod puts round a team's. */
struct slice kubernetes_team(const char *queue);

#endif
