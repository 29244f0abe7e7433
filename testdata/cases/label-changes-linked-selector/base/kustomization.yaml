resources: [app.yaml]
labels: [{pairs: {app: web}, includeSelectors: true}]
