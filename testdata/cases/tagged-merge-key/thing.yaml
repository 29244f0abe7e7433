apiVersion: example.com/v1
kind: Thing
metadata: {name: a}
spec:
  base: &base {size: 1, colour: red}
  as-yq-writes-it:
    !!merge <<: *base
    size: 2
  in-a-list:
    - !!merge <<: [*base, {more: 3}]
  in-quotes: {!!merge "<<": *base}
  verbatim:
    !<tag:yaml.org,2002:merge> <<: *base
