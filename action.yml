name: Landfall
description: Plans a Landfall spec on a pull request, and deploys it on a merge.
inputs:
  file:
    description: The spec.
    required: true
  stack:
    description: The stack's name, such as prod/web.
    required: true
  set:
    description: Values for the spec's variables, with one NAME=VALUE on each line.
    default: ""
  command:
    description: Either plan or deploy. By default it deploys a push or a manual run on the default branch, and plans anything else.
    default: ""
runs:
  using: composite
  steps:
    - uses: actions/setup-node@v6
      with:
        node-version: 24
        package-manager-cache: false
    # Inputs reach the script as variables, so that none is ever read as shell code.
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/bin/action"'
      env:
        INPUT_FILE: ${{ inputs.file }}
        INPUT_STACK: ${{ inputs.stack }}
        INPUT_SET: ${{ inputs.set }}
        INPUT_COMMAND: ${{ inputs.command }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
