apiVersion: apps/v1
kind: Deployment
metadata:
  name: ledger
spec:
  template:
    spec:
      containers:
      - image: registry.example/ledger:1.4.0-fips-fips
        name: main
