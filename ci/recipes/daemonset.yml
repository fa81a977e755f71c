# An agent on each node that has RDMA. The image is the target "agent" of ci/Containerfile.
#
#   fabcheck keygen key
#   kubectl create secret generic fabcheck --from-file=key
#   kubectl apply -f daemonset.yml
#   hosts=$(kubectl get pods -l app=fabcheck -o jsonpath='{.items[*].status.hostIP}' | tr ' ' ,)
#   fabcheck run smoke --hosts "$hosts" --key-file key --wait 2m
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: fabcheck
spec:
  selector:
    matchLabels: {app: fabcheck}
  template:
    metadata:
      labels: {app: fabcheck}
    spec:
      # The ports' addresses and counters are in the host's network.
      hostNetwork: true
      automountServiceAccountToken: false
      containers:
        - name: agent
          image: fabcheck  # as you have pushed it
          command: [fabcheck, agent, --key-file, /etc/fabcheck/key]
          resources:
            # As your RDMA shared device plugin names them. It passes /dev/infiniband in.
            limits: {rdma/hca_shared_devices_a: 1}
          securityContext:
            # A pod has no memlock setting, and only root keeps the capability that lifts the limit.
            runAsUser: 0
            capabilities: {drop: [ALL], add: [IPC_LOCK]}
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
          volumeMounts:
            - {name: key, mountPath: /etc/fabcheck, readOnly: true}
      volumes:
        - name: key
          secret: {secretName: fabcheck, defaultMode: 256}  # 0400
