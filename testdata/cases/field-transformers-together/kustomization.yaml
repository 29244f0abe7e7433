resources: [app.yaml, access.yaml]
namespace: shop
namePrefix: a-
nameSuffix: -z
commonLabels: {common: "1"}
commonAnnotations: {team: shop}
labels:
- pairs: {plain: a}
- {pairs: {templated: b}, includeTemplates: true}
- {pairs: {selected: c}, includeSelectors: true}
- {pairs: {custom: d}, fields: [{kind: Service, path: spec/extra, create: true}]}
replicas: [{name: web, count: 3}]
images:
- {name: nginx, newName: example.com/nginx}
- {name: example.com/nginx, newTag: "2"}
- {name: "busy.*", digest: "sha256:abc"}
configMapGenerator: [{name: settings, literals: [a=b]}]
