# Set the variable ASTONISH_SOURCE to where your copy of Astonish is, as in git+https://HOST/astonish.git@COMMIT.
astonish:
  image: python:3.12
  variables:
    GIT_DEPTH: "0"
    ASTONISH_CACHE: $CI_PROJECT_DIR/.astonish-cache
  cache:
    key: astonish
    paths: [.astonish-cache]
    when: always
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - pip install --quiet "$ASTONISH_SOURCE"
    - astonish risk --format gitlab "$CI_MERGE_REQUEST_DIFF_BASE_SHA..${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}" > gl-code-quality-report.json
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
