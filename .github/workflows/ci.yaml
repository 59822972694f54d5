name: ci
on:
  push: {branches: [main]}
  pull_request:
permissions: {contents: read}

jobs:
  readme:
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
      - run: make demo
      - run: make test

  arm:
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
      - run: sudo apt-get update && sudo apt-get install -y doctest-dev g++-aarch64-linux-gnu qemu-user
      - run: make test-arm

  compose:
    runs-on: ubuntu-22.04
    defaults: {run: {working-directory: docker}}
    steps:
      - uses: actions/checkout@v4
      - run: docker compose up --build --wait
      - run: docker compose down
      - run: GO2_USER="$(id -u):$(id -g)" docker compose run --rm trial
      - uses: actions/upload-artifact@v4
        if: always()
        with: {name: report, path: docker/results}
