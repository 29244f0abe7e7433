apiVersion: example.com/v1
kind: Thing
metadata: {name: thing}
spec: {merged: [{id: a}, {id: b, value: old}], replaced: [{id: a}], commented: [a]}
