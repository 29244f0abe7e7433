# pre-commit passes no deleted file, so the hooks always run and `--staged` asks git.
- id: krender-check-release
  name: krender check
  description: Build the kustomizations that a commit reaches, and report the mistakes that it adds
  entry: packaging/hook check --staged
  args: [--strict, --new-only]
  language: script
  always_run: true
  require_serial: true
- id: krender-check
  name: krender check
  description: The same, with a krender that cargo builds from this commit
  entry: krender check --staged
  args: [--strict, --new-only]
  language: rust
  always_run: true
  require_serial: true
- id: krender-check-system
  name: krender check
  description: The same, with the krender that is on PATH
  entry: krender check --staged
  args: [--strict, --new-only]
  language: system
  always_run: true
  require_serial: true
