resources: [app.yaml]
components: [tls]
nameSuffix: -x
