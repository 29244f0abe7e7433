resources: [../shared/map.yaml]
