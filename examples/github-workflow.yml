# The weekly job: pins newer source in manifest.json, builds what changed, opens it with Intel's
# own runtime, and publishes it on GitHub Pages. It goes into .github/workflows/ of a copy of
# urpack's repository, which needs:
#   - manifest.json with the CUDA items to build;
#   - a branch gh-pages, which keeps the site from one run to the next;
#   - "GitHub Actions" as the source of its Pages;
#   - the secrets SIGNING_KEY (gpg --armor --export-secret-keys) and SIGNING_PASSPHRASE;
#   - the variable SITE_URL, and for the first run SIGNING_FINGERPRINT. The site remembers its keys.
#     To change the key, put both into SIGNING_KEY, and set that variable to "OLD NEW", later "NEW".
# GitHub stops the schedule of a public repository after 60 days without activity.
name: Follow oneAPI
on:
  schedule:
    - cron: "17 4 * * 1"
  push:
    branches: [main]
    paths: [manifest.json]
  workflow_dispatch:
    inputs:
      oneapi:
        description: A new oneAPI release to add, as a warning of an earlier run named it
concurrency: publish
permissions:
  contents: read
defaults:
  run:
    shell: bash

jobs:
  # This job runs source that nobody here has read, so it has no secret and cannot push.
  build:
    runs-on: ubuntu-22.04 # the packages need this runner's glibc or a newer one
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          ref: gh-pages
          path: site
          persist-credentials: false
      - run: scripts/setup build && make -j"$(nproc)"

      - name: Pin newer tags
        env:
          ONEAPI: ${{ inputs.oneapi }}
        run: |
          build/urpack update ${ONEAPI:+--oneapi "$ONEAPI"} --json | tee update.json
          jq -r '.new_tags[] | "::warning::\(.tag) is likely oneAPI \(.oneapi_version).
            To add it, run this workflow with that version." | gsub("\\s+"; " ")' update.json
      - uses: actions/upload-artifact@v4
        with:
          name: pins
          path: manifest.json

      # Each release is built against Intel's wheel of it. If there is none yet, or its libsycl
      # shows no GPU with a new package, the job fails and nothing is published.
      - name: Build what changed, and open it with Intel's runtime
        run: |
          releases=$(build/urpack build --dry-run --json | jq -r '[.items[].oneapi_version] | unique[]')
          for release in $releases; do
            runtime=runtimes/$release
            python3 -m venv "$runtime"
            "$runtime/bin/pip" install --only-binary :all: "intel-sycl-rt==$release.*"
            build/urpack build --oneapi "$release" --oneapi-root "$runtime" \
              --format rpm,deb,sh,tar,whl --site site --json | tee built.json
            jq -r '.files[].path | select(test("[.](deb|whl)$"))' built.json |
              xargs -r tests/smoke/open-packages "$runtime"
          done
      - id: packages
        uses: actions/upload-artifact@v4
        with:
          name: packages
          path: dist
          if-no-files-found: ignore
    outputs:
      packages: ${{ steps.packages.outputs.artifact-id }}

  publish:
    needs: build
    runs-on: ubuntu-22.04
    environment: github-pages
    permissions:
      contents: write
      pages: write
      id-token: write
      attestations: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          ref: gh-pages
          path: site
      - run: scripts/setup build && make -j"$(nproc)" && sudo apt-get update && sudo apt-get install -y createrepo-c
      - uses: actions/download-artifact@v4
        with:
          name: pins
          path: pins
      - if: needs.build.outputs.packages
        uses: actions/download-artifact@v4
        with:
          name: packages
          path: dist

      - name: Sign and index
        env:
          SITE_URL: ${{ vars.SITE_URL }}
          FINGERPRINT: ${{ vars.SIGNING_FINGERPRINT }}
          KEY: ${{ secrets.SIGNING_KEY }}
          PASSPHRASE: ${{ secrets.SIGNING_PASSPHRASE }}
        run: |
          cp pins/manifest.json .
          mkdir -p dist new
          printenv KEY | gpg --batch --import
          keys=()
          for key in $FINGERPRINT; do keys+=(--sign-key "$key"); done
          printenv PASSPHRASE | build/urpack repo dist --output site --base-url "$SITE_URL" \
            "${keys[@]}" --passphrase-file /dev/stdin --json | tee published.json
          jq -r '"site/" + (.added + .signed_again)[]' published.json | xargs -r cp -t new

      # Signing changes an rpm, so these are the files as they are served.
      - if: hashFiles('new/*') != ''
        uses: actions/attest-build-provenance@v3
        with:
          subject-path: new/*

      - name: Keep the pins and the site
        run: |
          keep() {
            git -C "$1" add --all "$2"
            if ! git -C "$1" diff --cached --quiet; then
              git -C "$1" -c user.name="$GITHUB_ACTOR" \
                -c user.email="$GITHUB_ACTOR@users.noreply.github.com" commit --message "$3"
              git -C "$1" push
            fi
          }
          keep . manifest.json "Pin newer source"
          keep site . "Publish run $GITHUB_RUN_NUMBER"
          rm -rf site/.withdrawn # kept for --restore, and not to be served
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site
      - uses: actions/deploy-pages@v4
