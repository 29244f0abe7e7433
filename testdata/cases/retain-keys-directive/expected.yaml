apiVersion: apps/v1
kind: Deployment
metadata:
  name: ledger
spec:
  template:
    spec:
      containers:
      - image: ledger:1
        name: main
      volumes:
      - $retainKeys:
        - name
        - persistentVolumeClaim
        emptyDir: {}
        name: data
        persistentVolumeClaim:
          claimName: books
