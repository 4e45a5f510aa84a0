#!/bin/sh
# Installs mnemo on Linux or macOS, into ~/.local/bin or the folder that MNEMO_INSTALL_DIR names.
set -eu

fail() {
  echo "mnemo was not installed: $1" >&2
  exit 1
}

download() {
  curl --fail --silent --show-error --location --output "$work/$1" "@URL@/$1" ||
    fail "cannot download @URL@/$1; check your connection"
}

checksum() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

# Nothing runs until the last line, so a script that arrives in part does nothing.
main() {
  case $(uname -s) in
  Linux) system=unknown-linux-musl ;;
  Darwin) system=apple-darwin ;;
  *) fail "this script knows only Linux and macOS; on Windows, unpack the release's zip file" ;;
  esac
  case $(uname -m) in
  x86_64 | amd64) cpu=x86_64 ;;
  aarch64 | arm64) cpu=aarch64 ;;
  *) fail "there is no build for $(uname -m); use cargo install" ;;
  esac
  command -v curl >/dev/null || fail "it needs curl; install that first"

  name=mnemo-$cpu-$system
  folder=${MNEMO_INSTALL_DIR:-$HOME/.local/bin}
  mkdir -p "$folder"
  # Beside its place, so that one rename replaces a program that agents may be running.
  work=$(mktemp -d "$folder/.mnemo.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  trap 'exit 130' HUP INT TERM

  download SHA256SUMS
  download "$name.tar.gz"
  grep -qxF "$(checksum <"$work/$name.tar.gz")  $name.tar.gz" "$work/SHA256SUMS" ||
    fail "the download does not match its checksum; try again"
  tar -xzf "$work/$name.tar.gz" -C "$work" "$name/mnemo"
  version=$("$work/$name/mnemo" --version)
  mv -f "$work/$name/mnemo" "$folder/mnemo"

  echo "Installed $version as $folder/mnemo."
  case :$PATH: in
  *:"$folder":*) echo "Next: run \`mnemo setup\`." ;;
  *) echo "Next: add $folder to your PATH, and run \`mnemo setup\`." ;;
  esac
}

main
