resources: [a.yaml]
namespaec: shop
