apiVersion: v2
name: parent
version: 1.0.0
dependencies: [{name: echo, version: 1.0.0, repository: "file://../echo", alias: inner}]
