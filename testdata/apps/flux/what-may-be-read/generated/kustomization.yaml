resources: [web.yaml]
configMapGenerator: [{name: settings, files: [../shared/map.yaml]}]
