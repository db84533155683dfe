version: 2
project_name: gocloc

before:
  hooks:
    - mkdir -p build
    - sh -c 'go run ./cmd/gocloc man >build/gocloc.1'
    - sh -c 'for shell in bash zsh fish; do go run ./cmd/gocloc completion $shell >build/gocloc.$shell || exit; done'

builds:
  - main: ./cmd/gocloc
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath, -buildvcs=true] # --version reads what Go records of the commit
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - README.md
      - CHANGELOG.md
      - docs/*
      - { src: build/gocloc.1, dst: man, strip_parent: true }
      - { src: build/gocloc.*sh, dst: completions, strip_parent: true }

changelog:
  disable: true # CHANGELOG.md is written for users
