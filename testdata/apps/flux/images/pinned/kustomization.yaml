resources: [web.yaml]
images: [{name: nginx, digest: "sha256:abababababababababababababababababababababababababababababababab"}]
