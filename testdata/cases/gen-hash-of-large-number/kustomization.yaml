configMapGenerator: [{name: settings, literals: [a=b]}]
patches: [{patch: "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {a: 9007199254740993}}"}]
