name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  check:
    uses: ./.github/workflows/ci.yaml

  publish:
    needs: check
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: write
      packages: write
    defaults:
      run:
        shell: bash
    steps:
    - uses: actions/checkout@v5
      with:
        persist-credentials: false
    - uses: actions/setup-go@v6
      with:
        go-version: 1.26.x
        check-latest: true
        cache: false
    - uses: azure/setup-helm@v4
      with:
        version: v4.2.0

    - name: Check the tag, and name what is published
      run: |
        version=v$(sed -n 's/^version: //p' deploy/chart/Chart.yaml)
        if [[ $GITHUB_REF_NAME != "$version" ]]; then
          echo "::error::The tag is $GITHUB_REF_NAME, but deploy/chart/Chart.yaml says $version."
          exit 1
        fi
        {
          echo "VERSION=$version"
          echo "REGISTRY=ghcr.io/${GITHUB_REPOSITORY_OWNER,,}"
          echo "IMAGE=ghcr.io/${GITHUB_REPOSITORY_OWNER,,}/podresources-exporter:$version"
          echo "RELEASE_URL=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$version"
          echo "RUNBOOK_URL=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/$version/docs/alerts.md"
        } >>"$GITHUB_ENV"

    - run: make release

    - name: Publish the image, the chart and the release page
      env:
        GH_TOKEN: ${{ github.token }}
      run: |
        docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
        helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
        make image-push
        helm push "dist/release/podresources-exporter-${VERSION#v}.tgz" "oci://$REGISTRY/charts"
        gh release create "$VERSION" dist/release/* --verify-tag \
          --notes "[The changelog]($GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/$VERSION/CHANGELOG.md) has what changed, and each upgrade step."
