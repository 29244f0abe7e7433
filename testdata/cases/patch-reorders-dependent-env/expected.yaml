apiVersion: apps/v1
kind: Deployment
metadata:
  name: ledger
spec:
  template:
    spec:
      containers:
      - env:
        - name: BUCKET
          value: books-$(REGION)
        - name: REGION
          value: west
        image: ledger:1
        name: main
