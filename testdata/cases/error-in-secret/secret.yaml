apiVersion: v1
kind: Secret
metadata:
  name: token
stringData:
  password: hunter2: hunter2
