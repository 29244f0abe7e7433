resources: [../web/web.yaml]
