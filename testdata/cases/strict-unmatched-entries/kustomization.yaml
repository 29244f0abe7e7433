resources: [app.yaml]
configMapGenerator: [{name: other, behavior: mrege}]
images:
- name: ngnix
  newTag: "2"
replacements:
- sourceValue: a
  targets:
  - select: {kind: Deployment, name: wbe}
vars:
- {name: UNUSED, objref: {apiVersion: v1, kind: Service, name: web}}
