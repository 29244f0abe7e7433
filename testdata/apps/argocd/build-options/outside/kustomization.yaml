resources: [../map.yaml]
