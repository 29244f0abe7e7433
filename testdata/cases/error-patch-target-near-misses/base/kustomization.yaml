resources: [app.yaml]
namespace: shop
namePrefix: shop-
