apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: w, namespace: n, creationTimestamp: "2025-01-01T00:00:00Z"}
spec:
  priority: 5
  queueName: q
  maximumExecutionTimeSeconds: 600
  podSets:
  - {count: 2, template: {spec: {containers: [{resources: {requests: {cpu: 500m, memory: 1Gi, nvidia.com/gpu: 1}}}]}}}
  - {count: 1, template: {spec: {initContainers: [{resources: {limits: {cpu: 2}}}], containers: []}}}
status:
  admission: {clusterQueue: a}
  conditions:
  - {type: Admitted, status: "True", lastTransitionTime: "2025-01-01T00:01:00Z"}
  - {type: Finished, status: "True", lastTransitionTime: "2025-01-01T00:05:00Z"}
