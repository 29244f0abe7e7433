resources: [app.yaml, thing.yaml]
namePrefix: a-
configurations: [config.yaml]
vars:
- {name: HOST, objref: {apiVersion: v1, kind: Service, name: web}}
- {name: PORT, objref: {apiVersion: v1, kind: Service, name: web}, fieldref: {fieldPath: "spec.ports[0].port"}}
