# Made up, and shortened to the fields that matter.
---
apiVersion: v1
kind: Node
metadata:
  name: gpu-1
  labels: {node.kubernetes.io/instance-type: p5.48xlarge, pool: training}
spec:
  taints: [{key: dedicated, value: training, effect: NoSchedule}]
status:
  capacity: {cpu: 192, memory: 2048Gi, nvidia.com/gpu: 8}
---
apiVersion: v1
kind: Node
metadata:
  name: gpu-2
  labels: {node.kubernetes.io/instance-type: p5.48xlarge, pool: training}
spec:
  taints: [{key: dedicated, value: training, effect: NoSchedule}]
status:
  capacity: {cpu: 192, memory: 2048Gi, nvidia.com/gpu: 8}
---
apiVersion: v1
kind: Node
metadata:
  name: gpu-3
  labels: {node.kubernetes.io/instance-type: p5.48xlarge, pool: training}
spec:
  taints: [{key: dedicated, value: training, effect: NoSchedule}]
status:
  capacity: {cpu: 192, memory: 2048Gi, nvidia.com/gpu: 8}
---
apiVersion: v1
kind: Node
metadata:
  name: gpu-4
  labels: {node.kubernetes.io/instance-type: p5.48xlarge, pool: training}
spec:
  taints: [{key: dedicated, value: training, effect: NoSchedule}]
status:
  capacity: {cpu: 192, memory: 2048Gi, nvidia.com/gpu: 8}
