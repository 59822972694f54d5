name: playground
on:
  push: {branches: [main]}
permissions: {contents: read, pages: write, id-token: write}
concurrency: pages

jobs:
  publish:
    runs-on: ubuntu-24.04
    container: debian:12
    environment: {name: github-pages, url: "${{ steps.deploy.outputs.page_url }}"}
    steps:
      - run: apt-get update && apt-get install -y emscripten g++ git make python3-dev python3-venv
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: {node-version: 20}
      - run: make web
      - uses: actions/upload-pages-artifact@v3
        with: {path: web/dist}
      - uses: actions/deploy-pages@v4
        id: deploy
