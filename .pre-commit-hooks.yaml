- id: astonish
  name: astonish
  description: Shows the staged lines that are likeliest to need a fix
  entry: astonish risk --staged --format brief
  language: python
  pass_filenames: false
  require_serial: true
  stages: [pre-commit]
  verbose: true # or the findings of a passing hook would be hidden
