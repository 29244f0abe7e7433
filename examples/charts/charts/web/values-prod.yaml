replicas: 4
memory: 1Gi
uploads: 10Gi
