resources:
- ap.yaml
