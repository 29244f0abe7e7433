namePrefix: own-
resources: [e.yaml]
