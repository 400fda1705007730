# Every five minutes, each node writes its snapshot to a shared volume, its labels for Node Feature Discovery,
# and its verdict for node-problem-detector and node_exporter.
# The volume holds an install: npm install --prefix /shared/hopscope hopscope-*.tgz
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: hopscope
spec:
  selector:
    matchLabels: { app: hopscope }
  template:
    metadata:
      labels: { app: hopscope }
    spec:
      hostNetwork: true # network interfaces show in sysfs only in their own namespace
      runtimeClassName: nvidia # brings in NVML and CUDA; leave it out on other nodes
      automountServiceAccountToken: false
      tolerations:
        - operator: Exists # tainted nodes are the ones to look at
      containers:
        - name: collect
          image: node:22-slim
          command: [sh, -c]
          args:
            - |
              trap exit TERM
              PATH=/shared/hopscope/node_modules/.bin:$PATH
              while true; do
                # With no snapshot the checks fail, and say so in their files.
                rm -f /state/snapshot.json.gz
                hopscope collect --gzip --host "$NODE_NAME" -o /state/snapshot.json.gz
                hopscope check /state/snapshot.json.gz --format reason -o /state/reason
                hopscope check /state/snapshot.json.gz --format prometheus -o /state/hopscope.prom
                hopscope export /state/snapshot.json.gz --format labels -o /features.d/hopscope
                hopscope import /state/snapshot.json.gz --gzip --digest -o /shared/fleet/
                sleep 300 & wait
              done
          env:
            - name: NODE_NAME
              valueFrom: { fieldRef: { fieldPath: spec.nodeName } }
            - { name: NVIDIA_VISIBLE_DEVICES, value: all } # sees every GPU without taking one from jobs
            - { name: NVIDIA_DRIVER_CAPABILITIES, value: "utility,compute" }
          securityContext:
            privileged: true # config space past 64 bytes needs CAP_SYS_ADMIN
          volumeMounts:
            - { name: shared, mountPath: /shared }
            - { name: state, mountPath: /state }
            - { name: features, mountPath: /features.d }
      volumes:
        - name: shared
          persistentVolumeClaim: { claimName: hopscope } # ReadWriteMany
        - name: state
          hostPath: { path: /run/hopscope, type: DirectoryOrCreate }
        - name: features
          hostPath: { path: /etc/kubernetes/node-feature-discovery/features.d, type: DirectoryOrCreate }
