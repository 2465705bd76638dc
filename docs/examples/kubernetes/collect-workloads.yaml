# Saves the cluster's Workloads every ten minutes. It can read Workloads and LocalQueues, and nothing else.
apiVersion: v1
kind: Namespace
metadata: {name: simcluster}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: collect-workloads, namespace: simcluster}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: simcluster-read-workloads}
rules:
- apiGroups: [kueue.x-k8s.io]
  resources: [workloads, localqueues]
  verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: simcluster-read-workloads}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: simcluster-read-workloads}
subjects:
- {kind: ServiceAccount, name: collect-workloads, namespace: simcluster}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: workload-history, namespace: simcluster}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 20Gi}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: collect-workloads, namespace: simcluster}
spec:
  schedule: "*/10 * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 1
      activeDeadlineSeconds: 540
      template:
        spec:
          serviceAccountName: collect-workloads
          restartPolicy: Never
          securityContext: {runAsNonRoot: true, runAsUser: 65532, fsGroup: 65532}
          containers:
          - name: collect
            image: REPLACE-WITH-AN-IMAGE-THAT-HAS-SH-GZIP-AND-KUBECTL
            env: [{name: HOME, value: /tmp}]
            securityContext:
              allowPrivilegeEscalation: false
              capabilities: {drop: [ALL]}
            # A reader passes over hidden files, so it never sees half a snapshot.
            command: [sh, -ec]
            args:
            - |
              kubectl get localqueues,workloads -A -o json > /history/.next.json
              gzip -f /history/.next.json
              mv /history/.next.json.gz "/history/$(date -u +%Y%m%dT%H%M%SZ).json.gz"
              find /history -name '*.json.gz' -mtime +90 -delete
            volumeMounts: [{name: history, mountPath: /history}]
          volumes:
          - {name: history, persistentVolumeClaim: {claimName: workload-history}}
