name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # A binary needs the glibc that it was built on, so Linux builds on an older one than the runner's.
        include:
          - { os: ubuntu-24.04, container: "rust:1.95-bookworm" }
          - { os: ubuntu-24.04-arm, container: "rust:1.95-bookworm" }
          - { os: macos-latest }
          - { os: windows-latest }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    env:
      # Or it would not start without the Visual C++ Redistributable.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -Ctarget-feature=+crt-static
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - if: matrix.container
        run: git config --global --add safe.directory "$PWD"
      - if: ${{ !matrix.container }}
        run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: deploy/release
      - name: Patch a page with the archive's binary, away from the checkout
        run: deploy/try-release target/dist/*/
      - run: node deploy/npm/pack.js platform --binary target/dist/*/agentic-html*
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: |
            target/dist/*.tar.gz
            target/dist/*.tgz

  # The npm tarballs are attached to the draft. Publishing them is left to a person.
  draft:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
          path: target/dist
      - run: npm ci --ignore-scripts && node deploy/npm/pack.js launcher library
      - name: Check that the tag is the version, since cargo binstall goes by that
        run: test -f "target/dist/agentic-html-${GITHUB_REF_NAME#v}.tgz"
      - name: Point the install script at this release
        run: |
          from=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME
          sed "s|^from=$|from=$from|" deploy/install.sh > target/dist/install.sh
      - working-directory: target/dist
        run: |
          sha256sum -- *.tar.gz *.tgz install.sh > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes -- *
        env:
          GH_TOKEN: ${{ github.token }}
