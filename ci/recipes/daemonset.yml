# An agent on each node with the label fabcheck. The image is the target "agent" of
# ci/Containerfile. The hosts are the nodes and not the pods, so that one whose pod cannot start,
# as with a dead adapter, is an error and is not left out.
#
#   kubectl label nodes gpu01 gpu02 fabcheck=yes
#   fabcheck keygen key
#   kubectl create secret generic fabcheck --from-file=key
#   kubectl apply -f daemonset.yml
#   hosts=$(kubectl get nodes -l fabcheck=yes -o wide --no-headers | awk '{print $6}' | paste -sd,)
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
      nodeSelector: {fabcheck: "yes"}
      tolerations: [{operator: Exists}]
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
