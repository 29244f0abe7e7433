resources: [base]
labels: [{pairs: {a: b}}]
buildMetadata: [originAnnotations, transformerAnnotations, managedByLabel]
