name: krender
description: Check the manifests that a pull request changes, and show what it does to the cluster
inputs:
  version:
    description: The release to install, such as v1.2.0. The default is the action's own tag.
  sha256:
    description: The archive's checksum. Without it, the release's SHA256SUMS is used.
  releases:
    description: The URL under which each release's files are. The default is the action's own repository.
  base:
    description: The revision to compare with. The first parent of a pull request's merge commit is its target.
    default: HEAD^
  flags:
    description: More flags for both commands, with spaces between them.
  comment:
    description: Whether to post the diff on the pull request. That needs the permission to write there.
    default: "true"
  upload:
    description: Whether to upload the diff's page as an artifact of the run.
    default: "true"
outputs:
  diff:
    description: The file that holds the diff, as Markdown.
    value: ${{ steps.review.outputs.diff }}
  page:
    description: The file that holds the diff, as a page of HTML.
    value: ${{ steps.review.outputs.page }}
runs:
  using: composite
  steps:
    - name: Install krender
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/install" "$RELEASES/$VERSION" "$RUNNER_TEMP/krender" "$SHA256" && echo "$RUNNER_TEMP/krender" >>"$GITHUB_PATH"'
      env:
        RELEASES: ${{ inputs.releases || format('{0}/{1}/releases/download', github.server_url, github.action_repository) }}
        VERSION: ${{ inputs.version || github.action_ref }}
        SHA256: ${{ inputs.sha256 }}
    - name: Review
      id: review
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/review"'
      env:
        BASE: ${{ inputs.base }}
        FLAGS: ${{ inputs.flags }}
    - name: Upload the page
      id: upload
      if: ${{ !cancelled() && steps.review.outputs.page && inputs.upload == 'true' }}
      # A full store of artifacts says nothing about the change.
      continue-on-error: true
      uses: actions/upload-artifact@v4
      with:
        name: krender-diff-${{ github.job }}-${{ strategy.job-index }}
        path: ${{ steps.review.outputs.page }}
        overwrite: true
    - name: Comment
      # A fork's token cannot comment. Its diff is in the job's summary.
      if: ${{ !cancelled() && steps.review.outputs.diff && inputs.comment == 'true' && github.event.pull_request && !github.event.pull_request.head.repo.fork }}
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/comment"'
      env:
        DIFF: ${{ steps.review.outputs.diff }}
        PAGE_URL: ${{ steps.upload.outputs.artifact-url }}
        GH_TOKEN: ${{ github.token }}
        NUMBER: ${{ github.event.pull_request.number }}
