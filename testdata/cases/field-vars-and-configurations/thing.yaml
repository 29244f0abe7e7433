apiVersion: example.com/v1
kind: Thing
metadata: {name: thing}
spec:
  service: web
  vars: {url: "$(HOST):$(PORT)", port: $(PORT), escaped: $$(HOST), unknown: $(OTHER)}
