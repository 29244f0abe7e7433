resources: [../field-components/app.yaml]
