{apiVersion: example.com/v1, kind: Thing, metadata: {name: thing}, spec: {secret: {name: token}}}
