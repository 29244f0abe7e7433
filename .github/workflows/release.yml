name: Release

on:
  push:
    tags: ["v*"]
  # Builds everything and releases nothing.
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A static binary runs with either C library, so its wheel gets both tags.
          - { target: x86_64-unknown-linux-musl, runner: ubuntu-24.04, tags: manylinux_2_17 musllinux_1_2 }
          - { target: aarch64-unknown-linux-musl, runner: ubuntu-24.04-arm, tags: manylinux_2_17 musllinux_1_2 }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      TAGS: ${{ matrix.tags }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install the tools
        run: |
          rustup toolchain install stable --profile minimal --target "$TARGET"
          rustup default stable
          pip install maturin==1.12.6
      - name: Install musl and the profile's tools
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >>"$GITHUB_ENV"
          rustup component add llvm-tools
      - name: Build the wheel
        run: |
          flags=(--profile dist --target "$TARGET" --out dist)
          for tag in $TAGS; do flags+=(--compatibility "$tag"); done
          if [[ $RUNNER_OS == Linux ]]; then
            CARGO_BUILD_TARGET=$TARGET scripts/with-profile maturin build "${flags[@]}"
          else
            maturin build "${flags[@]}"
          fi
      - name: Install the wheel and render with it
        run: |
          pip install --no-index dist/*.whl
          krender build examples/shop/overlays/production >rendered.yaml
          grep 'replicas: 3' rendered.yaml
      - name: Check the version against the tag
        if: github.ref_type == 'tag'
        run: test "$(krender --version)" = "krender ${GITHUB_REF_NAME#v}"
      - name: Check that the binary is static
        if: runner.os == 'Linux'
        run: file "$(command -v krender)" | grep -E 'static(ally|-pie) linked'
      - name: Pack the binary
        run: |
          mkdir pack
          cp LICENSE README.md pack
          if [[ $RUNNER_OS == Windows ]]; then
            cp "$(command -v krender.exe)" pack
            (cd pack && 7z a "../dist/krender-$TARGET.zip" .)
          else
            cp "$(command -v krender)" pack
            tar -czf "dist/krender-$TARGET.tar.gz" -C pack krender LICENSE README.md
          fi
      - name: Build the image and check with it
        if: runner.os == 'Linux'
        run: |
          image=krender:$(docker version --format '{{.Server.Arch}}')
          docker build --file packaging/Containerfile --tag "$image" \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" pack
          docker run --rm --volume "$PWD:/work:ro" "$image" build examples/shop/overlays/production | cmp - rendered.yaml
          docker run --rm --volume "$PWD:/work:ro" "$image" diff --base HEAD examples/shop
          docker save --output "dist/image-$TARGET.tar" "$image"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  formula:
    needs: build
    runs-on: macos-15
    env:
      HOMEBREW_NO_AUTO_UPDATE: "1"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Write the checksums and the formula
        run: |
          (cd dist && shasum -a 256 krender-* >SHA256SUMS)
          version=$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml)
          home=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY
          packaging/formula "$home" "$version" dist/SHA256SUMS >dist/krender.rb
          # The release's own URLs answer only once it is published.
          packaging/formula "$home" "$version" dist/SHA256SUMS "file://$PWD/dist" >trial.rb
      - name: Install it and run its test
        run: |
          brew tap-new --no-git trial/krender
          cp trial.rb "$(brew --repository trial/krender)/Formula/krender.rb"
          brew install trial/krender/krender
          brew test trial/krender/krender
      - uses: actions/upload-artifact@v4
        with:
          name: formula
          path: |
            dist/krender.rb
            dist/SHA256SUMS
          if-no-files-found: error

  release:
    if: github.event_name == 'push'
    needs: formula
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Draft the release
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes krender-* krender.rb SHA256SUMS
      - name: Push the image
        run: |
          image=ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}
          docker login "${image%%/*}" --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          for archive in image-*.tar; do docker load --input "$archive"; done
          for processor in amd64 arm64; do
            docker tag "krender:$processor" "$image-$processor"
            docker push "$image-$processor"
          done
          docker buildx imagetools create --tag "$image" "$image-amd64" "$image-arm64"
