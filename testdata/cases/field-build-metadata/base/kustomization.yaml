resources: [thing.yaml]
configMapGenerator: [{name: settings}]
patches: [{target: {kind: Thing}, patch: '[{"op": "add", "path": "/a", "value": 1}]'}]
