name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - uses: Swatinem/rust-cache@v2
      - if: runner.os == 'Linux'
        run: .ci/run
      - if: runner.os == 'Windows'
        name: Install Mesa, as the runner has only OpenGL 1.1
        uses: ssciwr/setup-mesa-dist-win@v2
      - if: runner.os != 'Linux'
        run: scripts/test-portable

  build:
    if: github.ref_type == 'tag'
    needs: test
    strategy:
      matrix:
        # The older Ubuntu makes a binary that runs with an older glibc.
        os: [ubuntu-22.04, windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Build and pack
        run: |
          name="multitex-$GITHUB_REF_NAME-$RUNNER_OS-$RUNNER_ARCH"
          cargo install --locked --path . --root "$name" --no-track
          cp -r README.md CHANGELOG.md LICENSE-* docs "$name"
          tar czf "$name.tar.gz" "$name"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: multitex-*.tar.gz

  release:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft multitex-*.tar.gz
        env:
          GH_TOKEN: ${{ github.token }}
