name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  QT_QPA_PLATFORM: offscreen

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2022, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - if: runner.os == 'Linux'
        run: bash .ci/run
      - if: runner.os == 'Windows'
        name: Give the offscreen platform its fonts
        run: printf 'QT_QPA_FONTDIR=%s\n' 'C:\Windows\Fonts' >> "$GITHUB_ENV"
      - if: runner.os != 'Linux'
        run: python -m pip install uv && uv run --locked pytest

  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2022, macos-15]
        include:
          # A Linux bundle runs on no older C library than it was built with: Ubuntu 22.04's.
          - os: ubuntu-24.04
            container: buildpack-deps:jammy
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 60
    env:
      SIGNING: ${{ github.event_name != 'pull_request' }}
      HAS_WINDOWS_CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE != '' }}
      HAS_MACOS_CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE != '' }}
      HAS_APPLE_ID: ${{ secrets.APPLE_ID != '' }}
    steps:
      - uses: actions/checkout@v4
      - if: matrix.container
        name: Pass over the runner's own Python, which needs a later C library
        run: echo AGENT_TOOLSDIRECTORY=/opt/tools >> "$GITHUB_ENV"
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python -m pip install uv && uv sync --locked --no-dev --group bundle
      - if: github.ref_type == 'tag'
        name: The tag must be the version
        run: test "v$(uv run --no-sync python -c 'import srengine; print(srengine.__version__, end="")')" = "$GITHUB_REF_NAME"

      - if: runner.os == 'Linux'
        run: bash packaging/linux/install_libraries.sh
      - if: runner.os == 'Windows'
        run: choco install nsis --no-progress

      - if: runner.os == 'Windows' && env.SIGNING == 'true' && env.HAS_WINDOWS_CERTIFICATE == 'true'
        name: Import the Windows certificate
        shell: pwsh
        env:
          CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE }}
          PASSWORD: ${{ secrets.WINDOWS_CERTIFICATE_PASSWORD }}
          TIMESTAMP_URL: ${{ vars.WINDOWS_TIMESTAMP_URL || 'http://timestamp.digicert.com' }}
        run: |
          $file = "$env:RUNNER_TEMP\certificate.pfx"
          [IO.File]::WriteAllBytes($file, [Convert]::FromBase64String($env:CERTIFICATE))
          $password = ConvertTo-SecureString $env:PASSWORD -AsPlainText -Force
          $imported = Import-PfxCertificate $file -CertStoreLocation Cert:\CurrentUser\My -Password $password
          Remove-Item $file
          "WINDOWS_THUMBPRINT=$(@($imported | Where-Object HasPrivateKey)[0].Thumbprint)" >> $env:GITHUB_ENV
          "WINDOWS_TIMESTAMP_URL=$env:TIMESTAMP_URL" >> $env:GITHUB_ENV
          (Get-Item "${env:ProgramFiles(x86)}\Windows Kits\10\bin\*\x64\signtool.exe")[-1].DirectoryName >> $env:GITHUB_PATH

      - if: runner.os == 'macOS' && env.SIGNING == 'true' && env.HAS_MACOS_CERTIFICATE == 'true'
        name: Import the Developer ID
        env:
          CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
        run: |
          keychain=$RUNNER_TEMP/signing.keychain-db file=$RUNNER_TEMP/certificate.p12 key=$(uuidgen)
          base64 --decode <<< "$CERTIFICATE" > "$file"
          security create-keychain -p "$key" "$keychain"
          security set-keychain-settings -lut 7200 "$keychain"
          security unlock-keychain -p "$key" "$keychain"
          security import "$file" -k "$keychain" -P "$PASSWORD" -T /usr/bin/codesign
          rm "$file"
          security set-key-partition-list -S apple-tool:,apple: -k "$key" "$keychain" > /dev/null
          security list-keychains -d user -s "$keychain" login.keychain-db
          identity=$(security find-identity -v -p codesigning "$keychain" | awk '/Developer ID Application/ { print $2; exit }')
          echo "MACOS_IDENTITY=${identity:?The certificate is no Developer ID}" >> "$GITHUB_ENV"

      - if: env.MACOS_IDENTITY != '' && env.HAS_APPLE_ID == 'true'
        name: Store the notary's credentials
        env:
          APPLE_ID: ${{ secrets.APPLE_ID }}
          TEAM: ${{ secrets.APPLE_TEAM_ID }}
          PASSWORD: ${{ secrets.APPLE_APP_PASSWORD }}
        run: |
          xcrun notarytool store-credentials notary --apple-id "$APPLE_ID" --team-id "$TEAM" --password "$PASSWORD"
          echo MACOS_NOTARY_PROFILE=notary >> "$GITHUB_ENV"

      - run: uv run --no-sync python packaging/build.py

      - if: runner.os == 'Linux'
        name: Unpack and self-test
        run: bash packaging/linux/check.sh dist/*.tar.gz
      - if: runner.os == 'Windows'
        name: Install, self-test and uninstall
        run: env -u QT_QPA_PLATFORM uv run --no-sync python packaging/windows/check.py dist/*-setup.exe
      - if: runner.os == 'macOS'
        name: Mount and self-test
        run: |
          hdiutil attach dist/*.dmg -readonly -nobrowse -mountpoint "$RUNNER_TEMP/image"
          cd "$RUNNER_TEMP/image/SRViewer.app/Contents/MacOS"
          env -u QT_QPA_PLATFORM ./srviewer --self-test
          ./srengine methods

      - uses: actions/upload-artifact@v4
        with:
          name: installer-${{ runner.os }}
          path: dist/SRViewer-*
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: [test, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum SRViewer-* > SHA256SUMS
          gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes
          gh release upload "$GITHUB_REF_NAME" SRViewer-* SHA256SUMS --clobber
