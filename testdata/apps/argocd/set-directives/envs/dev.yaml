env: dev
