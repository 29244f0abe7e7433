resources: [broken.yaml]
