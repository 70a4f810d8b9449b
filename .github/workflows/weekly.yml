# Catches a new release of a dependency that breaks a chapter. GitHub disables a workflow that
# has a schedule in forks and after 60 idle days, so this one must never be the one that publishes.
name: Weekly

on:
  schedule:
    - cron: "23 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml
