nameReference: [{kind: Service, fieldSpecs: [{kind: Thing, path: spec/service}]}]
varReference: [{kind: Thing, path: spec/vars}]
