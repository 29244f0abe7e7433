resources:
- base
