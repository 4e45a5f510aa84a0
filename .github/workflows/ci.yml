name: CI

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

env:
  # Pinned, so that a new release's lints cannot fail a change that did not cause them.
  RUSTUP_TOOLCHAIN: 1.95.0

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - run: .ci/check

  # With the job above, these are the steps of `.ci/run --all`.
  linux:
    name: ${{ matrix.step }}
    strategy:
      fail-fast: false
      matrix:
        step: [lint, model, release/try, "agents real:: powershell", minimum-rust, other-systems, package]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v3
      - name: Allow the namespaces that seal the agents
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/${{ matrix.step }}

  archive:
    strategy:
      matrix:
        include:
          - { os: ubuntu-latest, target: x86_64-unknown-linux-musl, flags: "" }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl, flags: "" }
          - { os: macos-latest, target: aarch64-apple-darwin, flags: "" }
          - { os: macos-15-intel, target: x86_64-apple-darwin, flags: "" }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, flags: -C target-feature=+crt-static }
          - { os: windows-11-arm, target: aarch64-pc-windows-msvc, flags: -C target-feature=+crt-static }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      RUSTFLAGS: ${{ matrix.flags }}
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      # A static glibc would still load the host's libraries to look up a name, and can crash there.
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes musl-tools
      - run: cargo build --locked --profile dist --target "$TARGET"
      - run: .ci/release/archive "target/$TARGET/dist/mnemo$ENDING" "$TARGET" archives
        env:
          ENDING: ${{ runner.os == 'Windows' && '.exe' || '' }}
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: archives

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [test, linux, archive]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
          path: archives
      - run: |
          url="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
          .ci/release/assemble "$GITHUB_REF_NAME" "$url" archives
          cd archives
          gh release create "$GITHUB_REF_NAME" --generate-notes mnemo-* SHA256SUMS install.sh npm/*
        env:
          GH_TOKEN: ${{ github.token }}
