# Both Secrets and the Deployment are `configured` on every apply, though nothing has changed:
#
#   krender build examples/always-configured | kubectl apply -f -
#
# With --normalize, the second apply says `unchanged`.
namespace: default
resources:
  - secret.yaml
  - deployment.yaml
secretGenerator:
  - name: shop-database
    literals:
      # 52 bytes or more, so kustomize wraps its base64 over two lines.
      - url=postgres://shop@database.example.com:5432/shop?sslmode=verify-full
