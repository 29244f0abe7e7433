resources: [app.yaml]
patches:
- patch: |
    apiVersion: v1
    kind: Service
    metadata: {name: web}
    spec:
      ports:
      - {port: 53, $patch: delete}
      - {port: 443, protocol: TCP}
      - $patch: replace
