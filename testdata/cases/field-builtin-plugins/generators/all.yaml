{apiVersion: builtin, kind: ConfigMapGenerator, metadata: {name: settings}, literals: [a=b]}
---
apiVersion: builtin
kind: IAMPolicyGenerator
metadata: {name: iam}
cloud: gke
kubernetesService: {name: web}
serviceAccount: {name: google, projectId: project}
