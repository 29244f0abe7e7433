apiVersion: v1
kind: Pod
metadata:
  name: p
spec:
  containers:
  - image: b
    name: b
  nodeSelector:
    b: x
  overhead:
    cpu: 1
    memory: 1
  volumes:
  - name: new
