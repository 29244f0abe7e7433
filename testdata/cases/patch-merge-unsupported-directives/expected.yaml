apiVersion: v1
kind: Pod
metadata:
  $deleteFromPrimitiveList/finalizers:
  - a
  finalizers:
  - a
  - b
  name: p
spec:
  $setElementOrder/containers:
  - name: b
  - name: a
  containers:
  - name: a
  - name: b
  securityContext:
    $retainKeys:
    - fsGroup
    fsGroup: 2
    runAsUser: 1
