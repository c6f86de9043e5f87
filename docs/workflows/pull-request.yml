# Judges a pull request against its base, on the same GPUs, and keeps one comment up to date.
name: GPU benchmarks
on: pull_request

permissions:
  contents: read
  pull-requests: write

# A new push stops the run before it, which frees its GPUs.
concurrency:
  group: gpuci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  benchmarks:
    # A fork's pull request gets no secrets, so it could not log in.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - id: gpuci
        uses: OWNER/gpuci-app@main
        with:
          against: ${{ github.event.pull_request.base.sha }}
          ssh-key: ${{ secrets.GPU_SSH_KEY }}
          known-hosts: ${{ vars.GPU_KNOWN_HOSTS }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: gpuci-reports
          path: ${{ steps.gpuci.outputs.reports }}
