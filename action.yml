name: bindsmith
description: Check that generated Python bindings match their C++ headers, or regenerate and commit them.
inputs:
  presets:
    description: Paths or names of presets, one a line.
    required: true
  mode:
    description: '`check` fails on drift. `commit` regenerates, commits and pushes, and needs `contents: write`.'
    default: check
  out:
    description: The folder of the generated files.
    default: generated
  python:
    description: The interpreter whose packages the presets name.
    default: python3
  message:
    description: The subject of the commit.
    default: Regenerate the Python bindings
outputs:
  drift:
    description: '`true` if the generated files were out of date.'
    value: ${{ steps.regenerate.outputs.drift }}
runs:
  using: composite
  steps:
    # In an environment of its own, where no other package can overwrite its libclang.
    - shell: bash
      run: |
        python3 -m venv "$RUNNER_TEMP/bindsmith"
        "$RUNNER_TEMP/bindsmith/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - id: regenerate
      shell: bash
      run: '"$GITHUB_ACTION_PATH/.github/scripts/regenerate"'
      env:
        BINDSMITH: ${{ runner.temp }}/bindsmith/bin/bindsmith
        INPUT_PRESETS: ${{ inputs.presets }}
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_OUT: ${{ inputs.out }}
        INPUT_PYTHON: ${{ inputs.python }}
        INPUT_MESSAGE: ${{ inputs.message }}
