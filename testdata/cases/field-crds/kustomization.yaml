resources: [thing.yaml]
crds: [definitions.yaml]
secretGenerator: [{name: token, literals: [a=b]}]
