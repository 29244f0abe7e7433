image: registry.example.org/ledger
replicas: 2
backup:
  schedule: 0 3 * * *
