name: test
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: ci/test
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: junit
          path: build*/meson-logs/testlog.junit.xml
