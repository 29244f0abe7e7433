namePrefix: built-
resources: [map.yaml]
